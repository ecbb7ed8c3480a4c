//! Sends that one thread has made and that wait for their turn.
//!
//! Each entity's values are folded in the reference order, as one thread would, so the bits do not
//! depend on how the work was split. Logs are sorted into buckets by target, so that threads can
//! fold different targets at once.

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Effects, IsEffect, KeyOf, ValueOf};
use crate::combine::Fold;
use crate::storage::Tables;
use crate::support::scatter::Scatter;
use crate::support::threads::Threads;
use crate::support::type_map::TypeMap;
use crate::tick::Log;

/// Neighbouring rows share a bucket, so that threads rarely share a cache line.
const ROWS_PER_STRIPE: usize = 256;

struct Entry<M: IsEffect> {
    row: u32,
    value: ValueOf<M>,
    key: KeyOf<M>,
}

/// The lock is never contended: it only lets one thread empty the same bucket of many logs.
#[repr(align(64))]
struct Bucket<M: IsEffect>(Mutex<Vec<Entry<M>>>);

impl<M: IsEffect> Bucket<M> {
    fn entries(&self) -> MutexGuard<'_, Vec<Entry<M>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct EffectLog<M: IsEffect> {
    effect: M,
    buckets: Vec<Bucket<M>>,
}

trait AnyLog: Any + Send + Sync {
    /// If this log has entries, empties it and its twins in `logs` into `effects`.
    fn fold(&self, logs: &[Log], effects: &mut Effects, tables: &Tables, threads: Threads);
    fn clear(&self);
}

impl<M: IsEffect> AnyLog for EffectLog<M> {
    fn fold(&self, logs: &[Log], effects: &mut Effects, tables: &Tables, threads: Threads) {
        if self
            .buckets
            .iter()
            .all(|bucket| bucket.entries().is_empty())
        {
            return;
        }
        let rows = || tables.get::<M::Entity>().ids().len();
        let folds = Scatter::new(effects.column(&self.effect).open(rows));
        threads.each(&mut vec![(); self.buckets.len()], |bucket, ()| {
            for log in logs
                .iter()
                .filter_map(|log| log.sends.effects.get::<Self>())
            {
                assert_eq!(log.buckets.len(), self.buckets.len());
                for Entry { row, value, key } in log.buckets[bucket].entries().drain(..) {
                    // SAFETY: a row belongs to one bucket, and a bucket to one task.
                    unsafe { folds.change(row as usize, |fold| fold.add(value, key, 0)) };
                }
            }
        });
    }

    fn clear(&self) {
        self.buckets
            .iter()
            .for_each(|bucket| bucket.entries().clear());
    }
}

pub(crate) struct SendLog {
    effects: TypeMap<dyn AnyLog>,
    /// A power of two.
    buckets: usize,
    sends: usize,
}

impl SendLog {
    /// Sends past this many are counted but not kept, which bounds memory.
    pub const CAPACITY: usize = 1 << 18;

    pub fn new(threads: Threads) -> Self {
        Self {
            effects: TypeMap::default(),
            buckets: Self::buckets_for(threads),
            sends: 0,
        }
    }

    fn buckets_for(threads: Threads) -> usize {
        threads.count().next_power_of_two().min(32)
    }

    pub fn suits(&self, threads: Threads) -> bool {
        self.buckets == Self::buckets_for(threads)
    }

    pub fn sends(&self) -> usize {
        self.sends
    }

    #[inline(always)]
    pub(super) fn push<M: IsEffect>(
        &mut self,
        effect: &M,
        row: u32,
        value: ValueOf<M>,
        key: KeyOf<M>,
    ) {
        self.sends += 1;
        if self.sends > Self::CAPACITY {
            return;
        }
        let buckets = self.buckets;
        let log: &mut EffectLog<M> = self.effects.get_or_insert(|| {
            let buckets = (0..buckets).map(|_| Bucket(Mutex::default())).collect();
            Box::new(EffectLog {
                effect: effect.copy(),
                buckets,
            })
        });
        let bucket = &mut log.buckets[(row as usize / ROWS_PER_STRIPE) & (buckets - 1)];
        bucket
            .0
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .push(Entry { row, value, key });
    }

    /// Folds `logs`, first to last, into `effects`.
    pub fn fold(logs: &[Log], effects: &mut Effects, tables: &Tables, threads: Threads) {
        for (at, log) in logs
            .iter()
            .enumerate()
            .filter(|(_, log)| log.sends.sends > 0)
        {
            for effect in log.sends.effects.values() {
                effect.fold(&logs[at..], effects, tables, threads);
            }
        }
    }

    pub fn clear(&mut self) {
        if self.sends > 0 {
            self.effects.values().for_each(AnyLog::clear);
            self.sends = 0;
        }
    }
}
