//! Sends that one thread has made and that wait for their turn.
//!
//! Each entity's values are folded in the reference order, as one thread would, so the bits do not
//! depend on how the work was split. Logs are sorted into buckets by target, so that threads can
//! fold different targets at once. They hold ids, since finding rows is quicker in the tight loop of
//! the fold than in the middle of a script.

use std::any::{Any, TypeId};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Log, Route};
use crate::combine::Fold;
use crate::id::Id;
use crate::storage::{Effects, IdIndex, IsEffect, KeyOf, Tables, ValueOf};
use crate::support::scatter::Scatter;
use crate::support::threads::{Threads, split_from};
use crate::support::type_key::TypeKey;
use crate::support::type_map::TypeMap;

/// Neighbouring ids share a bucket, so that threads rarely share a cache line.
const IDS_PER_STRIPE: u64 = split_from(1024) as u64;
/// Many buckets help even two threads: consecutive sends seldom push to the same vector.
const BUCKETS: usize = 16;
/// A target is fetched this many entries before its turn.
const AHEAD: usize = 24;
const ROUTES: usize = 16;
/// Fewer sends are folded on one thread.
const PARALLEL_SENDS: usize = split_from(2048);

/// Packed, since moving logs between cores is much of a send's cost.
#[repr(Rust, packed(4))]
struct Entry<F: Fold> {
    serial: u64,
    value: F::Value,
    key: F::Key,
}

/// The lock is never contended: it only lets one thread empty the same bucket of many logs.
#[repr(align(64))]
struct Bucket<F: Fold>(Mutex<Vec<Entry<F>>>);

/// Generic over the fold alone, which many effects have in common.
struct Buckets<F: Fold> {
    by_target: [Bucket<F>; BUCKETS],
    /// Saves looking into the buckets of all the effects that a script does not send to.
    has_entries: AtomicBool,
}

impl<F: Fold> Bucket<F> {
    fn entries(&self) -> MutexGuard<'_, Vec<Entry<F>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Empties it into `folds`, and returns whether an entry was for a live entity.
    ///
    /// # Safety
    /// No other thread may use the states of its entries' targets meanwhile.
    #[inline(never)]
    unsafe fn fold(&self, index: &IdIndex, folds: Scatter<'_, F>) -> bool {
        let (mut has_arrived, mut entries) = (false, self.entries());
        let mut entries = entries.drain(..);
        let fetch = |entry: &Entry<F>| {
            if let Some(row) = index.rank(entry.serial) {
                folds.prefetch(row as usize);
            }
        };
        entries.as_slice().iter().take(AHEAD).for_each(fetch);
        while let Some(Entry { serial, value, key }) = entries.next() {
            if let Some(later) = entries.as_slice().get(AHEAD - 1) {
                fetch(later);
            }
            if let Some(row) = index.rank(serial) {
                has_arrived = true;
                // SAFETY: the caller's promise.
                unsafe { folds.change(row as usize, |fold| fold.add(value, key, 0)) };
            }
        }
        has_arrived
    }
}

impl<F: Fold> Buckets<F> {
    fn new() -> Self {
        Self {
            by_target: std::array::from_fn(|_| Bucket(Mutex::default())),
            has_entries: AtomicBool::new(false),
        }
    }

    fn has_entries(&self) -> bool {
        self.has_entries.load(Ordering::Relaxed)
    }

    fn mark_empty(&self) {
        self.has_entries.store(false, Ordering::Relaxed);
    }

    fn clear(&self) {
        if self.has_entries() {
            (self.by_target.iter()).for_each(|bucket| bucket.entries().clear());
            self.mark_empty();
        }
    }

    #[inline(always)]
    fn push(&mut self, entry: Entry<F>) {
        *self.has_entries.get_mut() = true;
        let bucket = (entry.serial / IDS_PER_STRIPE) as usize % BUCKETS;
        let Bucket(entries) = &mut self.by_target[bucket];
        entries
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner)
            .push(entry);
    }

    /// Empties the buckets that `of` finds in `logs`, first to last, into `folds`. Returns whether an
    /// entry was for a live entity.
    fn fold(
        logs: &[Log],
        of: fn(&Log) -> Option<&Self>,
        index: &IdIndex,
        folds: &mut [F],
        threads: Threads,
    ) -> bool {
        let (folds, mut has_arrived) = (Scatter::new(folds), [false; BUCKETS]);
        let filled = || logs.iter().filter_map(of).filter(|it| it.has_entries());
        threads.each(&mut has_arrived, |bucket, has_arrived| {
            for buckets in filled() {
                // SAFETY: an id belongs to one bucket, and a bucket to one task.
                *has_arrived |= unsafe { buckets.by_target[bucket].fold(index, folds) };
            }
        });
        filled().for_each(Self::mark_empty);
        has_arrived.contains(&true)
    }
}

/// The buckets come first, so that they can be found without knowing `M`.
#[repr(C)]
struct EffectLog<M: IsEffect> {
    buckets: Buckets<M::Fold>,
    effect: M,
}

trait AnyLog: Any + Send + Sync {
    /// If this log has entries, empties it and its twins in `logs` into `effects`.
    fn fold(&self, logs: &[Log], effects: &mut Effects, tables: &Tables, threads: Threads);
    fn clear(&self);
}

impl<M: IsEffect> EffectLog<M> {
    fn buckets_in(log: &Log) -> Option<&Buckets<M::Fold>> {
        Some(&log.sends.effects.get::<Self>()?.buckets)
    }
}

impl<M: IsEffect> AnyLog for EffectLog<M> {
    fn fold(&self, logs: &[Log], effects: &mut Effects, tables: &Tables, threads: Threads) {
        if self.buckets.has_entries() {
            let (table, column) = (tables.get::<M::Entity>(), effects.column(&self.effect));
            let folds = column.fit(table.ids().len());
            column.is_pending |=
                Buckets::fold(logs, Self::buckets_in, table.index(), folds, threads);
        }
    }

    fn clear(&self) {
        self.buckets.clear();
    }
}

#[derive(Default)]
pub(crate) struct SendLog {
    effects: TypeMap<dyn AnyLog>,
    sends: usize,
    routed: [Option<Routed>; ROUTES],
}

/// A route's key and tag, and the position of the log that it leads to.
#[derive(Clone, Copy)]
struct Routed {
    key: TypeKey,
    tag: u8,
    position: usize,
}

impl SendLog {
    /// Sends past this many are counted but not kept, which bounds memory.
    pub const CAPACITY: usize = 1 << 18;

    pub fn sends(&self) -> usize {
        self.sends
    }

    #[inline(always)]
    pub fn push<M: IsEffect>(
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

        let log = match self.effects.get_mut::<EffectLog<M>>() {
            Some(log) => log,
            None => self.open(effect.copy()),
        };
        log.buckets.push(Entry {
            serial: target.to_bits(),
            value,
            key,
        });
    }

    /// Lets later sends along `route` go straight to the log of `M`, if there is one.
    pub fn remember<M: IsEffect>(&mut self, route: Route<M::Fold>) {
        let position = self.effects.position(TypeId::of::<EffectLog<M>>());
        self.routed[route.slot() % ROUTES] = position.map(|position| Routed {
            key: route.key(),
            tag: route.tag(),
            position,
        });
    }

    /// Gives the value and the key back if `route` is not remembered.
    #[inline(always)]
    pub fn push_along<F: Fold + 'static>(
        &mut self,
        route: Route<F>,
        serial: u64,
        (value, key): (F::Value, F::Key),
    ) -> Option<(F::Value, F::Key)> {
        let known = self.routed[route.slot() % ROUTES].as_ref();
        let Some(known) = known.filter(|it| (it.key, it.tag) == (route.key(), route.tag())) else {
            return Some((value, key));
        };
        self.sends += 1;
        if self.sends <= Self::CAPACITY {
            let log: *mut dyn AnyLog = self.effects.at_mut(known.position);
            // SAFETY: only a route with the same fold has this key, so `remember` found the log of
            // an effect with the fold `F` there, and that starts with its buckets.
            unsafe { &mut *log.cast::<Buckets<F>>() }.push(Entry { serial, value, key });
        }
        None
    }

    #[cold]
    fn open<M: IsEffect>(&mut self, effect: M) -> &mut EffectLog<M> {
        let buckets = Buckets::new();
        (self.effects).get_or_insert(|| Box::new(EffectLog { effect, buckets }))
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
