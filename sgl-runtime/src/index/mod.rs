//! Indexes over plain coordinates. They know nothing of entities, and live for one tick.

mod aggregate;
mod classes;
mod curve;
mod grid;
mod keys;
mod ladder;
mod nearest;
mod points;
mod ranks;
mod sort;
mod split;
mod tree;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub(crate) use aggregate::Exclusions;
pub(crate) use keys::{Keys, Selection};
pub(crate) use ladder::Ladder;
pub(crate) use points::{Elements, Entry, Points};

pub(crate) use ranks::Ranks;
pub(crate) use sort::{SKIPPED, Sorted};
pub(crate) use tree::Tree;

use self::grid::Grid;
use self::points::Point;
use crate::shape::{Bounds, DIMS, Period, Position, Region};
use crate::support::buffer::{Buffer, Pool};
use crate::support::threads::Threads;
use crate::support::trace::span;

/// What building needs.
#[derive(Clone, Copy)]
pub(crate) struct Workshop<'a> {
    pub pool: &'a Pool,
    pub threads: Threads,
}

/// Consecutive places in an index's order.
pub(crate) type Run = Range<u32>;

/// What a search has found. Kept between searches for its capacity.
#[derive(Default)]
pub(crate) struct Found {
    /// Elements that the loop's body has to test.
    pub rows: Vec<u32>,
    pub runs: Vec<Run>,
    /// Tree nodes, and single places, whose elements surely pass.
    pub nodes: Vec<u32>,
    pub places: Vec<u32>,
    /// Tree nodes that a nearest search has yet to look at.
    pub pending: Vec<Pending>,
    /// Nodes read, and elements tested.
    pub visited: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Pending {
    pub node: usize,
    /// Its squared distance from those who search.
    pub gap: f64,
}

impl Found {
    #[inline]
    pub fn candidates(&self) -> u64 {
        self.runs.iter().map(|run| run.len() as u64).sum()
    }
}

/// Adds `run`, joined to the last one if it follows it.
#[inline]
pub(crate) fn push_run(runs: &mut Vec<Run>, run: Run) {
    match runs.last_mut() {
        _ if run.is_empty() => {}
        Some(last) if last.end == run.start => last.end = run.end,
        _ => runs.push(run),
    }
}

enum Structure {
    /// With its points in order, once a search that tests them has needed them.
    Grid(Grid, OnceLock<Buffer<Point>>),
    Tree(Tree),
}

/// Elements in an order that keeps each part, and neighbours within it, together.
pub(crate) struct Index {
    source: Points,
    /// The row at each place. Wild elements come last.
    rows: Buffer<u32>,
    structure: Structure,
}

/// How an index will be used.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    /// The usual size of an asker's box.
    pub extent: Position,
    pub needs_tree: bool,
    /// Whether askers come one by one rather than in tiles.
    pub one_by_one: bool,
}

impl Use {
    /// Only to keep each part together.
    pub const PARTS: Self = Self {
        extent: [f64::INFINITY; DIMS],
        needs_tree: false,
        one_by_one: false,
    };
}

impl Index {
    fn build(source: Points, usage: Use, shop: Workshop<'_>) -> Self {
        span!("index", elements = source.tame + source.wild);
        if !usage.needs_tree
            && let Some((grid, rows)) = Grid::build(&source, usage.extent, shop)
        {
            return Self {
                source,
                rows,
                structure: Structure::Grid(grid, OnceLock::new()),
            };
        }
        let (tree, rows) = Tree::build(&source, usage.extent, shop);
        Self {
            source,
            rows,
            structure: Structure::Tree(tree),
        }
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    pub fn points(&self) -> &Points {
        &self.source
    }

    pub fn tree(&self) -> Option<&Tree> {
        match &self.structure {
            Structure::Tree(tree) => Some(tree),
            Structure::Grid(..) => None,
        }
    }

    pub fn places_of(&self, part: u32) -> Run {
        match &self.structure {
            Structure::Grid(grid, _) => grid.places_of(part),
            Structure::Tree(tree) => tree.places_of(part),
        }
    }

    pub fn wild_run(&self) -> Run {
        self.source.tame as u32..self.rows.len() as u32
    }

    /// Elements that no search can rule out.
    pub fn wild_rows(&self) -> &[u32] {
        &self.rows[self.source.tame..]
    }

    /// Sets `found.runs` to places, each once, that include every element of `parts` in `bounds`.
    pub fn runs_in(&self, bounds: &Bounds, parts: impl Iterator<Item = u32>, found: &mut Found) {
        found.runs.clear();
        let mut images = 0;
        for part in parts {
            if self.source.period == Period::NONE {
                self.add_runs(bounds, part, found);
                continue;
            }
            images = 0;
            self.for_each_image(*bounds, 0, &mut |image| {
                images += 1;
                self.add_runs(image, part, found);
            });
        }
        if images > 1 {
            found.runs.sort_unstable_by_key(|run| run.start);
            found.runs.dedup_by(|run, earlier| {
                let overlaps = run.start <= earlier.end;
                if overlaps {
                    earlier.end = earlier.end.max(run.end);
                }
                overlaps
            });
        }
        push_run(&mut found.runs, self.wild_run());
    }

    #[inline]
    fn add_runs(&self, bounds: &Bounds, part: u32, found: &mut Found) {
        match &self.structure {
            _ if bounds.intersection(&self.source.bounds).is_empty() => {}
            Structure::Grid(grid, _) => grid.runs_in(bounds, part, found),
            Structure::Tree(tree) => tree.runs_in(bounds, part, found),
        }
    }

    /// Visits the pieces that `bounds` falls into on a torus.
    #[inline]
    fn for_each_image(&self, bounds: Bounds, from_axis: usize, visit: &mut impl FnMut(&Bounds)) {
        let sizes = &self.source.period.sizes;
        let sticks_out = |&axis: &usize| {
            sizes[axis].is_finite() && (bounds.low[axis] < 0.0 || bounds.high[axis] >= sizes[axis])
        };
        let Some(axis) = (from_axis..DIMS).find(sticks_out) else {
            return visit(&bounds);
        };
        // Centres are inside the torus, so one turn either way reaches everything.
        for shift in [0.0, sizes[axis], -sizes[axis]] {
            let mut image = bounds;
            image.low[axis] += shift;
            image.high[axis] += shift;
            self.for_each_image(image, axis + 1, visit);
        }
    }

    /// Sets `found.rows` to the selected elements that may be in `region`.
    pub fn prune(&self, region: &Region, selection: &Selection, found: &mut Found) {
        let points = match &self.structure {
            Structure::Grid(_, points) => {
                self.runs_in(&region.bounds(), selection.parts(), found);
                points.get().map(|points| &**points)
            }
            Structure::Tree(tree) => {
                found.runs.clear();
                selection
                    .parts()
                    .for_each(|part| tree.runs_near(region, part, found));
                push_run(&mut found.runs, self.wild_run());
                Some(tree.points())
            }
        };
        let count = found.candidates() as usize;
        found.visited += count as u64;
        found.rows.clear();
        found.rows.resize(count, 0);
        let (tame, mut kept) = (self.source.tame, 0);
        for run in &found.runs {
            let (start, end) = (run.start as usize, run.end as usize);
            let tested = if points.is_some() {
                end.min(tame).max(start)
            } else {
                start
            };
            // Without a branch, which would often be mispredicted.
            for point in points
                .and_then(|points| points.get(start..tested))
                .unwrap_or(&[])
            {
                found.rows[kept] = point.row;
                kept += usize::from(region.may_hold(&point.position, point.reach));
            }
            found.rows[kept..][..end - tested].copy_from_slice(&self.rows[tested..end]);
            kept += end - tested;
        }
        found.rows.truncate(kept);
    }
}

/// The rows of `points`, part by part, so that a few in a row lie in a box shaped like `extent`.
pub(crate) fn in_spatial_order(
    points: &Points,
    extent: Position,
    shop: Workshop<'_>,
) -> Buffer<u32> {
    let spans = (0..DIMS)
        .map(|axis| points.bounds.extent(axis) / extent[axis])
        .fold(0.0, f64::max);
    // Scaled down, so that the grid divides every axis that counts, or else gives way to a tree.
    let extent = if spans > 0.0 && spans.is_finite() {
        extent.map(|side| side * spans * 1e-4)
    } else {
        extent
    };
    Grid::build(points, extent, shop)
        .map_or_else(|| Tree::build(points, extent, shop).1, |(_, rows)| rows)
}

/// The indexes built so far in this tick.
#[derive(Default)]
pub(crate) struct Indexes(Vec<Arc<Index>>);

impl Indexes {
    /// An index over `points`, and whether it had to be built. Loops share one when their elements
    /// turn out equal, however they were spelt.
    pub fn over(&mut self, points: Points, usage: Use, shop: Workshop<'_>) -> (Arc<Index>, bool) {
        let suits = |index: &&Arc<Index>| {
            let fits = match &index.structure {
                Structure::Grid(grid, _) => !usage.needs_tree && grid.suits(usage.extent),
                Structure::Tree(_) => true,
            };
            fits && index.source.is_same(&points, shop.threads)
        };
        let shared = self.0.iter().find(suits).cloned();
        let is_new = shared.is_none();
        let index = shared.unwrap_or_else(|| {
            let index = Arc::new(Index::build(points, usage, shop));
            self.0.push(Arc::clone(&index));
            index
        });
        if let Structure::Grid(_, points) = &index.structure
            && usage.one_by_one
            && points.get().is_none()
            && index.source.has_extent()
        {
            let _ = points.set(index.source.gather(&index.rows[..index.source.tame], shop));
        }
        (index, is_new)
    }
}
