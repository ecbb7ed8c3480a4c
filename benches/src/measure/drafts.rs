//! What a first draft gets, against plain Rust. That has one thread, so pass `-t 1` for a fair ratio.

use crate::options::Options;
use crate::workloads::drafts::{self, TOLERANCE};
use harness::Result;
use harness::race::Entrant;
use harness::table::{Table, count, number};
use harness::target::Target;

pub fn run(options: &Options) -> Result {
    let mut table = Table::new([
        "Model",
        "Entities",
        "sgl",
        "Plain Rust",
        "Ratio",
        "Target",
        "Verdict",
    ]);
    for draft in drafts::all() {
        let size = options.size.unwrap_or(draft.size);
        let entrants = [
            Entrant::new("sgl", || (draft.script)(size)),
            draft.plain.entrant(size),
        ];
        TOLERANCE.check(draft.name, &entrants)?;
        let times = options.race(5).run(&entrants);
        let (ratio, target) = (times[0] / times[1], Target::AtMost(draft.limit));
        let [sgl, plain, figure] = [times[0], times[1], ratio].map(number);
        table.row([
            draft.name,
            &count(size),
            &sgl,
            &plain,
            &figure,
            &target.to_string(),
            target.verdict(ratio),
        ]);
    }
    table.print();
    Ok(())
}
