//! What a tick hands back.

use std::fmt;

use crate::id::Id;
use crate::output::Queues;
use crate::planner::Plan;
use crate::storage::Entity;

/// The events, spawns, despawns and plan of one tick. It borrows nothing from the world.
#[derive(Default)]
pub struct Outcome {
    queues: Queues,
    plan: Plan,
}

impl Outcome {
    pub(super) fn new(queues: Queues, plan: Plan) -> Self {
        Self { queues, plan }
    }

    /// The emitted values of type `T`, in the reference order.
    pub fn events<T: Send + Sync + 'static>(&self) -> &[T] {
        self.queues.events()
    }

    /// The entities that scripts and updates spawned, by ascending id.
    pub fn spawned<E: Entity>(&self) -> &[Id<E>] {
        self.queues.spawned()
    }

    /// The entities that scripts and updates despawned, each once, by ascending id.
    pub fn despawned<E: Entity>(&self) -> &[Id<E>] {
        self.queues.despawned()
    }

    /// How each loop ran.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("plan", &self.plan)
            .finish_non_exhaustive()
    }
}
