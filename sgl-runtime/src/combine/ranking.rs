//! The combinators that keep the best few values: `smallest(k)` and `largest(k)`.

use std::collections::BTreeSet;
use std::marker::PhantomData;

use super::pick::{Entry, beats, is_ordered};
use super::{Combinator, Fold, Keeps, Key, SummaryFold};

/// An effect's combinator, whose `k` is a constant.
pub struct Top<K, const ROOM: usize, const GREATEST: bool>(pub PhantomData<K>);
pub type Smallest<K, const ROOM: usize> = Top<K, ROOM, false>;
pub type Largest<K, const ROOM: usize> = Top<K, ROOM, true>;

/// Whom one value of `k` holds for.
pub trait Scope: Clone + Send + Sync {
    const IS_SAME_FOR_ALL_ASKERS: bool;
}

#[derive(Clone)]
pub struct EveryAsker;
#[derive(Clone)]
pub struct EachAsker;

impl Scope for EveryAsker {
    const IS_SAME_FOR_ALL_ASKERS: bool = true;
}

impl Scope for EachAsker {
    const IS_SAME_FOR_ALL_ASKERS: bool = false;
}

impl<K, const ROOM: usize, const GREATEST: bool> Top<K, ROOM, GREATEST> {
    /// An accumulator's combinator, whose `k` is `room`.
    #[inline(always)]
    pub fn keeping<V, S>(room: usize, scope: S) -> Ranking<V, K, S, GREATEST> {
        Ranking {
            entries: Vec::new(),
            room,
            _scope: scope,
        }
    }
}

impl<V: Clone + Send + Sync, K: Key, const ROOM: usize, const GREATEST: bool> Combinator<Vec<V>>
    for Top<K, ROOM, GREATEST>
{
    type Fold = Ranking<V, K, EveryAsker, GREATEST>;

    fn start(self) -> Self::Fold {
        Self::keeping(ROOM, EveryAsker)
    }
}

impl<V: Clone + Send + Sync, K: Key, S: Scope, const GREATEST: bool> Combinator<Vec<V>>
    for Ranking<V, K, S, GREATEST>
{
    type Fold = Self;

    #[inline(always)]
    fn start(self) -> Self {
        self
    }
}

#[derive(Clone)]
pub struct Ranking<V, K, S, const GREATEST: bool> {
    /// Best first.
    entries: Vec<Entry<V, K>>,
    room: usize,
    _scope: S,
}

impl<V, K: Key, S, const GREATEST: bool> Ranking<V, K, S, GREATEST> {
    /// Keeps `value()` if there is room for its key, and says whether there was.
    #[inline]
    fn offer(&mut self, order: K, rank: u32, value: impl FnOnce() -> V) -> bool {
        let ahead_of = |held: &Entry<V, K>| beats(GREATEST, (order, rank), (held.order, held.rank));
        if !is_ordered(&order)
            || (self.entries.len() == self.room && !self.entries.last().is_some_and(ahead_of))
        {
            return false;
        }
        self.entries.truncate(self.room.saturating_sub(1));
        self.entries
            .reserve(self.room.min(16).saturating_sub(self.entries.len()));
        // A search offers the best first, so most values go last.
        let place = match self.entries.last().is_some_and(ahead_of) {
            true => self.entries.partition_point(|held| !ahead_of(held)),
            false => self.entries.len(),
        };
        self.entries.insert(
            place,
            Entry {
                value: value(),
                order,
                rank,
            },
        );
        true
    }
}

impl<V: Clone + Send + Sync, K: Key, S: Scope, const GREATEST: bool> Fold
    for Ranking<V, K, S, GREATEST>
{
    type Value = V;
    type Key = K;
    type Output = Vec<V>;
    type Progress = super::Progress;
    type Memo = ();

    #[inline]
    fn add(&mut self, value: V, key: K, rank: u32) {
        self.offer(key, rank, || value);
    }

    fn merge(&mut self, later: &Self) {
        for entry in &later.entries {
            if !self.offer(entry.order, entry.rank, || entry.value.clone()) {
                break;
            }
        }
    }

    fn finish(self) -> Option<Vec<V>> {
        Some(self.entries.into_iter().map(|entry| entry.value).collect())
    }

    fn outrank(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.rank = 0);
    }

    fn memo(&self) {}
}

impl<V: Clone + Send + Sync, K: Key, S: Scope, const GREATEST: bool> SummaryFold
    for Ranking<V, K, S, GREATEST>
{
    /// The ranks of the elements whose values are kept, each once, by their best value.
    type Summary = Vec<u32>;
    const IS_SAME_FOR_ALL_ASKERS: bool = S::IS_SAME_FOR_ALL_ASKERS;

    fn summary(&self) -> Vec<u32> {
        let mut seen = BTreeSet::new();
        let ranks = self.entries.iter().map(|entry| entry.rank);
        ranks
            .filter(|&rank| self.entries.len() == 1 || seen.insert(rank))
            .collect()
    }

    fn merge_summary(&mut self, ranks: &Vec<u32>, rerun: &mut impl FnMut(u32) -> Self) {
        for &rank in ranks {
            let mut is_any_kept = false;
            for entry in rerun(rank).entries {
                is_any_kept |= self.offer(entry.order, entry.rank, || entry.value);
            }
            // The best values of the remaining elements are worse still.
            if !is_any_kept {
                break;
            }
        }
    }
}

impl<V: Clone + Send + Sync, K: Key, S: Scope, const GREATEST: bool> Keeps
    for Ranking<V, K, S, GREATEST>
{
    type Order = K;

    #[inline]
    fn room(&self) -> usize {
        self.room
    }

    #[inline]
    fn threshold(&self) -> Option<K> {
        self.entries
            .last()
            .filter(|_| self.entries.len() == self.room)
            .map(|entry| entry.order)
    }
}
