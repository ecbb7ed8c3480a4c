//! What groups and behaviours cost over the same simulation without them.

use crate::options::Options;
use crate::workloads::language::{Pair, behaviours, groups};
use harness::Result;
use harness::agreement::Tolerance;
use harness::race::Entrant;
use harness::table::{Table, count, number};
use harness::target::Target;

pub fn run(options: &Options) -> Result {
    compare(options, ["A group", "One type"], groups::PAIRS, 1.3)?;
    compare(options, ["A behaviour", "An enum"], behaviours::PAIRS, 1.5)
}

fn compare(options: &Options, [with, without]: [&str; 2], pairs: &[Pair], limit: f64) -> Result {
    let (size, target) = (options.size.unwrap_or(100_000), Target::AtMost(limit));
    let (heading, verdict) = (
        format!("{} entities", count(size)),
        format!("Target: {target}"),
    );
    let mut table = Table::new([&heading, with, without, "Ratio", &verdict]);
    for pair in pairs {
        let entrants = [
            Entrant::new(without, || (pair.without)(size)),
            Entrant::new(with, || (pair.with)(size)),
        ];
        Tolerance::EXACT.check(pair.name, &entrants)?;
        let times = options.race(10).run(&entrants);
        let ratio = times[1] / times[0];
        let figures = [times[1], times[0], ratio].map(number);
        table.row([
            pair.name,
            &figures[0],
            &figures[1],
            &figures[2],
            target.verdict(ratio),
        ]);
    }
    table.print();
    Ok(())
}
