//! A stable, parallel counting sort of rows by small keys.

use std::mem::MaybeUninit;

use super::Workshop;
use crate::support::buffer::Buffer;
use crate::support::scatter::Scatter;

/// The key of a row that is left out.
pub const SKIPPED: u32 = u32::MAX;

/// Rows are first dealt into at most this many bins, each of which is then sorted within the cache.
const MOST_BINS: usize = 128;

pub struct Sorted {
    pub rows: Buffer<u32>,
    /// Where each key's rows start, and one more for the end.
    pub starts: Buffer<u32>,
}

#[derive(Clone, Copy)]
struct Keyed {
    key: u32,
    row: u32,
}

/// One bin's input and its share of the output.
struct Bin<'a> {
    first_key: u32,
    first_place: u32,
    input: &'a [Keyed],
    rows: &'a mut [u32],
    starts: &'a mut [u32],
}

impl Sorted {
    /// Sorts `0..len` by `key`, which is below `keys` or [`SKIPPED`].
    pub fn by(
        len: usize,
        keys: usize,
        key: impl Fn(usize) -> u32 + Sync,
        shop: Workshop<'_>,
    ) -> Self {
        Self::new(&shop.pool.tabulate(shop.threads, len, key), keys, shop)
    }

    pub fn of(&self, key: usize) -> &[u32] {
        &self.rows[self.starts[key] as usize..self.starts[key + 1] as usize]
    }

    fn new(key_of: &[u32], keys: usize, shop: Workshop<'_>) -> Self {
        let wanted_bins = (key_of.len() / 2048).clamp(1, MOST_BINS);
        let shift = keys.div_ceil(wanted_bins).next_power_of_two().ilog2();
        let (dealt, ends) = deal(key_of, shift, shop);

        let mut rows = shop.pool.tabulate(shop.threads, dealt.len(), |_| 0);
        let mut starts = shop.pool.tabulate(shop.threads, keys + 1, |_| 0);
        starts[keys] = dealt.len() as u32;
        let (mut rest, mut first_place) = (&mut *rows, 0);
        let mut bins = Vec::with_capacity(wanted_bins);
        for (at, (starts, end)) in starts[..keys].chunks_mut(1 << shift).zip(ends).enumerate() {
            let input = &dealt[first_place as usize..end as usize];
            let rows = crate::storage::take_rows(&mut rest, input.len());
            bins.push(Bin {
                first_key: (at as u32) << shift,
                first_place,
                input,
                rows,
                starts,
            });
            first_place = end;
        }
        shop.threads.each(&mut bins, |_, bin| bin.sort());
        Self { rows, starts }
    }
}

/// Deals the rows into bins by the high bits of their keys. Also returns where each bin ends.
fn deal(key_of: &[u32], shift: u32, shop: Workshop<'_>) -> (Buffer<Keyed>, [u32; MOST_BINS]) {
    let size = shop.threads.chunk_for(key_of.len());
    let entries = |chunk: usize| {
        let keys = key_of[chunk * size..].iter().take(size);
        keys.zip((chunk * size) as u32..)
            .filter(|&(&key, _)| key != SKIPPED)
            .map(|(&key, row)| Keyed { key, row })
    };
    let mut cursors = vec![[0_u32; MOST_BINS]; key_of.len().div_ceil(size)];
    shop.threads.each(&mut cursors, |chunk, counts| {
        entries(chunk).for_each(|entry| counts[(entry.key >> shift) as usize] += 1)
    });

    let mut total = 0;
    let ends = std::array::from_fn(|bin| {
        for cursor in &mut cursors {
            total += std::mem::replace(&mut cursor[bin], total);
        }
        total
    });

    let mut dealt = shop.pool.uninit(total as usize);
    let places = Scatter::new(&mut dealt);
    shop.threads.each(&mut cursors, |chunk, cursor| {
        for entry in entries(chunk) {
            let next = &mut cursor[(entry.key >> shift) as usize];
            // SAFETY: the counts gave each chunk a range of its own in each bin.
            unsafe { places.change(*next as usize, |place| *place = MaybeUninit::new(entry)) };
            *next += 1;
        }
    });
    // SAFETY: those ranges cover the buffer, and each was filled by the entries that were counted.
    (unsafe { dealt.assume_init() }, ends)
}

impl Bin<'_> {
    fn sort(&mut self) {
        for entry in self.input {
            self.starts[(entry.key - self.first_key) as usize] += 1;
        }
        let mut end = self.first_place;
        for count in &mut *self.starts {
            end += *count;
            *count = end;
        }
        // Backwards, which turns each end into a start and keeps equal keys in order.
        for entry in self.input.iter().rev() {
            let next = &mut self.starts[(entry.key - self.first_key) as usize];
            *next -= 1;
            self.rows[(*next - self.first_place) as usize] = entry.row;
        }
    }
}
