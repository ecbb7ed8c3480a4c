//! The cells that a tree's elements were first sorted into. Looking a small box up in them is much
//! quicker than walking down to it.

use std::ops::Range;

use super::curve::Curve;
use super::{Run, push_run};
use crate::shape::{Bounds, DIMS, per_axis};
use crate::support::buffer::Buffer;

pub struct Cells {
    pub(super) curve: Curve,
    /// The first place of each cell, part by part, and one more for the end.
    pub(super) starts: Buffer<u32>,
}

/// A range of cells on each axis.
#[derive(Clone)]
pub struct CellBox([Range<u32>; DIMS]);

impl CellBox {
    pub const EMPTY: Self = Self([0..0, 0..0, 0..0]);

    pub fn count(&self) -> usize {
        self.0.iter().map(|cells| cells.len()).product()
    }
}

impl Cells {
    /// The cells that hold every element in `bounds`.
    #[inline(always)]
    pub fn covering(&self, bounds: &Bounds) -> CellBox {
        CellBox(per_axis(|axis| {
            let cell = |face: f64| self.curve.cell_along(axis, face);
            cell(bounds.low[axis])..cell(bounds.high[axis]) + 1
        }))
    }

    /// Adds the places of `part` in those of the `wanted` cells that are not `known`.
    #[inline]
    pub fn add_runs(&self, part: u32, wanted: &CellBox, known: &CellBox, runs: &mut Vec<Run>) {
        self.for_each(part, wanted, known, |run| push_run(runs, run));
    }

    /// Visits the same places, cell by cell.
    #[inline(always)]
    pub fn for_each(
        &self,
        part: u32,
        wanted: &CellBox,
        known: &CellBox,
        mut visit: impl FnMut(Run),
    ) {
        let starts = &self.starts[part as usize * self.curve.cells..];
        let bits = |axis: usize, cell: u32| self.curve.bits(axis, cell) as usize;
        let [columns, rows, layers] = &wanted.0;
        for z in layers.clone() {
            for y in rows.clone() {
                let is_known = known.0[2].contains(&z) & known.0[1].contains(&y);
                let row = bits(2, z) | bits(1, y);
                for x in columns.clone() {
                    if !(is_known & known.0[0].contains(&x)) {
                        let cell = row | bits(0, x);
                        visit(starts[cell]..starts[cell + 1]);
                    }
                }
            }
        }
    }
}
