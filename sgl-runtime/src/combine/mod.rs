//! Combinators: how the values sent to an effect or an accumulator become one.
//!
//! A combinator implements [`Combinator`], and its state implements [`Fold`]. That is enough for
//! every effect and loop. [`LaneFold`], [`SummaryFold`] and [`Keeps`] each add a faster plan.

mod accumulators;
mod flags;
mod gather;
mod numbers;
mod order_words;
mod own_sum;
mod pick;
mod pick_lanes;
mod ranking;
mod reduce;
mod total;
mod wide_words;
mod words;

pub use accumulators::{
    Accumulator, Accumulators, LaneAccumulators, NearestState, SummaryAccumulators, accumulator,
};
use accumulators::{Progress, Tracks};
pub(crate) use flags::{Flags, Ignored};
pub(crate) use numbers::{Averages, Parts, Saturates, Summable};
pub(crate) use order_words::fits_a_word;
pub(crate) use own_sum::Adds;
pub(crate) use pick::{ByKey, Pick};
pub(crate) use pick_lanes::Best;
pub(crate) use ranking::Ranking;
pub(crate) use total::Multiplies;
pub(crate) use wide_words::WideWords;

/// The names that generated code uses.
pub mod combinators {
    pub use super::gather::{Collect, Union};
    pub use super::pick::{ArgMax, ArgMin, First, Max, Min, Priority};
    pub use super::ranking::{EachAsker, EveryAsker, Largest, Smallest};
    pub use super::reduce::Reduce;
    pub use super::total::{All, Any, Avg, OwnSum, Product, SaturatingSum, Sum};
}

/// A combinator that can yield the `Declared` type.
#[diagnostic::on_unimplemented(
    message = "`{Declared}` does not fit this combinator",
    label = "the declared type is the type that is read, even when nothing was sent",
    note = "`avg`, `min`, `max`, `first`, `argmin`, `argmax` and `reduce` give an `Option<T>`; `priority` an `Option<Id<E>>`; `any` and `all` a `bool`; `collect`, `smallest` and `largest` a `Vec<T>`; `union` a `BTreeSet<T>`"
)]
pub trait Combinator<Declared> {
    type Fold: Fold<Output = Declared>;
    fn start(self) -> Self::Fold;
}

/// The running state of a combinator.
///
/// A value's *rank* is its element's place in the reference order. Ranks break ties, so an index
/// may hand out elements in any order. Of equal ranks, the one added first wins.
pub trait Fold: Clone + Send + Sync {
    type Value: Send;
    type Key: Copy + Send;
    type Output;
    /// Enough to rebuild the state without running the whole loop again. It borrows nothing.
    type Memo: Copy + Send + Sync + 'static;

    /// `Progress` if ranks matter to it, and `()` if not, which keeps tables of totals small.
    type Progress: Tracks;

    /// Whether values have to arrive in the reference order.
    const NEEDS_ORDER: bool = false;
    const HAS_MEMO: bool = false;

    fn add(&mut self, value: Self::Value, key: Self::Key, rank: u32);
    fn merge(&mut self, later: &Self);
    /// `None` if a sum does not fit.
    fn finish(self) -> Option<Self::Output>;

    /// Makes the values held so far win every tie against later ones.
    fn outrank(&mut self) {}

    fn memo(&self) -> Self::Memo;
    /// The element that [`Self::recall`] will run again.
    #[inline(always)]
    fn rerun(_memo: Self::Memo) -> Option<u32> {
        None
    }
    /// Restores an empty state from `memo`. `rerun(rank)` gives the state after that element alone.
    fn recall(&mut self, _memo: Self::Memo, _rerun: &mut impl FnMut(u32) -> Self) {}
}

/// A [`Fold`] with a form that fits in SIMD lanes: `Copy`, branch-free and 32 bits wide.
pub trait LaneFold: Fold {
    /// One asker's running state.
    type Lane: Copy;
    /// What one candidate sends. It is joined to the lane whether or not anything was sent, which
    /// leaves the vectoriser no conditional store.
    type Sent;
    const WIDE_WORDS: WideWords = WideWords::by_alignment::<Self::Lane>();

    /// Whether each step waits long for the last, so that it takes two vectors of lanes to keep a
    /// processor busy.
    #[inline(always)]
    fn is_slow_to_absorb() -> bool {
        false
    }
    /// The work of a step, as so many sums of one number. It is the same on every platform.
    fn effort() -> u32;
    fn empty_lane() -> Self::Lane;
    /// `masks` says whether the processor can leave some lanes out of an addition.
    fn nothing_sent(masks: bool) -> Self::Sent;
    fn absorb(lane: Self::Lane, sent: Self::Sent, rank: u32) -> Self::Lane;
    /// The memo of this state and `lane` together. `None` if up to `sends` values may have
    /// overflowed the lane.
    fn memo_with(&self, lane: Self::Lane, sends: u64) -> Option<Self::Memo>;
}

/// A [`LaneFold`] whose values may be added in any order, so that lanes can total an effect.
pub trait Regroups: LaneFold {
    fn add_total(&mut self, total: Self::Memo);
}

/// A [`Fold`] that can be precombined for `Aggregate`.
pub trait SummaryFold: Fold {
    /// It is kept after the asker that made it has returned, so it must not borrow. In place of a
    /// value that might, it holds the rank of the element that sent it.
    type Summary: Send + Sync + 'static;
    /// Whether all askers are sure to combine values in the same way.
    const IS_SAME_FOR_ALL_ASKERS: bool = true;

    fn summary(&self) -> Self::Summary;
    /// Like [`Fold::merge`]. `rerun(rank)` gives the state after that element alone.
    fn merge_summary(&mut self, summary: &Self::Summary, rerun: &mut impl FnMut(u32) -> Self);
}

/// The key of a send without `by`.
#[derive(Clone, Copy)]
pub struct NoKey;

#[diagnostic::on_unimplemented(
    message = "this effect picks values by a key, and the send has none",
    label = "add a key: `<- value by key`"
)]
pub trait Unkeyed {
    const KEY: Self;
}

#[diagnostic::do_not_recommend]
impl Unkeyed for NoKey {
    const KEY: Self = NoKey;
}

/// Any type that can follow `by`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a key",
    label = "a key is `PartialOrd + Copy`, such as a number or a tuple of numbers"
)]
pub trait Key: PartialOrd + Copy + Send + Sync {}

#[diagnostic::do_not_recommend]
impl<K: PartialOrd + Copy + Send + Sync> Key for K {}

/// A fold that keeps the values with the best keys, so that a search can stop early.
pub trait Keeps: Fold {
    /// What it compares: the key, or the value if there is none.
    type Order;
    /// How many values it keeps.
    fn room(&self) -> usize;
    /// The key that a value must equal or beat, once there is no room left.
    fn threshold(&self) -> Option<Self::Order>;
}

#[cold]
#[track_caller]
pub(crate) fn overflow(what: std::fmt::Arguments<'_>) -> ! {
    panic!("the sum of {what} does not fit its type: use a wider type, or `saturating_sum`")
}
