//! The sends of a script that only sends to `self`. No two threads have the same askers, so each
//! folds into its own rows at once, and needs no log.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use crate::combine::Fold;
use crate::storage::{Effects, IsEffect, KeyOf, Tables, ValueOf};
use crate::support::type_key::TypeKey;

const REMEMBERED: usize = 16;

/// The effects, while threads share them.
pub(crate) type SharedEffects = Mutex<Effects>;

/// Where an effect's states start.
#[derive(Clone, Copy)]
struct Opened {
    effect: TypeKey,
    folds: *mut (),
}

pub(crate) struct OwnSends<'a> {
    shared: &'a SharedEffects,
    rows: Range<usize>,
    /// By the effect's number.
    opened: [Opened; REMEMBERED],
    /// Those that lost their place there to another effect.
    displaced: Vec<Opened>,
}

impl<'a> OwnSends<'a> {
    /// # Safety
    /// No other `OwnSends` of `shared` may have any of `rows` while this one lives.
    pub unsafe fn new(shared: &'a SharedEffects, rows: Range<usize>) -> Self {
        let none = Opened {
            effect: TypeKey::of::<()>(),
            folds: std::ptr::null_mut(),
        };
        Self {
            shared,
            rows,
            opened: [none; REMEMBERED],
            displaced: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn add<M: IsEffect>(
        &mut self,
        effect: &M,
        row: u32,
        value: ValueOf<M>,
        key: KeyOf<M>,
        tables: &Tables,
    ) {
        let (slot, row) = (M::NUMBER % REMEMBERED, row as usize);
        if self.opened[slot].effect != TypeKey::of::<M>() {
            self.open(effect.copy(), tables);
        }
        assert!(self.rows.contains(&row));
        // SAFETY: the column has these rows, which are this thread's alone, and it keeps its
        // buffer from its first opening until the effects are finished.
        let fold = unsafe { &mut *self.opened[slot].folds.cast::<M::Fold>().add(row) };
        fold.add(value, key, 0);
    }

    #[cold]
    fn open<M: IsEffect>(&mut self, effect: M, tables: &Tables) {
        let slot = M::NUMBER % REMEMBERED;
        if self.restore(slot, TypeKey::of::<M>()) {
            return;
        }
        let mut effects = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let folds = effects
            .column(&effect)
            .open(|| tables.get::<M::Entity>().ids().len());
        assert!(self.rows.end <= folds.len());
        self.opened[slot] = Opened {
            effect: TypeKey::of::<M>(),
            folds: folds.as_mut_ptr().cast(),
        };
    }

    /// Puts `effect` back in `slot` if it was displaced. Otherwise makes room there.
    fn restore(&mut self, slot: usize, effect: TypeKey) -> bool {
        let held = &mut self.opened[slot];
        if let Some(known) = self
            .displaced
            .iter_mut()
            .find(|known| known.effect == effect)
        {
            std::mem::swap(known, held);
            return true;
        }
        self.displaced
            .extend(Some(*held).filter(|held| !held.folds.is_null()));
        false
    }
}
