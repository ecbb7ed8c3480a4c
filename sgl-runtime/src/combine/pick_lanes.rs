//! The combinators of [`pick`](super::pick), in lanes.
//!
//! Most orders fit in [one word](super::narrow_order). A lane then needs no flag, and its order and its
//! rank are each a running minimum, so that no step waits long for the last.

use std::cell::Cell;
use std::hint::select_unpredictable;
use std::marker::PhantomData;

use super::narrow_order::{from_word, is_float, is_narrow, to_f32, to_word};
use super::pick::{Pick, Policy, beats, is_ordered};
use super::{Fold, Key, LaneFold, NoKey};

const NO_RANK: u32 = u32::MAX;

/// A narrow order, and a rank.
#[derive(Clone, Copy)]
struct Ranked {
    word: i32,
    rank: u32,
}

#[inline(always)]
fn float(word: i32) -> f32 {
    f32::from_bits(word.cast_unsigned())
}

impl Ranked {
    /// It loses to any order of type `O` that has a rank.
    #[inline(always)]
    fn nothing<O>(greatest: bool) -> Self {
        let word = match (is_float::<O>(), greatest) {
            (true, true) => f32::NEG_INFINITY.to_bits().cast_signed(),
            (true, false) => f32::INFINITY.to_bits().cast_signed(),
            (false, true) => i32::MIN,
            (false, false) => i32::MAX,
        };
        Self {
            word,
            rank: NO_RANK,
        }
    }

    /// The better of the two. `offer` loses if it is NaN.
    #[inline(always)]
    fn or_better<O>(self, offer: Self, greatest: bool) -> Self {
        let (low, high) = match greatest {
            true => (self.word, offer.word),
            false => (offer.word, self.word),
        };
        let (is_better, is_as_good) = match is_float::<O>() {
            _ if size_of::<O>() == 0 => (false, true),
            true => (float(low) < float(high), float(low) <= float(high)),
            false => (low < high, low <= high),
        };
        let word = match is_float::<O>() {
            // As floats, which makes this one instruction.
            true => select_unpredictable(is_better, float(offer.word), float(self.word))
                .to_bits()
                .cast_signed(),
            false => select_unpredictable(is_better, offer.word, self.word),
        };
        let held = select_unpredictable(is_better, NO_RANK, self.rank);
        let rank = held.min(select_unpredictable(is_as_good, offer.rank, NO_RANK));
        Self { word, rank }
    }
}

/// The best order that a lane has seen, with its rank. The type of the order decides which field
/// is used, and the other costs nothing.
#[derive(Clone, Copy)]
pub struct Best<O> {
    narrow: Ranked,
    other: Option<(O, u32)>,
}

impl<O: Copy> Best<O> {
    #[inline(always)]
    pub fn get(self) -> Option<(O, u32)> {
        let Ranked { word, rank } = self.narrow;
        match from_word(word) {
            Some(order) => (rank != NO_RANK).then_some((order, rank)),
            None => self.other,
        }
    }

    /// A narrow order as the nearest `f32`. It means nothing if there has been none.
    #[inline(always)]
    pub(crate) fn narrow_key(self) -> Option<f32> {
        to_f32::<O>(self.narrow.word)
    }
}

impl<P: Policy<V, K>, V: Send, K: Copy + Send> LaneFold for Pick<P, V, K> {
    type Lane = Best<P::Order>;
    type Sent = Offer<P, V, K, P::Order>;

    #[inline(always)]
    fn is_slow_to_absorb() -> bool {
        !is_narrow::<P::Order>()
    }

    fn effort() -> u32 {
        if is_narrow::<P::Order>() { 3 } else { 9 }
    }

    #[inline(always)]
    fn empty_lane() -> Self::Lane {
        Best {
            narrow: Ranked::nothing::<P::Order>(P::GREATEST),
            other: None,
        }
    }

    #[inline(always)]
    fn nothing_sent(_: bool) -> Self::Sent {
        // A NaN needs no rank to lose, and is all ones, which a failed comparison gives for nothing.
        let narrow = match is_float::<P::Order>() {
            true => Ranked { word: -1, rank: 0 },
            false => Ranked::nothing::<P::Order>(P::GREATEST),
        };
        Offer {
            narrow: Cell::new(narrow),
            other: Cell::new(None),
            types: PhantomData,
        }
    }

    #[inline(always)]
    fn absorb(mut lane: Self::Lane, sent: Self::Sent, rank: u32) -> Self::Lane {
        if is_narrow::<P::Order>() {
            let mut offer = sent.narrow.get();
            offer.rank |= rank;
            lane.narrow = lane.narrow.or_better::<P::Order>(offer, P::GREATEST);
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
    /// Its rank is zero once something has been sent.
    narrow: Cell<Ranked>,
    other: Cell<Option<O>>,
    types: PhantomData<(P, V, K)>,
}

impl<P: Policy<V, K, Order = O>, V, K, O: Key> Offer<P, V, K, O> {
    #[inline(always)]
    pub fn send_by(&self, value: V, key: K) {
        self.send_order(P::split(value, key).1);
    }

    /// Gives its type to a value that the kernel does not work out.
    pub fn expects(&self, _: V) {}

    /// For such a value.
    #[inline(always)]
    pub fn send_order(&self, order: O) {
        if let Some(word) = to_word(order) {
            let (held, offer) = (self.narrow.get(), Ranked { word, rank: 0 });
            let is_first = match is_float::<O>() {
                true => float(held.word).is_nan(),
                false => held.rank == NO_RANK,
            };
            self.narrow.set(match is_first {
                true => offer,
                false => held.or_better::<O>(offer, P::GREATEST),
            });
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
