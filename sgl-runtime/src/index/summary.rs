//! What is known of some entries without looking at each again.

use super::Entry;
use crate::shape::{Bounds, Reach};

pub struct Summary {
    pub(super) indexed: usize,
    pub(super) unindexed: usize,
    /// Around the indexed entries.
    pub(super) bounds: Bounds,
    pub(super) reach: Reach,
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
        if entry.is_indexable() {
            self.indexed += 1;
            self.bounds = self.bounds.union(&Bounds::at(entry.position));
            self.reach = self.reach.union(Reach::of(entry.reach));
        } else {
            self.unindexed += usize::from(entry.passes_filters());
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.indexed += other.indexed;
        self.unindexed += other.unindexed;
        self.bounds = self.bounds.union(&other.bounds);
        self.reach = self.reach.union(other.reach);
    }
}
