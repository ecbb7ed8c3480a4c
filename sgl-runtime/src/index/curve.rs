//! Numbers the cells of a grid so that halving a range of numbers halves a box: a Z-order curve.
//! One counting sort by these numbers does the work of a tree's upper levels.

use super::Points;
use super::quantiser::Quantiser;
use crate::shape::{DIMS, Position, per_axis};

const ELEMENTS_PER_CELL: usize = 3;

pub(super) struct Curve {
    quantisers: [Quantiser; DIMS],
    /// For each axis, the bits that each cell along it adds to the number.
    bits: [Vec<u32>; DIMS],
    pub cells: usize,
}

impl Curve {
    /// Cells get the proportions of `1 / per_unit`.
    pub fn new(points: &Points, per_unit: Position) -> Self {
        let room = points.room();
        let widths = per_axis(|axis| room.extent(axis));
        let mut lengths = per_axis(|axis| {
            if widths[axis] > 1e-100 {
                widths[axis] * per_unit[axis]
            } else {
                0.0
            }
        });
        let can_split = lengths.iter().any(|&length| length > 0.0);
        let levels = if can_split {
            (points.indexed / points.parts / ELEMENTS_PER_CELL)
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
        Self {
            quantisers: per_axis(|axis| {
                Quantiser::new(room.low[axis], widths[axis], bits[axis].len() as u32)
            }),
            bits,
            cells: 1 << levels,
        }
    }

    #[inline(always)]
    pub fn cell_along(&self, axis: usize, coordinate: f64) -> u32 {
        self.quantisers[axis].cell(coordinate)
    }

    /// What a cell along `axis` adds to the number.
    #[inline(always)]
    pub fn bits(&self, axis: usize, cell: u32) -> u32 {
        self.bits[axis][cell as usize]
    }

    #[inline(always)]
    pub fn cell(&self, position: &Position) -> u32 {
        let along = |axis| self.bits(axis, self.cell_along(axis, position[axis]));
        along(0) | along(1) | if self.bits[2].len() == 1 { 0 } else { along(2) }
    }
}
