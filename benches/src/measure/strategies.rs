//! Races between the planner's choice and forced strategies, which several measurements run.

use crate::options::Options;
use crate::scripted::Scripted;
use harness::Result;
use harness::race::Entrant;
use harness::table::{Table, number};
use harness::target::Target;
use sgl::{Outcome, Strategy};

const REGRET: Target = Target::AtMost(1.3);
const STRATEGIES: [Strategy; 4] = [
    Strategy::Scan,
    Strategy::Prune,
    Strategy::Aggregate,
    Strategy::Nearest,
];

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

/// The forced strategies' times, from a race of [`entrants`].
pub fn timed(forced: &[Strategy], times: &[f64]) -> Vec<(Strategy, f64)> {
    forced
        .iter()
        .copied()
        .zip(times[1..].iter().copied())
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
