//! The plans of one script's loops, while that script runs.

use std::sync::Arc;

use super::choose::LISTED_PAIR;
use super::reasons;
use crate::exec::{Delivery, Executor, Mode, Recipients, ScanExecutor, Strategy};
use crate::index::Index;
use crate::output::LoopCounts;
use crate::query::{KernelInputs, SiteKey};
use crate::support::any_box::AnyBox;

/// How one loop runs in this tick.
pub struct LoopPlan {
    /// Runs the loop for each asker that no batch has answered.
    pub executor: Box<dyn Executor>,
    pub mode: Mode,
    /// The estimate, in nanoseconds.
    pub(super) cost: f64,
    pub(super) description: Description,
    pub(super) indexes: Vec<Arc<Index>>,
    /// What its batch did, if one ran.
    pub(super) batch: Option<LoopCounts>,
    /// Room for each asker's result, so that surveying a later loop does not run this one again.
    pub memos: Option<AnyBox>,
}

/// What the report says about the operator that served most askers.
#[derive(Clone, Copy)]
pub(super) struct Description {
    pub strategy: Strategy,
    pub reason: Option<&'static str>,
    /// What follows the strategy's name if a batch ran, and otherwise why none did.
    pub lanes: Result<&'static str, &'static str>,
}

impl LoopPlan {
    /// For a loop that a survey saw, and that the same asker did not reach when it was run again.
    pub fn for_impure_script() -> Self {
        Self {
            executor: Box::new(ScanExecutor(Mode::PerAsker)),
            mode: Mode::PerAsker,
            cost: 0.0,
            description: Description {
                strategy: Strategy::Scan,
                reason: Some(reasons::IMPURE),
                lanes: Err(reasons::IMPURE),
            },
            indexes: Vec::new(),
            batch: None,
            memos: None,
        }
    }

    /// `rest`, which is for the `left` runs that this plan's batch did not answer, with this plan's
    /// work counted in.
    pub(super) fn followed_by(self, mut rest: Self, left: u64) -> Self {
        if self.batch.is_some_and(|batch| batch.runs >= left) {
            rest.description = self.description;
        }
        rest.indexes.extend(self.indexes);
        rest.batch = self
            .batch
            .into_iter()
            .chain(rest.batch)
            .reduce(|mut all, more| {
                all.add(&more);
                all
            });
        rest
    }
}

#[derive(Default)]
pub struct Plans {
    pub(super) loops: Vec<(SiteKey, LoopPlan)>,
    /// What each batch worked out for its askers, by the loop's position in the script.
    answers: Vec<Option<AnyBox>>,
    answers_in_actions: Vec<(SiteKey, AnyBox)>,
    deliveries: Vec<Delivery>,
}

impl Plans {
    pub fn add(
        &mut self,
        key: SiteKey,
        plan: LoopPlan,
        answers: Option<AnyBox>,
        delivery: Option<Delivery>,
    ) {
        self.loops.push((key, plan));
        self.deliveries.extend(delivery);
        if key.site.kernel == Ok(KernelInputs::Arguments) {
            (self.answers_in_actions).extend(answers.map(|answers| (key, answers)));
        } else if answers.is_some() {
            let at = key.site.order as usize;
            self.answers
                .resize_with(self.answers.len().max(at + 1), || None);
            self.answers[at] = answers;
        }
    }

    /// How many loops have a plan.
    pub fn count(&self) -> usize {
        self.loops.len()
    }

    /// About how many nanoseconds the planned loops will take each time the script runs.
    pub fn remaining_cost(&self) -> f64 {
        self.loops
            .iter()
            .filter(|(_, plan)| plan.mode == Mode::PerAsker)
            .map(|(_, plan)| plan.cost)
            .sum()
    }

    /// At most about how often the planned loops run their bodies, judged by their cost.
    pub fn most_pairs(&self) -> f64 {
        self.loops.iter().map(|(_, plan)| plan.cost).sum::<f64>() / LISTED_PAIR
    }

    #[inline]
    pub fn get(&self, key: SiteKey) -> Option<&LoopPlan> {
        self.loops
            .iter()
            .find(|(planned, _)| *planned == key)
            .map(|(_, plan)| plan)
    }

    /// What the batch of a loop with a kernel has worked out.
    #[inline(always)]
    pub fn answers(&self, key: SiteKey) -> Option<&AnyBox> {
        if let Ok(KernelInputs::Arguments) = key.site.kernel {
            let found = self
                .answers_in_actions
                .iter()
                .find(|(known, _)| *known == key);
            return found.map(|(_, answers)| answers);
        }
        // In the script itself, no other loop has its position.
        self.answers.get(key.site.order as usize)?.as_ref()
    }

    /// Adds what batches have sent to the effects. The script then skips those sends.
    pub fn deliver(&self, mut to: Recipients<'_>) {
        (self.deliveries.iter()).for_each(|deliver| deliver(&mut to));
    }
}
