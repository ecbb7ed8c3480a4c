//! The battle, planned and scanned, by army size.

use super::strategies;
use crate::options::Options;
use crate::workloads::battle;
use harness::Result;
use harness::chart::{self, Line, XAxis};
use harness::table::{Table, count, number};
use harness::target::Target;
use sgl::Strategy;

const SIZES: [usize; 7] = [100, 300, 1000, 3000, 10_000, 20_000, 100_000];
/// The largest battle that is scanned, and the one at which the gain is judged.
const LARGEST_SCAN: usize = 20_000;

pub fn run(options: &Options) -> Result {
    let battle = battle::workload();
    let (mut table, mut targets) = (
        Table::new(["Units", "Planned, ms", "Scanned, ms", "Ratio"]),
        Table::of_targets(),
    );
    let mut lines = ["Planned", "Scanned"].map(|name| Line {
        name: name.into(),
        points: Vec::new(),
    });
    for size in SIZES.into_iter().filter(|&size| {
        options
            .size
            .is_none_or(|largest| size <= largest.max(SIZES[1]))
    }) {
        let start = || (battle.script)(size);
        let entrants = strategies::entrants(
            if size <= LARGEST_SCAN {
                &[Strategy::Scan]
            } else {
                &[]
            },
            &start,
        );
        battle.tolerance.check(battle.name, &entrants)?;
        let times = options.race(strategies::steps_at(size)).run(&entrants);
        let gain = times.get(1).map(|scanned| scanned / times[0]);
        table.row(
            [count(size)]
                .into_iter()
                .chain(times.iter().copied().chain(gain).map(number)),
        );
        if let (LARGEST_SCAN, Some(gain)) = (size, gain) {
            targets.judge(
                &format!("{} units: scanned over planned", count(size)),
                gain,
                Target::AtLeast(30.0),
            );
        }
        for (line, ms) in lines.iter_mut().zip(times) {
            line.points.push((size as f64, ms));
        }
    }
    if options.size.is_none_or(|largest| largest >= 100_000) {
        let times = options
            .race(1)
            .run(&[battle.sgl(10_000), battle.sgl(100_000)]);
        targets.judge(
            "100,000 units over 10,000",
            times[1] / times[0],
            Target::AtMost(15.0),
        );
    }
    table.print();
    targets.print();
    let title = "The battle: one script, planned and scanned";
    options.chart("battle-scaling.svg").map_or(Ok(()), |path| {
        chart::lines(&path, title, XAxis::Log("Units"), &lines)
    })
}
