//! Rolling a world back, against copying as many bytes.

use crate::options::Options;
use crate::workloads::integrate::{self, Body};
use harness::Result;
use harness::race::Entrant;
use harness::sim::{Observation, Sim};
use harness::table::{Table, count, number};
use harness::target::Target;
use sgl::Id;
use std::hint::black_box;

const SLOWDOWN: Target = Target::AtMost(1.5);

pub fn run(options: &Options) -> Result {
    let mut table = Table::new([
        "Entities of 24 bytes",
        "clone_from, ms",
        "Copying state, ms",
        "Ratio",
        &format!("Target: {SLOWDOWN}"),
        "Copying state and ids, ms",
        "Ratio",
    ]);
    for size in options
        .size
        .map_or(vec![1000, 100_000, 1_000_000], |size| vec![size])
    {
        let copy =
            |bytes_each| Entrant::new("copy", move || Rollback::new(vec![1_u8; size * bytes_each]));
        let times = options.race(20).run(&[
            Entrant::new("sgl", || Rollback::new(integrate::start(size).world)),
            copy(size_of::<Body>()),
            copy(size_of::<Body>() + size_of::<Id<Body>>()),
        ]);
        let ratio = times[0] / times[1];
        table.row([
            count(size),
            number(times[0]),
            number(times[1]),
            number(ratio),
            SLOWDOWN.verdict(ratio).into(),
            number(times[2]),
            number(times[0] / times[2]),
        ]);
    }
    table.print();
    Ok(())
}

struct Rollback<T> {
    live: T,
    snapshot: T,
}

impl<T: Clone> Rollback<T> {
    fn new(live: T) -> Self {
        Self {
            snapshot: live.clone(),
            live,
        }
    }
}

impl<T: Clone + Send> Sim for Rollback<T> {
    fn step(&mut self) {
        black_box(&mut self.live).clone_from(black_box(&self.snapshot));
    }

    fn observe(&self) -> Vec<Observation> {
        Vec::new()
    }
}
