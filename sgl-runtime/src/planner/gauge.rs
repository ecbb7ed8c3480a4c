//! Compares the sizes of askers' boxes, by what they cost a tile.

use crate::exec::root;
use crate::index::Points;
use crate::shape::{Bounds, Position, per_axis};
use crate::support::sample::median;

/// Elements are searched together if one box for them all is at most this many times the usual one.
pub const EVEN_VOLUME: f64 = 3.0;

pub struct Gauge {
    widths: Position,
    /// What a tile adds to the side of a box.
    margins: Position,
}

impl Gauge {
    pub fn new(points: &Points, axes: usize) -> Self {
        let widths = per_axis(|axis| points.bounds.extent(axis));
        let across = root(points.indexed as f64, axes).max(1.0);
        let margins = widths.map(|width| {
            if width > 0.0 {
                2.0 * width / across
            } else {
                1.0
            }
        });
        Self { widths, margins }
    }

    #[inline]
    pub fn volume(&self, bounds: &Bounds) -> f64 {
        let side = |axis: usize| bounds.extent(axis).min(self.widths[axis]) + self.margins[axis];
        side(0) * side(1) * side(2)
    }

    pub fn usual_volume(&self, boxes: &[Bounds]) -> f64 {
        median(boxes.iter().map(|it| self.volume(it))).unwrap_or(0.0)
    }
}
