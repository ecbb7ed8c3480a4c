//! What is known of some entries without looking at each again.

use super::Entry;
use crate::shape::{Bounds, DIMS, Reach, greater, lesser};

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
        for entry in entries {
            if entry.is_indexable() {
                summary.note(&entry.position, Some(entry.reach));
            } else {
                summary.unindexed += usize::from(entry.passes_filters());
            }
        }
        summary
    }

    /// Adds an indexed entry. What it lacks is zero, and must be lacking in all the others too. That
    /// saves comparing the zeros.
    #[inline(always)]
    pub(super) fn note(&mut self, coordinates: &[f64], reach: Option<f32>) {
        self.indexed += 1;
        let Bounds { low, high } = &mut self.bounds;
        for axis in 0..DIMS {
            (low[axis], high[axis]) = match coordinates.get(axis) {
                Some(&at) => (lesser(low[axis], at), greater(high[axis], at)),
                None => (0.0, 0.0),
            };
        }
        self.reach = reach.map_or(Reach::of(0.0), |it| self.reach.union(Reach::of(it)));
    }

    pub fn add(&mut self, other: &Self) {
        self.indexed += other.indexed;
        self.unindexed += other.unindexed;
        self.bounds = self.bounds.union(&other.bounds);
        self.reach = self.reach.union(other.reach);
    }
}
