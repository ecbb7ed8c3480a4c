//! The way from an effect of a group to that of one member.
//!
//! Neighbours belong to any member, so a branch on the member could not be predicted. Each sink
//! remembers where a route has led, and finds that again by arithmetic.

use std::marker::PhantomData;

use crate::storage::Viewable;
use crate::support::hash::of_name;
use crate::support::type_key::TypeKey;

/// It leads to an effect whose fold is `F`.
pub struct Route<F> {
    key: TypeKey,
    first_slot: usize,
    tag: u8,
    fold: PhantomData<fn() -> F>,
}

impl<F> Clone for Route<F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Route<F> {}

impl<F: 'static> Route<F> {
    /// From effect number `N` of `G` to the member with this tag.
    #[inline(always)]
    pub fn new<G: Viewable, const N: usize>(tag: u8) -> Self {
        Self {
            key: TypeKey::of::<([G; N], F)>(),
            // Room for five members between two effects.
            first_slot: const { of_name(G::__NAME) as u8 as usize + N * 5 },
            tag,
            fold: PhantomData,
        }
    }
}

impl<F> Route<F> {
    /// It differs between groups, effects and folds.
    #[inline(always)]
    pub(super) fn key(self) -> TypeKey {
        self.key
    }

    #[inline(always)]
    pub(super) fn tag(self) -> u8 {
        self.tag
    }

    #[inline(always)]
    pub(super) fn slot(self) -> usize {
        self.first_slot + usize::from(self.tag)
    }
}
