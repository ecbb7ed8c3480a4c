//! Chooses how each loop runs, from this tick's data alone.
//!
//! Scripts are pure, so they can be replayed. A *survey* runs every asker up to the first loop that
//! has no plan, and notes who gets there. A few of those are run to that loop again, where its
//! closures are at hand, to choose a strategy and build its index. That repeats until every loop
//! that is reached has a plan, and only then does the script run for real.

mod askers;
mod choose;
mod cost;
mod estimate;
mod planner;
mod report;
mod survey;
mod tally;
mod way;

pub(crate) use askers::{Askers, Stop, sample};
pub(crate) use choose::{Choice, Demand, Search, choose};
pub(crate) use planner::{Planner, Planning, Samples};
pub use report::{LoopReport, Plan, Strategy};
pub(crate) use survey::Survey;
pub(crate) use tally::{Effort, Tallies, Tally};
pub(crate) use way::Abilities;

use crate::loops::{Site, SiteKey};
use crate::storage::Strides;
use crate::support::erased::Erased;

/// How one loop runs in this tick.
pub(crate) struct LoopPlan {
    pub choice: Choice,
    /// What the lanes did, if they ran: the askers that they answered, and the work that took.
    pub in_lanes: Option<Tally>,
    /// Whether a sweep answered most askers. `choice` is then for the others, if there are any.
    pub is_swept: bool,
    /// The columns that the body reads of an element.
    pub strides: Strides,
    /// Room for each asker's result, so that surveying a later loop does not run this one again.
    pub memos: Option<Erased>,
    /// For `Aggregate`.
    pub summaries: Option<Erased>,
}

impl LoopPlan {
    pub fn new(choice: Choice) -> Self {
        Self {
            choice,
            in_lanes: None,
            is_swept: false,
            strides: Strides::default(),
            memos: None,
            summaries: None,
        }
    }

    /// `rest`, which is for the askers that this sweep left, with the sweep's work counted in.
    pub fn followed_by(self, mut rest: Self, left: u64) -> Self {
        rest.is_swept = self.in_lanes.is_some_and(|swept| swept.runs >= left);
        rest.choice.indexed = rest.choice.indexed.max(self.choice.indexed);
        rest.in_lanes = self
            .in_lanes
            .into_iter()
            .chain(rest.in_lanes)
            .reduce(|mut all, more| {
                all.add(&more);
                all
            });
        rest
    }
}

/// The plans of one script's loops.
#[derive(Default)]
pub(crate) struct Plans {
    loops: Vec<(SiteKey, LoopPlan)>,
    /// What the lanes worked out for each asker, by the loop's place in the script.
    answers: Vec<Option<Erased>>,
}

impl Plans {
    fn add(&mut self, key: SiteKey, plan: LoopPlan, answers: Option<Erased>) {
        self.loops.push((key, plan));
        if answers.is_some() {
            let at = key.site.order as usize;
            self.answers
                .resize_with(self.answers.len().max(at + 1), || None);
            self.answers[at] = answers;
        }
    }

    /// About how many nanoseconds the planned loops will take each time the script runs.
    pub fn remaining_cost(&self) -> f64 {
        self.loops
            .iter()
            .filter(|(_, plan)| !plan.choice.in_lanes)
            .map(|(_, plan)| plan.choice.cost)
            .sum()
    }

    #[inline]
    pub fn get(&self, key: SiteKey) -> Option<&LoopPlan> {
        self.loops
            .iter()
            .find(|(planned, _)| *planned == key)
            .map(|(_, plan)| plan)
    }

    /// `site` has a kernel, so it is in the script itself, where no other loop has its place.
    #[inline(always)]
    pub fn answers(&self, site: &Site) -> Option<&Erased> {
        self.answers.get(site.order as usize)?.as_ref()
    }
}
