//! A stable, parallel counting sort of rows by small keys.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::Resources;
use crate::storage::take_rows;
use crate::support::buffer::Buffer;
use crate::support::scatter::Scatter;
use crate::support::threads::{Threads, split_from};

/// The key of a row that is left out.
pub const SKIPPED: u32 = u32::MAX;

/// Many rows are first dealt into at most this many bins, each of which is then sorted by itself.
const MOST_BINS: usize = 64;
/// Bins are used from this many rows on several threads, and from `CACHED_ROWS` on one.
const SHARED_ROWS: usize = split_from(1 << 13);
const CACHED_ROWS: usize = 1 << 17;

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

/// A range of keys, and its share of the output.
struct Bin<'a> {
    first_place: u32,
    rows: &'a mut [u32],
    starts: &'a mut [u32],
}

impl Sorted {
    /// Sorts `0..len` by `key`, which is below `keys` or [`SKIPPED`].
    pub fn by(
        len: usize,
        keys: usize,
        key: impl Fn(usize) -> u32 + Sync,
        resources: Resources<'_>,
    ) -> Self {
        Self::new(
            &resources.pool.tabulate(resources.threads, len, key),
            keys,
            resources,
        )
    }

    /// The same, with the keys at hand.
    pub fn new(key_of: &[u32], keys: usize, resources: Resources<'_>) -> Self {
        if key_of.len()
            < if resources.threads.is_one() {
                CACHED_ROWS
            } else {
                SHARED_ROWS
            }
        {
            let len = key_of.iter().filter(|&&key| key != SKIPPED).count();
            let mut sorted = Self::blank(
                len,
                keys,
                Resources {
                    threads: Threads::ONE,
                    ..resources
                },
            );
            let bin = Bin {
                first_place: 0,
                rows: &mut sorted.rows,
                starts: &mut sorted.starts[..keys],
            };
            bin.sort(keyed(key_of, 0));
            return sorted;
        }
        let wanted_bins = (key_of.len() / 1024).clamp(1, MOST_BINS);
        let shift = keys.div_ceil(wanted_bins).next_power_of_two().ilog2();
        let (dealt, ends) = deal(key_of, shift, resources);

        let mut sorted = Self::blank(dealt.len(), keys, resources);
        let (mut rest, mut first_place) = (&mut *sorted.rows, 0);
        let mut bins = Vec::with_capacity(wanted_bins);
        for (starts, end) in sorted.starts[..keys].chunks_mut(1 << shift).zip(ends) {
            let rows = take_rows(&mut rest, (end - first_place) as usize);
            bins.push(Some(Bin {
                first_place,
                rows,
                starts,
            }));
            first_place = end;
        }
        resources.threads.each(&mut bins, |_, bin| {
            if let Some(bin) = bin.take() {
                let input = &dealt[bin.first_place as usize..][..bin.rows.len()];
                bin.sort(input.iter().copied());
            }
        });
        sorted
    }

    fn blank(len: usize, keys: usize, resources: Resources<'_>) -> Self {
        let mut starts = resources.pool.tabulate(resources.threads, keys + 1, |_| 0);
        starts[keys] = len as u32;
        Self {
            rows: resources.pool.tabulate(resources.threads, len, |_| 0),
            starts,
        }
    }

    pub fn of(&self, key: usize) -> &[u32] {
        self.among(key..key + 1)
    }

    pub fn among(&self, keys: Range<usize>) -> &[u32] {
        &self.rows[self.starts[keys.start] as usize..self.starts[keys.end] as usize]
    }
}

#[inline(always)]
fn keyed(keys: &[u32], first_row: usize) -> impl DoubleEndedIterator<Item = Keyed> + Clone {
    let entries = keys.iter().enumerate().filter(|&(_, &key)| key != SKIPPED);
    entries.map(move |(at, &key)| Keyed {
        key,
        row: (first_row + at) as u32,
    })
}

/// Deals the rows into bins by the high bits of their keys, which it then drops. Also returns where
/// each bin ends.
fn deal(key_of: &[u32], shift: u32, resources: Resources<'_>) -> (Buffer<Keyed>, [u32; MOST_BINS]) {
    let size = resources.threads.chunk_for(key_of.len());
    let entries = |chunk: usize| {
        keyed(
            &key_of[chunk * size..key_of.len().min((chunk + 1) * size)],
            chunk * size,
        )
    };
    let mut cursors = vec![[0_u32; MOST_BINS]; key_of.len().div_ceil(size)];
    // Each task counts in a copy, which no other thread shares a cache line of.
    resources.threads.each(&mut cursors, |chunk, result| {
        let (mut counts, shift) = (*result, shift);
        entries(chunk).for_each(|entry| counts[(entry.key >> shift) as usize] += 1);
        *result = counts;
    });

    let mut total = 0;
    let ends = std::array::from_fn(|bin| {
        for cursor in &mut cursors {
            total += std::mem::replace(&mut cursor[bin], total);
        }
        total
    });

    let mut dealt = resources.pool.uninit(total as usize);
    let places = Scatter::new(&mut dealt);
    resources.threads.each(&mut cursors, |chunk, cursor| {
        let (mut cursor, places, shift) = (*cursor, places, shift);
        entries(chunk).for_each(|Keyed { key, row }| {
            let next = &mut cursor[(key >> shift) as usize];
            let entry = MaybeUninit::new(Keyed {
                key: key & !(u32::MAX << shift),
                row,
            });
            // SAFETY: the counts gave each chunk a range of its own in each bin.
            unsafe { places.change(*next as usize, |place| *place = entry) };
            *next += 1;
        });
    });
    // SAFETY: those ranges cover the buffer, and each was filled by the entries that were counted.
    (unsafe { dealt.assume_init() }, ends)
}

impl Bin<'_> {
    #[inline(always)]
    fn sort(self, input: impl DoubleEndedIterator<Item = Keyed> + Clone) {
        let Self {
            first_place,
            rows,
            starts,
        } = self;
        input
            .clone()
            .for_each(|entry| starts[entry.key as usize] += 1);
        let mut end = first_place;
        for count in &mut *starts {
            end += *count;
            *count = end;
        }
        // Backwards, which turns each end into a start and keeps equal keys in order.
        input.rev().for_each(|entry| {
            let next = &mut starts[entry.key as usize];
            *next -= 1;
            rows[(*next - first_place) as usize] = entry.row;
        });
    }
}
