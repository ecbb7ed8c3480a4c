//! Chooses the cells of a grid.

use std::ops::Range;

use super::quantiser::Quantiser;
use super::{Fit, Points};
use crate::shape::{Bounds, DIMS, Faces, Position, greater, lesser, per_axis};
use crate::support::sort::sort_few;

/// With about this many elements in a square of one row's height, a tile of askers is square too.
const ELEMENTS_PER_SQUARE: f64 = 12.0;
/// A grid has a cell for each element, and up to this many if it is fitted to clusters.
pub(super) const MOST_CELLS: f64 = 6.0;
/// Rows are fitted to a box that is more than this many rows high. Rows that fitted a smaller one would
/// be too thin for another loop that shares the grid.
const SMALLEST_SNAPPED: f64 = 1.25;
/// A lattice has at most this many points for each element, and this many along an asker's box.
const SPARSEST_LATTICE: f64 = 8.0;
const WIDEST_LOOKUP: f64 = 12.0;
/// Moves a box's faces to the next whole numbers within it. It is under a half by more than rounding.
const LATTICE_INSET: f64 = 0.499;

/// How a grid takes its elements to be spread.
#[derive(Clone, Copy, PartialEq)]
pub struct Spread {
    /// Where nearly all of them are.
    pub room: Bounds,
    /// The density around an element, as a multiple of the mean in the room.
    pub density: f64,
}

impl Spread {
    pub fn even(room: Bounds) -> Self {
        Self { room, density: 1.0 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Axis {
    /// Which coordinate it is.
    pub number: usize,
    quantiser: Quantiser,
    pub cells: u32,
    /// The size of a cell.
    step: f64,
}

impl Axis {
    fn new(number: usize, low: f64, width: f64, cells: u32) -> Self {
        Self {
            number,
            quantiser: Quantiser::new(low, width, cells),
            cells,
            step: width / f64::from(cells),
        }
    }

    /// With one more cell at each end for the outliers, so that a box out there finds only those.
    fn with_ends(number: usize, low: f64, width: f64, cells: u32) -> Self {
        let step = width / f64::from(cells);
        Self::new(number, low - step, width + 2.0 * step, cells + 2)
    }

    /// How many cells a box of this size covers.
    pub fn cells_under(&self, extent: Position) -> f64 {
        match self.step {
            0.0 => f64::INFINITY,
            step => extent[self.number] / step,
        }
    }

    /// The elements of `cell` lie between these, given that all lie in `occupied`.
    #[inline(always)]
    pub fn faces(&self, cell: u32, occupied: &Bounds) -> Faces {
        let [low, high] = self.quantiser.faces(cell);
        [
            greater(low, occupied.low[self.number]),
            lesser(high, occupied.high[self.number]),
        ]
    }

    /// The cells that have every element from one face to the other.
    #[inline(always)]
    pub fn cells_around(&self, [low, high]: Faces) -> Range<u32> {
        self.quantiser.cell(low)..self.quantiser.cell(high) + 1
    }

    /// Cells whose elements lie strictly between the faces.
    #[inline(always)]
    pub fn cells_between(&self, [low, high]: Faces) -> Range<u32> {
        self.quantiser.cell(low) + 1..self.quantiser.cell(high)
    }

    /// Cells whose elements lie within `bounds`, given that all lie in `occupied`.
    #[inline(always)]
    pub fn cells_within(&self, bounds: &Bounds, occupied: &Bounds) -> Range<u32> {
        let (low, high) = (bounds.low[self.number], bounds.high[self.number]);
        let mut cells = self.cells_between([low, high]);
        if low <= occupied.low[self.number] {
            cells.start = 0;
        }
        if high >= occupied.high[self.number] {
            cells.end = self.cells;
        }
        cells
    }

    #[inline(always)]
    pub fn cells_in(&self, bounds: &Bounds, inset: f64) -> Range<u32> {
        if self.cells == 1 {
            return 0..1;
        }
        let (low, high) = (bounds.low[self.number], bounds.high[self.number]);
        self.cells_around([low + inset, high - inset])
    }
}

/// All that decides a grid, apart from its points.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout {
    /// The thinnest first.
    pub axes: [Axis; DIMS],
    /// [`LATTICE_INSET`] on a lattice, and otherwise zero.
    pub inset: f64,
    pub spread: Spread,
}

impl Layout {
    pub fn new(points: &Points, extent: Position, fit: Fit) -> Self {
        Self::of_lattice(points, extent)
            .unwrap_or_else(|| Self::coarse(points, extent, fit, Spread::even(points.bounds)))
    }

    /// One cell for each point, if the elements fill much of a lattice and boxes are small.
    fn of_lattice(points: &Points, extent: Position) -> Option<Self> {
        let Bounds { low, high } = points.bounds;
        let is_cut = extent.map(f64::is_finite);
        let counts = per_axis(|axis| {
            if is_cut[axis] {
                high[axis] - low[axis] + 1.0
            } else {
                1.0
            }
        });
        let cells = counts.iter().product::<f64>() * points.parts as f64;
        let fits = |axis: usize| {
            !is_cut[axis] || (extent[axis] <= WIDEST_LOOKUP && low[axis] > -1e9 && high[axis] < 1e9)
        };
        let is_lattice = is_cut.contains(&true)
            && (1.0..=(points.indexed as f64 * SPARSEST_LATTICE).min(1e9)).contains(&cells)
            && (0..DIMS).all(fits)
            && (0..DIMS).all(|axis| !is_cut[axis] || points.is_whole_along(axis));
        let mut order = [0, 1, 2];
        sort_few(&mut order, |&axis| !is_cut[axis]);
        is_lattice.then(|| Self {
            axes: order
                .map(|axis| Axis::new(axis, low[axis] - 0.5, counts[axis], counts[axis] as u32)),
            inset: LATTICE_INSET,
            spread: Spread::even(points.bounds),
        })
    }

    /// Its rows are never as thin as a lattice's.
    pub fn coarse(points: &Points, extent: Position, fit: Fit, spread: Spread) -> Self {
        let Spread { room, density } = spread;
        let (widths, proportions) = (
            per_axis(|axis| room.extent(axis)),
            fit.proportions(points, extent),
        );
        // The lengths that boxes cut, in units that make a box square. Its size plays no part yet,
        // so that loops which differ only in that can share a grid.
        let lengths = per_axis(|axis| match widths[axis] > extent[axis].max(1e-100) {
            true => widths[axis] / proportions[axis],
            false => 0.0,
        });
        let mut order = [0, 1, 2];
        sort_few(&mut order, |&axis| -lengths[axis]);
        let longest = lengths[order[0]].max(f64::MIN_POSITIVE);
        let elements = points.indexed as f64 / points.parts as f64;
        let squares = elements * density / ELEMENTS_PER_SQUARE;
        // How many squares fit along each axis, given those along the longest. Doubling and halving
        // find that number with arithmetic that is the same on every platform.
        let count = |along: f64| lengths.map(|length| (length / longest * along).max(1.0));
        let (mut low, mut high) = (1.0_f64, 1e9_f64);
        for _ in 0..12 {
            let middle = (low * high).sqrt();
            *(if count(middle).iter().product::<f64>() > squares {
                &mut high
            } else {
                &mut low
            }) = middle;
        }
        // A box that reaches a little past a whole number of rows each way costs two rows more.
        let boxes = (widths[order[0]] / extent[order[0]]).clamp(1.0, 1e6);
        if fit == Fit::Close && low / boxes > SMALLEST_SNAPPED {
            low = (low / boxes * 0.5).round() * 2.0 * 0.99 * boxes;
        }
        let mut counts = count(low);
        if lengths[order[0]] > 0.0 {
            let rows = counts[order[1]] * counts[order[2]];
            counts[order[0]] = (elements * density.min(MOST_CELLS) / rows).max(1.0);
        }
        let axes = order.map(|axis| {
            let (low, width, cells) = (room.low[axis], widths[axis], counts[axis] as u32);
            if width == points.bounds.extent(axis) || extent[axis].is_infinite() {
                return Axis::new(axis, low, width, cells);
            }
            // The room may have no width.
            let margin = (extent[axis].max(low.abs() * 1e-9 + 1e-100) - width).max(0.0) * 0.5;
            Axis::with_ends(axis, low - margin, width + 2.0 * margin, cells)
        });
        Self {
            axes,
            inset: 0.0,
            spread,
        }
    }

    pub fn is_lattice(&self) -> bool {
        self.inset > 0.0
    }

    pub fn cells(&self) -> usize {
        self.axes.iter().map(|axis| axis.cells as usize).product()
    }

    /// Whether it ignores the last coordinate.
    pub fn is_flat(&self) -> bool {
        (self.axes.iter()).any(|axis| (axis.number, axis.cells) == (DIMS - 1, 1))
    }

    #[inline(always)]
    pub fn row_start(&self, part: u32, layer: u32, row: u32) -> u32 {
        ((part * self.axes[2].cells + layer) * self.axes[1].cells + row) * self.axes[0].cells
    }

    /// Each coordinate's quantiser, and what a step along it adds to the number of a cell.
    pub fn strides(&self) -> [(Quantiser, u32); DIMS] {
        let (mut strides, mut stride) = ([(self.axes[0].quantiser, 0); DIMS], 1);
        for axis in &self.axes {
            strides[axis.number] = (axis.quantiser, stride);
            stride *= axis.cells;
        }
        strides
    }
}
