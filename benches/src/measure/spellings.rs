//! How much the speed of the flock depends on the way that it is written.

use crate::options::Options;
use crate::workloads::boids::{
    self,
    spellings::{INDEXABLE, OPAQUE, ORIGINAL, SENDING, Spelling},
};
use harness::Result;
use harness::race::Entrant;
use harness::table::{Table, count, number};
use harness::target::Target;

const SLOWDOWN: Target = Target::AtMost(2.0);

pub fn run(options: &Options) -> Result {
    options.check_contenders(
        INDEXABLE
            .iter()
            .chain([&SENDING, &OPAQUE])
            .map(|spelling| spelling.name),
    )?;
    let size = options.size.unwrap_or(boids::large().size);
    compare(options, &INDEXABLE, size)?;
    compare(options, &[SENDING], size)?;
    // It is quadratic, so the full size would take minutes.
    compare(options, &[OPAQUE], size.min(10_000))
}

fn compare(options: &Options, spellings: &[Spelling], size: usize) -> Result {
    let chosen = spellings
        .iter()
        .filter(|spelling| options.wants(spelling.name));
    let entrant = |&Spelling { name, start }| Entrant::new(name, move || start(size));
    let entrants: Vec<_> = [&ORIGINAL].into_iter().chain(chosen).map(entrant).collect();
    if entrants.len() == 1 {
        return Ok(());
    }
    let boids = boids::large();
    boids.tolerance.check(boids.name, &entrants)?;
    let times = options.race(boids.steps).run(&entrants);
    let mut table = Table::new([
        &format!("boids, {}", count(size)),
        "ms",
        "Over the first",
        &format!("Target: {SLOWDOWN}"),
    ]);
    table.row([ORIGINAL.name, &number(times[0])]);
    for (entrant, ms) in entrants.iter().zip(&times).skip(1) {
        table.row([
            &entrant.name,
            &number(*ms),
            &number(ms / times[0]),
            SLOWDOWN.verdict(ms / times[0]),
        ]);
    }
    table.print();
    Ok(())
}
