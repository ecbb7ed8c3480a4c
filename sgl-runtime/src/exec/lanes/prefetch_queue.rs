//! Addresses to prefetch while a kernel runs. One prefetch per candidate overlaps with the
//! arithmetic, whereas issuing them all at once would stall.

use std::ptr;

use super::LANES;
use crate::storage::Stride;
use crate::support::scatter::prefetch;

const MOST: usize = 4 * LANES;

pub struct PrefetchQueue {
    addresses: [usize; MOST],
    len: usize,
}

impl PrefetchQueue {
    pub const LENGTH: usize = MOST;

    /// Unused slots prefetch `filler`, which should already be in the cache.
    #[inline(always)]
    pub fn new<T>(filler: &[T]) -> Self {
        Self {
            addresses: [filler.as_ptr().addr(); MOST],
            len: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, rows: &[u32], column: Stride) {
        for (place, &row) in self.addresses[self.len..].iter_mut().zip(rows) {
            *place = column.address_of(row);
        }
        self.len = MOST.min(self.len + rows.len());
    }

    #[inline(always)]
    pub fn issue(&self, turn: usize) {
        prefetch(ptr::without_provenance::<u8>(self.addresses[turn % MOST]));
    }
}
