//! What threads gain, and what that says about the serial part of a tick.

use crate::options::Options;
use cpu_time::ThreadTime;
use harness::Result;
use harness::race::{Entrant, median, milliseconds};
use harness::sim::{Observation, Sim};
use harness::table::{Table, count, number};
use harness::target::Target;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::hint::black_box;
use std::sync::Arc;

const SPEEDUP: Target = Target::AtLeast(1.8);
const SERIAL_PERCENT: Target = Target::AtMost(3.0);
const MANY_CORES: f64 = 16.0;

pub fn run(options: &Options) -> Result {
    let threads = options.threads.map_or(2, usize::from);
    if threads < 2 {
        return Err(
            "this compares one thread with several, so --threads must be at least 2".into(),
        );
    }
    let pool = |threads| {
        ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .map(Arc::new)
    };
    let pools = [pool(1)?, pool(threads)?];
    let mut table = Table::new([
        "Workload",
        "1 thread, ms",
        &format!("{threads} threads, ms"),
        "Speed-up",
        "Serial share, %",
        "Most on 16 cores",
    ]);
    let mut measure = |entrant: Entrant<'_>, name: &str, steps| {
        let (race, entrant) = (options.race(steps), &entrant);
        let on = |pool| {
            Entrant::new(name, move || OnPool {
                sim: entrant.start(),
                pool: Arc::clone(pool),
            })
        };
        let times = race.run(&[on(&pools[0]), on(&pools[1])]);
        let speedup = times[0] / times[1];
        let serial = median(
            (0..race.rounds)
                .map(|_| serial_share(&pools[1], entrant.start(), race.steps))
                .collect(),
        );
        let by_amdahls_law = 1.0 / (serial + (1.0 - serial) / MANY_CORES);
        let figures = [times[0], times[1], speedup, serial * 100.0, by_amdahls_law];
        table.row([name.to_owned()].into_iter().chain(figures.map(number)));
        (speedup, serial)
    };
    let mut targets = Table::of_targets();
    for workload in
        options.workloads(|workload| matches!(workload.name, "boids" | "particles" | "battle"))?
    {
        let size = options.size.unwrap_or(workload.size);
        let name = format!("{}, {}", workload.name, count(size));
        let (speedup, serial) = measure(workload.sgl(size), &name, 2 * workload.steps);
        targets.judge(&format!("{name}: speed-up"), speedup, SPEEDUP);
        targets.judge(
            &format!("{name}: serial share, %"),
            serial * 100.0,
            SERIAL_PERCENT,
        );
    }
    measure(
        Entrant::new("control", || Control),
        "control: no serial part",
        6,
    );
    table.print();
    targets.print();
    Ok(())
}

/// The share of the work that is done while the other threads sleep, from each thread's CPU time.
/// Unlike the speed-up, it does not depend on how much the cores slow each other.
fn serial_share(pool: &ThreadPool, mut sim: Box<dyn Sim>, steps: usize) -> f64 {
    let cpu_ms = || {
        pool.broadcast(|_| ThreadTime::now().as_duration().as_secs_f64() * 1e3)
            .iter()
            .sum::<f64>()
    };
    pool.install(|| sim.step());
    let before = cpu_ms();
    let wall = pool.install(|| milliseconds(|| (0..steps).for_each(|_| sim.step())));
    let (busy, threads) = (cpu_ms() - before, pool.current_num_threads() as f64);
    ((threads * wall - busy) / (threads - 1.0) / busy).clamp(0.0, 1.0)
}

struct OnPool {
    sim: Box<dyn Sim>,
    pool: Arc<ThreadPool>,
}

impl Sim for OnPool {
    fn step(&mut self) {
        self.pool.install(|| self.sim.step());
    }

    fn observe(&self) -> Vec<Observation> {
        self.sim.observe()
    }
}

/// Independent arithmetic, for the best that this machine's threads can do.
struct Control;

impl Sim for Control {
    fn step(&mut self) {
        (0..1024_u16).into_par_iter().for_each(|task| {
            black_box((0..1500).fold(f32::from(task), |value, _| (value + 2.0).sqrt()));
        });
    }

    fn observe(&self) -> Vec<Observation> {
        Vec::new()
    }
}
