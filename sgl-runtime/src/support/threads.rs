//! The only code that calls rayon. How work is split must never show in a result.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

/// How many threads a piece of work may use.
#[derive(Clone, Copy, Debug)]
pub struct Threads(usize);

/// A count from which work is split between threads. Miri is too slow for worlds of that size, so
/// under it the same code runs on smaller ones.
pub const fn split_from(count: usize) -> usize {
    if cfg!(miri) { count / 128 } else { count }
}

/// The fewest cheap items that repay a task of their own.
const LEAST_CHUNK: usize = split_from(2048);
const MOST_TASKS: usize = 64;
/// The nanoseconds of work that repay waking the threads.
pub const WAKING: f64 = 200_000.0;

impl Threads {
    pub const ONE: Self = Self(1);

    /// The ambient pool if `worthwhile`. Otherwise rayon is not even started.
    pub fn when(worthwhile: bool) -> Self {
        if worthwhile {
            Self(backend::count())
        } else {
            Self::ONE
        }
    }

    /// More threads if work of about this many nanoseconds repays waking them.
    pub fn or_for(self, nanoseconds: f64) -> Self {
        if self.is_one() {
            Self::when(nanoseconds >= WAKING)
        } else {
            self
        }
    }

    pub fn count(self) -> usize {
        self.0
    }

    pub fn is_one(self) -> bool {
        self.0 == 1
    }

    /// Enough tasks to even out the load.
    pub fn tasks(self) -> usize {
        if self.is_one() {
            1
        } else {
            (self.0 * 8).min(MOST_TASKS)
        }
    }

    /// The size of chunk for `len` items that cost a few nanoseconds each.
    pub fn chunk_for(self, len: usize) -> usize {
        let chunks = (len / LEAST_CHUNK).clamp(1, self.tasks());
        // The same number for each thread.
        len.div_ceil(chunks - if chunks > self.0 { chunks % self.0 } else { 0 })
            .max(1)
    }

    /// Moves to a worker once, so that each parallel step inside need not wake one.
    pub fn enter<T: Send>(self, work: impl FnOnce() -> T + Send) -> T {
        if self.is_one() {
            return work();
        }
        let mut result = None;
        self.join(
            super::trace::in_current_span(|| result = Some(work())),
            || (),
        );
        result.expect("a join runs both sides")
    }

    pub fn join(self, left: impl FnOnce() + Send, right: impl FnOnce() + Send) {
        if self.is_one() {
            left();
            right();
        } else {
            // Erased, so that rayon's machinery is compiled once, here.
            let (mut left, mut right) = (Some(left), Some(right));
            backend::join(&mut || left.take().map_or((), |work| work()), &mut || {
                right.take().map_or((), |work| work())
            });
        }
    }

    /// Calls `work` with each chunk of `size` items and the position of its first item.
    pub fn chunks<T: Send>(
        self,
        items: &mut [T],
        size: usize,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) {
        self.split(0, items, size, &work);
    }

    /// Calls `work` with each item, as a task of its own.
    pub fn each<T: Send>(self, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
        self.each_erased(items, &work);
    }

    fn each_erased<T: Send>(self, items: &mut [T], work: &(dyn Fn(usize, &mut T) + Sync)) {
        self.chunks(items, 1, |at, item| work(at, &mut item[0]));
    }

    /// Calls `work` with each item, for items that cost a few nanoseconds each.
    pub fn each_cheap<T: Send>(self, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
        self.chunks(items, self.chunk_for(items.len()), |first, chunk| {
            (first..).zip(chunk).for_each(|(at, item)| work(at, item));
        });
    }

    /// Whether `holds` for ranges that cover `0..len`, of items that cost a few nanoseconds each.
    pub fn all(self, len: usize, holds: impl Fn(Range<usize>) -> bool + Sync) -> bool {
        let all = AtomicBool::new(true);
        self.chunks(&mut vec![(); len], self.chunk_for(len), |first, chunk| {
            if all.load(Ordering::Relaxed) && !holds(first..first + chunk.len()) {
                all.store(false, Ordering::Relaxed);
            }
        });
        all.into_inner()
    }

    /// Calls `work` with matching chunks of two slices of one length.
    pub fn zip<A: Send, B: Send>(
        self,
        a: &mut [A],
        b: &mut [B],
        work: impl Fn(&mut [A], &mut [B]) + Sync,
    ) {
        if self.is_one() {
            return work(a, b);
        }
        let size = self.chunk_for(a.len());
        let mut pairs: Vec<_> = a.chunks_mut(size).zip(b.chunks_mut(size)).collect();
        self.each(&mut pairs, |_, (a, b)| work(a, b));
    }

    fn split<T: Send>(self, first: usize, items: &mut [T], size: usize, work: &ChunkWork<'_, T>) {
        if items.len() > size {
            let middle = items.len().div_ceil(size) / 2 * size;
            let (left, right) = items.split_at_mut(middle);
            self.join(
                || self.split(first, left, size, work),
                || self.split(first + middle, right, size, work),
            );
        } else if !items.is_empty() {
            work(first, items);
        }
    }
}

/// A thread of the pool. The default is any thread outside it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Worker(Option<usize>);

impl Worker {
    pub fn current() -> Self {
        Self(backend::worker())
    }
}

type ChunkWork<'a, T> = dyn Fn(usize, &mut [T]) + Sync + 'a;

#[cfg(feature = "parallel")]
mod backend {
    pub fn count() -> usize {
        rayon::current_num_threads()
    }

    pub fn worker() -> Option<usize> {
        rayon::current_thread_index()
    }

    pub fn join(left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
        rayon::join(left, right);
    }
}

#[cfg(not(feature = "parallel"))]
mod backend {
    pub fn count() -> usize {
        1
    }

    pub fn worker() -> Option<usize> {
        None
    }

    pub fn join(left: &mut (dyn FnMut() + Send), right: &mut (dyn FnMut() + Send)) {
        left();
        right();
    }
}
