//! Plans one script, and runs it.

use std::any::TypeId;
use std::collections::VecDeque;
use std::sync::Arc;

use super::behaviour::NewProgress;
use super::step::Listed;
use super::workload::Workload;
use super::{Scratch, Settings};
use crate::exec::Recipients;
use crate::id::Id;
use crate::index::Indexes;
use crate::output::Recording;
use crate::planner::{Plan, Plans};
use crate::query::{Outline, Reader, SendTargets};
use crate::script::{Items, Replay, ScriptEnv, record, run_apart, run_in_order};
use crate::storage::{Entity, FieldSet, Members, Tables, Viewable, WithMember};
use crate::support::threads::Threads;

/// What all scripts of a tick are run on.
pub(super) struct Scene<'w> {
    pub tables: &'w Tables,
    pub settings: Settings,
    /// The types that the tick changes, with the fields that it may write.
    pub writes: Arc<[(TypeId, FieldSet)]>,
}

impl<'w> Scene<'w> {
    pub fn reader(&self) -> Reader<'w> {
        Reader {
            tables: self.tables,
            ticks: self.settings.ticks,
        }
    }
}

/// What is to be done with a script.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    PlanAhead,
    Run,
}

pub struct QueryPhase<'w> {
    scene: &'w Scene<'w>,
    pass: Pass,
    scratch: &'w mut Scratch,
    /// What was planned ahead for the step at hand, for each of its entity types.
    pub(super) planned: VecDeque<Plans>,
    /// How many earlier steps have the name of the one at hand.
    repeat: usize,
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
    pub(super) fn new(scene: &'w Scene<'w>, pass: Pass, scratch: &'w mut Scratch) -> Self {
        Self {
            scene,
            pass,
            scratch,
            planned: VecDeque::new(),
            repeat: 0,
            plan: Plan::default(),
            recording: None,
            name_asker: |_, _| None,
        }
    }

    pub(super) fn take_on(&mut self, step: &Listed<'_>) {
        self.repeat = step.repeat;
        step.stage.script(self, step.name, step.draws);
    }

    pub(super) fn into_plan(self) -> Plan {
        self.plan
    }

    pub(super) fn reader(&self) -> Reader<'w> {
        self.scene.reader()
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
        let (tables, forced) = (self.scene.tables, self.scene.settings.forced);
        let workload = Workload {
            outline,
            askers,
            most_rows: tables.most_rows(),
            forced,
        };
        let (threads, world) = (workload.threads(), self.reader());
        let first_threads = if outline.starts_alone() {
            Threads::ONE
        } else {
            threads
        };
        first_threads.enter(|| {
            let Scratch { output, pool, .. } = &mut *self.scratch;
            let env = ScriptEnv {
                tables,
                plans: &Plans::default(),
                forced,
                threads,
            };
            let make_plans = || {
                if !workload.needs_plans() {
                    return Plans::default();
                }
                let replay = Replay {
                    env,
                    askers,
                    body,
                    pool,
                    indexes: &mut Indexes::new(Arc::clone(&self.scene.writes), self.repeat),
                };
                replay.plan(outline.certain_loops as usize, workload.planned_loops())
            };
            if self.pass == Pass::PlanAhead {
                return self.planned.push_back(make_plans());
            }
            let plans = &self.planned.pop_front().unwrap_or_else(make_plans);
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
                run_in_order(env, output, askers, workload.start(plans), body);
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
