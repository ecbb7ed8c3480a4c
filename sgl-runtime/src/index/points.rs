//! The elements that pass a loop's filters, as coordinates.

use std::any::TypeId;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::{SKIPPED, Sorted, Workshop};
use crate::shape::{Bounds, DIMS, Element, Period, Position};
use crate::support::buffer::{Buffer, Filler};
use crate::support::hint::seldom;
use crate::support::threads::Threads;

/// The part of an element that geometry says nothing about.
const WILD: u32 = SKIPPED - 1;

/// An element, found by its row.
#[derive(Clone, Copy, PartialEq)]
pub struct Entry {
    pub position: Position,
    pub reach: f32,
    /// Which group of keys it is in, or [`WILD`], or [`SKIPPED`] if it failed a filter.
    pub part: u32,
}

impl Entry {
    const SKIPPED: Self = Self {
        position: [0.0; DIMS],
        reach: 0.0,
        part: SKIPPED,
    };

    #[inline]
    pub fn is_tame(&self) -> bool {
        self.part < WILD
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
    pub tame: usize,
    pub wild: usize,
    /// Around the tame elements.
    pub bounds: Bounds,
    has_reach: bool,
    pub period: Period,
    pub parts: usize,
    pub fields: Option<Fields>,
}

/// Says that points are just these fields of every entity of a type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fields {
    pub entity: TypeId,
    pub names: &'static str,
}

/// What is known of some entries.
pub struct Summary {
    tame: usize,
    wild: usize,
    bounds: Bounds,
    has_reach: bool,
}

impl Summary {
    const EMPTY: Self = Self {
        tame: 0,
        wild: 0,
        bounds: Bounds::EMPTY,
        has_reach: false,
    };

    fn of(entries: &[Entry]) -> Self {
        let mut summary = Self::EMPTY;
        entries.iter().for_each(|entry| summary.note(entry));
        summary
    }

    #[inline(always)]
    fn note(&mut self, entry: &Entry) {
        self.wild += usize::from(entry.part == WILD);
        if entry.is_tame() {
            self.tame += 1;
            self.has_reach |= entry.reach != 0.0;
            // Seldom true, so one entry does not have to wait for the one before.
            if !self.bounds.contains(&Bounds::at(entry.position)) {
                seldom();
                self.bounds = self.bounds.union(&Bounds::at(entry.position));
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        self.tame += other.tame;
        self.wild += other.wild;
        self.bounds = self.bounds.union(&other.bounds);
        self.has_reach |= other.has_reach;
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
    /// `None` also if geometry says nothing about it.
    fn hash(&self, row: u32, of: Comparison) -> Option<u64>;
    /// Fills `entries` with the rows from `first` on.
    fn describe(&self, first: usize, entries: Filler<'_, Entry>) -> Summary;
}

impl<F: Fn(u32) -> Option<Element> + Sync> Elements for F {
    fn hash(&self, row: u32, of: Comparison) -> Option<u64> {
        let element = self(row)?;
        element.is_tame.then_some(match of {
            Comparison::Key => element.key,
            Comparison::Label => element.label,
        })
    }

    fn describe(&self, first: usize, mut entries: Filler<'_, Entry>) -> Summary {
        let mut summary = Summary::EMPTY;
        for row in first..first + entries.room() {
            let entry = match self(row as u32) {
                None => Entry::SKIPPED,
                Some(element) if !element.is_tame => Entry {
                    part: WILD,
                    ..Entry::SKIPPED
                },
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
        shop: Workshop<'_>,
    ) -> Self {
        Self::new(rows, period, shop, &|first, entries| {
            elements.describe(first, entries)
        })
    }

    /// `place` gives the part and position of those among some consecutive rows that have one.
    pub fn of_askers(
        rows: usize,
        parts: usize,
        place: impl Fn(Range<usize>, &mut [Entry]) + Sync,
        shop: Workshop<'_>,
    ) -> Self {
        let fill = |first, entries: Filler<'_, Entry>| {
            let entries = entries.fill(Entry::SKIPPED);
            place(first..first + entries.len(), entries);
            Summary::of(entries)
        };
        Self {
            parts,
            ..Self::new(rows, Period::NONE, shop, &fill)
        }
    }

    fn new(
        rows: usize,
        period: Period,
        shop: Workshop<'_>,
        fill: &(dyn Fn(usize, Filler<'_, Entry>) -> Summary + Sync),
    ) -> Self {
        let total = Mutex::new(Summary::EMPTY);
        let note = |summary: Summary| {
            total
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .add(&summary)
        };
        let size = shop.threads.chunk_for(rows);
        let mut entries = shop.pool.fill(shop.threads, rows, size, |first, entries| {
            let summary = fill(first, entries);
            if period == Period::NONE {
                note(summary);
            }
        });
        if period != Period::NONE {
            shop.threads.chunks(&mut entries, size, |_, entries| {
                entries
                    .iter_mut()
                    .for_each(|entry| entry.position = period.wrap(entry.position));
                note(Summary::of(entries));
            });
        }
        let Summary {
            tame,
            wild,
            bounds,
            has_reach,
        } = total.into_inner().unwrap_or_else(PoisonError::into_inner);
        Self {
            entries,
            tame,
            wild,
            bounds,
            has_reach,
            period,
            parts: 1,
            fields: None,
        }
    }

    /// The rows by their `cell`, which is below `cells`, and then the wild ones.
    #[inline]
    pub(super) fn sorted(
        &self,
        cells: usize,
        shop: Workshop<'_>,
        cell: impl Fn(&Entry) -> u32 + Sync,
    ) -> Sorted {
        let entries = &*self.entries;
        let key = move |row: usize| match &entries[row] {
            entry if entry.is_tame() => cell(entry),
            entry if entry.part == WILD => cells as u32,
            _ => SKIPPED,
        };
        Sorted::by(entries.len(), cells + 1, key, shop)
    }

    /// Whether the elements differ in position or have a reach, so that geometry can tell them apart.
    pub fn has_extent(&self) -> bool {
        self.bounds.low != self.bounds.high || self.has_reach
    }

    pub(super) fn is_same(&self, other: &Self, threads: Threads) -> bool {
        (self.parts, self.tame, self.bounds, self.period)
            == (other.parts, other.tame, other.bounds, other.period)
            && self.entries.len() == other.entries.len()
            && threads.all(self.entries.len(), |rows| {
                self.entries[rows.clone()] == other.entries[rows]
            })
    }

    pub(super) fn gather(&self, rows: &[u32], shop: Workshop<'_>) -> Buffer<Point> {
        shop.pool.tabulate(shop.threads, rows.len(), |place| {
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
