//! A script as a step of a tick.

use std::marker::PhantomData;

use super::behaviour::NewProgress;
use super::step::Stage;
use super::workload::Workload;
use super::{Scratch, Settings};
use crate::exec::Recipients;
use crate::id::Id;
use crate::index::Indexes;
use crate::output::Recording;
use crate::planner::{Plan, Plans};
use crate::query::{Outline, Reader, SendTargets};
use crate::random::Draws;
use crate::script::{Cx, Items, Replay, ScriptEnv, record, run_apart, run_in_order};
use crate::storage::{Entity, Members, Ref, Tables, Viewable, WithMember};

pub struct QueryPhase<'w> {
    tables: &'w Tables,
    settings: Settings,
    scratch: &'w mut Scratch,
    indexes: Indexes,
    plan: Plan,
    /// If an entity is being explained.
    pub(super) recording: Option<&'w mut Recording>,
    /// Puts the `self` of the script that is running into words.
    pub(super) name_asker: NameAsker,
}

type NameAsker = fn(Reader<'_>, u32) -> Option<String>;

/// An entity of a group is named by its own type's id.
pub(super) fn name_asker<E: Viewable>(world: Reader<'_>, row: u32) -> Option<String> {
    struct OwnId;
    impl<E: Viewable> WithMember<E> for OwnId {
        type Output = String;
        fn visit<M: Entity>(self, id: Id<M>) -> String {
            format!("{id:?}")
        }
    }
    E::__members().with(world.rows::<E>().at(row).id(), OwnId)
}

impl<'w> QueryPhase<'w> {
    pub(super) fn new(
        tables: &'w Tables,
        settings: Settings,
        scratch: &'w mut Scratch,
        indexes: Indexes,
    ) -> Self {
        Self {
            tables,
            settings,
            scratch,
            indexes,
            plan: Plan::default(),
            recording: None,
            name_asker: |_, _| None,
        }
    }

    pub(super) fn into_plan(self) -> Plan {
        self.plan
    }

    pub(super) fn reader(&self) -> Reader<'w> {
        Reader {
            tables: self.tables,
            ticks: self.settings.ticks,
        }
    }

    pub(super) fn new_progress(&mut self) -> &mut NewProgress {
        &mut self.scratch.progress
    }

    /// `ends` has the number of askers up to the end of each entity type among them.
    pub(super) fn run(
        &mut self,
        name: &'static str,
        outline: Outline,
        ends: &[usize],
        body: &Items<'_>,
    ) {
        let askers = ends.last().copied().unwrap_or(0);
        if askers == 0 {
            return;
        }
        let (tables, forced) = (self.tables, self.settings.forced);
        let workload = Workload {
            outline,
            askers,
            most_rows: tables.most_rows(),
            forced,
        };
        let (threads, world) = (workload.threads(), self.reader());
        threads.enter(|| {
            let (Scratch { output, pool, .. }, indexes) = (&mut *self.scratch, &mut self.indexes);
            let env = ScriptEnv {
                tables,
                plans: &Plans::default(),
                forced,
                threads,
            };
            let plans = &if workload.needs_plans() {
                Replay {
                    env,
                    askers,
                    body,
                    pool,
                    indexes,
                }
                .plan(outline.certain_loops as usize, workload.planned_loops())
            } else {
                Plans::default()
            };
            let threads = threads.or_for(plans.remaining_cost() + workload.unplanned_pairs());
            let env = ScriptEnv {
                plans,
                threads,
                ..env
            };
            plans.deliver(Recipients {
                tables: env.tables,
                effects: &mut output.effects,
                threads,
            });
            // A lone asker may share out its loops, which takes the whole output.
            if outline.sends == SendTargets::Anyone || askers == 1 {
                run_in_order(env, output, askers, workload.first_chunk(), body);
            } else {
                let starts = [0].iter().chain(ends);
                for (&start, &end) in starts.zip(ends).filter(|(start, end)| start < end) {
                    run_apart(env, output, start..end, body);
                }
            }
            self.plan
                .add_script(name, &mut output.outbox.counters, plans, forced);
            if let Some(recording) = &mut self.recording {
                record(env, recording, askers, body, |recording, row| {
                    recording.credit(name, || (self.name_asker)(world, row));
                });
            }
        });
    }
}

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
    fn script(&self, phase: &mut QueryPhase<'_>, name: &'static str, draws: Draws) {
        let world = phase.reader();
        phase.name_asker = |_, _| None;
        phase.run(name, self.outline, &[1], &|_, cx| {
            cx.for_asker(0, |cx| (self.body)(cx, world, draws))
        });
    }
}
