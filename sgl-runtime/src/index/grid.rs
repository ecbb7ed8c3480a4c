//! A uniform grid: quick to build and to search, where elements are spread evenly enough.
//!
//! Cells are thin along one axis, so the grid is really rows of elements sorted along that axis,
//! and a box is one run per row. On a lattice each cell is one whole-numbered point, so a small box
//! is looked up directly and yields nothing outside it.

use std::ops::Range;

use super::quantiser::Quantiser;
use super::{Fit, Found, Points, Resources, Run, Sorted, push_run};
use crate::shape::{Bounds, DIMS, Position, per_axis};
use crate::support::buffer::Buffer;
use crate::support::scatter::prefetch;
use crate::support::sort::sort_few;

/// With about this many elements in a square of one row's height, a tile of askers is square too.
const ELEMENTS_PER_SQUARE: f64 = 12.0;
const CELLS_PER_SQUARE: f64 = 12.0;
/// Rows are fitted to a box that is more than this many rows high. Rows that fitted a smaller one would
/// be too thin for another loop that shares the grid.
const SMALLEST_SNAPPED: f64 = 1.25;
/// A tile whose boxes are lower than this many rows gains from sifting the three rows that it touches.
const LARGEST_SIFTED: f64 = 1.25;
/// A grid is crowded if an element shares its cell with more than this many on average. It is then
/// only used if its cells are no larger than the askers' boxes.
const CROWDED: f64 = 16.0;
/// A lattice has at most this many points for each element, and this many along an asker's box.
const SPARSEST_LATTICE: f64 = 8.0;
const WIDEST_LOOKUP: f64 = 12.0;
/// Moves a box's faces to the next whole numbers within it. It is under a half by more than rounding.
const LATTICE_INSET: f64 = 0.499;

#[derive(Clone, Copy, PartialEq)]
struct Axis {
    /// Which coordinate it is.
    number: usize,
    quantiser: Quantiser,
    cells: u32,
}

impl Axis {
    #[inline(always)]
    fn cells_in(&self, bounds: &Bounds, inset: f64) -> Range<u32> {
        if self.cells == 1 {
            return 0..1;
        }
        let (low, high) = (bounds.low[self.number], bounds.high[self.number]);
        self.quantiser.cell(low + inset)..self.quantiser.cell(high - inset) + 1
    }
}

/// All that decides a grid, apart from its points.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout {
    /// The thinnest first.
    axes: [Axis; DIMS],
    /// [`LATTICE_INSET`] on a lattice, and otherwise zero.
    inset: f64,
}

impl Layout {
    pub fn new(points: &Points, extent: Position, fit: Fit) -> Self {
        Self::of_lattice(points, extent).unwrap_or_else(|| Self::coarse(points, extent, fit))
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
            axes: order.map(|number| Axis {
                number,
                quantiser: Quantiser::new(low[number] - 0.5, counts[number], counts[number] as u32),
                cells: counts[number] as u32,
            }),
            inset: LATTICE_INSET,
        })
    }

    /// Its rows are never as thin as a lattice's.
    pub fn coarse(points: &Points, extent: Position, fit: Fit) -> Self {
        let (widths, proportions) = (
            per_axis(|axis| points.bounds.extent(axis)),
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
        let squares = points.indexed as f64 / points.parts as f64 / ELEMENTS_PER_SQUARE;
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
            counts[order[0]] = (squares * CELLS_PER_SQUARE / rows).max(1.0);
        }
        let axes = order.map(|number| {
            let cells = counts[number] as u32;
            Axis {
                number,
                quantiser: Quantiser::new(points.bounds.low[number], widths[number], cells),
                cells,
            }
        });
        Self { axes, inset: 0.0 }
    }

    fn cells(&self) -> usize {
        self.axes.iter().map(|axis| axis.cells as usize).product()
    }

    /// Whether it ignores the last coordinate.
    fn is_flat(&self) -> bool {
        (self.axes.iter()).any(|axis| (axis.number, axis.cells) == (DIMS - 1, 1))
    }

    #[inline(always)]
    fn row_start(&self, part: u32, layer: u32, row: u32) -> u32 {
        ((part * self.axes[2].cells + layer) * self.axes[1].cells + row) * self.axes[0].cells
    }

    /// Each coordinate's quantiser, and what a step along it adds to the number of a cell.
    fn strides(&self) -> [(Quantiser, u32); DIMS] {
        let (mut strides, mut stride) = ([(self.axes[0].quantiser, 0); DIMS], 1);
        for axis in &self.axes {
            strides[axis.number] = (axis.quantiser, stride);
            stride *= axis.cells;
        }
        strides
    }
}

pub(super) struct Grid {
    layout: Layout,
    starts: Buffer<u32>,
    is_crowded: bool,
    widths: Position,
}

impl Grid {
    /// The grid and its order of rows.
    pub fn build(points: &Points, layout: Layout, resources: Resources<'_>) -> (Self, Buffer<u32>) {
        let (per_part, strides) = (layout.cells() as u32, layout.strides());
        let (cells, is_flat) = (per_part as usize * points.parts, layout.is_flat());
        let Sorted { rows, starts } = points.sorted(
            cells,
            resources,
            #[inline(always)]
            move |entry| {
                let along =
                    |axis: usize| strides[axis].0.cell(entry.position[axis]) * strides[axis].1;
                let cell = along(0) + along(1) + if is_flat { 0 } else { along(2) };
                entry.part.wrapping_mul(per_part).wrapping_add(cell)
            },
        );
        let pairs: u64 = starts[..=cells]
            .windows(2)
            .map(|cell| u64::from(cell[1] - cell[0]).pow(2))
            .sum();
        let is_crowded = pairs as f64 > CROWDED * points.indexed as f64;
        let grid = Self {
            layout,
            starts,
            is_crowded,
            widths: std::array::from_fn(|axis| points.bounds.extent(axis)),
        };
        (grid, rows)
    }

    pub fn places_of(&self, part: u32) -> Run {
        let start = |part: u32| self.starts[part as usize * self.layout.cells()];
        start(part)..start(part + 1)
    }

    /// Whether boxes of this size would find few elements beyond their own.
    pub fn suits(&self, extent: Position) -> bool {
        let is_fine = |axis: &Axis| {
            (self.layout.inset > 0.0 && axis.cells > 1)
                || self.widths[axis.number] / f64::from(axis.cells) <= extent[axis.number] * 1.5
        };
        !self.is_crowded || self.layout.axes.iter().all(is_fine)
    }

    /// Whether boxes of this size would leave much of the rows that they touch outside.
    pub fn is_coarse_for(&self, extent: Position) -> bool {
        let is_coarse = |axis: &Axis| {
            let height = self.widths[axis.number] / f64::from(axis.cells);
            axis.cells > 1 && extent[axis.number] < height * LARGEST_SIFTED
        };
        self.layout.inset == 0.0 && self.layout.axes[1..].iter().any(is_coarse)
    }

    #[inline]
    pub fn runs_in(&self, bounds: &Bounds, part: u32, found: &mut Found) {
        let along = self.layout.axes[0].cells_in(bounds, self.layout.inset);
        self.for_each_row(bounds, part, along.end, |starts| {
            found.visited += 1;
            push_run(&mut found.runs, places(starts, &along));
        });
    }

    /// The same for the box around `halves`, and for each of those along the thin axis.
    #[inline]
    pub fn runs_by_half(&self, whole: &Bounds, halves: &[Bounds; 2], part: u32, found: &mut Found) {
        let cells = |half: &Bounds| self.layout.axes[0].cells_in(half, self.layout.inset);
        let (first, second) = (cells(&halves[0]), cells(&halves[1]));
        let along = first.start.min(second.start)..first.end.max(second.end);
        self.for_each_row(whole, part, along.end, |starts| {
            found.visited += 1;
            push_run(&mut found.runs, places(starts, &along));
            found.by_half[0].push(places(starts, &first));
            found.by_half[1].push(places(starts, &second));
        });
    }

    /// Visits the rows that `bounds` touches, with where their cells start. The cells that follow
    /// `fetch_after` are prefetched.
    #[inline(always)]
    fn for_each_row(
        &self,
        bounds: &Bounds,
        part: u32,
        fetch_after: u32,
        mut visit: impl FnMut(&[u32]),
    ) {
        let Layout { axes, inset } = &self.layout;
        let (rows, layers) = (
            axes[1].cells_in(bounds, *inset),
            axes[2].cells_in(bounds, *inset),
        );
        for layer in layers {
            for row in rows.clone() {
                let starts = &self.starts[self.layout.row_start(part, layer, row) as usize..];
                // For the next tiles along this row.
                prefetch(starts.as_ptr().wrapping_add(fetch_after as usize + 32));
                visit(starts);
            }
        }
    }
}

#[inline(always)]
fn places(starts: &[u32], cells: &Range<u32>) -> Run {
    starts[cells.start as usize]..starts[cells.end as usize]
}
