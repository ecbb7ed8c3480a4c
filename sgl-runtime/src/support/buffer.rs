//! Working memory that is kept from tick to tick, because fresh pages cost more than filling them.

use std::marker::PhantomData;
use std::mem::{self, MaybeUninit};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::{ptr, slice};

use super::threads::{Threads, Worker};

#[repr(C, align(64))]
struct Line(MaybeUninit<[u8; 64]>);

#[derive(Default)]
struct Block {
    /// Raw memory: only the capacity is used.
    lines: Vec<Line>,
    /// The thread that borrowed it last, and likely has it in its cache.
    worker: Worker,
}

#[derive(Default)]
struct FreeLists {
    /// Blocks that were returned lately, and those that have not been borrowed for a while.
    used: Vec<Block>,
    idle: Vec<Block>,
    ticks: u8,
}

/// Lends out buffers of any type.
#[derive(Clone, Default)]
pub struct Pool(Arc<Mutex<FreeLists>>);

impl Pool {
    fn lists(&self) -> MutexGuard<'_, FreeLists> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every 32 ticks, frees the blocks that nobody has borrowed meanwhile. It waits that long
    /// because a frame may be several ticks that need different buffers.
    pub fn end_tick(&self) {
        let lists = &mut *self.lists();
        lists.ticks = (lists.ticks + 1) % 32;
        if lists.ticks == 0 {
            lists.idle.clear();
            lists.idle.append(&mut lists.used);
        }
    }

    fn take(&self, lines: usize) -> Block {
        // Memory that another core has used is slow to write to, above all across chiplets.
        let worker = Worker::current();
        let take_best = |list: &mut Vec<Block>| {
            let capacity = |at: usize| list[at].lines.capacity();
            let best = (0..list.len())
                .rev()
                .filter(|&at| (lines..=lines * 2 + 16).contains(&capacity(at)))
                .min_by_key(|&at| (list[at].worker != worker, capacity(at)))?;
            Some(list.remove(best).lines)
        };
        let lists = &mut *self.lists();
        let lines = take_best(&mut lists.used)
            .or_else(|| take_best(&mut lists.idle))
            // With room for a growing population.
            .unwrap_or_else(|| Vec::with_capacity(lines + lines / 32 + 8));
        Block { lines, worker }
    }

    pub fn uninit<T>(&self, len: usize) -> Buffer<MaybeUninit<T>> {
        let slack = align_of::<T>().saturating_sub(align_of::<Line>());
        let bytes = len
            .checked_mul(size_of::<T>())
            .expect("a buffer fits in memory")
            + slack;
        Buffer {
            block: self.take(bytes.div_ceil(size_of::<Line>())),
            len,
            pool: Arc::downgrade(&self.0),
            items: PhantomData,
        }
    }

    /// A buffer of `item(0)`, `item(1)` and so on.
    pub fn tabulate<T: Send>(
        &self,
        threads: Threads,
        len: usize,
        item: impl Fn(usize) -> T + Sync,
    ) -> Buffer<T> {
        self.fill(threads, len, threads.chunk_for(len), |first, mut chunk| {
            for at in first..first + chunk.room() {
                chunk.push(item(at));
            }
        })
    }

    /// A buffer that `fill` writes in chunks of `size`. It is given the position of each.
    pub fn fill<T: Send>(
        &self,
        threads: Threads,
        len: usize,
        size: usize,
        fill: impl Fn(usize, Filler<'_, T>) + Sync,
    ) -> Buffer<T> {
        let mut buffer = self.uninit(len);
        threads.chunks(&mut buffer, size, |first, places| {
            Filler::lend(places, |filler| fill(first, filler));
        });
        // SAFETY: the chunks cover the buffer, and each is full.
        unsafe { buffer.assume_init() }
    }
}

/// The places of a chunk that are still to be written.
pub struct Filler<'a, T> {
    places: &'a mut [MaybeUninit<T>],
    is_full: &'a mut bool,
}

impl<'a, T> Filler<'a, T> {
    #[inline(always)]
    pub fn room(&self) -> usize {
        self.places.len()
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        let place = self.places.split_off_first_mut().expect("there is room");
        place.write(item);
    }

    /// Has `fill` write the next `count` places.
    #[inline]
    pub fn next(&mut self, count: usize, fill: impl FnOnce(Filler<'_, T>)) {
        let places = self.places.split_off_mut(..count).expect("there is room");
        Filler::lend(places, fill);
    }

    #[inline]
    fn lend(places: &mut [MaybeUninit<T>], fill: impl FnOnce(Filler<'_, T>)) {
        let mut is_full = false;
        fill(Filler {
            places,
            is_full: &mut is_full,
        });
        assert!(is_full, "a chunk was not filled");
    }

    /// Writes `item` to all the places that are left, and lends them.
    pub fn fill(mut self, item: T) -> &'a mut [T]
    where
        T: Copy,
    {
        let places = mem::take(&mut self.places);
        places.fill(MaybeUninit::new(item));
        // SAFETY: each was just written.
        unsafe { &mut *(&raw mut *places as *mut [T]) }
    }
}

impl<T> Drop for Filler<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.is_full = self.places.is_empty();
    }
}

/// A slice of fixed length that goes back to its [`Pool`] when dropped.
pub struct Buffer<T> {
    block: Block,
    len: usize,
    /// A kept index may outlive the pool that it was built with.
    pool: Weak<Mutex<FreeLists>>,
    items: PhantomData<T>,
}

impl<T> Buffer<MaybeUninit<T>> {
    /// # Safety
    /// Every item must have been written.
    pub unsafe fn assume_init(mut self) -> Buffer<T> {
        let block = mem::take(&mut self.block);
        Buffer {
            block,
            len: self.len,
            pool: self.pool.clone(),
            items: PhantomData,
        }
    }
}

impl<T> Buffer<T> {
    /// The bytes to skip so that the items are aligned.
    #[inline(always)]
    fn offset(&self) -> usize {
        match align_of::<T>() > align_of::<Line>() {
            true => self.block.lines.as_ptr().addr().wrapping_neg() % align_of::<T>(),
            false => 0,
        }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: `Pool::uninit` made room for `len` aligned items at `offset`, and a `T` other
        // than `MaybeUninit` only comes from `assume_init`.
        unsafe {
            slice::from_raw_parts(
                self.block.lines.as_ptr().byte_add(self.offset()).cast(),
                self.len,
            )
        }
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        let offset = self.offset();
        // SAFETY: as in `deref`.
        unsafe {
            slice::from_raw_parts_mut(
                self.block.lines.as_mut_ptr().byte_add(offset).cast(),
                self.len,
            )
        }
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if mem::needs_drop::<T>() {
            // SAFETY: such items only come from `assume_init`, and nothing reads them after this.
            unsafe { ptr::drop_in_place::<[T]>(&mut **self) };
        }
        if self.block.lines.capacity() > 0
            && let Some(pool) = self.pool.upgrade()
        {
            Pool(pool).lists().used.push(mem::take(&mut self.block));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_drops_each_item_once() {
        let (pool, shared) = (Pool::default(), Arc::new(()));
        let buffer = pool.tabulate(Threads::ONE, 100, |_| Arc::clone(&shared));
        assert_eq!(Arc::strong_count(&shared), 101);
        drop(buffer);
        assert_eq!(Arc::strong_count(&shared), 1);
    }
}
