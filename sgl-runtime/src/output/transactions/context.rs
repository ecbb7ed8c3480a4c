//! `world` in a transaction.

use std::cell::RefCell;

use crate::id::Id;
use crate::output::Queues;
use crate::storage::{Doomed, Entity, Lookup, Seat, Tables, Viewable};

/// Its calls take `&self`, so that one can be another's argument, or stand in a closure.
///
/// None of them may read, move or drop a row: the running transaction has moved some out. As a body
/// cannot look at the world, it cannot tell that its spawns and despawns take effect at once.
pub struct Transacting<'w> {
    changes: RefCell<Changes<'w>>,
    ticks: u64,
}

struct Changes<'w> {
    tables: &'w mut Tables,
    queues: &'w mut Queues,
    doomed: Doomed,
}

impl Changes<'_> {
    #[inline(always)]
    fn seat<E: Viewable>(&self, id: Id<E>) -> Option<Seat> {
        self.tables
            .seat(id)
            .filter(|&seat| !self.doomed.contains(seat))
    }
}

impl<'w> Transacting<'w> {
    pub(super) fn new(tables: &'w mut Tables, queues: &'w mut Queues, ticks: u64) -> Self {
        let changes = RefCell::new(Changes {
            tables,
            queues,
            doomed: Doomed::default(),
        });
        Self { changes, ticks }
    }

    /// Removes the rows of the despawned entities.
    pub(super) fn finish(self) {
        let changes = self.changes.into_inner();
        (changes.doomed).remove(changes.tables, &mut changes.queues.departures);
    }

    #[inline(always)]
    pub(super) fn tables(&mut self) -> &mut Tables {
        self.changes.get_mut().tables
    }

    #[inline(always)]
    pub(super) fn seat<E: Viewable>(&mut self, id: Id<E>) -> Option<Seat> {
        self.changes.get_mut().seat(id)
    }

    /// Adds an entity, and gives its id.
    #[inline]
    pub fn spawn<E: Entity>(&self, entity: E) -> Id<E> {
        let mut changes = self.changes.borrow_mut();
        let id = changes.tables.get_mut().spawn(entity);
        changes.queues.note_spawned(id);
        id
    }

    /// The id that the next spawn of `E` will give.
    #[inline]
    pub fn next_id<E: Entity>(&self) -> Id<E> {
        self.changes.borrow().tables.get().next_id()
    }

    /// Removes an entity. Later requests do not find it.
    #[inline]
    pub fn despawn<L: Lookup>(&self, id: L) {
        let (id, mut changes) = (id.id(), self.changes.borrow_mut());
        if let Some(seat) = id.and_then(|id| changes.seat(id)) {
            changes.doomed.insert(seat);
        }
    }

    /// Puts a value in the tick's `Outcome`.
    #[inline]
    pub fn emit<T: Send + Sync + 'static>(&self, event: T) {
        self.changes.borrow_mut().queues.emit(event);
    }

    /// The number of ticks before this one.
    #[inline]
    pub fn ticks(&self) -> u64 {
        self.ticks
    }
}
