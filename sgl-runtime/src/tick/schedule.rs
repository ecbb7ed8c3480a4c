//! Runs a tick's scripts in order, and plans several at once.
//!
//! Planning a script builds its indexes and runs its lanes, which is most of its work and has no
//! outputs. Side by side, scripts fill the gaps between each other's parallel phases, and keep their
//! data on one core.

use std::collections::VecDeque;

use super::query_phase::{Pass, QueryPhase, Scene};
use super::step::Listed;
use super::{Scratch, Settings};
use crate::output::Recording;
use crate::planner::{Plan, Plans};
use crate::storage::Tables;
use crate::support::buffer::Pool;
use crate::support::clock::Stopwatch;
use crate::support::threads::{Threads, split_from};
use crate::support::trace::{in_current_span, span};

/// Scripts are planned together from this many askers between them.
const LEAST_ASKERS: usize = split_from(4096);
/// And up to this many, or this many scripts. That bounds the memory of results that wait their turn.
const MOST_ASKERS: usize = 1 << 18;
const MOST_SCRIPTS: usize = 32;

pub(super) fn run_scripts(
    steps: &mut [Listed<'_>],
    tables: &Tables,
    settings: Settings,
    scratch: &mut Scratch,
    recording: Option<&mut Recording>,
) -> Plan {
    let mut writes = Vec::new();
    (steps.iter()).for_each(|step| step.stage.list_writes(&mut writes));
    let scene = &Scene {
        tables,
        settings,
        writes: writes.into(),
    };
    let pool = scratch.pool.clone();
    let mut phase = QueryPhase::new(scene, Pass::Run, scratch);
    phase.recording = recording;
    let mut rest = steps;
    while !rest.is_empty() {
        let (count, threads) = next_batch(rest, scene);
        let batch = rest.split_off_mut(..count).unwrap_or_default();
        let mut planned = plan_ahead(batch, scene, &pool, threads).into_iter();
        let mut stopwatch = Stopwatch::start();
        for step in batch {
            phase.planned = planned.next().unwrap_or_default();
            if !step.stage.is_update() {
                span!("script", step = step.name);
                phase.take_on(step);
                step.time += stopwatch.lap();
            }
        }
    }
    phase.into_plan()
}

/// How many of the first `steps` to plan together, and on which threads.
fn next_batch(steps: &[Listed<'_>], scene: &Scene<'_>) -> (usize, Threads) {
    let (mut count, mut scripts, mut askers) = (0, 0, 0);
    for step in steps {
        let more = step.stage.askers_to_plan(scene.reader());
        if more > 0 && scripts > 0 && (askers + more > MOST_ASKERS || scripts == MOST_SCRIPTS) {
            break;
        }
        (count, scripts, askers) = (count + 1, scripts + usize::from(more > 0), askers + more);
    }
    (count, Threads::when(scripts > 1 && askers >= LEAST_ASKERS))
}

/// The plans of each step. One thread gains nothing by that, and gets an empty list.
fn plan_ahead(
    steps: &mut [Listed<'_>],
    scene: &Scene<'_>,
    pool: &Pool,
    threads: Threads,
) -> Vec<VecDeque<Plans>> {
    if threads.is_one() {
        return Vec::new();
    }
    let mut planned: Vec<_> = steps.iter().map(|_| VecDeque::new()).collect();
    let mut tasks: Vec<_> = (steps.iter_mut().zip(&mut planned))
        .filter(|(step, _)| step.stage.askers_to_plan(scene.reader()) > 0)
        .map(|(step, plans)| Some(in_current_span(move || *plans = plan(step, scene, pool))))
        .collect();
    threads.each(&mut tasks, |_, task| task.take().map_or((), |task| task()));
    drop(tasks);
    planned
}

fn plan(step: &mut Listed<'_>, scene: &Scene<'_>, pool: &Pool) -> VecDeque<Plans> {
    span!("plan", step = step.name);
    let mut stopwatch = Stopwatch::start();
    let mut scratch = Scratch {
        pool: pool.clone(),
        ..Scratch::default()
    };
    let mut phase = QueryPhase::new(scene, Pass::PlanAhead, &mut scratch);
    phase.take_on(step);
    step.time = stopwatch.lap();
    phase.planned
}
