//! Gives each case of a condition with `||` an index of its own, where no one box fits them all.

use std::sync::Arc;

use super::{Attempt, Enclosed, Subject};
use crate::exec::{Geometry, Placement, Statistics, alternatives_cost};
use crate::formula::{Case, Cases, Goal};
use crate::index::{Indexes, Resources};

/// The elements are only read again for a plan that promises to be this many times as quick.
const LEAST_GAIN: f64 = 1.5;
/// No further `||` is looked at once this many cases have been tried on the samples.
const MOST_ATTEMPTS: usize = 24;
/// Cases within cases are followed this deep. Each `else if` is one.
const MOST_DEPTH: usize = 5;

/// A case, and how well one index serves it.
struct Tried<'a> {
    case: Case,
    attempt: Attempt<'a>,
}

struct Splitter<'a> {
    subject: Subject<'a>,
    /// As they are before any element is read.
    stats: Statistics,
    cases: Cases,
    attempts: usize,
}

/// `None` unless that may take less time than `to_beat`. Otherwise fills in `stats`.
pub fn enclose_alternatives(
    subject: Subject<'_>,
    to_beat: f64,
    indexes: &mut Indexes,
    resources: Resources<'_>,
    stats: &mut Statistics,
) -> Option<Enclosed> {
    if alternatives_cost(stats, 2, 0.0) * LEAST_GAIN >= to_beat {
        return None;
    }
    let cases = Cases::of(subject.graph);
    let whole = cases.whole();
    let mut splitter = Splitter {
        subject,
        stats: *stats,
        cases,
        attempts: 0,
    };
    let parts = splitter.split(whole, MOST_DEPTH)?;
    if splitter.cost(parts.len(), share_of(&parts)) * LEAST_GAIN >= to_beat {
        return None;
    }
    let (mut all, mut matches, mut steps) = (Vec::new(), 0.0, 0.0);
    for Tried { attempt, .. } in parts {
        *stats = splitter.stats;
        let (trial, axes) = (attempt.trial, attempt.by_condition);
        let goal = Goal::MeetCondition;
        let Enclosed {
            side, enclosure, ..
        } = subject.place(trial, axes, goal, indexes, resources, stats)?;
        (matches, steps) = (matches + stats.matches(), steps + stats.box_steps);
        all.push(Placement { side, enclosure });
    }
    stats.expect_alternatives(all.len(), matches, steps);
    let Placement {
        side,
        mut enclosure,
    } = all.pop()?;
    enclosure.alternatives = all;
    Some(Enclosed {
        geometry: Geometry::Alternatives,
        side,
        enclosure,
    })
}

fn share_of(parts: &[Tried<'_>]) -> f64 {
    parts.iter().map(|it| it.attempt.share()).sum()
}

impl<'a> Splitter<'a> {
    fn try_case(&mut self, case: Case) -> Tried<'a> {
        self.attempts += 1;
        let attempt = self.subject.attempt(Arc::new(self.cases.graph(case)));
        Tried { case, attempt }
    }

    /// The best way that is found to cover `case` with several indexes.
    fn split(&mut self, case: Case, depth: usize) -> Option<Vec<Tried<'a>>> {
        let splits = self.cases.splits(case).into_iter();
        let ways = splits.map_while(|options| {
            (depth > 0 && self.attempts < MOST_ATTEMPTS).then(|| self.cover(options, depth - 1))
        });
        let several = ways.filter(|parts| parts.len() > 1);
        several.min_by(|a, b| share_of(a).total_cmp(&share_of(b)))
    }

    /// An option is split again wherever it can be. Its own share would not tell, as that ignores a few far elements.
    fn cover(&mut self, options: Vec<Case>, depth: usize) -> Vec<Tried<'a>> {
        let mut parts = Vec::new();
        for option in options {
            match self.split(option, depth) {
                Some(finer) => parts.extend(finer),
                None => parts.push(self.try_case(option)),
            }
        }
        self.joined(parts)
    }

    /// Joins the cases that have the same axes, where that is quicker. One with none, such as `u.is_boss`, goes with the first, whose
    /// bands then set its few elements apart.
    fn joined(&mut self, parts: Vec<Tried<'a>>) -> Vec<Tried<'a>> {
        let axes = |it: &Tried<'_>| it.attempt.by_condition.inputs.clone();
        let (free, confined): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|it| axes(it).is_empty());
        let mut groups: Vec<Tried<'a>> = Vec::new();
        for part in confined.into_iter().chain(free) {
            let own = axes(&part);
            let Some(group) = (groups.iter_mut()).find(|it| own.is_empty() || axes(it) == own)
            else {
                groups.push(part);
                continue;
            };
            let either = self.cases.either(group.case, part.case);
            let either = self.try_case(either);
            // One box around `u.house == self.home || u.house == self.work` holds every house between the two.
            let apart = self.cost(2, group.attempt.share() + part.attempt.share());
            match own.is_empty() || self.cost(1, either.attempt.share()) <= apart {
                true => *group = either,
                false => groups.push(part),
            }
        }
        groups
    }

    /// The time for so many indexes, which together give an asker this share of the elements.
    fn cost(&self, indexes: usize, share: f64) -> f64 {
        alternatives_cost(&self.stats, indexes, share * self.stats.elements)
    }
}
