//! The planner's choice against each strategy that could have been forced.

use crate::options::Options;
use crate::scripted::Scripted;
use crate::workload::Workload;
use harness::Result;
use harness::race::Entrant;
use harness::table::{Table, count, number};
use harness::target::Target;
use sgl::{Outcome, Strategy};

const REGRET: Target = Target::AtMost(1.3);
const STRATEGIES: [Strategy; 4] = [
    Strategy::Scan,
    Strategy::Prune,
    Strategy::Aggregate,
    Strategy::Nearest,
];
const SIZES: [usize; 7] = [50, 200, 1000, 3000, 10_000, 30_000, 100_000];

/// A strategy that is this slow, and this many times slower than the best, sits out the larger sizes.
const HOPELESS_MS: f64 = 3.0;
const HOPELESS_RATIO: f64 = 3.0;

pub fn print_plans(options: &Options) -> Result {
    for workload in options.workloads(|_| true)? {
        let size = options.size.unwrap_or(workload.size);
        let outcome = (workload.script)(size).tick();
        if !outcome.plan().loops().is_empty() {
            println!("{}, {}\n{}", workload.name, count(size), outcome.plan());
        }
    }
    Ok(())
}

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
        let timed: Vec<_> = running
            .iter()
            .copied()
            .zip(times[1..].iter().copied())
            .collect();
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

/// Short steps need more samples.
pub fn steps_at(size: usize) -> usize {
    (10_000 / size).clamp(1, 30)
}

/// The strategies, of those asked for, that some loop follows when they are forced.
pub fn applicable(options: &Options, start: impl Fn() -> Scripted) -> Result<Vec<Strategy>> {
    options.check_contenders(STRATEGIES.map(name).iter().map(String::as_str))?;
    let applies = |&strategy: &Strategy| {
        let outcome = start().forcing(Some(strategy)).tick();
        outcome
            .plan()
            .loops()
            .iter()
            .any(|report| report.strategy == strategy)
    };
    Ok(STRATEGIES
        .into_iter()
        .filter(|&strategy| options.wants(&name(strategy)))
        .filter(applies)
        .collect())
}

/// The planner's own choice, then each of `forced`.
pub fn entrants<'a>(forced: &[Strategy], start: &'a impl Fn() -> Scripted) -> Vec<Entrant<'a>> {
    let choices = [None].into_iter().chain(forced.iter().copied().map(Some));
    choices
        .map(|choice| {
            Entrant::new(&choice.map_or("planned".into(), name), move || {
                start().forcing(choice)
            })
        })
        .collect()
}

pub fn table(corner: &str, forced: &[Strategy]) -> Table {
    let header = [corner.into(), "Planned".into()]
        .into_iter()
        .chain(forced.iter().copied().map(name));
    Table::new(header.chain([
        "Over the best".into(),
        format!("Target: {REGRET}"),
        "Chosen".into(),
    ]))
}

/// A row of [`table`]. A strategy that is missing from `timed` sat out.
pub fn row(
    label: String,
    planned: &Outcome,
    planned_ms: f64,
    forced: &[Strategy],
    timed: &[(Strategy, f64)],
) -> Vec<String> {
    let cell = |strategy: &Strategy| {
        timed
            .iter()
            .find(|(ran, _)| ran == strategy)
            .map_or("too slow".into(), |&(_, ms)| number(ms))
    };
    let regret = planned_ms / timed.iter().map(|&(_, ms)| ms).fold(f64::MAX, f64::min);
    let chosen: Vec<_> = planned
        .plan()
        .loops()
        .iter()
        .map(|report| name(report.strategy))
        .collect();
    let mut row = vec![label, number(planned_ms)];
    row.extend(forced.iter().map(cell));
    row.extend([
        number(regret),
        REGRET.verdict(regret).into(),
        chosen.join(" "),
    ]);
    row
}

pub fn name(strategy: Strategy) -> String {
    format!("{strategy:?}")
}
