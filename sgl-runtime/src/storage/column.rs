//! The values of one field, in one slice that can shrink at either end.

use std::mem::{self, MaybeUninit};
use std::ops::{Deref, DerefMut};
use std::{ptr, slice};

/// Like a `Vec`, but a removal moves the shorter side. So removing the oldest or the newest rows
/// moves next to nothing.
pub struct Column<T> {
    /// Those from `front` on hold values.
    slots: Vec<MaybeUninit<T>>,
    front: usize,
}

impl<T> Column<T> {
    pub const fn new() -> Self {
        Self {
            slots: Vec::new(),
            front: 0,
        }
    }

    #[inline(always)]
    pub fn as_ptr(&self) -> *const T {
        // SAFETY: `front` is never past the end of the slots.
        unsafe { self.slots.as_ptr().add(self.front).cast() }
    }

    #[inline(always)]
    pub fn as_mut_ptr(&mut self) -> *mut T {
        // SAFETY: as in `as_ptr`.
        unsafe { self.slots.as_mut_ptr().add(self.front).cast() }
    }

    /// Takes back the room at the front, once that is worth moving every value for.
    #[inline]
    fn reserve(&mut self, more: usize) {
        let is_full = self.slots.capacity() - self.slots.len() < more;
        if is_full && self.front > self.len() / 4 {
            self.slots.drain(..mem::take(&mut self.front));
        }
        self.slots.reserve(more);
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        self.reserve(1);
        self.slots.push(MaybeUninit::new(value));
    }

    #[inline]
    pub fn swap_remove(&mut self, row: usize) -> T {
        assert!(row < self.len());
        // SAFETY: that slot held a value, and is now gone.
        unsafe { self.slots.swap_remove(self.front + row).assume_init() }
    }

    fn truncate(&mut self, len: usize) {
        let rest: *mut [T] = &raw mut self[len..];
        // SAFETY: the values are forgotten first, so a panic cannot drop one twice.
        unsafe {
            self.slots.set_len(self.front + len);
            rest.drop_in_place();
        }
    }

    /// Removes `rows`, keeping the order of the rest. Returns those of their values that have to
    /// be dropped.
    ///
    /// # Safety
    /// `rows` exist, and ascend strictly.
    pub unsafe fn remove(&mut self, rows: &[u32]) -> Self {
        let needing_drop = if mem::needs_drop::<T>() { rows } else { &[] };
        // SAFETY: the caller's promise. The gaps are closed before anything can panic.
        unsafe {
            let slots = self.copies_of(needing_drop);
            self.close_gaps(rows);
            Self { slots, front: 0 }
        }
    }

    /// Moves `rows` to the end, in that order, and keeps the order of the rest.
    ///
    /// # Safety
    /// `rows` exist and differ, and `ascending` has the same rows.
    pub unsafe fn move_to_end(&mut self, rows: &[u32], ascending: &[u32]) {
        // SAFETY: the caller's promise. Each value is copied once, and its old slot forgotten.
        unsafe {
            let mut lifted = self.copies_of(rows);
            self.close_gaps(ascending);
            self.reserve(rows.len());
            self.slots.append(&mut lifted);
        }
    }

    /// # Safety
    /// `rows` exist.
    unsafe fn copies_of(&self, rows: &[u32]) -> Vec<MaybeUninit<T>> {
        let first = self.as_ptr().cast::<MaybeUninit<T>>();
        // SAFETY: the caller's promise.
        let copy = |&row: &u32| unsafe { first.add(row as usize).read() };
        rows.iter().map(copy).collect()
    }

    /// Forgets the values in `gaps`. The longest stretch between them stays, and the others move
    /// towards it.
    ///
    /// # Safety
    /// `gaps` exist, and ascend strictly.
    unsafe fn close_gaps(&mut self, gaps: &[u32]) {
        let (len, first) = (self.len(), self.as_mut_ptr());
        let stretch = |at: usize| {
            let start = at
                .checked_sub(1)
                .map_or(0, |before| gaps[before] as usize + 1);
            start..gaps.get(at).map_or(len, |&gap| gap as usize)
        };
        let longest = (0..=gaps.len()).max_by_key(|&at| stretch(at).len());
        let still = longest.unwrap_or(0);
        for at in (0..still).rev().chain(still + 1..=gaps.len()) {
            let rows = stretch(at);
            // SAFETY: a stretch moves by the number of gaps between it and the one that stays,
            // onto slots that are gaps or have been moved already.
            unsafe {
                ptr::copy(
                    first.add(rows.start),
                    first.add(rows.start + still - at),
                    rows.len(),
                )
            };
        }
        self.slots.truncate(self.slots.len() - (gaps.len() - still));
        self.front += still;
    }
}

impl<T: Clone> Column<T> {
    /// Reuses its memory, and that of its values.
    pub fn copy_from(&mut self, source: &[T]) {
        let (shared, rest) = source.split_at(self.len().min(source.len()));
        self.truncate(shared.len());
        self.clone_from_slice(shared);
        self.reserve(rest.len());
        self.slots
            .extend(rest.iter().cloned().map(MaybeUninit::new));
    }
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> FromIterator<T> for Column<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let slots = values.into_iter().map(MaybeUninit::new).collect();
        Self { slots, front: 0 }
    }
}

impl<T> Deref for Column<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the slots from `front` on hold values.
        unsafe { slice::from_raw_parts(self.as_ptr(), self.slots.len() - self.front) }
    }
}

impl<T> DerefMut for Column<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { slice::from_raw_parts_mut(self.as_mut_ptr(), self.slots.len() - self.front) }
    }
}

impl<T> Drop for Column<T> {
    fn drop(&mut self) {
        self.truncate(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removal_leaves_the_longer_side_where_it_is() {
        let mut column: Column<u32> = (0..100).collect();
        let address = &raw const column[50];
        // SAFETY: these rows exist and ascend.
        unsafe { column.remove(&[1, 5, 90, 99]) };
        assert_eq!((column[48], &raw const column[48]), (50, address));
        assert!(
            column
                .iter()
                .copied()
                .eq((0..99).filter(|n| ![1, 5, 90].contains(n)))
        );
    }

    #[test]
    fn a_queue_reuses_the_room_at_its_front() {
        let mut column: Column<u32> = (0..20).collect();
        for next in 20..500 {
            // SAFETY: it has a first row.
            unsafe { column.remove(&[0]) };
            column.push(next);
        }
        assert!(column.iter().copied().eq(480..500));
        assert!(column.slots.capacity() <= 40);
    }
}
