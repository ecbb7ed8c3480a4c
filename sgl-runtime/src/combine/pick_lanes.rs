//! The combinators of [`pick`](super::pick), in lanes.
//!
//! Most orders fit in [one word](super::order_words). A lane then needs no flag, and its order and its
//! rank are each a running minimum, so that no step waits long for the last.

use std::cell::Cell;
use std::hint::select_unpredictable;
use std::marker::PhantomData;

use super::order_words::Word;
use super::pick::{Pick, Policy, beats, is_ordered};
use super::{Fold, Key, LaneFold, NoKey};

const NO_RANK: u32 = u32::MAX;

/// An order as a word, and a rank. It is packed so that a wide one that goes unused does not widen the words of a lane.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Ranked<W: Word> {
    word: W,
    rank: W::Rank,
}

impl<W: Word> Ranked<W> {
    /// It loses to any order of type `O` that has a rank.
    #[inline(always)]
    fn nothing<O>(greatest: bool) -> Self {
        let word = match (W::is_float::<O>(), greatest) {
            (true, true) => W::of_float(f32::NEG_INFINITY.into()),
            (true, false) => W::of_float(f32::INFINITY.into()),
            (false, true) => W::MIN,
            (false, false) => W::MAX,
        };
        let rank = NO_RANK.into();
        Self { word, rank }
    }

    /// What a candidate offers until it sends something. A NaN needs no rank to lose, and is all ones,
    /// which a failed comparison gives for nothing.
    #[inline(always)]
    fn unsent<O>(greatest: bool) -> Self {
        match W::is_float::<O>() {
            true => Self::sent(W::from(-1)),
            false => Self::nothing::<O>(greatest),
        }
    }

    /// Its rank is zero until a lane absorbs it.
    #[inline(always)]
    fn sent(word: W) -> Self {
        let rank = 0.into();
        Self { word, rank }
    }

    #[inline(always)]
    fn with_rank(self, rank: u32) -> Self {
        let rank = self.rank | rank.into();
        Self { rank, ..self }
    }

    #[inline(always)]
    fn rank(self) -> Option<u32> {
        Some(self.rank.into() as u32).filter(|&rank| rank != NO_RANK)
    }

    /// What a candidate offers once it has also sent `word`.
    #[inline(always)]
    fn and_sent<O>(self, word: W, greatest: bool) -> Self {
        let is_first = match W::is_float::<O>() {
            true => !is_ordered(&self.word.float()),
            false => self.rank().is_none(),
        };
        match is_first {
            true => Self::sent(word),
            false => self.or_better::<O>(Self::sent(word), greatest),
        }
    }

    /// The better of the two. `offer` loses if it is NaN.
    #[inline(always)]
    fn or_better<O>(self, offer: Self, greatest: bool) -> Self {
        let (low, high) = match greatest {
            true => (self.word, offer.word),
            false => (offer.word, self.word),
        };
        let (is_better, is_as_good) = match W::is_float::<O>() {
            _ if size_of::<O>() == 0 => (false, true),
            true => (low.float() < high.float(), low.float() <= high.float()),
            false => (low < high, low <= high),
        };
        let word = match W::is_float::<O>() {
            // As floats, which makes this one instruction.
            true => W::of_float(select_unpredictable(
                is_better,
                offer.word.float(),
                self.word.float(),
            )),
            false if greatest => self.word.max(offer.word),
            false => self.word.min(offer.word),
        };
        let held = select_unpredictable(is_better, NO_RANK.into(), self.rank);
        let rank = held.min(select_unpredictable(is_as_good, offer.rank, NO_RANK.into()));
        Self { word, rank }
    }
}

/// The best order that a lane has seen, with its rank. The type of the order decides which field
/// is used, and the others cost nothing.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Best<O> {
    wide: Ranked<i64>,
    narrow: Ranked<i32>,
    other: Option<(O, u32)>,
}

impl<O: Copy> Best<O> {
    #[inline(always)]
    pub fn get(self) -> Option<(O, u32)> {
        let Self {
            wide,
            narrow,
            other,
        } = self;
        match (narrow.word.order(), wide.word.order()) {
            (Some(order), _) => Some((order, narrow.rank()?)),
            (_, Some(order)) => Some((order, wide.rank()?)),
            _ => other,
        }
    }

    /// An order that fits a word, as the nearest `f32`. It means nothing if there has been none.
    #[inline(always)]
    pub(crate) fn rounded_key(self) -> Option<f32> {
        (self.narrow.word.nearest_f32::<O>()).or(self.wide.word.nearest_f32::<O>())
    }
}

impl<P: Policy<V, K>, V: Send, K: Copy + Send> LaneFold for Pick<P, V, K> {
    type Lane = Best<P::Order>;
    type Sent = Offer<P, V, K, P::Order>;

    #[inline(always)]
    fn is_slow_to_absorb() -> bool {
        !i32::fits::<P::Order>()
    }

    fn effort() -> u32 {
        if i32::fits::<P::Order>() { 3 } else { 9 }
    }

    #[inline(always)]
    fn empty_lane() -> Self::Lane {
        Best {
            wide: Ranked::nothing::<P::Order>(P::GREATEST),
            narrow: Ranked::nothing::<P::Order>(P::GREATEST),
            other: None,
        }
    }

    #[inline(always)]
    fn nothing_sent(_: bool) -> Self::Sent {
        Offer {
            wide: Cell::new(Ranked::unsent::<P::Order>(P::GREATEST)),
            narrow: Cell::new(Ranked::unsent::<P::Order>(P::GREATEST)),
            other: Cell::new(None),
            types: PhantomData,
        }
    }

    #[inline(always)]
    fn absorb(mut lane: Self::Lane, sent: Self::Sent, rank: u32) -> Self::Lane {
        if i32::fits::<P::Order>() {
            let offer = sent.narrow.get().with_rank(rank);
            lane.narrow = lane.narrow.or_better::<P::Order>(offer, P::GREATEST);
        } else if i64::fits::<P::Order>() {
            let offer = sent.wide.get().with_rank(rank);
            lane.wide = lane.wide.or_better::<P::Order>(offer, P::GREATEST);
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
    wide: Cell<Ranked<i64>>,
    narrow: Cell<Ranked<i32>>,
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
        if let Some(word) = i32::of(order) {
            (self.narrow).set(self.narrow.get().and_sent::<O>(word, P::GREATEST));
        } else if let Some(word) = i64::of(order) {
            (self.wide).set(self.wide.get().and_sent::<O>(word, P::GREATEST));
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
