//! What an index is needed for, and what is built to meet that need.
//!
//! Many needs lead to one blueprint. Scripts share an index only if their blueprints are equal, so
//! what a script gets never depends on which others ran first.

use std::f64::consts::SQRT_2;

use super::Points;
use crate::shape::{DIMS, Position, lesser, per_axis};

/// What an index is needed for. Each has the usual size of an asker's box.
#[derive(Clone, Copy, PartialEq)]
pub enum IndexUse {
    /// Finding the runs of places in a box.
    Runs(Position),
    /// That, and testing the position at each place.
    Points(Position),
    /// Taking the inside of a box from the totals at its nodes.
    Totals(Position),
    /// Walking its nodes, so a grid will not do.
    Tree(Position),
    /// The same for a nearest search, whose distance ignores the axes of infinite size.
    Nearest(Position),
}

impl IndexUse {
    /// Only to keep each part together.
    pub const PARTS: Self = Self::Runs([f64::INFINITY; DIMS]);

    pub(super) fn extent(self) -> Position {
        let (Self::Runs(extent)
        | Self::Points(extent)
        | Self::Totals(extent)
        | Self::Tree(extent)
        | Self::Nearest(extent)) = self;
        extent
    }

    pub fn takes_totals(self) -> bool {
        matches!(self, Self::Totals(_))
    }

    pub(super) fn needs_tree(self) -> bool {
        matches!(self, Self::Tree(_) | Self::Nearest(_))
    }
}

/// How closely an index is fitted to the askers' boxes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Close,
    /// For few askers, who gain more from sharing an index.
    Loose,
}

impl Fit {
    /// The sides of a box as multiples of its shortest, among the axes on which `points` differ.
    pub(super) fn proportions(self, points: &Points, extent: Position) -> Position {
        let [x, y, z] = per_axis(|axis| match points.bounds.extent(axis) > 0.0 {
            true => extent[axis].max(1e-150),
            false => f64::INFINITY,
        });
        let unit = lesser(lesser(x, y), lesser(z, f64::MAX));
        [x, y, z].map(|side| match self {
            Self::Close => side / unit,
            Self::Loose => nearest_power_of_two(side / unit),
        })
    }
}

/// It turns at √2, which no one picks as a radius.
pub fn nearest_power_of_two(value: f64) -> f64 {
    const FRACTION: u64 = (1 << 52) - 1;
    f64::from_bits((value.to_bits() + FRACTION - (SQRT_2.to_bits() & FRACTION)) & !FRACTION)
}

/// All that decides a tree, apart from its points.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TreeShape {
    /// Boxes are split towards the proportions of `1 / per_unit`.
    pub per_unit: Position,
    /// The axes on which elements have to agree to be one stack.
    pub stack_axes: [bool; DIMS],
}

impl TreeShape {
    pub fn new(points: &Points, usage: IndexUse, fit: Fit) -> Self {
        let is_ignored = |axis: usize| match usage {
            IndexUse::Nearest(extent) => extent[axis].is_infinite(),
            _ => false,
        };
        Self {
            per_unit: (fit.proportions(points, usage.extent())).map(|side| 1.0 / side),
            stack_axes: per_axis(|axis| !is_ignored(axis) || points.bounds.extent(axis) == 0.0),
        }
    }
}
