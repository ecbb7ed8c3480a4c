//! A stable, parallel counting sort of rows by small keys.

use std::mem::MaybeUninit;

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
const SHARED_ROWS: usize = split_from(1 << 15);
const CACHED_ROWS: usize = split_from(1 << 17);
/// With more threads, reading all keys on each takes longer than dealing them.
const MOST_SIFTING_THREADS: usize = 4;

/// This many rows find their places before any is stored. A processor may hold a load back until it knows
/// where all earlier stores go, which one by one makes a sort up to four times as slow.
const GROUP: usize = 4;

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
        let (rows, threads) = (key_of.len(), resources.threads.count());
        if rows < SHARED_ROWS || (threads == 1 && rows < CACHED_ROWS) {
            return Self::in_one_bin(key_of, keys, resources);
        }
        if threads <= MOST_SIFTING_THREADS && rows < CACHED_ROWS * threads {
            return Self::by_sifting(key_of, keys, resources);
        }
        Self::by_dealing(key_of, keys, resources)
    }

    fn in_one_bin(key_of: &[u32], keys: usize, resources: Resources<'_>) -> Self {
        let resources = Resources {
            threads: Threads::ONE,
            ..resources
        };
        if key_of.contains(&SKIPPED) {
            return Self::by_sifting(key_of, keys, resources);
        }
        let mut sorted = Self::blank(key_of.len(), keys, resources);
        let bin = Bin {
            first_place: 0,
            rows: &mut sorted.rows,
            starts: &mut sorted.starts[..keys],
        };
        bin.sort(key_of, |row, key| Keyed {
            key,
            row: row as u32,
        });
        sorted
    }

    /// Each thread reads all keys, and picks out those of its own bin. Little passes between cores.
    fn by_sifting(key_of: &[u32], keys: usize, resources: Resources<'_>) -> Self {
        let width = keys.div_ceil(resources.threads.count());
        let ends: Vec<_> = (1..=keys.div_ceil(width))
            .map(|bin| count_below(key_of, keys.min(bin * width)) as u32)
            .collect();
        Self::in_bins(keys, width, &ends, resources, &|number, bin| {
            let (first, len) = ((number * width) as u32, bin.rows.len());
            let blank = Keyed { key: 0, row: 0 };
            let mut own = resources.pool.tabulate(Threads::ONE, len + 1, |_| blank);
            let (own, mut count) = (&mut *own, 0);
            for (row, &key) in (0..).zip(key_of) {
                let key = key.wrapping_sub(first);
                own[count] = Keyed { key, row };
                count += usize::from((key as usize) < bin.starts.len());
            }
            bin.sort(&own[..len], |_, entry| entry);
        })
    }

    fn by_dealing(key_of: &[u32], keys: usize, resources: Resources<'_>) -> Self {
        let wanted_bins = (key_of.len() / 1024).clamp(1, MOST_BINS);
        let shift = keys.div_ceil(wanted_bins).next_power_of_two().ilog2();
        let (dealt, ends) = deal(key_of, shift, resources);
        Self::in_bins(keys, 1 << shift, &ends, resources, &|_, bin| {
            let input = &dealt[bin.first_place as usize..][..bin.rows.len()];
            bin.sort(input, |_, entry| entry);
        })
    }

    /// Has `sort` fill each bin of `width` keys, given its number and the place at which it ends.
    fn in_bins(
        keys: usize,
        width: usize,
        ends: &[u32],
        resources: Resources<'_>,
        sort: &(dyn Fn(usize, Bin<'_>) + Sync),
    ) -> Self {
        let mut sorted = Self::blank(ends.last().map_or(0, |&end| end as usize), keys, resources);
        let (mut rest, mut first_place) = (&mut *sorted.rows, 0);
        let mut bins = Vec::with_capacity(ends.len());
        for (starts, &end) in sorted.starts[..keys].chunks_mut(width).zip(ends) {
            let rows = take_rows(&mut rest, (end - first_place) as usize);
            bins.push(Some(Bin {
                first_place,
                rows,
                starts,
            }));
            first_place = end;
        }
        (resources.threads).each(&mut bins, |number, bin| {
            bin.take().map_or((), |bin| sort(number, bin))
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
        &self.rows[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

fn count_below(key_of: &[u32], end: usize) -> usize {
    let end = end as u32;
    key_of.iter().map(|&key| u32::from(key < end)).sum::<u32>() as usize
}

#[inline(always)]
fn keyed(keys: &[u32], first_row: usize) -> impl Iterator<Item = Keyed> {
    keys.iter().enumerate().map(move |(at, &key)| Keyed {
        key,
        row: (first_row + at) as u32,
    })
}

/// Visits the rows that are not skipped. A branch on that would be mispredicted.
#[inline(always)]
fn each_kept(keys: &[u32], first_row: usize, mut visit: impl FnMut(Keyed)) {
    const BLOCK: usize = 256;
    let mut kept = [Keyed { key: 0, row: 0 }; BLOCK];
    for (keys, first_row) in keys.chunks(BLOCK).zip((first_row..).step_by(BLOCK)) {
        if !keys.contains(&SKIPPED) {
            keyed(keys, first_row).for_each(&mut visit);
            continue;
        }
        let mut count = 0;
        for entry in keyed(keys, first_row) {
            kept[count % BLOCK] = entry;
            count += usize::from(entry.key != SKIPPED);
        }
        kept[..count].iter().copied().for_each(&mut visit);
    }
}

/// Deals the rows into bins by the high bits of their keys, which it then drops. Also returns where
/// each bin ends.
fn deal(key_of: &[u32], shift: u32, resources: Resources<'_>) -> (Buffer<Keyed>, [u32; MOST_BINS]) {
    let size = resources.threads.chunk_for(key_of.len());
    let keys_of = |chunk: usize| &key_of[chunk * size..key_of.len().min((chunk + 1) * size)];
    let mut cursors = vec![[0_u32; MOST_BINS]; key_of.len().div_ceil(size)];
    // Each task counts in a copy, which no other thread shares a cache line of.
    resources.threads.each(&mut cursors, |chunk, result| {
        let (mut counts, shift) = (*result, shift);
        each_kept(keys_of(chunk), 0, |entry| {
            counts[(entry.key >> shift) as usize] += 1
        });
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
        each_kept(keys_of(chunk), chunk * size, |Keyed { key, row }| {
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
    /// `keyed` reads an item of `input`, given its position.
    #[inline(always)]
    fn sort<T: Copy>(self, input: &[T], keyed: impl Fn(usize, T) -> Keyed) {
        let Self {
            first_place,
            rows,
            starts,
        } = self;
        let (groups, rest) = input.as_chunks::<GROUP>();
        let group = |number: usize| -> [Keyed; GROUP] {
            std::array::from_fn(|at| keyed(number * GROUP + at, groups[number][at]))
        };
        let rest = (groups.len() * GROUP..input.len())
            .zip(rest)
            .map(|(at, &item)| keyed(at, item));
        let mut count = |entry: Keyed| starts[entry.key as usize] += 1;
        (0..groups.len()).for_each(|number| group(number).into_iter().for_each(&mut count));
        rest.clone().for_each(count);
        let mut end = first_place;
        for count in &mut *starts {
            end += *count;
            *count = end;
        }
        // Backwards, which turns each end into a start and keeps equal keys in order.
        let mut take_place = |entry: Keyed| {
            let next = &mut starts[entry.key as usize];
            *next -= 1;
            (*next - first_place) as usize
        };
        rest.rev()
            .for_each(|entry| rows[take_place(entry)] = entry.row);
        for number in (0..groups.len()).rev() {
            let (entries, mut places) = (group(number), [0; GROUP]);
            (0..GROUP)
                .rev()
                .for_each(|at| places[at] = take_place(entries[at]));
            (0..GROUP).for_each(|at| rows[places[at]] = entries[at].row);
        }
    }
}

#[cfg(all(test, feature = "parallel"))]
mod tests {
    use super::*;
    use crate::support::buffer::Pool;
    use crate::support::hash;

    #[test]
    fn every_method_gives_what_a_stable_sort_does() {
        for (rows, keys, threads) in [
            (0, 1, 2),
            (50, 1, 3),
            (900, 30, 2),
            (5000, 2, 4),
            (5000, 7, 3),
            (9000, 4001, 2),
        ] {
            let key = |row| match hash::mix(1, row) {
                draw if draw % 9 == 0 && row >= 1000 => SKIPPED,
                draw => ((draw >> 8) % keys as u64) as u32,
            };
            let key_of = Vec::from_iter((0..rows).map(key));
            let mut expected =
                Vec::from_iter((0..rows as u32).filter(|&row| key(row.into()) != SKIPPED));
            expected.sort_by_key(|&row| key_of[row as usize]);
            let start = |key| expected.partition_point(|&row| key_of[row as usize] < key) as u32;
            let starts = Vec::from_iter((0..=keys as u32).map(start));
            let workers = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            workers.unwrap().install(|| {
                let (pool, threads) = (&Pool::default(), Threads::when(true));
                for method in [Sorted::in_one_bin, Sorted::by_sifting, Sorted::by_dealing] {
                    let sorted = method(&key_of, keys, Resources { pool, threads });
                    assert_eq!((&*sorted.rows, &*sorted.starts), (&*expected, &*starts));
                }
            });
        }
    }
}
