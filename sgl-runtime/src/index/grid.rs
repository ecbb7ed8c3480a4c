//! A uniform grid: quick to build and to search, where elements are spread evenly enough.
//!
//! Cells are thin along one axis, so the grid is really rows of elements sorted along that axis,
//! and a box is one run per row. On a lattice each cell is one whole-numbered point, so a small box
//! is looked up directly and yields nothing outside it.

use std::ops::Range;

use super::layout::{Axis, Layout, MOST_CELLS, Spread};
use super::{Fit, Found, IndexUse, Points, Resources, Run, Sorted, nearest_power_of_two, push_run};
use crate::shape::{Bounds, Chords, Position, Region, per_axis};
use crate::support::buffer::Buffer;
use crate::support::scatter::prefetch;

/// A grid is crowded if an element shares its cell with more than this many on average.
const CROWDED: f64 = 16.0;
/// The same for one that is fitted to clusters, since the next choice is a tree.
const CROWDED_WHEN_REFINED: f64 = 64.0;
/// Totals leave only the cells on a box's edge to be tested, so their grid is fitted to milder clusters.
const CROWDED_FOR_TOTALS: f64 = 4.0;
/// A crowded grid is only used if the askers' boxes cover this many cells on each axis.
const FEWEST_CELLS: f64 = 2.0 / 3.0;
/// The same for any grid that totals are taken from.
const FEWEST_CELLS_FOR_TOTALS: f64 = 2.0;
/// A tile whose boxes are lower than this many rows gains from sifting the three rows that it touches.
const MOST_ROWS_SIFTED: f64 = 1.25;
/// Higher boxes than this gain little from thinner rows.
const MOST_ROWS_REFINED: f64 = 4.0;
/// Higher ones than this would walk through too many empty rows between the clusters.
const MOST_THIN_ROWS: f64 = 128.0;
/// With more elements, the numbers of the cells might not fit in 32 bits.
const MOST_REFINED: usize = 1 << 26;

pub(super) struct Grid {
    layout: Layout,
    starts: Buffer<u32>,
    /// How many elements are in the cell of an element, on average.
    crowding: f64,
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
        let grid = Self {
            layout,
            starts,
            crowding: pairs as f64 / points.indexed.max(1) as f64,
        };
        (grid, rows)
    }

    /// Has `build` make a grid by the `first` layout, and by refined ones for as long as that may help.
    /// `None` if the last does not suit.
    pub fn fitted<Built>(
        first: Layout,
        points: &Points,
        usage: IndexUse,
        fit: Fit,
        build: impl Fn(Layout) -> Built,
        grid_of: impl Fn(&Built) -> Option<&Self>,
    ) -> Option<Built> {
        let mut layout = first;
        loop {
            let built = build(layout);
            let grid = grid_of(&built)?;
            match grid.refined(points, usage, fit) {
                Some(next) => layout = next,
                None => return grid.suits(usage).then_some(built),
            }
        }
    }

    pub fn places_of(&self, part: u32) -> Run {
        let start = |part: u32| self.starts[part as usize * self.layout.cells()];
        start(part)..start(part + 1)
    }

    pub fn spread(&self) -> Spread {
        self.layout.spread
    }

    fn is_refined(&self) -> bool {
        self.spread().density > 1.0
    }

    /// How many rows a box of this size covers, on each axis that has several.
    fn rows_under(&self, extent: Position) -> impl Iterator<Item = f64> {
        let across = self.layout.axes[1..].iter().filter(|axis| axis.cells > 1);
        across.map(move |axis| axis.cells_under(extent))
    }

    /// Whether crowded cells do no harm, since they are not much larger than boxes whose whole contents are tested.
    fn is_fine_for(&self, usage: IndexUse) -> bool {
        let is_fine = |axis: &Axis| {
            (self.layout.is_lattice() && axis.cells > 1)
                || axis.cells_under(usage.extent()) >= FEWEST_CELLS
        };
        !usage.takes_totals() && self.layout.axes.iter().all(is_fine)
    }

    /// Whether a search would find few elements beyond those that it has to test.
    pub fn suits(&self, usage: IndexUse) -> bool {
        if usage.takes_totals() && !self.has_core(usage.extent()) {
            return false;
        }
        if !self.is_refined() {
            return self.crowding <= CROWDED || self.is_fine_for(usage);
        }
        (self.crowding <= CROWDED_WHEN_REFINED || self.is_fine_for(usage))
            && (self.rows_under(usage.extent())).all(|rows| rows <= MOST_THIN_ROWS)
    }

    /// Whether the boxes of a tile have whole rows in common. A lattice's rows are too thin for square tiles.
    fn has_core(&self, extent: Position) -> bool {
        let is_spanned = |axis: &Axis| axis.cells_under(extent) >= FEWEST_CELLS_FOR_TOTALS;
        !self.layout.is_lattice() && self.layout.axes.iter().all(is_spanned)
    }

    /// Whether boxes of this size would leave much of the rows that they touch outside.
    pub fn is_coarse_for(&self, extent: Position) -> bool {
        !self.layout.is_lattice() && self.rows_under(extent).any(|rows| rows < MOST_ROWS_SIFTED)
    }

    /// A layout that may do better if this one is crowded: first without the outliers, and then for the density within clusters.
    fn refined(&self, points: &Points, usage: IndexUse, fit: Fit) -> Option<Layout> {
        let is_final = self.is_refined() || self.layout.is_lattice();
        let crowded = match usage.takes_totals() {
            true => CROWDED_FOR_TOTALS,
            false => CROWDED,
        };
        if self.crowding <= crowded || is_final || points.indexed > MOST_REFINED {
            return None;
        }
        let (is_fine, extent) = (self.is_fine_for(usage), usage.extent());
        if is_fine && self.rows_under(extent).all(|rows| rows > MOST_ROWS_REFINED) {
            return None;
        }
        let (room, most) = (self.spread().room, CROWDED_WHEN_REFINED * MOST_CELLS);
        let bulk = points.room();
        let spread = if bulk != room {
            Spread::even(bulk)
        } else if is_fine || self.crowding <= most {
            let density = nearest_power_of_two(self.crowding.min(most));
            Spread { room, density }
        } else {
            return None;
        };
        Some(Layout::coarse(points, extent, fit, spread))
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

    /// Visits each row that `region` touches, with the places that may pass and those of them that surely do.
    /// All elements lie within `occupied`.
    #[inline(always)]
    pub fn cut_rows(
        &self,
        region: &Region,
        part: u32,
        occupied: &Bounds,
        mut visit: impl FnMut(Run, Run),
    ) {
        let (axes, bounds) = (&self.layout.axes, region.bounds());
        let [along, rows, layers] = per_axis(|at| axes[at].cells_in(&bounds, self.layout.inset));
        let within = per_axis(|at| axes[at].cells_within(&region.inner, occupied));
        let confined = |chords: Option<_>, axis: &Axis, cell| {
            chords.map(|it: Chords<'_>| it.between(axis.number, axis.faces(cell, occupied)))
        };
        for layer in layers {
            let chords = confined(region.ball.as_ref().map(Chords::new), &axes[2], layer);
            for row in rows.clone() {
                let starts = &self.starts[self.layout.row_start(part, layer, row) as usize..];
                if places(starts, &along).is_empty() {
                    continue;
                }
                let is_within = within[2].contains(&layer) && within[1].contains(&row);
                let (mut outer, mut inner) = (along.clone(), within[0].clone());
                if let Some(chords) = confined(chords, &axes[1], row) {
                    let Some(faces) = chords.outer(axes[0].number) else {
                        continue;
                    };
                    outer = overlap(outer, axes[0].cells_around(faces));
                    let faces = chords.inner(axes[0].number);
                    inner = faces.map_or(0..0, |it| overlap(inner, axes[0].cells_between(it)));
                }
                let is_sure = is_within && !inner.is_empty();
                let inner = if is_sure { inner } else { 0..0 };
                visit(places(starts, &outer), places(starts, &inner));
            }
        }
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
        let Layout { axes, inset, .. } = &self.layout;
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

#[inline(always)]
fn overlap(a: Range<u32>, b: Range<u32>) -> Range<u32> {
    a.start.max(b.start)..a.end.min(b.end)
}
