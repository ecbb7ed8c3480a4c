//! What the host is told about a tick's loops.

use std::fmt;

use super::{Plans, no_lanes, reasons};
use crate::exec::Strategy;
use crate::output::{Counters, LoopCounts};
use crate::support::text_table;

/// How one loop over one type ran in one tick.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoopReport {
    /// The script that ran the loop, itself or through an action.
    pub script: &'static str,
    /// The file that the loop is written in.
    pub file: &'static str,
    /// The line that it starts on.
    pub line: u32,
    /// The type that it loops over.
    pub entity: &'static str,
    /// The strategy that ran. Of those of a loop that was split, it is the one that [`Strategy`] lists first.
    pub strategy: Strategy,
    /// How many times the loop was reached.
    pub runs: u64,
    /// Pairs tested, plus index nodes read.
    pub visited: u64,
    /// How many elements were put into an index built for this loop: 0 if it has none, or uses
    /// one from an earlier loop or tick.
    pub indexed: u64,
    /// Whether askers went through the body or its conditions 16 at a time, in SIMD lanes where the build is
    /// optimised and the body's arithmetic allows.
    pub vectorised: bool,
    /// Why not, exactly when `vectorised` is false.
    pub why_no_lanes: Option<&'static str>,
    /// For a scan: why, and what to change.
    pub reason: Option<&'static str>,
    first_part: Execution,
    /// Empty unless the loop was split.
    later_parts: Vec<Execution>,
}

/// What ran for a loop, or for one part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Execution {
    strategy: Strategy,
    batch_label: Option<&'static str>,
}

impl fmt::Display for Execution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.batch_label {
            Some(label) => write!(f, "{} {label}", self.strategy),
            None => self.strategy.fmt(f),
        }
    }
}

impl LoopReport {
    fn new(
        script: &'static str,
        counts: &LoopCounts,
        plans: &Plans,
        forced: Option<Strategy>,
    ) -> Self {
        let site = counts.key.site;
        let mut report = Self {
            script,
            file: site.file,
            line: site.lines[0],
            entity: (counts.entity)(),
            strategy: Strategy::Scan,
            runs: counts.runs,
            visited: counts.effort.visited,
            indexed: 0,
            vectorised: false,
            why_no_lanes: Some(match site.kernel {
                Err(reason) => reason,
                Ok(_) if counts.effort.passed_gates => no_lanes::CHEAPER,
                Ok(_) => no_lanes::NO_ASKERS,
            }),
            reason: None,
            first_part: Execution {
                strategy: Strategy::Scan,
                batch_label: None,
            },
            later_parts: Vec::new(),
        };
        match plans.get(counts.key) {
            Some(plan) => {
                report.strategy = plan.description.strategy;
                report.reason = plan.description.reason;
                report.first_part.batch_label = plan.description.lanes.ok();
                report.indexed = plan.indexes.iter().map(|it| it.take_credit()).sum();
                report.vectorised = plan.batch.is_some();
                report.why_no_lanes = plan.description.lanes.err().filter(|_| !report.vectorised);
            }
            // The gates ruled out every element, for every asker.
            None if !counts.effort.passed_gates => report.strategy = Strategy::Prune,
            None if forced == Some(Strategy::Scan) => report.reason = Some(reasons::FORCED),
            None => report.reason = Some(site.conditions.obstacle.unwrap_or(reasons::SMALL)),
        }
        report.first_part.strategy = report.strategy;
        report
    }

    /// Counts in a later part of the same loop.
    fn with_part(mut self, part: Self) -> Self {
        if (part.strategy as u8) < self.strategy as u8 {
            self.strategy = part.strategy;
        }
        self.visited += part.visited;
        self.indexed += part.indexed;
        self.vectorised &= part.vectorised;
        self.why_no_lanes = self.why_no_lanes.or(part.why_no_lanes);
        self.reason = self.reason.or(part.reason);
        self.later_parts.push(part.first_part);
        self
    }
}

/// How a tick's loops ran. It prints as a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan(Vec<LoopReport>);

impl Plan {
    /// A report for each loop that was reached, in the order of the steps and then of the source.
    pub fn loops(&self) -> &[LoopReport] {
        &self.0
    }

    /// Adds the loops of one script, and leaves `counters` empty.
    pub(crate) fn add_script(
        &mut self,
        script: &'static str,
        counters: &mut Counters,
        plans: &Plans,
        forced: Option<Strategy>,
    ) {
        for batch in plans
            .loops
            .iter()
            .filter_map(|(_, plan)| plan.batch.as_ref())
        {
            counters.add(batch);
        }
        let all = counters.sorted();
        let report = |counts| LoopReport::new(script, counts, plans, forced);
        for counts in all
            .iter()
            .filter(|it| it.key.site.order == it.key.site.reported_with)
        {
            let later = all.iter().filter(|it| it.key.is_later_part_of(&counts.key));
            let report = later
                .map(report)
                .fold(report(counts), LoopReport::with_part);
            self.0.push(report.clone());
            let fused = counts.key.site.lines[1..].iter();
            self.0.extend(fused.map(|&line| LoopReport {
                line,
                indexed: 0,
                ..report.clone()
            }));
        }
        counters.clear();
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const HEADINGS: [&str; 9] = [
            "script",
            "source",
            "over",
            "strategy",
            "runs",
            "visited",
            "indexed",
            "why it scans",
            "why no lanes",
        ];
        const NUMBERS: std::ops::Range<usize> = 4..7;
        let cells = |report: &LoopReport| {
            [
                report.script.to_owned(),
                format!("{}:{}", report.file, report.line),
                report.entity.to_owned(),
                (report.later_parts.iter()).fold(report.first_part.to_string(), |all, it| {
                    format!("{all} + {it}")
                }),
                report.runs.to_string(),
                report.visited.to_string(),
                report.indexed.to_string(),
                report.reason.unwrap_or_default().to_owned(),
                (report
                    .why_no_lanes
                    .filter(|&why| Some(why) != report.reason))
                .unwrap_or_default()
                .to_owned(),
            ]
        };
        text_table::write(f, HEADINGS, self.0.iter().map(cells), NUMBERS)
    }
}
