//! The planner's choice against each strategy that could have been forced.

use super::strategies::{applicable, entrants, row, steps_at, table, timed};
use crate::options::Options;
use crate::workload::Workload;
use harness::Result;
use harness::table::count;
use sgl::Strategy;

const SIZES: [usize; 7] = [50, 200, 1000, 3000, 10_000, 30_000, 100_000];

/// A strategy that is this slow, and this many times slower than the best, sits out the larger sizes.
const HOPELESS_MS: f64 = 3.0;
const HOPELESS_RATIO: f64 = 3.0;

pub fn run(options: &Options) -> Result {
    for workload in options.workloads(|workload| workload.name != "small")? {
        let forced = applicable(options, || (workload.script)(SIZES[1]))?;
        if forced.is_empty() {
            println!("{}: no loop to plan\n", workload.name);
        } else {
            by_size(&workload, &forced, options);
        }
    }
    Ok(())
}

fn by_size(workload: &Workload, forced: &[Strategy], options: &Options) {
    let mut table = table(&format!("{}, ms", workload.name), forced);
    let mut running = forced.to_vec();
    for size in options.size.map_or(SIZES.to_vec(), |size| vec![size]) {
        let start = || (workload.script)(size);
        let entrants = entrants(&running, &start);
        let times = options.race(steps_at(size)).run(&entrants);
        let timed = timed(&running, &times);
        table.row(row(count(size), &start().tick(), times[0], forced, &timed));
        let best = times.iter().copied().fold(f64::MAX, f64::min);
        let hopeless = |strategy, ms: f64| match strategy {
            // Where scanning is all there is, there is no choice to get wrong.
            Strategy::Scan if forced.len() == 1 => ms > HOPELESS_MS,
            Strategy::Scan | Strategy::Prune => ms > HOPELESS_MS && ms > HOPELESS_RATIO * best,
            // These gain with size, so they may yet catch up.
            _ => false,
        };
        let hopeful = timed
            .iter()
            .filter(|&&(strategy, ms)| !hopeless(strategy, ms));
        running = hopeful.map(|&(strategy, _)| strategy).collect();
        if running.is_empty() {
            break;
        }
    }
    table.print();
}
