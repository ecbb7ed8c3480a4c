//! The elements that pass a loop's filters, as coordinates.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::elements::BLOCK;
use super::{Elements, Resources, SKIPPED, Sorted, Summary, bulk};
use crate::shape::{Bounds, DIMS, Period, Position, Reach};
use crate::support::buffer::{Buffer, Filler};
use crate::support::simd;
use crate::support::threads::Threads;

/// The part of an element that no index can place, such as one with a NaN coordinate.
const UNINDEXED: u32 = SKIPPED - 1;

/// Adding this and taking it away again rounds a small number of either sign.
const SIGNED_ROUNDER: f64 = (3_u64 << 51) as f64;

/// An element, found by its row.
#[derive(Clone, Copy)]
pub struct Entry {
    pub position: Position,
    pub reach: f32,
    /// Which group of keys it is in, or [`UNINDEXED`], or [`SKIPPED`] if it failed a filter.
    pub part: u32,
}

impl Entry {
    pub const SKIPPED: Self = Self {
        position: [0.0; DIMS],
        reach: 0.0,
        part: SKIPPED,
    };
    pub const UNINDEXED: Self = Self {
        part: UNINDEXED,
        ..Self::SKIPPED
    };

    #[inline(always)]
    pub fn at(position: Position) -> Self {
        Self {
            position,
            reach: 0.0,
            part: 0,
        }
    }

    #[inline]
    pub fn passes_filters(&self) -> bool {
        self.part != SKIPPED
    }

    #[inline]
    pub fn is_indexable(&self) -> bool {
        self.part < UNINDEXED
    }
}

/// By bits, since an index may order the two zeros differently.
impl PartialEq for Entry {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let on = |axis: usize| self.position[axis].to_bits() == other.position[axis].to_bits();
        on(0) & on(1) & on(2) & (self.reach == other.reach) & (self.part == other.part)
    }
}

/// An element, found by its place in an index.
#[derive(Clone, Copy)]
pub struct Point {
    pub position: Position,
    pub reach: f32,
    pub row: u32,
}

pub struct Points {
    pub entries: Buffer<Entry>,
    /// How many elements an index can place, and how many every asker has to test.
    pub indexed: usize,
    pub unindexed: usize,
    /// Around the indexed elements.
    pub bounds: Bounds,
    pub reach: Reach,
    pub period: Period,
    pub parts: usize,
    is_whole: [OnceLock<bool>; DIMS],
    room: OnceLock<Bounds>,
}

impl Points {
    pub fn of_elements(
        elements: &dyn Elements,
        rows: usize,
        period: Period,
        resources: Resources<'_>,
    ) -> Self {
        Self::new(rows, period, resources, &|first, entries| {
            elements.describe(first as u32, entries)
        })
    }

    /// `count` entries, which are skipped unless `place` sets them. It is given a range of them.
    pub fn placed_by(
        count: usize,
        parts: usize,
        place: impl Fn(Range<usize>, &mut [Entry]) + Sync,
        resources: Resources<'_>,
    ) -> Self {
        let fill = |first, entries: &mut [Entry]| {
            place(first..first + entries.len(), entries);
            Summary::of(entries)
        };
        Self {
            parts,
            ..Self::new(count, Period::NONE, resources, &fill)
        }
    }

    /// `fill` is given where a block starts, and its entries, which are all skipped so far.
    fn new(
        rows: usize,
        period: Period,
        resources: Resources<'_>,
        fill: &(dyn Fn(usize, &mut [Entry]) -> Summary + Sync),
    ) -> Self {
        let total = Mutex::new(Summary::EMPTY);
        let size = resources.threads.chunk_for(rows);
        let read = |first, mut entries: Filler<'_, Entry>| {
            let mut summary = Summary::EMPTY;
            for first in (first..first + entries.room()).step_by(BLOCK) {
                entries.next(entries.room().min(BLOCK), |block| {
                    let block = block.fill(Entry::SKIPPED);
                    let unwrapped = fill(first, block);
                    summary.add(&wrap(block, unwrapped, period));
                });
            }
            (total.lock().unwrap_or_else(PoisonError::into_inner)).add(&summary);
        };
        let entries = resources.pool.fill(resources.threads, rows, size, read);
        let Summary {
            indexed,
            unindexed,
            bounds,
            reach,
        } = total.into_inner().unwrap_or_else(PoisonError::into_inner);
        Self {
            entries,
            indexed,
            unindexed,
            bounds,
            reach,
            period,
            parts: 1,
            is_whole: Default::default(),
            room: OnceLock::new(),
        }
    }

    /// The rows by their `cell`, which is below `cells`, and then the unindexed ones. `cell` is also
    /// called for entries that have no place, so it must not panic for any part.
    #[inline]
    pub(super) fn sorted(
        &self,
        cells: usize,
        resources: Resources<'_>,
        cell: impl Fn(&Entry) -> u32 + Sync,
    ) -> Sorted {
        let (rows, Resources { pool, threads }) = (self.entries.len(), resources);
        let keys = pool.fill(threads, rows, threads.chunk_for(rows), |first, keys| {
            simd::widest(
                &&self.entries[first..],
                &cell,
                &mut keys.fill(SKIPPED),
                #[inline(always)]
                |entries, cell, keys, _| {
                    for (key, entry) in keys.iter_mut().zip(*entries) {
                        // For every entry, since a branch would keep this from being vectorised.
                        let other =
                            select_unpredictable(entry.part == UNINDEXED, cells as u32, SKIPPED);
                        *key = select_unpredictable(entry.is_indexable(), cell(entry), other);
                    }
                },
            );
        });
        Sorted::new(&keys, cells + 1, resources)
    }

    /// Where the indexed elements are, apart from a few outliers.
    pub fn room(&self) -> Bounds {
        *(self.room).get_or_init(|| bulk::trimmed(self).unwrap_or(self.bounds))
    }

    /// Whether all coordinates on `axis` are whole, given that they are small.
    pub(super) fn is_whole_along(&self, axis: usize) -> bool {
        // An entry without a place is at zero, so it need not be left out.
        *self.is_whole[axis].get_or_init(|| {
            (self.entries.chunks(BLOCK)).all(|block| {
                let is_whole = |at: f64| (at + SIGNED_ROUNDER) - SIGNED_ROUNDER == at;
                (block.iter()).fold(true, |all, it| all & is_whole(it.position[axis]))
            })
        })
    }

    /// Leaves out those that no index can place.
    pub fn skip_unindexed(&mut self) {
        let unindexed = self.entries.iter_mut().filter(|it| it.part == UNINDEXED);
        unindexed.for_each(|entry| *entry = Entry::SKIPPED);
        self.unindexed = 0;
    }

    /// Whether the elements differ in position or have a reach, so that geometry can tell them apart.
    pub fn has_extent(&self) -> bool {
        self.bounds.low != self.bounds.high || self.reach.least < 0.0 || self.reach.greatest > 0.0
    }

    /// Whether reading `elements` now would give these points, which have one part. It stops early
    /// if not, and takes no memory to speak of.
    pub(super) fn still_describe(&self, elements: &dyn Elements, resources: Resources<'_>) -> bool {
        let is_same = |first: usize, old: &[Entry], room: &mut [Entry]| {
            let new = &mut room[..old.len()];
            let unwrapped = elements.describe(first as u32, new);
            wrap(new, unwrapped, self.period);
            new == old
        };
        // Elements that move show it at once.
        const FIRST: usize = 8;
        let first = &self.entries[..self.entries.len().min(FIRST)];
        is_same(0, first, &mut [Entry::SKIPPED; FIRST])
            && resources.threads.all(self.entries.len(), |rows| {
                let room = &mut [Entry::SKIPPED; BLOCK];
                let blocks = self.entries[rows.clone()].chunks(BLOCK);
                (rows.step_by(BLOCK).zip(blocks)).all(|(first, old)| is_same(first, old, room))
            })
    }

    pub(super) fn is_same(&self, other: &Self, threads: Threads) -> bool {
        (self.parts, self.indexed, self.bounds, self.period)
            == (other.parts, other.indexed, other.bounds, other.period)
            && self.entries.len() == other.entries.len()
            && threads.all(self.entries.len(), |rows| {
                self.entries[rows.clone()] == other.entries[rows]
            })
    }

    pub(super) fn gather(&self, rows: &[u32], resources: Resources<'_>) -> Buffer<Point> {
        resources
            .pool
            .tabulate(resources.threads, rows.len(), |place| {
                let Entry {
                    position, reach, ..
                } = self.entries[rows[place] as usize];
                Point {
                    position,
                    reach,
                    row: rows[place],
                }
            })
    }
}

/// Moves `entries` into the torus, and returns their summary then.
fn wrap(entries: &mut [Entry], summary: Summary, period: Period) -> Summary {
    if period.holds(&summary.bounds) {
        return summary;
    }
    for entry in &mut *entries {
        entry.position = period.wrap(entry.position);
    }
    Summary::of(entries)
}
