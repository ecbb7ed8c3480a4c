//! The elements that pass a loop's filters, as coordinates.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::{Resources, SKIPPED, Sorted};
use crate::formula::Interval;
use crate::shape::{Bounds, DIMS, Element, Period, Position, Reach};
use crate::support::buffer::{Buffer, Filler};
use crate::support::hint::seldom;
use crate::support::simd;
use crate::support::threads::Threads;

/// The part of an element that no index can place, such as one with a NaN coordinate.
const UNINDEXED: u32 = SKIPPED - 1;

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
}

/// What is known of some entries.
pub struct Summary {
    indexed: usize,
    unindexed: usize,
    bounds: Bounds,
    reach: Reach,
}

impl Summary {
    pub const EMPTY: Self = Self {
        indexed: 0,
        unindexed: 0,
        bounds: Bounds::EMPTY,
        reach: Reach::NONE,
    };

    pub fn of(entries: &[Entry]) -> Self {
        let mut summary = Self::EMPTY;
        entries.iter().for_each(|entry| summary.note(entry));
        summary
    }

    #[inline(always)]
    pub fn note(&mut self, entry: &Entry) {
        self.unindexed += usize::from(entry.part == UNINDEXED);
        if entry.is_indexable() {
            self.indexed += 1;
            // Rarely taken branches avoid a dependency on the previous entry.
            if !(self.reach.least..=self.reach.greatest).contains(&entry.reach) {
                seldom();
                self.reach = self.reach.union(Reach::of(entry.reach));
            }
            if !self.bounds.contains(&Bounds::at(entry.position)) {
                seldom();
                self.bounds = self.bounds.union(&Bounds::at(entry.position));
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        self.indexed += other.indexed;
        self.unindexed += other.unindexed;
        self.bounds = self.bounds.union(&other.bounds);
        self.reach = self.reach.union(other.reach);
    }
}

/// What a loop compares with `==`, and with `!=`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Key,
    Label,
}

/// The element's side of a loop's conditions, by row. It is `None` if the element fails a filter.
pub trait Elements: Sync {
    /// `None` also if no index can place it.
    fn hash(&self, row: u32, of: Comparison) -> Option<u64>;
    /// Fills `entries` with the rows from `first` on.
    fn describe(&self, first: usize, entries: Filler<'_, Entry>) -> Summary;
    /// The ranges of what else a formula reads, among the elements described so far.
    fn ranges(&self) -> Vec<Interval> {
        Vec::new()
    }
}

impl<F: Fn(u32) -> Option<Element> + Sync> Elements for F {
    fn hash(&self, row: u32, of: Comparison) -> Option<u64> {
        let element = self(row)?;
        element.is_indexable.then_some(match of {
            Comparison::Key => element.key,
            Comparison::Label => element.label,
        })
    }

    fn describe(&self, first: usize, mut entries: Filler<'_, Entry>) -> Summary {
        let mut summary = Summary::EMPTY;
        for row in first..first + entries.room() {
            let entry = match self(row as u32) {
                None => Entry::SKIPPED,
                Some(element) if !element.is_indexable => Entry::UNINDEXED,
                Some(Element {
                    position, reach, ..
                }) => Entry {
                    position,
                    reach,
                    part: 0,
                },
            };
            summary.note(&entry);
            entries.push(entry);
        }
        summary
    }
}

impl Points {
    pub fn of_elements(
        elements: &dyn Elements,
        rows: usize,
        period: Period,
        resources: Resources<'_>,
    ) -> Self {
        Self::new(rows, period, resources, &|first, entries| {
            elements.describe(first, entries)
        })
    }

    /// `place` gives the part and position of those among some consecutive rows that have one.
    pub fn of_askers(
        rows: usize,
        parts: usize,
        place: impl Fn(Range<usize>, &mut [Entry]) + Sync,
        resources: Resources<'_>,
    ) -> Self {
        let fill = |first, entries: Filler<'_, Entry>| {
            let entries = entries.fill(Entry::SKIPPED);
            place(first..first + entries.len(), entries);
            Summary::of(entries)
        };
        Self {
            parts,
            ..Self::new(rows, Period::NONE, resources, &fill)
        }
    }

    fn new(
        rows: usize,
        period: Period,
        resources: Resources<'_>,
        fill: &(dyn Fn(usize, Filler<'_, Entry>) -> Summary + Sync),
    ) -> Self {
        let total = Mutex::new(Summary::EMPTY);
        let size = resources.threads.chunk_for(rows);
        let lock = || total.lock().unwrap_or_else(PoisonError::into_inner);
        let note = |summary: Summary| lock().add(&summary);
        let read = |first, entries: Filler<'_, Entry>| note(fill(first, entries));
        let mut entries = resources.pool.fill(resources.threads, rows, size, read);
        if !period.holds(&lock().bounds) {
            *lock() = Summary::EMPTY;
            resources.threads.chunks(&mut entries, size, |_, entries| {
                wrap(entries, period);
                note(Summary::of(entries));
            });
        }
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

    /// Whether all coordinates on `axis` are small whole numbers.
    pub(super) fn is_whole_along(&self, axis: usize) -> bool {
        *self.is_whole[axis].get_or_init(|| {
            let placed = self.entries.iter().filter(|entry| entry.is_indexable());
            (placed.map(|entry| entry.position[axis])).all(|at| f64::from(at as i32) == at)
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
        const BLOCK: usize = 512;
        let is_same = |first: usize, old: &[Entry]| {
            let is_wrapped = AtomicBool::new(false);
            let read = |_, new: Filler<'_, Entry>| {
                let bounds = elements.describe(first, new).bounds;
                is_wrapped.store(self.period.holds(&bounds), Ordering::Relaxed);
            };
            let mut new = resources.pool.fill(Threads::ONE, old.len(), BLOCK, read);
            if !is_wrapped.into_inner() {
                wrap(&mut new, self.period);
            }
            *new == *old
        };
        resources.threads.all(self.entries.len(), |rows| {
            let blocks = self.entries[rows.clone()].chunks(BLOCK);
            rows.step_by(BLOCK)
                .zip(blocks)
                .all(|(first, old)| is_same(first, old))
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

fn wrap(entries: &mut [Entry], period: Period) {
    for entry in entries {
        entry.position = period.wrap(entry.position);
    }
}
