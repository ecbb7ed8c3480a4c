//! What a tick hands back.

use std::fmt;
use std::time::Duration;

use super::step::Listed;
use crate::id::Id;
use crate::output::Queues;
use crate::planner::Plan;
use crate::storage::Entity;

/// The events, spawns, despawns, plan and timings of one tick. It borrows nothing from the world.
#[derive(Default)]
pub struct Outcome {
    queues: Queues,
    plan: Plan,
    timings: Vec<Timing>,
}

/// How long one step of a tick took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The step's name.
    pub name: &'static str,
    /// The time that passed, with that for planning its loops and building their indexes. Scripts
    /// that were planned side by side overlap, so their times may add up to more than the tick took.
    /// It is zero on a platform without a clock.
    pub time: Duration,
}

impl Outcome {
    pub(super) fn new(queues: Queues, plan: Plan, steps: &[Listed<'_>]) -> Self {
        let timing = |&Listed { name, time, .. }| Timing { name, time };
        let timings = steps.iter().map(timing).collect();
        Self {
            queues,
            plan,
            timings,
        }
    }

    /// The emitted values of type `T`, in the reference order.
    pub fn events<T: Send + Sync + 'static>(&self) -> &[T] {
        self.queues.events()
    }

    /// The entities that the tick spawned, by ascending id.
    pub fn spawned<E: Entity>(&self) -> &[Id<E>] {
        self.queues.spawned()
    }

    /// The entities that the tick despawned, each once, by ascending id.
    pub fn despawned<E: Entity>(&self) -> &[Id<E>] {
        self.queues.despawned()
    }

    /// How each loop ran.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// How long each step took, as they were listed.
    pub fn timings(&self) -> &[Timing] {
        &self.timings
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("plan", &self.plan)
            .finish_non_exhaustive()
    }
}
