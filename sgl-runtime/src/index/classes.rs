//! Groups elements by equality of values that cannot be stored, as they may borrow.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Workshop;
use crate::support::buffer::Buffer;
use crate::support::threads::Threads;

const VACANT: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Class {
    pub hash: u64,
    /// An element of the class, to compare with: the keys themselves may borrow.
    pub example: u32,
    pub size: u32,
}

/// Sets of equal values, numbered by first appearance so that no result depends on a hash.
pub(super) struct Classes {
    pub classes: Vec<Class>,
    /// Open addressing, at most half full.
    slots: Vec<u32>,
    pub of_row: Buffer<u32>,
}

impl Classes {
    /// Sorts the rows that have a hash into classes. `equals` has the last word.
    pub fn of(
        hashes: &[Option<u64>],
        equals: impl Fn(u32, u32) -> bool + Sync,
        shop: Workshop<'_>,
    ) -> Self {
        // Hashes nearly always suffice. Going by them alone leaves the comparisons to all threads.
        let classes = Self::by(hashes, |_, _| true, shop);
        let is_wrong = AtomicBool::new(false);
        shop.threads.ranges(hashes.len(), |rows| {
            let example = |row: usize| {
                classes
                    .classes
                    .get(classes.of_row[row] as usize)
                    .map(|class| class.example)
            };
            if !rows
                .into_iter()
                .all(|row| example(row).is_none_or(|example| equals(row as u32, example)))
            {
                is_wrong.store(true, Ordering::Relaxed);
            }
        });
        if is_wrong.into_inner() {
            Self::by(hashes, equals, shop)
        } else {
            classes
        }
    }

    fn by(hashes: &[Option<u64>], equals: impl Fn(u32, u32) -> bool, shop: Workshop<'_>) -> Self {
        let of_row = shop.pool.tabulate(Threads::ONE, hashes.len(), |_| VACANT);
        let mut classes = Self {
            classes: Vec::new(),
            slots: vec![VACANT; 256],
            of_row,
        };
        for (row, hash) in (0..).zip(hashes) {
            if let Some(hash) = *hash {
                classes.add(row, hash, |example| equals(row, example));
            }
        }
        classes
    }

    /// The class that `is_it` accepts, or else the vacant slot for it.
    #[inline]
    pub fn search(&self, hash: u32, mut is_it: impl FnMut(&Class) -> bool) -> Result<u32, usize> {
        let mut slot = hash as usize;
        loop {
            slot &= self.slots.len() - 1;
            match self.classes.get(self.slots[slot] as usize) {
                None => return Err(slot),
                Some(class) if class.hash as u32 == hash && is_it(class) => {
                    return Ok(self.slots[slot]);
                }
                Some(_) => slot += 1,
            }
        }
    }

    pub fn find(&self, hash: u64, equals: impl Fn(u32) -> bool) -> Option<u32> {
        self.search(hash as u32, |class| {
            class.hash == hash && equals(class.example)
        })
        .ok()
    }

    #[inline(always)]
    fn add(&mut self, row: u32, hash: u64, equals: impl Fn(u32) -> bool) {
        let found = self.search(hash as u32, |class| {
            class.hash == hash && equals(class.example)
        });
        let number = found.unwrap_or_else(|slot| {
            self.slots[slot] = self.classes.len() as u32;
            self.classes.push(Class {
                hash,
                example: row,
                size: 0,
            });
            self.slots[slot]
        });
        self.classes[number as usize].size += 1;
        self.of_row[row as usize] = number;
        if self.classes.len() * 2 > self.slots.len() {
            self.slots = vec![VACANT; self.slots.len() * 4];
            for number in 0..self.classes.len() {
                if let Err(slot) = self.search(self.classes[number].hash as u32, |_| false) {
                    self.slots[slot] = number as u32;
                }
            }
        }
    }

    /// The chance that two elements are in one class.
    pub fn coincidence(&self) -> f64 {
        let sizes = || self.classes.iter().map(|class| f64::from(class.size));
        sizes().map(|size| size * size).sum::<f64>() / sizes().sum::<f64>().powi(2).max(1.0)
    }
}
