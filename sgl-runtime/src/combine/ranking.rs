//! The combinators that keep the best few values: `smallest(k)` and `largest(k)`.

use std::collections::BTreeSet;
use std::marker::PhantomData;

use super::pick::{Entry, beats, is_ordered};
use super::{Combinator, Fold, Keeps, Key, SummaryFold};

pub struct Top<K, const ROOM: usize, const GREATEST: bool>(pub PhantomData<K>);
pub type Smallest<K, const ROOM: usize> = Top<K, ROOM, false>;
pub type Largest<K, const ROOM: usize> = Top<K, ROOM, true>;

impl<V: Clone + Send + Sync, K: Key, const ROOM: usize, const GREATEST: bool> Combinator<Vec<V>>
    for Top<K, ROOM, GREATEST>
{
    type Fold = Ranking<V, K, ROOM, GREATEST>;

    fn start(self) -> Self::Fold {
        Ranking(Vec::new())
    }
}

/// Best first.
#[derive(Clone)]
pub struct Ranking<V, K, const ROOM: usize, const GREATEST: bool>(Vec<Entry<V, K>>);

impl<V, K: Key, const ROOM: usize, const GREATEST: bool> Ranking<V, K, ROOM, GREATEST> {
    /// Keeps `value()` if there is room for its key, and says whether there was.
    #[inline]
    fn offer(&mut self, order: K, rank: u32, value: impl FnOnce() -> V) -> bool {
        let ahead_of = |held: &Entry<V, K>| beats(GREATEST, (order, rank), (held.order, held.rank));
        if !is_ordered(&order) || (self.0.len() == ROOM && !self.0.last().is_some_and(ahead_of)) {
            return false;
        }
        self.0.truncate(ROOM.saturating_sub(1));
        self.0.reserve(ROOM.min(16).saturating_sub(self.0.len()));
        let place = self.0.partition_point(|held| !ahead_of(held));
        self.0.insert(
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

impl<V: Clone + Send + Sync, K: Key, const ROOM: usize, const GREATEST: bool> Fold
    for Ranking<V, K, ROOM, GREATEST>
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
        for entry in &later.0 {
            if !self.offer(entry.order, entry.rank, || entry.value.clone()) {
                break;
            }
        }
    }

    fn finish(self) -> Option<Vec<V>> {
        Some(self.0.into_iter().map(|entry| entry.value).collect())
    }

    fn outrank(&mut self) {
        self.0.iter_mut().for_each(|entry| entry.rank = 0);
    }

    fn memo(&self) {}
}

impl<V: Clone + Send + Sync, K: Key, const ROOM: usize, const GREATEST: bool> SummaryFold
    for Ranking<V, K, ROOM, GREATEST>
{
    /// The ranks of the elements whose values are kept, each once, by their best value.
    type Summary = Vec<u32>;

    fn summary(&self) -> Vec<u32> {
        let mut seen = BTreeSet::new();
        let ranks = self.0.iter().map(|entry| entry.rank);
        ranks
            .filter(|&rank| self.0.len() == 1 || seen.insert(rank))
            .collect()
    }

    fn merge_summary(&mut self, ranks: &Vec<u32>, rerun: &mut impl FnMut(u32) -> Self) {
        for &rank in ranks {
            let mut is_any_kept = false;
            for entry in rerun(rank).0 {
                is_any_kept |= self.offer(entry.order, entry.rank, || entry.value);
            }
            // The best values of the remaining elements are worse still.
            if !is_any_kept {
                break;
            }
        }
    }
}

impl<V: Clone + Send + Sync, K: Key, const ROOM: usize> Keeps for Ranking<V, K, ROOM, false> {
    const ROOM: usize = ROOM;

    #[inline]
    fn threshold(&self) -> Option<K> {
        self.0
            .last()
            .filter(|_| self.0.len() == ROOM)
            .map(|entry| entry.order)
    }
}
