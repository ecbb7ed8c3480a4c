//! What the host is told about a tick's loops.

use std::fmt;

/// How a loop over a type finds its elements. All give the result of the naive loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// Visits every element.
    Scan,
    /// Visits only the elements that an index cannot rule out.
    Prune,
    /// Takes whole groups of elements from precombined results. It applies when every condition is
    /// a shape or `u != self`, and the body only sends values of the element alone to accumulators
    /// other than `collect` and `union`.
    Aggregate,
    /// Searches outward and stops early. It applies when the loop's only output is a send to
    /// `argmin` or `smallest(k)` with a distance as its key.
    Nearest,
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Scan => "Scan",
            Self::Prune => "Prune",
            Self::Aggregate => "Aggregate",
            Self::Nearest => "Nearest",
        })
    }
}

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
    /// The strategy that ran.
    pub strategy: Strategy,
    /// How many times the loop was reached.
    pub runs: u64,
    /// Pairs tested, plus index nodes read.
    pub visited: u64,
    /// How many elements were put into an index built for this loop: 0 if it has none, or shares
    /// an earlier loop's.
    pub indexed: u64,
    /// Whether askers went through the body 16 at a time, in SIMD lanes where the build is
    /// optimised and the body's arithmetic allows.
    pub vectorised: bool,
    /// For a scan: why, and what to change.
    pub reason: Option<&'static str>,
    pub(super) is_swept: bool,
}

/// How a tick's loops ran. It prints as a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan(pub(super) Vec<LoopReport>);

impl Plan {
    /// A report for each loop that was reached, in the order of the steps and then of the source.
    pub fn loops(&self) -> &[LoopReport] {
        &self.0
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const HEADINGS: [&str; 8] = [
            "script",
            "source",
            "over",
            "strategy",
            "runs",
            "visited",
            "indexed",
            "why it scans",
        ];
        const NUMBERS: std::ops::Range<usize> = 4..7;
        let cells = |report: &LoopReport| {
            [
                report.script.to_owned(),
                format!("{}:{}", report.file, report.line),
                report.entity.to_owned(),
                match (report.is_swept, report.vectorised) {
                    (true, _) => format!("{} by a sweep", report.strategy),
                    (false, true) => format!("{} in lanes", report.strategy),
                    (false, false) => report.strategy.to_string(),
                },
                report.runs.to_string(),
                report.visited.to_string(),
                report.indexed.to_string(),
                report.reason.unwrap_or_default().to_owned(),
            ]
        };
        let rows: Vec<_> = [HEADINGS.map(str::to_owned)]
            .into_iter()
            .chain(self.0.iter().map(cells))
            .collect();
        let widths: [usize; 8] = std::array::from_fn(|column| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
        });
        for row in &rows {
            let pad = |(column, cell): (usize, &String)| match widths[column] {
                width if NUMBERS.contains(&column) => format!("{cell:>width$}"),
                width => format!("{cell:width$}"),
            };
            writeln!(
                f,
                "{}",
                row.iter()
                    .enumerate()
                    .map(pad)
                    .collect::<Vec<_>>()
                    .join("  ")
                    .trim_end()
            )?;
        }
        Ok(())
    }
}
