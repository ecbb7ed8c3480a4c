//! Decides from a script's outline whether it needs plans and threads.

use crate::exec::{FEW_ASKERS, Strategy};
use crate::planner::Plans;
use crate::query::{Nesting, Outline};
use crate::script::Start;
use crate::support::threads::{Threads, split_from};

/// From this many askers a script uses threads.
const PARALLEL_ASKERS: usize = split_from(2048);
/// From this many elements, which may have to be indexed or shared out, a script with loops does.
pub(super) const PARALLEL_ELEMENTS: usize = split_from(4096);

/// A script's outline, with the numbers of one tick.
#[derive(Clone, Copy)]
pub(super) struct Workload {
    pub outline: Outline,
    pub askers: usize,
    /// The most entities of any type.
    pub most_rows: usize,
    pub forced: Option<Strategy>,
}

impl Workload {
    fn nests(self) -> bool {
        self.outline.nesting == Nesting::Nested
    }

    fn elements(self) -> usize {
        if self.outline.has_loops() {
            self.most_rows
        } else {
            0
        }
    }

    fn may_repay_an_index(self) -> bool {
        self.askers > FEW_ASKERS || self.nests() || self.forced.is_some()
    }

    pub fn threads(self) -> Threads {
        Threads::when(self.askers >= PARALLEL_ASKERS || self.elements() >= PARALLEL_ELEMENTS)
    }

    pub fn needs_plans(self) -> bool {
        self.outline.calls > 0 || (self.outline.planned_loops > 0 && self.may_repay_an_index())
    }

    /// How many loops there are to plan, if that is known.
    pub fn planned_loops(self) -> Option<usize> {
        (self.outline.calls == 0).then_some(self.outline.planned_loops as usize)
    }

    /// At most about how many pairs the loops without a plan will scan.
    pub fn unplanned_pairs(self) -> f64 {
        let (loops, nests) = (self.outline.loops, self.nests());
        if self.needs_plans()
            && self
                .planned_loops()
                .is_some_and(|planned| planned >= loops as usize)
        {
            return 0.0;
        }
        let elements = self.elements() as f64;
        self.askers as f64 * elements * if nests { elements } else { 1.0 }
    }

    pub fn start(self, plans: &Plans) -> Start {
        if self.outline.has_loops() {
            Start::SendingUpTo((plans.most_pairs() + self.unplanned_pairs()) / self.askers as f64)
        } else {
            Start::Solo
        }
    }
}
