//! The combinators of [`pick`](super::pick), in lanes.
//!
//! An `f32`, which most keys are, has a form of its own: NaN stands for nothing sent, and an
//! infinity for nothing held. That leaves no flag to test, and takes under half the instructions.

use std::cell::Cell;
use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::mem;

use super::pick::{Pick, Policy, beats, is_ordered};
use super::{Fold, Key, LaneFold, NoKey};

/// Rows are below 2³⁰. A rank is signed here, as AVX2 compares only such integers.
const NO_RANK: i32 = i32::MAX;

#[inline(always)]
fn is_float<O>() -> bool {
    typeid::of::<O>() == typeid::of::<f32>()
}

/// `value` itself, if both types are `f32`.
#[inline(always)]
fn same_float<A: Copy, B>(value: A) -> Option<B> {
    // SAFETY: the ids only leave out lifetimes, and `f32` has none.
    (is_float::<A>() && is_float::<B>()).then(|| unsafe { mem::transmute_copy(&value) })
}

/// The best order that a lane has seen, with its rank. The type of the order decides which field
/// is used, and the other costs nothing.
#[derive(Clone, Copy)]
pub struct Best<O> {
    float: (f32, i32),
    other: Option<(O, u32)>,
}

impl<O: Copy> Best<O> {
    #[inline(always)]
    pub fn get(self) -> Option<(O, u32)> {
        let (float, rank) = self.float;
        match same_float(float) {
            Some(order) => (rank != NO_RANK).then_some((order, rank.cast_unsigned())),
            None => self.other,
        }
    }
}

impl<P: Policy<V, K>, V: Send, K: Copy + Send> LaneFold for Pick<P, V, K> {
    type Lane = Best<P::Order>;
    type Sent = Offer<P, V, K, P::Order>;
    const IS_SLOW_TO_ABSORB: bool = true;

    #[inline(always)]
    fn empty_lane() -> Self::Lane {
        let worst = if P::GREATEST {
            f32::NEG_INFINITY
        } else {
            f32::INFINITY
        };
        Best {
            float: (worst, NO_RANK),
            other: None,
        }
    }

    #[inline(always)]
    fn nothing_sent(_: bool) -> Self::Sent {
        Offer {
            float: Cell::new(f32::NAN),
            other: Cell::new(None),
            types: PhantomData,
        }
    }

    #[inline(always)]
    fn absorb(mut lane: Self::Lane, sent: Self::Sent, rank: u32) -> Self::Lane {
        if is_float::<P::Order>() {
            let (offer, held) = ((sent.float.get(), rank.cast_signed()), lane.float);
            let wins = beats(P::GREATEST, offer, held);
            lane.float.0 = select_unpredictable(wins, offer.0, held.0);
            lane.float.1 = select_unpredictable(wins, offer.1, held.1);
        } else {
            let (offer, held) = (sent.other.get().map(|order| (order, rank)), lane.other);
            let wins =
                offer.is_some_and(|offer| held.is_none_or(|held| beats(P::GREATEST, offer, held)));
            lane.other = select_unpredictable(wins, offer, held);
        }
        lane
    }

    #[inline]
    fn memo_with(&self, lane: Self::Lane, _: u64) -> Option<Option<u32>> {
        let winner = (lane.get()).filter(|&(order, rank)| self.would_keep(order, rank));
        Some(winner.map(|(_, rank)| rank).or(self.memo()))
    }
}

/// The best order that one candidate sends. It is covariant in the value, which it drops, so a
/// kernel may send one that borrows from the kernel's own copies.
pub struct Offer<P, V, K, O> {
    float: Cell<f32>,
    other: Cell<Option<O>>,
    types: PhantomData<(P, V, K)>,
}

impl<P: Policy<V, K, Order = O>, V, K, O: Key> Offer<P, V, K, O> {
    #[inline(always)]
    pub fn send_by(&self, value: V, key: K) {
        let (_, order) = P::split(value, key);
        if let Some(order) = same_float::<O, f32>(order) {
            let held = self.float.get();
            if held.is_nan() || beats(P::GREATEST, (order, 0), (held, 0)) {
                self.float.set(order);
            }
        } else if is_ordered(&order)
            && (self.other.get()).is_none_or(|held| beats(P::GREATEST, (order, 0), (held, 0)))
        {
            self.other.set(Some(order));
        }
    }
}

impl<P: Policy<V, NoKey, Order = O>, V, O: Key> Offer<P, V, NoKey, O> {
    #[inline(always)]
    pub fn send(&self, value: V) {
        self.send_by(value, NoKey);
    }
}
