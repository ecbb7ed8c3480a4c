//! The phases of a tick.

mod behaviour;
#[warn(missing_docs)]
mod explanation;
mod head_start;
mod others;
mod outcome;
#[warn(missing_docs)]
mod preview;
mod query_phase;
mod schedule;
mod script;
mod step;
mod update;
mod workload;

use std::mem;

pub use behaviour::behaviour;
pub use explanation::Explanation;
pub use outcome::{Outcome, Timing};
pub use preview::Preview;
pub use script::{lone_script, script};
pub use step::{Step, step};
pub use update::{EffectsAreReadOnlyInUpdates, NoMethods, Place, update};

use self::behaviour::NewProgress;
use self::head_start::HeadStart;
use self::schedule::run_scripts;
use self::step::Listed;
use self::update::UpdatePhase;
use self::workload::PARALLEL_ELEMENTS;
use crate::exec::Strategy;
use crate::output::Output;
use crate::planner::Plan;
use crate::storage::Tables;
use crate::support::buffer::Pool;
use crate::support::clock::Stopwatch;
use crate::support::threads::Threads;
use crate::support::trace::span;

/// What a world holds besides its entities.
#[derive(Clone, Copy, Default)]
pub(crate) struct Settings {
    pub seed: u64,
    pub ticks: u64,
    pub forced: Option<Strategy>,
}

/// The parts of a world, borrowed for one tick.
pub(crate) struct WorldParts<'w> {
    pub tables: &'w mut Tables,
    pub settings: &'w mut Settings,
    pub poisoned: &'w mut bool,
    pub scratch: &'w mut Scratch,
}

/// Memory that ticks reuse. It holds nothing that a result depends on.
#[derive(Default)]
pub(crate) struct Scratch {
    output: Output,
    pool: Pool,
    progress: NewProgress,
}

pub(crate) fn tick(world: WorldParts<'_>, steps: &dyn Step) -> Outcome {
    assert!(
        !*world.poisoned,
        "this world is poisoned: an update, a transaction, a `Drop` or a `clone_from` panicked and may have left it partly changed; \
         replace it, or restore a snapshot with `clone_from`"
    );
    span!("tick", number = world.settings.ticks);
    let mut steps = step::list(steps, *world.settings);
    behaviour::check_fields(&steps);
    let start_alone = steps.iter().all(|step| step.stage.starts_alone());
    let threads = Threads::when(!start_alone && world.tables.most_rows() >= PARALLEL_ELEMENTS);
    threads.enter(|| advance(world, &mut steps, threads))
}

fn advance(world: WorldParts<'_>, steps: &mut [Listed<'_>], threads: Threads) -> Outcome {
    // Taken, so that a panic drops whatever was sent.
    let mut scratch = mem::take(world.scratch);
    let mut plan = Plan::default();
    world.tables.settle_for(|tables| {
        plan = run_scripts(steps, tables, *world.settings, &mut scratch, None);
        let effects = &mut scratch.output.effects;
        steps.iter().for_each(|step| step.stage.finish_effects(tables, effects));
        if let Some(lost) = effects.pending() {
            panic!(
                "the effect `{field}` of `{entity}` would be lost: it was sent, but no update in this tick mentions it; \
                 add an update for `{entity}` that reads `self.{field}`",
                field = lost.field,
                entity = lost.entity,
            );
        }
    });

    *world.poisoned = true;
    for step in steps.iter() {
        step.stage
            .store_progress(world.tables, &mut scratch.progress);
    }
    let mut queues = mem::take(&mut scratch.output.outbox.queues);
    let mut phase = UpdatePhase {
        tables: world.tables,
        effects: &scratch.output.effects,
        queues: &mut queues,
        ticks: world.settings.ticks,
        head_start: HeadStart::after(threads),
    };
    let mut stopwatch = Stopwatch::start();
    for step in steps.iter_mut().filter(|step| step.stage.is_update()) {
        span!("update", step = step.name);
        step.stage.update(&mut phase, step.draws);
        step.time = stopwatch.lap();
    }
    scratch.output.outbox.queues = queues.apply(world.tables, world.settings.ticks);
    scratch.output.effects.end_tick();
    scratch.pool.end_tick();
    *world.scratch = scratch;
    world.settings.ticks = world.settings.ticks.wrapping_add(1);
    *world.poisoned = false;
    Outcome::new(queues, plan, steps)
}

pub(crate) fn query(tables: &Tables, settings: Settings, steps: &dyn Step) -> Outcome {
    let refuse = |what: std::fmt::Arguments<'_>| -> ! {
        panic!(
            "`query` cannot change the world, so its scripts may only `emit`, but {what}; use `tick` for that"
        )
    };
    span!("query", number = settings.ticks);
    let mut steps = step::list(steps, settings);
    if let Some(update) = steps.iter().find(|step| step.stage.is_update()) {
        refuse(format_args!("`{}` is an update", update.name));
    }
    if let Some(name) = behaviour::first_behaviour(&steps) {
        refuse(format_args!(
            "`{name}` is a behaviour, which stores its progress"
        ));
    }
    let mut scratch = Scratch::default();
    let plan = run_scripts(&mut steps, tables, settings, &mut scratch, None);
    if let Some(sent) = scratch.output.effects.pending() {
        refuse(format_args!(
            "one sent to the effect `{}` of `{}`",
            sent.field, sent.entity
        ));
    }
    let queues = scratch.output.outbox.queues;
    if let Some(change) = queues.first_change() {
        refuse(format_args!("one tried to {change}"));
    }
    Outcome::new(queues, plan, &steps)
}
