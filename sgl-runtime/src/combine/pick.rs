//! The combinators that keep one value: `min`, `max`, `priority`, `first`, `argmin`, `argmax`.

use std::cmp::Ordering;
use std::marker::PhantomData;

use super::{Combinator, Fold, Keeps, Key, NoKey, SummaryFold};
use crate::id::Id;

/// A kept value, with what decides whether it stays.
#[derive(Clone)]
pub(super) struct Entry<T, O> {
    pub value: T,
    pub order: O,
    pub rank: u32,
}

/// Whether `new` displaces `held`, with the greater order winning if `greatest`.
#[inline(always)]
pub(super) fn beats<O: PartialOrd, Rank: Ord>(
    greatest: bool,
    new: (O, Rank),
    held: (O, Rank),
) -> bool {
    let better = if greatest {
        new.0 > held.0
    } else {
        new.0 < held.0
    };
    better | ((new.0 == held.0) & (new.1 < held.1))
}

/// False for NaN, and for a tuple that has one.
#[inline(always)]
pub(super) fn is_ordered<O: PartialOrd>(order: &O) -> bool {
    order.partial_cmp(order) == Some(Ordering::Equal)
}

/// What a combinator compares its sends by, and what it keeps besides.
pub trait Policy<V, K>: Send + Sync {
    type Kept: Clone + Send + Sync;
    type Order: Key;
    const GREATEST: bool;
    fn split(value: V, key: K) -> (Self::Kept, Self::Order);
    fn join(kept: Self::Kept, order: Self::Order) -> V;
}

pub struct ByValue<const GREATEST: bool>;
pub struct ByKey<const GREATEST: bool>;
pub struct ByRank;

impl<V: Key, const GREATEST: bool> Policy<V, NoKey> for ByValue<GREATEST> {
    type Kept = ();
    type Order = V;
    const GREATEST: bool = GREATEST;
    #[inline(always)]
    fn split(value: V, _: NoKey) -> ((), V) {
        ((), value)
    }
    fn join((): (), order: V) -> V {
        order
    }
}

impl<V: Clone + Send + Sync, K: Key, const GREATEST: bool> Policy<V, K> for ByKey<GREATEST> {
    type Kept = V;
    type Order = K;
    const GREATEST: bool = GREATEST;
    #[inline(always)]
    fn split(value: V, key: K) -> (V, K) {
        (value, key)
    }
    fn join(kept: V, _: K) -> V {
        kept
    }
}

impl<V: Clone + Send + Sync> Policy<V, NoKey> for ByRank {
    type Kept = V;
    type Order = ();
    const GREATEST: bool = false;
    #[inline(always)]
    fn split(value: V, _: NoKey) -> (V, ()) {
        (value, ())
    }
    fn join(kept: V, (): ()) -> V {
        kept
    }
}

pub struct Min;
pub struct Max;
pub struct Priority;
pub struct First;
pub struct ArgMin<K>(pub PhantomData<K>);
pub struct ArgMax<K>(pub PhantomData<K>);

macro_rules! picks {
    ($([$($generics:tt)*] $name:ty: $policy:ty, $value:ty, $key:ty;)*) => {$(
        impl<$($generics)*> Combinator<Option<$value>> for $name {
            type Fold = Pick<$policy, $value, $key>;
            #[inline]
            fn start(self) -> Self::Fold {
                Pick(None)
            }
        }
    )*};
}

picks! {
    [V: PartialOrd + Copy + Send + Sync] Min: ByValue<false>, V, NoKey;
    [V: PartialOrd + Copy + Send + Sync] Max: ByValue<true>, V, NoKey;
    [E] Priority: ByValue<false>, Id<E>, NoKey;
    [V: Clone + Send + Sync] First: ByRank, V, NoKey;
    [V: Clone + Send + Sync, K: Key] ArgMin<K>: ByKey<false>, V, K;
    [V: Clone + Send + Sync, K: Key] ArgMax<K>: ByKey<true>, V, K;
}

pub struct Pick<P: Policy<V, K>, V, K>(Option<Entry<P::Kept, P::Order>>);

impl<P: Policy<V, K>, V, K> Clone for Pick<P, V, K> {
    #[inline]
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<P: Policy<V, K>, V, K> Pick<P, V, K> {
    #[inline(always)]
    pub(super) fn would_keep(&self, order: P::Order, rank: u32) -> bool {
        match &self.0 {
            Some(held) => {
                beats(P::GREATEST, (order, rank), (held.order, held.rank)) && is_ordered(&order)
            }
            None => is_ordered(&order),
        }
    }
}

impl<P: Policy<V, K>, V: Send, K: Copy + Send> Fold for Pick<P, V, K> {
    type Value = V;
    type Key = K;
    type Output = Option<V>;
    type Progress = super::Progress;
    /// The winner's rank: running that one element again gives its value, whatever it borrows.
    type Memo = Option<u32>;

    const HAS_MEMO: bool = true;

    #[inline(always)]
    fn add(&mut self, value: V, key: K, rank: u32) {
        let (value, order) = P::split(value, key);
        if self.would_keep(order, rank) {
            self.0 = Some(Entry { value, order, rank });
        }
    }

    #[inline]
    fn merge(&mut self, later: &Self) {
        if later
            .0
            .as_ref()
            .is_some_and(|entry| self.would_keep(entry.order, entry.rank))
        {
            self.0.clone_from(&later.0);
        }
    }

    #[inline]
    fn finish(self) -> Option<Option<V>> {
        Some(self.0.map(|entry| P::join(entry.value, entry.order)))
    }

    fn outrank(&mut self) {
        if let Some(entry) = &mut self.0 {
            entry.rank = 0;
        }
    }

    fn memo(&self) -> Option<u32> {
        self.0.as_ref().map(|entry| entry.rank)
    }

    #[inline(always)]
    fn rerun(memo: Option<u32>) -> Option<u32> {
        memo
    }

    #[inline(always)]
    fn recall(&mut self, memo: Option<u32>, rerun: &mut impl FnMut(u32) -> Self) {
        if let Some(rank) = memo {
            *self = rerun(rank);
        }
    }
}

impl<P: Policy<V, K>, V: Send, K: Copy + Send> SummaryFold for Pick<P, V, K> {
    /// The winner's rank. Its key may borrow too, so that is not kept either.
    type Summary = Option<u32>;

    #[inline]
    fn summary(&self) -> Option<u32> {
        self.memo()
    }

    #[inline(always)]
    fn merge_summary(&mut self, summary: &Option<u32>, rerun: &mut impl FnMut(u32) -> Self) {
        if let Some(entry) = summary.and_then(|rank| rerun(rank).0)
            && self.would_keep(entry.order, entry.rank)
        {
            self.0 = Some(entry);
        }
    }
}

impl<P: Policy<V, K>, V: Send, K: Copy + Send> Keeps for Pick<P, V, K> {
    type Order = P::Order;

    #[inline]
    fn room(&self) -> usize {
        1
    }

    #[inline]
    fn threshold(&self) -> Option<P::Order> {
        self.0.as_ref().map(|entry| entry.order)
    }
}
