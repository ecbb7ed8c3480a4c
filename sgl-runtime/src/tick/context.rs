//! What a running script can reach.

use std::any::TypeId;

use super::queues::Queues;
use super::waves::{Log, Outbox, Output};
use crate::effects::{Lookup, OwnSends};
use crate::entity::Entity;
use crate::loops::CallPath;
use crate::plan::{Planning, Plans, Strategy, Survey};
use crate::random::Draws;
use crate::storage::{Table, Tables};
use crate::support::threads::Threads;
use crate::view::Ref;

/// What all askers of one script share.
#[derive(Clone, Copy)]
pub(crate) struct Running<'c> {
    pub tables: &'c Tables,
    pub plans: &'c Plans,
    pub forced: Option<Strategy>,
    pub threads: Threads,
}

/// Why the script is running, which decides where its outputs go.
#[repr(u8)]
pub(crate) enum Sink<'c> {
    /// For real, with nothing before it left to do.
    Direct(&'c mut Output),
    /// For real, ahead of its turn.
    Logged(&'c mut Log),
    /// For real, in a script that only sends to `self`.
    Own(OwnSends<'c>, &'c mut Outbox),
    /// Up to the first loop that has no plan, to see who asks what.
    Surveying(Survey<'c>),
    /// Up to one loop, whose closures the planner needs.
    Planning(Box<Planning<'c>>),
}

/// The state of one thread's run through a script.
pub struct Cx<'c> {
    pub(crate) script: Running<'c>,
    pub(crate) sink: Sink<'c>,
    /// The row of `self`.
    pub(crate) asker: u32,
    pub(crate) path: CallPath,
    /// Once a loop without a plan has stopped the run: about how often it would have been reached.
    /// Zero until then.
    pub(crate) waiting: u64,
}

impl<'c> Cx<'c> {
    pub(crate) fn new(script: Running<'c>, sink: Sink<'c>) -> Self {
        Self {
            script,
            sink,
            asker: 0,
            path: CallPath::default(),
            waiting: 0,
        }
    }

    /// Runs `body` for the asker in `row`, unless a survey has no need to.
    #[inline(always)]
    pub(super) fn for_asker(&mut self, row: usize, body: impl FnOnce(&mut Self)) {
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
        run(self);
        self.waiting = self.waiting.saturating_mul(count.max(1) as u64);
    }

    #[inline]
    pub(crate) fn outbox(&mut self) -> Option<&mut Outbox> {
        match &mut self.sink {
            Sink::Direct(output) => Some(&mut output.outbox),
            Sink::Logged(log) => Some(&mut log.outbox),
            Sink::Own(_, outbox) => Some(outbox),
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
}

/// The reading half of `world`.
#[derive(Clone, Copy)]
pub struct Reader<'w> {
    pub(super) tables: &'w Tables,
    pub(super) ticks: u64,
}

impl<'w> Reader<'w> {
    #[inline]
    pub fn get<L: Lookup>(self, id: L) -> Option<Ref<'w, L::Entity>> {
        let table = self.tables.get().in_order();
        Some(table.view(table.row_of(id.id()?)?))
    }

    #[inline]
    pub fn ticks(self) -> u64 {
        self.ticks
    }

    #[inline]
    pub fn rows<E: Entity>(self) -> EntityRows<'w, E> {
        EntityRows(self.tables.get().in_order())
    }

    #[inline]
    pub fn rows_like<E: Entity>(self, _: &Ref<'_, E>) -> EntityRows<'w, E> {
        self.rows()
    }
}

/// The entities of one type, by ascending id.
pub struct EntityRows<'w, E: Entity>(&'w Table<E>);

impl<E: Entity> Clone for EntityRows<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Entity> Copy for EntityRows<'_, E> {}

impl<'w, E: Entity> EntityRows<'w, E> {
    #[inline(always)]
    pub fn at(self, row: u32) -> Ref<'w, E> {
        self.0.view(row)
    }

    /// Which of these rows `asker` is: none that exists, if it has another type.
    #[inline(always)]
    pub fn row_of<A: Entity>(self, asker: &Ref<'_, A>) -> u32 {
        if TypeId::of::<A>() == TypeId::of::<E>() {
            Ref::row(asker)
        } else {
            u32::MAX
        }
    }

    #[inline]
    pub(crate) fn count(self) -> usize {
        self.0.ids().len()
    }
}

/// An action with its arguments.
#[must_use = "an action only runs with `do`, as in `do explode(self.pos);`"]
#[diagnostic::on_unimplemented(
    message = "`do` needs an action, and this is not one",
    label = "call a plain function without `do`; declare shared script code with `action`"
)]
pub trait Action: Sized {
    fn perform(self, cx: &mut Cx<'_>, world: Reader<'_>, draws: Draws);

    /// Runs as the body's `do` with this `number`, which stands at `order` among its loops.
    #[inline]
    fn call(self, number: u32, order: u32, cx: &mut Cx<'_>, world: Reader<'_>, draws: Draws) {
        let outer = cx.path;
        cx.path = outer.enter(order);
        self.perform(cx, world, draws.for_do(number));
        cx.path = outer;
    }
}

pub struct Deferred<F>(F);

#[inline(always)]
pub fn action<F: FnOnce(&mut Cx<'_>, Reader<'_>, Draws)>(body: F) -> Deferred<F> {
    Deferred(body)
}

#[diagnostic::do_not_recommend]
impl<F: FnOnce(&mut Cx<'_>, Reader<'_>, Draws)> Action for Deferred<F> {
    #[inline(always)]
    fn perform(self, cx: &mut Cx<'_>, world: Reader<'_>, draws: Draws) {
        self.0(cx, world, draws);
    }
}
