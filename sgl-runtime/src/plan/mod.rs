//! Chooses how each loop runs, from this tick's data alone.
//!
//! Scripts are pure, so they can be replayed. A *survey* runs every asker up to the first loop that
//! has no plan, and notes what it asks. One asker is then run to that loop again, where the loop's
//! closures are at hand, to choose a strategy and build its index. That repeats until every loop
//! that is reached has a plan, and only then does the script run for real.

mod ask;
mod choose;
mod cost;
mod estimate;
mod report;
mod survey;
mod tally;

pub(crate) use ask::{ASK_ROUNDING, Ask, Asks, Hashes, sample};
pub(crate) use choose::{Abilities, Choice, Search, choose};
pub use report::{LoopReport, Plan, Strategy};
pub(crate) use survey::{Planner, Planning, Survey};
pub(crate) use tally::{Run, Tallies};

use crate::loops::SiteKey;
use crate::support::buffer::Buffer;
use crate::support::erased::Erased;

/// How one loop runs in this tick.
pub(crate) struct LoopPlan {
    pub choice: Choice,
    /// What the lanes worked out for each asker, and the work that took.
    pub answers: Option<Erased>,
    pub lane_visits: u64,
    /// With keys: the class that the lanes took each asker for, which it has to confirm.
    pub guessed_classes: Option<Buffer<u32>>,
    /// Room for each asker's result, so that surveying a later loop does not run this one again.
    pub memos: Option<Erased>,
    /// For `Aggregate`.
    pub summaries: Option<Erased>,
}

impl LoopPlan {
    pub fn new(choice: Choice) -> Self {
        Self {
            choice,
            answers: None,
            lane_visits: 0,
            guessed_classes: None,
            memos: None,
            summaries: None,
        }
    }
}

/// The plans of one script's loops.
#[derive(Default)]
pub(crate) struct Plans(Vec<(SiteKey, LoopPlan)>);

impl Plans {
    /// About how many nanoseconds the planned loops will take each time the script runs.
    pub fn remaining_cost(&self) -> f64 {
        self.0
            .iter()
            .filter(|(_, plan)| plan.answers.is_none())
            .map(|(_, plan)| plan.choice.cost)
            .sum()
    }

    #[inline]
    pub fn get(&self, key: SiteKey) -> Option<&LoopPlan> {
        self.0
            .iter()
            .find(|(planned, _)| *planned == key)
            .map(|(_, plan)| plan)
    }
}
