//! Counts each loop's work.

use super::choose::reasons;
use super::{LoopReport, Plan, Plans, Strategy};
use crate::loops::SiteKey;

/// The work of going through a loop.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub visited: u64,
    /// Whether the asker's own conditions let it look at all.
    pub looked: bool,
}

/// Aligned, so that threads never count in one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Tally {
    pub key: SiteKey,
    pub entity: fn() -> &'static str,
    pub runs: u64,
    pub total: Effort,
}

impl Tally {
    #[inline]
    pub(super) fn add(&mut self, more: &Self) {
        self.runs += more.runs;
        self.total.visited += more.total.visited;
        self.total.looked |= more.total.looked;
    }
}

#[derive(Default)]
pub struct Tallies(Vec<Tally>);

impl Tallies {
    #[inline]
    pub fn count(&mut self, key: SiteKey, entity: fn() -> &'static str, run: Effort) {
        self.add(&Tally {
            key,
            entity,
            runs: 1,
            total: run,
        });
    }

    #[inline]
    fn add(&mut self, new: &Tally) {
        let Some(tally) = self.0.iter_mut().find(|tally| tally.key == new.key) else {
            return self.0.push(*new);
        };
        tally.add(new);
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|tally| self.add(tally));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Moves the counts of one script into `plan`.
    pub fn report(
        &mut self,
        script: &'static str,
        plans: &Plans,
        forced: Option<Strategy>,
        plan: &mut Plan,
    ) {
        plans
            .loops
            .iter()
            .filter_map(|(_, plan)| plan.in_lanes.as_ref())
            .for_each(|tally| self.add(tally));
        self.0
            .sort_by_key(|tally| (tally.key.stop(), tally.key.site.order));
        for Tally {
            key,
            entity,
            runs,
            total,
        } in self.0.drain(..)
        {
            let mut report = LoopReport {
                script,
                file: key.site.file,
                line: key.site.line,
                entity: entity(),
                strategy: Strategy::Scan,
                runs,
                visited: total.visited,
                indexed: 0,
                vectorised: false,
                reason: None,
                is_swept: false,
            };
            match plans.get(key) {
                Some(planned) => {
                    (report.strategy, report.reason) = if planned.is_swept {
                        (Strategy::Aggregate, None)
                    } else {
                        (planned.choice.strategy, planned.choice.reason)
                    };
                    report.indexed = planned.choice.indexed;
                    report.vectorised = planned.in_lanes.is_some();
                    report.is_swept = planned.is_swept;
                }
                None if !total.looked => report.strategy = Strategy::Prune,
                None => report.reason = Some(reasons::without_plan(key.site, forced)),
            }
            plan.0.push(report);
        }
    }
}
