//! A uniform grid, built by a counting sort.

use glam::{UVec2, Vec2};
use std::ops::Range;

/// Cells are numbered row by row, so the cells of one row of a box are one range of the order.
pub struct Grid {
    origin: Vec2,
    cells_per_unit: Vec2,
    last: UVec2,
    /// Where each cell's points begin in the order, and then the end.
    starts: Vec<u32>,
    cell_of_point: Vec<u32>,
    order: Vec<u32>,
}

impl Grid {
    /// Covers the box from `min` to `max`. Points outside it fall in the edge cells.
    pub fn new(min: Vec2, max: Vec2, cell: Vec2) -> Self {
        Self {
            origin: min,
            cells_per_unit: cell.recip(),
            last: ((max - min) / cell).as_uvec2(),
            starts: Vec::new(),
            cell_of_point: Vec::new(),
            order: Vec::new(),
        }
    }

    pub fn build(&mut self, points: impl Iterator<Item = Vec2>) {
        let mut cells = std::mem::take(&mut self.cell_of_point);
        cells.clear();
        cells.extend(points.map(|point| self.number(self.cell(point)) as u32));
        self.starts.clear();
        self.starts.resize(self.number(self.last) + 2, 0);
        for &cell in &cells {
            self.starts[cell as usize] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.order.resize(cells.len(), 0);
        for (point, &cell) in cells.iter().enumerate().rev() {
            let start = &mut self.starts[cell as usize];
            *start -= 1;
            self.order[*start as usize] = point as u32;
        }
        self.cell_of_point = cells;
    }

    /// The indexes of the points, sorted by cell.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// Ranges of the order that hold every point in the box.
    #[inline(always)]
    pub fn covering(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = Range<usize>> {
        let (min, max) = (self.cell(min), self.cell(max));
        (min.y..max.y + 1).map(move |row| self.span(row, min.x, max.x))
    }

    /// The range of the order that holds the whole row of cells of `point`.
    #[inline(always)]
    pub fn row_of(&self, point: Vec2) -> Range<usize> {
        self.span(self.cell(point).y, 0, self.last.x)
    }

    #[inline(always)]
    fn span(&self, row: u32, first: u32, last: u32) -> Range<usize> {
        let start = |column| self.starts[self.number(UVec2::new(column, row))] as usize;
        start(first)..start(last + 1)
    }

    #[inline(always)]
    fn cell(&self, point: Vec2) -> UVec2 {
        ((point - self.origin) * self.cells_per_unit)
            .as_uvec2()
            .min(self.last)
    }

    #[inline(always)]
    fn number(&self, cell: UVec2) -> usize {
        (cell.y * (self.last.x + 1) + cell.x) as usize
    }
}
