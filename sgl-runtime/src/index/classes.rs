//! Groups elements by equality of values that cannot be stored, as they may borrow.

use super::Resources;
use crate::support::buffer::Buffer;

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
    table: Table,
    pub of_row: Buffer<u32>,
    /// How many rows are in a class.
    pub members: usize,
}

struct Table {
    classes: Vec<Class>,
    /// Open addressing, at most half full.
    slots: Vec<u32>,
}

/// Consecutive rows, which one thread sorts into classes of its own.
#[repr(align(64))]
struct Share<'a> {
    first: u32,
    of_row: &'a mut [u32],
    table: Table,
    /// The numbers of its classes in the first share's table.
    renumbered: Vec<u32>,
}

impl Classes {
    /// Sorts the rows that have a hash into classes. Rows with equal hashes are compared with `equals`.
    pub fn of(
        rows: usize,
        hash_of: impl Fn(u32) -> Option<u64> + Sync,
        equals: impl Fn(u32, u32) -> bool + Sync,
        resources: Resources<'_>,
    ) -> Self {
        let threads = resources.threads;
        let mut of_row = resources.pool.tabulate(threads, rows, |_| VACANT);
        // Few shares, since one thread has to merge their classes.
        let size = rows.div_ceil(threads.count()).max(threads.chunk_for(rows));
        let mut shares: Vec<Share<'_>> = (of_row.chunks_mut(size).zip((0..).step_by(size)))
            .map(|(of_row, first)| Share {
                first,
                of_row,
                table: Table::new(),
                renumbered: Vec::new(),
            })
            .collect();
        threads.each(&mut shares, |_, share| {
            for (example, class) in (share.first..).zip(&mut *share.of_row) {
                if let Some(hash) = hash_of(example) {
                    *class = share.table.add(
                        Class {
                            hash,
                            example,
                            size: 1,
                        },
                        &equals,
                    );
                }
            }
        });
        let mut table = if shares.is_empty() {
            Table::new()
        } else {
            shares.remove(0).table
        };
        for share in &mut shares {
            let classes = share.table.classes.iter();
            share.renumbered = classes.map(|&class| table.add(class, &equals)).collect();
        }
        threads.each(&mut shares, |_, share| {
            for class in &mut *share.of_row {
                *class = share
                    .renumbered
                    .get(*class as usize)
                    .copied()
                    .unwrap_or(VACANT);
            }
        });
        Self {
            members: table.classes.iter().map(|class| class.size as usize).sum(),
            table,
            of_row,
        }
    }

    #[inline]
    pub fn at(&self, row: usize) -> Option<u32> {
        Some(self.of_row[row]).filter(|&class| class != VACANT)
    }

    #[inline]
    pub fn all(&self) -> &[Class] {
        &self.table.classes
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, equals: impl Fn(u32) -> bool) -> Option<u32> {
        self.table.search(hash, equals).ok()
    }

    /// The mean share of the elements that have one of `hashes`.
    pub fn share_of(&self, hashes: impl ExactSizeIterator<Item = u64>) -> f64 {
        let most = (hashes.len() * self.members).max(1) as f64;
        let found = hashes.filter_map(|hash| self.find(hash, |_| true));
        let sizes = found.map(|class| f64::from(self.all()[class as usize].size));
        sizes.sum::<f64>() / most
    }
}

impl Table {
    fn new() -> Self {
        Self {
            classes: Vec::with_capacity(16),
            slots: vec![VACANT; 256],
        }
    }

    /// The class whose example `equals` accepts, or else the vacant slot for it.
    #[inline(always)]
    fn search(&self, hash: u64, equals: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let mut slot = hash as usize;
        loop {
            slot &= self.slots.len() - 1;
            match self.classes.get(self.slots[slot] as usize) {
                None => return Err(slot),
                Some(class) if class.hash == hash && equals(class.example) => {
                    return Ok(self.slots[slot]);
                }
                Some(_) => slot += 1,
            }
        }
    }

    /// Joins `new` to the class that it equals, if there is one, and returns its number.
    #[inline(always)]
    fn add(&mut self, new: Class, equals: impl Fn(u32, u32) -> bool) -> u32 {
        match self.search(new.hash, |example| equals(new.example, example)) {
            Ok(number) => {
                self.classes[number as usize].size += new.size;
                number
            }
            Err(slot) => self.insert(slot, new),
        }
    }

    fn insert(&mut self, slot: usize, new: Class) -> u32 {
        let number = self.classes.len() as u32;
        self.slots[slot] = number;
        self.classes.push(new);
        if self.classes.len() * 2 > self.slots.len() {
            self.slots = vec![VACANT; self.slots.len() * 4];
            for number in 0..self.classes.len() {
                if let Err(slot) = self.search(self.classes[number].hash, |_| false) {
                    self.slots[slot] = number as u32;
                }
            }
        }
        number
    }
}
