//! A script as a step of a tick.

use std::marker::PhantomData;

use super::query_phase::{QueryPhase, name_asker};
use super::step::Stage;
use crate::query::{Outline, Reader};
use crate::random::Draws;
use crate::script::Cx;
use crate::storage::{Ref, Viewable};

/// `SEARCHES` says whether its body has a loop over a type or a `do`, at which it may have to wait.
pub struct Script<E, F, const SEARCHES: bool> {
    outline: Outline,
    body: F,
    entity: PhantomData<fn() -> E>,
}

impl<E, F: Copy, const SEARCHES: bool> Clone for Script<E, F, SEARCHES> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E, F: Copy, const SEARCHES: bool> Copy for Script<E, F, SEARCHES> {}

#[inline]
pub fn script<E: Viewable, F, const SEARCHES: bool>(
    outline: Outline,
    body: F,
) -> Script<E, F, SEARCHES>
where
    F: for<'w> Fn(Ref<'w, E>, &mut Cx<'_>, Reader<'w>, Draws),
{
    Script {
        outline,
        body,
        entity: PhantomData,
    }
}

impl<E: Viewable, F, const SEARCHES: bool> Stage for Script<E, F, SEARCHES>
where
    F: for<'w> Fn(Ref<'w, E>, &mut Cx<'_>, Reader<'w>, Draws) + Send + Sync,
{
    fn askers_to_plan(&self, world: Reader<'_>) -> usize {
        usize::from(self.outline.may_need_plans()) * world.rows::<E>().count()
    }

    fn starts_alone(&self) -> bool {
        self.outline.starts_alone()
    }

    fn script(&self, phase: &mut QueryPhase<'_>, name: &'static str, draws: Draws) {
        let world = phase.reader();
        let rows = world.rows::<E>();
        let ends: Vec<_> = rows.member_ends().collect();
        phase.name_asker = name_asker::<E>;
        phase.run(name, self.outline, &ends, &|askers, cx| {
            // It takes a copy of the draws, so that the part that a type shares is worked out once.
            rows.for_each(
                askers,
                #[inline(always)]
                move |row, asker| {
                    let run = {
                        #[inline(always)]
                        |cx: &mut Cx<'_>| (self.body)(asker, cx, world, draws.for_entity(&asker))
                    };
                    if SEARCHES {
                        cx.for_asker(row, run);
                    } else {
                        run(cx);
                    }
                },
            );
        });
    }
}

/// A script without `self`.
#[derive(Clone, Copy)]
pub struct LoneScript<F> {
    outline: Outline,
    body: F,
}

#[inline]
pub fn lone_script<F: Fn(&mut Cx<'_>, Reader<'_>, Draws)>(
    outline: Outline,
    body: F,
) -> LoneScript<F> {
    LoneScript { outline, body }
}

impl<F: Fn(&mut Cx<'_>, Reader<'_>, Draws) + Send + Sync> Stage for LoneScript<F> {
    fn starts_alone(&self) -> bool {
        !self.outline.has_loops()
    }

    fn script(&self, phase: &mut QueryPhase<'_>, name: &'static str, draws: Draws) {
        let world = phase.reader();
        phase.name_asker = |_, _| None;
        phase.run(name, self.outline, &[1], &|_, cx| {
            cx.for_asker(0, |cx| (self.body)(cx, world, draws))
        });
    }
}
