//! One thread's run through a script, and where its outputs go.

use std::ops::Range;

use super::replay::Planning;
use super::stack::CallStack;
use super::survey::Survey;
use crate::exec::Strategy;
use crate::output::transactions::{RequestKey, Transaction};
use crate::output::{DirectSends, Log, Outbox, Output, OwnSends, Queues, Recording};
use crate::planner::Plans;
use crate::query::CallPath;
use crate::random::RequestDraws;
use crate::storage::{Entity, Lookup, Tables};
use crate::support::threads::Threads;

/// What all askers of one script share.
#[derive(Clone, Copy)]
pub(crate) struct ScriptEnv<'c> {
    pub tables: &'c Tables,
    pub plans: &'c Plans,
    pub forced: Option<Strategy>,
    pub threads: Threads,
}

/// Runs script code for some consecutive items.
pub(crate) type Items<'a> = dyn Fn(Range<usize>, &mut Cx<'_>) + Sync + 'a;

/// Why the script is running, which decides where its outputs go.
#[repr(u8)]
pub(crate) enum Sink<'c> {
    /// The real run, with all earlier outputs already applied. Its own go to [`Cx::direct`].
    Direct,
    /// The real run, while earlier askers may still be running.
    Logged(&'c mut Log),
    /// The real run of a script that only sends to `self`.
    Own(OwnSends<'c>, &'c mut Outbox),
    /// A second run with the same plans, which notes the sends to one entity.
    Recording(&'c mut Recording),
    /// Up to the first loop that has no plan, to see who gets there.
    Surveying(Survey<'c>),
    /// Up to one loop, whose closures the planner needs.
    Planning(Box<Planning<'c>>),
}

/// The state of one thread's run through a script.
pub struct Cx<'c> {
    pub(crate) env: ScriptEnv<'c>,
    pub(crate) sink: Sink<'c>,
    pub(super) direct: DirectSends<'c>,
    /// The row of `self`.
    pub(crate) asker: u32,
    pub(crate) path: CallPath,
    pub(super) calls: CallStack,
    /// Whether the code at hand is inside a loop.
    pub(super) is_repeated: bool,
    /// Zero, until a loop without a plan stops the run. Then it is about how often this asker would
    /// have reached that loop.
    pub(crate) waiting: u64,
}

impl<'c> Cx<'c> {
    pub(crate) fn new(env: ScriptEnv<'c>, sink: Sink<'c>) -> Self {
        Self {
            env,
            sink,
            direct: DirectSends::new(None),
            asker: 0,
            path: CallPath::default(),
            calls: CallStack::default(),
            is_repeated: false,
            waiting: 0,
        }
    }

    pub(super) fn writing_to(env: ScriptEnv<'c>, output: &'c mut Output) -> Self {
        Self {
            direct: DirectSends::new(Some(output)),
            ..Self::new(env, Sink::Direct)
        }
    }

    /// Runs `body` for the asker in `row`, unless a survey has no need to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn for_asker(&mut self, row: usize, body: impl FnOnce(&mut Self)) {
        if let Sink::Surveying(survey) = &mut self.sink
            && !survey.admits(row)
        {
            return;
        }
        self.asker = row as u32;
        body(self);
        if self.is_waiting() {
            if let Sink::Surveying(survey) = &mut self.sink {
                survey.count(self.waiting);
            }
            self.waiting = 0;
        }
    }

    /// Whether the script has to return, to be run again once the loop it met has a plan.
    #[inline(always)]
    pub fn is_waiting(&self) -> bool {
        self.waiting != 0
    }

    /// Runs a loop of `count` turns that has loops over types inside it.
    #[inline(always)]
    pub fn repeating(&mut self, count: usize, run: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_repeated, true);
        run(self);
        self.is_repeated = outer;
        self.waiting = self.waiting.saturating_mul(count.max(1) as u64);
    }

    #[inline]
    pub(crate) fn outbox(&mut self) -> Option<&mut Outbox> {
        match &mut self.sink {
            Sink::Direct => self.direct.outbox(),
            Sink::Logged(log) => Some(&mut log.outbox),
            Sink::Own(_, outbox) => Some(outbox),
            Sink::Recording(recording) => Some(&mut recording.outbox),
            Sink::Surveying(_) | Sink::Planning(_) => None,
        }
    }

    #[inline]
    fn queue(&mut self, add: impl FnOnce(&mut Queues)) {
        if let Some(outbox) = self.outbox() {
            add(&mut outbox.queues);
        }
    }

    #[inline]
    pub fn emit<T: Send + Sync + 'static>(&mut self, event: T) {
        self.queue(|queues| queues.emit(event));
    }

    #[inline]
    pub fn spawn<E: Entity>(&mut self, entity: E) {
        self.queue(|queues| queues.spawn(entity));
    }

    #[inline]
    pub fn despawn<L: Lookup>(&mut self, id: L) {
        self.queue(|queues| queues.despawn(id));
    }

    #[inline(always)]
    #[track_caller]
    pub fn request(&mut self, call: impl Transaction, key: impl RequestKey, draws: RequestDraws) {
        if let Some(outbox) = self.outbox() {
            outbox.queues.request(call, key, draws);
        }
    }
}
