//! The first two phases of a tick, on a copy of the world.

use std::fmt;

use super::step::{self, Step};
use super::{Scratch, Settings, run_scripts};
use crate::id::Id;
use crate::output::{Output, Recording};
use crate::planner::Plan;
use crate::storage::{Entity, Includes, Members, Tables, Viewable, WithMember};
use crate::support::trace::span;

/// What the scripts of a tick would send and emit. It borrows nothing from the world.
pub struct Preview {
    pub(super) tables: Tables,
    pub(super) output: Output,
    plan: Plan,
}

impl Preview {
    pub(crate) fn new(
        world: &Tables,
        settings: Settings,
        steps: &dyn Step,
        recording: Option<&mut Recording>,
    ) -> Self {
        span!("preview", number = settings.ticks);
        // Sends need rows in id order, and the world's own rows may not be moved.
        let mut tables = Tables::default();
        tables.copy_from(world);
        let (mut scratch, mut plan) = (Scratch::default(), Plan::default());
        tables.settle_for(|tables| {
            let steps = &mut step::list(steps, settings);
            plan = run_scripts(steps, tables, settings, &mut scratch, recording);
        });
        let output = scratch.output;
        Self {
            tables,
            output,
            plan,
        }
    }

    /// An entity's effects as its updates would read them, in a struct with a field for each.
    /// `None` if the entity does not exist.
    ///
    /// # Panics
    /// If an integer `sum` of this entity does not fit its type, as the tick would.
    pub fn effects<E: Viewable>(&self, id: Id<E>) -> Option<E::Effects> {
        E::__members().with(id, self)?
    }

    /// The values of type `T` that the scripts would emit, in the reference order.
    pub fn events<T: Send + Sync + 'static>(&self) -> &[T] {
        self.output.outbox.queues.events()
    }

    /// How each loop ran, which is how it would in the tick.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }
}

impl<E: Viewable> WithMember<E> for &Preview {
    type Output = Option<E::Effects>;

    fn visit<M: Entity>(self, id: Id<M>) -> Self::Output
    where
        E: Includes<M>,
    {
        let row = self.tables.get().row_of(id)?;
        Some(E::__narrow_effects(M::__effects_of(
            &self.output.effects,
            row,
        )))
    }
}

impl fmt::Debug for Preview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Preview")
            .field("plan", &self.plan)
            .finish_non_exhaustive()
    }
}
