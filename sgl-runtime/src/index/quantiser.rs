//! Equal cells along one axis.

use crate::shape::{Faces, greater, lesser};

/// Adding this leaves a small number's nearest integer in the low bits.
const ROUNDER: f64 = (1_u64 << 52) as f64;
/// More than the part of a cell by which rounding can move a coordinate.
const ROUNDING: f64 = 1e-5;

#[derive(Clone, Copy, PartialEq)]
pub struct Quantiser {
    origin: f64,
    cells_per_unit: f64,
    last: f64,
}

impl Quantiser {
    pub fn new(origin: f64, width: f64, cells: u32) -> Self {
        Self {
            origin,
            cells_per_unit: if cells > 1 {
                f64::from(cells) / width
            } else {
                0.0
            },
            last: f64::from(cells - 1),
        }
    }

    /// Every coordinate in `cell` lies between these.
    #[inline(always)]
    pub fn faces(&self, cell: u32) -> Faces {
        let face = |cells: f64| self.origin + cells / self.cells_per_unit;
        let cell = f64::from(cell);
        [
            match cell > 0.0 {
                true => face(cell - ROUNDING),
                false => f64::NEG_INFINITY,
            },
            match cell < self.last {
                true => face(cell + 1.0 + ROUNDING),
                false => f64::INFINITY,
            },
        ]
    }

    /// Never decreases as the coordinate grows, whatever the rounding. It avoids `as u32`, whose
    /// checks take longer than all the rest.
    #[inline(always)]
    pub fn cell(&self, coordinate: f64) -> u32 {
        let cell = (coordinate - self.origin) * self.cells_per_unit - 0.5;
        // Also turns the NaN from an endless box on an axis of one cell into 0.
        let cell = lesser(greater(cell, 0.0), self.last);
        (cell + ROUNDER).to_bits() as u32
    }
}
