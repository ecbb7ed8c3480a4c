//! A slice that several threads write to, at places that are interleaved but never the same.

use std::marker::PhantomData;

pub struct Scatter<'a, T> {
    first: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Clone for Scatter<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Scatter<'_, T> {}

// SAFETY: each item is reached by one thread at a time, which amounts to sending it there.
unsafe impl<T: Send> Sync for Scatter<'_, T> {}

impl<'a, T> Scatter<'a, T> {
    pub fn new(items: &'a mut [T]) -> Self {
        Self {
            first: items.as_mut_ptr(),
            len: items.len(),
            borrow: PhantomData,
        }
    }

    /// Starts to fetch the first byte of the item at `index`.
    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        prefetch(self.first.wrapping_add(index).cast::<u8>());
    }

    /// Lends the item at `index` to `change`.
    ///
    /// # Safety
    /// Nothing else may use that index until this returns.
    #[inline]
    pub unsafe fn change(&self, index: usize, change: impl FnOnce(&mut T)) {
        assert!(index < self.len);
        // SAFETY: in bounds by the line above, and unshared by the caller's promise.
        change(unsafe { &mut *self.first.add(index) });
    }
}

/// Starts to fetch both ends of `item` into the cache, where the processor can.
#[inline(always)]
pub fn prefetch<T>(item: *const T) {
    let first = item.cast::<i8>();
    let ends = [first, first.wrapping_add(size_of::<T>().saturating_sub(1))];
    // An item no larger than its alignment lies in one cache line.
    for &_byte in &ends[..1 + usize::from(size_of::<T>() > align_of::<T>())] {
        // SAFETY: it is only a hint, for any address, and every x86-64 has it.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_byte);
        }
    }
}
