//! The memory that loading may still use.
//!
//! Serde does not say how a type stores what it reads, only how large each value is. So the count
//! assumes the least thrifty of the standard collections.

use crate::save::fault::Fault;

/// A list or a hash table that grows holds its old buffer and one twice as large. A hash table
/// also leaves an eighth empty, and a B-tree's nodes may be over half empty.
const SLOTS_PER_ELEMENT: usize = 4;

/// A B-tree's first node has room for eleven.
const SLOTS_FOR_FIRST: usize = 12;

/// An `Arc`'s counts, and the allocator's own header.
const BLOCK_OVERHEAD: usize = 32;

#[derive(Clone, Copy)]
pub struct Budget {
    left: u64,
}

impl Budget {
    pub const UNLIMITED: Self = Self { left: u64::MAX };

    pub fn of(bytes: usize) -> Self {
        Self { left: bytes as u64 }
    }

    #[inline]
    pub fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        let left = self.left.checked_sub(bytes as u64);
        self.left = left.ok_or(Fault::OverMemoryLimit)?;
        Ok(())
    }

    /// Pays for an allocation of its own.
    #[inline]
    pub fn spend_on_block(&mut self, size: usize) -> Result<(), Fault> {
        match size {
            0 => Ok(()),
            _ => self.spend(size.saturating_add(BLOCK_OVERHEAD)),
        }
    }

    /// Pays for one more `T` in a collection.
    #[inline]
    pub fn spend_on_element<T>(&mut self, is_first: bool) -> Result<(), Fault> {
        self.spend_on_slot(size_of::<T>(), is_first)
    }

    #[inline]
    pub fn spend_on_slot(&mut self, size: usize, is_first: bool) -> Result<(), Fault> {
        if is_first {
            self.spend_on_block(size.saturating_mul(SLOTS_FOR_FIRST))
        } else {
            self.spend(size.saturating_mul(SLOTS_PER_ELEMENT))
        }
    }
}
