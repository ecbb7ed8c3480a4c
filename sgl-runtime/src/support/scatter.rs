//! A slice that several threads write to, at places that are interleaved but never the same.

use std::marker::PhantomData;

pub struct Scatter<'a, T> {
    first: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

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
