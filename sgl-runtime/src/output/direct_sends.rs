//! Sends that are folded into their effects at once, because all earlier ones have been.

use std::ptr;

use super::{Outbox, Output, Route};
use crate::combine::Fold;
use crate::id::Id;
use crate::storage::{Entity, IdIndex, IsEffect, RankLookup, Sent, Tables};
use crate::support::hash;
use crate::support::hint::seldom;
use crate::support::type_key::TypeKey;

const REMEMBERED: usize = 16;

/// Where an effect's states are, and how to find a target among them.
#[derive(Clone, Copy)]
struct Opened<'a> {
    effect: TypeKey,
    folds: *mut (),
    rows: usize,
    ranks: RankLookup<'a>,
    /// The first serial and the number of rows, if the ids have no gaps.
    first: u64,
    gapless: u64,
}

impl Opened<'_> {
    fn none() -> Self {
        static NO_IDS: IdIndex = IdIndex::starting_at(1);
        Self {
            effect: TypeKey::of::<()>(),
            folds: ptr::null_mut(),
            rows: 0,
            ranks: NO_IDS.rank_lookup(),
            first: 0,
            gapless: 0,
        }
    }

    /// # Safety
    /// Its column holds `F`s, and it is a shortcut of a [`DirectSends`] that is borrowed mutably.
    #[inline(always)]
    unsafe fn add<F: Fold>(&self, serial: u64, value: F::Value, key: F::Key) {
        let mut row = serial.wrapping_sub(self.first);
        if row >= self.gapless {
            let Some(rank) = self.ranks.rank(serial) else {
                return;
            };
            assert!((rank as usize) < self.rows);
            row = rank.into();
        }
        // SAFETY: the column has that row. Only `open` has touched the effects since, and a column
        // keeps its buffer once it has been opened.
        let fold = unsafe { &mut *self.folds.cast::<F>().add(row as usize) };
        fold.add(value, key, 0);
    }
}

/// The whole output, with shortcuts to the effects that have been sent to.
///
/// A run whose sends go elsewhere has one without an output, and so without shortcuts. A send can then
/// try its shortcut before it asks what kind of run it is in.
pub(crate) struct DirectSends<'a> {
    output: Option<&'a mut Output>,
    opened: [Opened<'a>; REMEMBERED],
    /// The same by a group's effect and a member's tag, which stands beside each.
    routed: [(Opened<'a>, u8); REMEMBERED],
}

/// The effects of one type get different slots, and those of two types usually do.
const fn slot_of<M: IsEffect>() -> usize {
    (hash::of_name(M::Entity::NAME) as u8 as usize + M::NUMBER) % REMEMBERED
}

impl<'a> DirectSends<'a> {
    pub fn new(output: Option<&'a mut Output>) -> Self {
        let opened = [Opened::none(); REMEMBERED];
        let routed = [(Opened::none(), 0); REMEMBERED];
        Self {
            output,
            opened,
            routed,
        }
    }

    #[inline(always)]
    pub fn outbox(&mut self) -> Option<&mut Outbox> {
        Some(&mut self.output.as_mut()?.outbox)
    }

    /// Forgets the shortcuts, since the borrower may move the effects.
    pub fn output(&mut self) -> Option<&mut Output> {
        let output = self.output.as_deref_mut()?;
        self.opened.fill(Opened::none());
        self.routed.fill((Opened::none(), 0));
        Some(output)
    }

    /// Gives `sent` back if it finds no shortcut.
    #[inline(always)]
    pub fn try_add<M: IsEffect>(
        &mut self,
        target: Id<M::Entity>,
        sent: Sent<M>,
    ) -> Option<Sent<M>> {
        let opened = &self.opened[const { slot_of::<M>() }];
        if !opened.effect.is_surely(TypeKey::of::<M>()) {
            // A log takes long anyway, and this keeps the quick case free of jumps.
            seldom();
            return Some(sent);
        }
        // SAFETY: the slot has `M`'s column.
        unsafe { opened.add::<M::Fold>(target.to_bits(), sent.value, sent.key) };
        None
    }

    /// Also makes a shortcut for the next send.
    pub fn add<M: IsEffect>(
        &mut self,
        effect: &M,
        target: Id<M::Entity>,
        sent: Sent<M>,
        tables: &'a Tables,
    ) {
        let slot = const { slot_of::<M>() };
        if self.opened[slot].effect == TypeKey::of::<M>() || self.open(effect, target, tables) {
            // SAFETY: the slot has `M`'s column.
            unsafe { self.opened[slot].add::<M::Fold>(target.to_bits(), sent.value, sent.key) };
        }
    }

    /// Lets later sends along `route` go straight to `M`, if that is open.
    pub fn remember<M: IsEffect>(&mut self, route: Route<M::Fold>) {
        let mut opened = self.opened[const { slot_of::<M>() }];
        if opened.effect == TypeKey::of::<M>() {
            opened.effect = route.key();
            self.routed[route.slot() % REMEMBERED] = (opened, route.tag());
        }
    }

    /// Gives the value and the key back if `route` is not remembered.
    #[inline(always)]
    pub fn add_along<F: Fold + 'static>(
        &mut self,
        route: Route<F>,
        serial: u64,
        (value, key): (F::Value, F::Key),
    ) -> Option<(F::Value, F::Key)> {
        let (opened, tag) = &self.routed[route.slot() % REMEMBERED];
        if (opened.effect, *tag) != (route.key(), route.tag()) {
            return Some((value, key));
        }
        // SAFETY: only a route with the same fold has this key, and `remember` took one of `F`.
        unsafe { opened.add::<F>(serial, value, key) };
        None
    }

    /// Does nothing and returns false if `target` is gone, since the effect then counts as unsent.
    fn open<M: IsEffect>(&mut self, effect: &M, target: Id<M::Entity>, tables: &'a Tables) -> bool {
        let table = tables.get::<M::Entity>().in_order();
        let is_alive = table.row_of(target).is_some();
        if is_alive {
            let output = self.output.as_mut().expect("a direct run has the output");
            let folds = output.effects.column(effect).open(|| table.ids().len());
            let (ids, rows) = (table.ids(), folds.len());
            let [first, last] = [ids[0], ids[ids.len() - 1]].map(Id::to_bits);
            self.opened[const { slot_of::<M>() }] = Opened {
                effect: TypeKey::of::<M>(),
                folds: folds.as_mut_ptr().cast(),
                rows,
                first,
                gapless: if last - first == rows as u64 - 1 {
                    rows as u64
                } else {
                    0
                },
                ranks: table.index().rank_lookup(),
            };
        }
        is_alive
    }
}
