//! Numbers the cells of a grid so that halving a range of numbers halves a box: a Z-order curve.
//! One counting sort by these numbers does the work of a tree's upper levels.

use super::Points;
use crate::shape::{DIMS, Position, per_axis};

const ELEMENTS_PER_CELL: usize = 3;

pub(super) struct Curve {
    origin: Position,
    cells_per_unit: Position,
    /// For each axis, the bits that each cell along it adds to the number.
    bits: [Vec<u32>; DIMS],
    pub cells: usize,
}

impl Curve {
    /// Cells get the proportions of `1 / per_unit`.
    pub fn new(points: &Points, per_unit: Position) -> Self {
        let widths = per_axis(|axis| points.bounds.extent(axis));
        let mut lengths = per_axis(|axis| {
            if widths[axis] > 1e-100 {
                widths[axis] * per_unit[axis]
            } else {
                0.0
            }
        });
        let can_split = lengths.iter().any(|&length| length > 0.0);
        let levels = if can_split {
            (points.tame / points.parts / ELEMENTS_PER_CELL)
                .max(1)
                .ilog2()
        } else {
            0
        };
        let mut bits = per_axis(|_| vec![0]);
        for level in (0..levels).rev() {
            let axis = (1..DIMS).fold(0, |best, axis| {
                if lengths[axis] > lengths[best] {
                    axis
                } else {
                    best
                }
            });
            lengths[axis] *= 0.5;
            let table = &mut bits[axis];
            table.resize(table.len() * 2, 0);
            for cell in (0..table.len()).rev() {
                table[cell] = table[cell / 2] | (cell as u32 & 1) << level;
            }
        }
        let cells_per_unit = per_axis(|axis| {
            if bits[axis].len() > 1 {
                bits[axis].len() as f64 / widths[axis]
            } else {
                0.0
            }
        });
        Self {
            origin: points.bounds.low,
            cells_per_unit,
            bits,
            cells: 1 << levels,
        }
    }

    #[inline(always)]
    pub fn cell(&self, position: &Position) -> u32 {
        let [x, y, z] = per_axis(|axis| {
            let cell = ((position[axis] - self.origin[axis]) * self.cells_per_unit[axis]) as u32;
            self.bits[axis][(cell as usize).min(self.bits[axis].len() - 1)]
        });
        x | y | z
    }
}
