//! The elements that pass a loop's filters, as coordinates.

use std::sync::{Mutex, PoisonError};

use super::{SKIPPED, Workshop};
use crate::shape::{Bounds, DIMS, Element, Period, Position, Reach};
use crate::support::buffer::Buffer;

/// The part of an element that geometry says nothing about.
pub(super) const WILD: u32 = SKIPPED - 1;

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
    pub reach: Reach,
    pub period: Period,
    pub parts: usize,
}

/// What is known of some entries.
struct Summary {
    tame: usize,
    wild: usize,
    bounds: Bounds,
    reach: Reach,
}

impl Summary {
    const EMPTY: Self = Self {
        tame: 0,
        wild: 0,
        bounds: Bounds::EMPTY,
        reach: Reach::NONE,
    };

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        self.tame += other.tame;
        self.wild += other.wild;
        self.bounds = self.bounds.union(&other.bounds);
        self.reach = self.reach.union(other.reach);
    }
}

impl Points {
    pub fn collect(
        rows: usize,
        element: &(dyn Fn(u32) -> Option<Element> + Sync),
        period: Period,
        shop: Workshop<'_>,
    ) -> Self {
        let wraps = period != Period::NONE;
        let entry = |row| match element(row as u32) {
            None => Entry::SKIPPED,
            Some(element) if !element.is_tame => Entry {
                part: WILD,
                ..Entry::SKIPPED
            },
            Some(Element {
                position, reach, ..
            }) => Entry {
                position: if wraps {
                    period.wrap(position)
                } else {
                    position
                },
                reach,
                part: 0,
            },
        };
        Self {
            period,
            ..Self::new(rows, entry, shop)
        }
    }

    pub fn of_askers(
        rows: usize,
        parts: usize,
        ask: impl Fn(usize) -> Option<(u32, Position)> + Sync,
        shop: Workshop<'_>,
    ) -> Self {
        let entry = |row| {
            ask(row).map_or(Entry::SKIPPED, |(part, position)| Entry {
                position,
                reach: 0.0,
                part,
            })
        };
        Self {
            parts,
            ..Self::new(rows, entry, shop)
        }
    }

    fn new(rows: usize, entry: impl Fn(usize) -> Entry + Sync, shop: Workshop<'_>) -> Self {
        let total = Mutex::new(Summary::EMPTY);
        let entries = shop.pool.tabulate_then(
            shop.threads,
            rows,
            shop.threads.chunk_for(rows).min(8192),
            entry,
            |_, chunk| {
                let mut summary = Summary::EMPTY;
                for entry in &*chunk {
                    summary.wild += usize::from(entry.part == WILD);
                    if entry.is_tame() {
                        summary.add(&Summary {
                            tame: 1,
                            wild: 0,
                            bounds: Bounds::at(entry.position),
                            reach: Reach::of(entry.reach),
                        });
                    }
                }
                total
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .add(&summary);
            },
        );
        let Summary {
            tame,
            wild,
            bounds,
            reach,
        } = total.into_inner().unwrap_or_else(PoisonError::into_inner);
        Self {
            entries,
            tame,
            wild,
            bounds,
            reach,
            period: Period::NONE,
            parts: 1,
        }
    }

    /// Whether the elements differ in position or have a reach, so that geometry can tell them apart.
    pub fn has_extent(&self) -> bool {
        self.bounds.low != self.bounds.high || self.reach.greatest != 0.0
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        (self.parts, self.tame, self.bounds, self.period)
            == (other.parts, other.tame, other.bounds, other.period)
            && *self.entries == *other.entries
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
