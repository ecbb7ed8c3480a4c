//! Sends that one thread has made and that wait for their turn.
//!
//! Each entity's values are folded in the reference order, as one thread would, so the bits do not
//! depend on how the work was split. Logs are sorted into buckets by target, so that threads can
//! fold different targets at once. They hold ids, since finding rows is quicker in the tight loop of
//! the fold than in the middle of a script.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Effects, IsEffect, KeyOf, ValueOf};
use crate::combine::Fold;
use crate::id::Id;
use crate::storage::{Table, Tables};
use crate::support::scatter::Scatter;
use crate::support::threads::Threads;
use crate::support::type_map::TypeMap;
use crate::tick::Log;

/// Neighbouring ids share a bucket, so that threads rarely share a cache line.
const IDS_PER_STRIPE: u64 = 1024;
/// Even two threads gain from many: a send seldom has to wait for the last one's bucket.
const BUCKETS: usize = 16;
/// Fewer sends are folded on one thread.
const PARALLEL_SENDS: usize = 2048;

/// Packed, since moving logs between cores is much of a send's cost.
#[repr(Rust, packed(4))]
struct Entry<M: IsEffect> {
    target: Id<M::Entity>,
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
    buckets: [Bucket<M>; BUCKETS],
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
        let table = tables.get::<M::Entity>();
        let column = effects.column(&self.effect);
        let (folds, has_arrived) = (
            Scatter::new(column.fit(table.ids().len())),
            AtomicBool::new(false),
        );
        threads.each(&mut [(); BUCKETS], |bucket, ()| {
            for log in logs
                .iter()
                .filter_map(|log| log.sends.effects.get::<Self>())
            {
                // SAFETY: an id belongs to one bucket, and a bucket to one task.
                if unsafe { fold_entries(&mut log.buckets[bucket].entries(), table, folds) } {
                    has_arrived.store(true, Ordering::Relaxed);
                }
            }
        });
        column.is_pending |= has_arrived.into_inner();
    }

    fn clear(&self) {
        self.buckets
            .iter()
            .for_each(|bucket| bucket.entries().clear());
    }
}

/// Empties `entries` into `folds`, and returns whether one was for a live entity.
///
/// # Safety
/// No other thread may use the states of these entries' targets meanwhile.
#[inline(never)]
unsafe fn fold_entries<M: IsEffect>(
    entries: &mut Vec<Entry<M>>,
    table: &Table<M::Entity>,
    folds: Scatter<'_, M::Fold>,
) -> bool {
    let mut has_arrived = false;
    for Entry { target, value, key } in entries.drain(..) {
        if let Some(row) = table.row_of(target) {
            has_arrived = true;
            // SAFETY: the caller's promise.
            unsafe { folds.change(row as usize, |fold| fold.add(value, key, 0)) };
        }
    }
    has_arrived
}

#[derive(Default)]
pub(crate) struct SendLog {
    effects: TypeMap<dyn AnyLog>,

    sends: usize,
}

impl SendLog {
    /// Sends past this many are counted but not kept, which bounds memory.
    pub const CAPACITY: usize = 1 << 18;

    pub fn sends(&self) -> usize {
        self.sends
    }

    #[inline(always)]
    pub(super) fn push<M: IsEffect>(
        &mut self,
        effect: &M,
        target: Id<M::Entity>,
        value: ValueOf<M>,
        key: KeyOf<M>,
    ) {
        self.sends += 1;
        if self.sends > Self::CAPACITY {
            return;
        }

        let log: &mut EffectLog<M> = self.effects.get_or_insert(|| {
            let buckets = std::array::from_fn(|_| Bucket(Mutex::default()));
            Box::new(EffectLog {
                effect: effect.copy(),
                buckets,
            })
        });

        let bucket = &mut log.buckets[(target.to_bits() / IDS_PER_STRIPE) as usize % BUCKETS];
        bucket
            .0
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .push(Entry { target, value, key });
    }

    /// Folds `logs`, first to last, into `effects`.
    pub fn fold(logs: &[Log], effects: &mut Effects, tables: &Tables, threads: Threads) {
        let sends: usize = logs.iter().map(|log| log.sends.sends).sum();
        let threads = if sends < PARALLEL_SENDS {
            Threads::ONE
        } else {
            threads
        };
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
