//! Runs one script: first as often as its loops need to be planned, then for real.

use std::marker::PhantomData;
use std::ops::Range;

use super::Scratch;
use super::context::{Cx, Reader, Running};
use super::step::Stage;
use super::waves::in_order;
use crate::entity::Entity;
use crate::index::Indexes;
use crate::plan::{Plan, Planner, Plans};
use crate::random::Draws;
use crate::storage::Tables;
use crate::support::threads::Threads;
use crate::view::Ref;
use crate::world::Settings;

/// From this many askers a script uses threads.
const PARALLEL_ASKERS: usize = 2048;
/// From this many elements, which may have to be indexed or shared out, a script with loops does.
const PARALLEL_ELEMENTS: usize = 4096;
/// With this few askers, no index repays its building.
const FEW_ASKERS: usize = 3;

/// What the macro saw of a script's loops over types.
#[derive(Clone, Copy)]
pub struct Outline {
    pub loops: u32,
    /// How many of them wait for a plan.
    pub planned_loops: u32,
    /// Whether one stands inside another loop.
    pub nests: bool,
    /// Whether there is a `do`, which may bring any number more.
    pub calls_actions: bool,
}

pub struct QueryPhase<'w> {
    tables: &'w Tables,
    settings: Settings,
    scratch: &'w mut Scratch,
    indexes: Indexes,
    plan: Plan,
}

impl<'w> QueryPhase<'w> {
    pub(super) fn new(tables: &'w Tables, settings: Settings, scratch: &'w mut Scratch) -> Self {
        Self {
            tables,
            settings,
            scratch,
            indexes: Indexes::default(),
            plan: Plan::default(),
        }
    }

    pub(super) fn into_plan(self) -> Plan {
        self.plan
    }

    fn reader(&self) -> Reader<'w> {
        Reader {
            tables: self.tables,
            ticks: self.settings.ticks,
        }
    }

    fn run(
        &mut self,
        name: &'static str,
        outline: Outline,
        askers: usize,
        body: &(dyn Fn(Range<usize>, &mut Cx<'_>) + Sync),
    ) {
        if askers == 0 {
            return;
        }
        let (tables, forced) = (self.tables, self.settings.forced);
        let has_loops = outline.loops > 0 || outline.calls_actions;
        let elements = if has_loops { tables.most_rows() } else { 0 };
        let pairs = askers
            .saturating_mul(elements)
            .saturating_mul(if outline.nests { elements } else { 1 });
        let threads = Threads::when(askers >= PARALLEL_ASKERS || elements >= PARALLEL_ELEMENTS);
        let may_repeat = askers > FEW_ASKERS || outline.nests || forced.is_some();
        threads.enter(|| {
            let none = Plans::default();
            let script = Running {
                tables,
                plans: &none,
                forced,
                threads,
            };
            let plans = if outline.calls_actions || (outline.planned_loops > 0 && may_repeat) {
                let loops = (!outline.calls_actions).then_some(outline.planned_loops as usize);
                Planner {
                    script,
                    askers,
                    body,
                    pool: &self.scratch.pool,
                    indexes: &mut self.indexes,
                }
                .plan(loops)
            } else {
                Plans::default()
            };
            // A loop without a plan scans.
            let all_planned =
                !outline.calls_actions && outline.planned_loops >= outline.loops && may_repeat;
            let threads = threads
                .or_for(plans.remaining_cost() + if all_planned { 0.0 } else { pairs as f64 });
            // One item of a script with loops may send to every entity.
            let first_chunk = if has_loops { 4 } else { 4096 };
            let output = &mut self.scratch.output;
            in_order(
                Running {
                    plans: &plans,
                    threads,
                    ..script
                },
                output,
                askers,
                first_chunk,
                body,
            );
            output
                .outbox
                .tallies
                .report(name, &plans, forced, &mut self.plan);
        });
    }
}

pub struct Script<E, F> {
    outline: Outline,
    body: F,
    entity: PhantomData<fn() -> E>,
}

impl<E, F: Copy> Clone for Script<E, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E, F: Copy> Copy for Script<E, F> {}

#[inline]
pub fn script<E: Entity, F>(outline: Outline, body: F) -> Script<E, F>
where
    F: for<'w> Fn(Ref<'w, E>, &mut Cx<'_>, Reader<'w>, Draws),
{
    Script {
        outline,
        body,
        entity: PhantomData,
    }
}

impl<E: Entity, F> Stage for Script<E, F>
where
    F: for<'w> Fn(Ref<'w, E>, &mut Cx<'_>, Reader<'w>, Draws) + Send + Sync,
{
    fn script(&self, phase: &mut QueryPhase<'_>, name: &'static str, draws: Draws) {
        let world = phase.reader();
        let (rows, draws) = (world.rows::<E>(), draws.for_type::<E>());
        phase.run(name, self.outline, rows.count(), &|askers, cx| {
            for row in askers {
                cx.for_asker(
                    row,
                    #[inline(always)]
                    |cx| {
                        let asker = rows.at(row as u32);
                        (self.body)(asker, cx, world, draws.for_id(asker.id()));
                    },
                );
            }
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
    fn script(&self, phase: &mut QueryPhase<'_>, name: &'static str, draws: Draws) {
        let world = phase.reader();
        phase.run(name, self.outline, 1, &|_, cx| {
            cx.for_asker(0, |cx| (self.body)(cx, world, draws))
        });
    }
}
