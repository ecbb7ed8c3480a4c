//! Sends that are folded into their effects at once, because all earlier ones have been.

use std::any::TypeId;
use std::ptr;

use super::{Outbox, Output};
use crate::combine::Fold;
use crate::id::Id;
use crate::storage::{Entity, IdIndex, IsEffect, KeyOf, Tables, ValueOf};
use crate::support::hash;

const REMEMBERED: usize = 16;

/// Where an effect's states are, and how to find a target among them.
#[derive(Clone, Copy)]
struct Opened<'a> {
    effect: TypeId,
    folds: *mut (),
    rows: usize,
    index: &'a IdIndex,
}

impl Opened<'_> {
    fn none() -> Self {
        static NO_IDS: IdIndex = IdIndex::starting_at(1);
        Self {
            effect: TypeId::of::<()>(),
            folds: ptr::null_mut(),
            rows: 0,
            index: &NO_IDS,
        }
    }
}

/// The whole output, with shortcuts to the effects that have been sent to.
pub(crate) struct DirectSends<'a> {
    output: &'a mut Output,
    opened: [Opened<'a>; REMEMBERED],
}

/// The effects of one type get different slots, and those of two types usually do.
const fn slot_of<M: IsEffect>() -> usize {
    (hash::of_name(M::Entity::NAME) as u8 as usize + M::NUMBER) % REMEMBERED
}

impl<'a> DirectSends<'a> {
    pub fn new(output: &'a mut Output) -> Self {
        let opened = [Opened::none(); REMEMBERED];
        Self { output, opened }
    }

    #[inline(always)]
    pub fn outbox(&mut self) -> &mut Outbox {
        &mut self.output.outbox
    }

    /// Forgets the shortcuts, since the borrower may move the effects.
    pub fn output(&mut self) -> &mut Output {
        self.opened.fill(Opened::none());
        self.output
    }

    #[inline(always)]
    pub fn add<M: IsEffect>(
        &mut self,
        effect: &M,
        target: Id<M::Entity>,
        value: ValueOf<M>,
        key: KeyOf<M>,
        tables: &'a Tables,
    ) {
        let slot = const { slot_of::<M>() };
        if self.opened[slot].effect != TypeId::of::<M>()
            && !self.open(effect.copy(), target, tables)
        {
            return;
        }
        let Opened {
            folds, rows, index, ..
        } = self.opened[slot];
        if let Some(row) = index.rank(target.to_bits()) {
            assert!((row as usize) < rows);
            // SAFETY: the slot has `M`'s column, which has that many rows. Only `open` has touched
            // the effects since, and a column keeps its buffer once it has been opened.
            let fold = unsafe { &mut *folds.cast::<M::Fold>().add(row as usize) };
            fold.add(value, key, 0);
        }
    }

    /// Does nothing and returns false if `target` is gone, since the effect then counts as unsent.
    #[cold]
    fn open<M: IsEffect>(&mut self, effect: M, target: Id<M::Entity>, tables: &'a Tables) -> bool {
        let table = tables.get::<M::Entity>().in_order();
        let is_alive = table.row_of(target).is_some();
        if is_alive {
            let folds = self
                .output
                .effects
                .column(&effect)
                .open(|| table.ids().len());
            self.opened[const { slot_of::<M>() }] = Opened {
                effect: TypeId::of::<M>(),
                folds: folds.as_mut_ptr().cast(),
                rows: folds.len(),
                index: table.index(),
            };
        }
        is_alive
    }
}
