//! Numbers the elements that one sweep passes, in their order across it.

use crate::support::buffer::{Buffer, Pool};
use crate::support::threads::Threads;

const WORD: u32 = u32::BITS;

/// Some consecutive ranks across.
#[derive(Clone, Copy)]
struct Word {
    /// A bit for each rank that has a leaf.
    bits: u32,
    /// How many leaves the earlier words have.
    before: u32,
}

/// Only the elements that a sweep gets to have a leaf, which keeps its tree in the cache.
pub(super) struct Leaves(Buffer<Word>);

impl Leaves {
    /// `passed` are distinct ranks below `ranks`.
    pub fn new(passed: &[u32], ranks: usize, pool: &Pool) -> Self {
        let blank = |_| Word { bits: 0, before: 0 };
        let mut buffer = pool.tabulate(Threads::ONE, ranks / WORD as usize + 1, blank);
        let words = &mut *buffer;
        for rank in passed {
            words[(rank / WORD) as usize].bits |= 1 << (rank % WORD);
        }
        let mut count = 0;
        for word in words {
            word.before = count;
            count += word.bits.count_ones();
        }
        Self(buffer)
    }

    /// How many leaves come before `rank`.
    #[inline(always)]
    pub fn before(&self, rank: u32) -> u32 {
        let word = self.0[(rank / WORD) as usize];
        word.before + (word.bits & !(u32::MAX << (rank % WORD))).count_ones()
    }

    #[inline(always)]
    pub fn has(&self, rank: u32) -> bool {
        self.0[(rank / WORD) as usize].bits >> (rank % WORD) & 1 == 1
    }
}
