//! Groups elements by equality of values that cannot be stored, as they may borrow.

use super::elements::{BLOCK, Pair};
use super::{CompareElements, Comparison, Elements, Entry, Resources};
use crate::storage::take_rows;
use crate::support::buffer::Buffer;

const VACANT: u32 = u32::MAX;
const FIRST_BLOCK: usize = 32;
/// Comparing a value with an example of this many classes is quicker than hashing it.
const FEW_CLASSES: usize = 4;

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
    /// Sorts the rows that an index can place into classes. Rows with equal hashes are compared.
    pub fn of(
        entries: &[Entry],
        elements: &dyn Elements,
        compare: &dyn CompareElements,
        of: Comparison,
        resources: Resources<'_>,
    ) -> Self {
        let are_equal = |pairs: &[Pair]| compare.are_equal(pairs, of);
        let equals = |first, second| are_equal(&[Pair(first, second)]);
        let (rows, threads) = (entries.len(), resources.threads);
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
            let (mut hashes, mut pairs) = ([None; BLOCK], [Pair::default(); BLOCK]);
            let mut first = share.first;
            let mut rest = &mut *share.of_row;
            // A short block comes first, which often meets every class.
            while let len @ 1.. = rest.len().min(if first == share.first {
                FIRST_BLOCK
            } else {
                BLOCK
            }) {
                let (block, hashes) = (take_rows(&mut rest, len), &mut hashes[..len]);
                let entries = &entries[first as usize..][..len];
                let keep_unequal = |rows: &mut _, example| compare.keep_unequal(rows, example, of);
                if !(share.table).add_by_examples(first, entries, block, keep_unequal) {
                    elements.hash(first, of, hashes);
                    for (hash, entry) in hashes.iter_mut().zip(entries) {
                        *hash = hash.filter(|_| entry.is_indexable());
                    }
                    match share.table.guess(first, hashes, block, &mut pairs) {
                        Some(assumed) if are_equal(assumed) => share.table.count(block),
                        _ => share.table.add_rows(first, hashes, block, equals),
                    }
                }
                first += len as u32;
            }
        });
        let mut table = if shares.is_empty() {
            Table::new()
        } else {
            shares.remove(0).table
        };
        for share in &mut shares {
            let classes = share.table.classes.iter();
            share.renumbered = classes.map(|&class| table.add(class, equals)).collect();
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

    /// The same, trying first the class of the asker's `own_row`. Askers run in the order of their rows, so
    /// that saves the cache misses of a large table.
    #[inline(always)]
    pub fn find_near(
        &self,
        own_row: Option<u32>,
        hash: u64,
        equals: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let own = own_row.and_then(|row| {
            let class = *self.of_row.get(row as usize)?;
            (class != VACANT && equals(row)).then_some(class)
        });
        own.or_else(|| self.find(hash, equals))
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

    /// Adds the rows from `first` on and sets their `classes`, if all are in one of a few known classes.
    /// Otherwise it adds none, and returns false.
    fn add_by_examples(
        &mut self,
        first: u32,
        entries: &[Entry],
        classes: &mut [u32],
        keep_unequal: impl Fn(&mut [u32], u32) -> usize,
    ) -> bool {
        if self.classes.len() > FEW_CLASSES {
            return false;
        }
        let (mut rows, mut left, mut sizes) = ([0; BLOCK], 0, [0; FEW_CLASSES]);
        for (at, entry) in entries.iter().enumerate() {
            rows[left % BLOCK] = first + at as u32;
            left += usize::from(entry.is_indexable());
        }
        for ((number, class), size) in (0..).zip(&self.classes).zip(&mut sizes) {
            // Those that turn out to differ get another number later.
            for row in &rows[..left] {
                classes[(row - first) as usize] = number;
            }
            let unequal = keep_unequal(&mut rows[..left], class.example);
            (*size, left) = ((left - unequal) as u32, unequal);
        }
        if left == 0 {
            (self.classes.iter_mut().zip(sizes)).for_each(|(class, size)| class.size += size);
        }
        left == 0
    }

    /// Sets the `classes` of the rows from `first` on by their `hashes` alone, and returns the pairs
    /// that have to be equal for that to be right. `None` if a hash is new.
    fn guess<'p>(
        &self,
        first: u32,
        hashes: &[Option<u64>],
        classes: &mut [u32],
        pairs: &'p mut [Pair; BLOCK],
    ) -> Option<&'p [Pair]> {
        let mut count = 0;
        for (at, (&hash, class)) in hashes.iter().zip(classes).enumerate() {
            let Some(hash) = hash else { continue };
            *class = self.search(hash, |_| true).ok()?;
            pairs[count] = Pair(first + at as u32, self.classes[*class as usize].example);
            count += 1;
        }
        Some(&pairs[..count])
    }

    /// Adds a member to each of `classes`.
    fn count(&mut self, classes: &[u32]) {
        for &class in classes {
            if let Some(class) = self.classes.get_mut(class as usize) {
                class.size += 1;
            }
        }
    }

    /// Adds the rows from `first` on one by one, and sets their `classes`.
    fn add_rows(
        &mut self,
        first: u32,
        hashes: &[Option<u64>],
        classes: &mut [u32],
        equals: impl Fn(u32, u32) -> bool,
    ) {
        for ((example, &hash), class) in (first..).zip(hashes).zip(classes) {
            let new = |hash| Class {
                hash,
                example,
                size: 1,
            };
            *class = hash.map_or(VACANT, |hash| self.add(new(hash), &equals));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::{Element, KeyMatch};
    use crate::support::buffer::Pool;
    use crate::support::hash;
    use crate::support::threads::Threads;

    #[test]
    fn classes_are_numbered_by_first_appearance_even_if_hashes_collide() {
        // New values keep turning up, so that some blocks are guessed rightly and some are not.
        let value = |row: u32| hash::mix(1, row.into()) % u64::from(2 + row / 600);
        let passes = |row: u32| row % 7 != 3;
        let (rows, mut seen) = (5000, Vec::new());
        let expected = Vec::from_iter((0..rows).map(|row| {
            if !passes(row) {
                return VACANT;
            }
            if !seen.contains(&value(row)) {
                seen.push(value(row));
            }
            seen.iter().position(|&it| it == value(row)).unwrap() as u32
        }));
        let entries = Vec::from_iter((0..rows).map(|row| match passes(row) {
            true => Entry::at([0.0; 3]),
            false => Entry::SKIPPED,
        }));
        for hashes in [1, 3, u64::MAX] {
            let element =
                |row| passes(row).then(|| Element::new([]).label(Some(value(row) % hashes)));
            let compare = |first, second| {
                assert!(passes(first) && passes(second));
                let label = value(first) == value(second);
                KeyMatch { key: false, label }
            };
            for threads in [Threads::ONE, Threads::when(true)] {
                let pool = &Pool::default();
                let resources = Resources { pool, threads };
                let classes =
                    Classes::of(&entries, &element, &compare, Comparison::Label, resources);
                assert_eq!(*classes.of_row, *expected);
                for (number, class) in (0..).zip(classes.all()) {
                    let size = expected.iter().filter(|&&it| it == number).count();
                    assert_eq!(class.size as usize, size);
                }
            }
        }
    }
}
