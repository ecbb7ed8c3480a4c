//! Indexes over plain coordinates. They know nothing of entities, and live for one tick.

mod aggregate;
mod classes;
mod curve;
mod grid;
mod keys;
mod ladder;
mod nearest;
mod points;
mod prune;
mod ranks;
mod sort;
mod split;
mod tree;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub(crate) use aggregate::Exclusions;
pub(crate) use keys::{Keys, Selection};
pub(crate) use ladder::Ladder;
pub(crate) use points::{Elements, Entry, Fields, Points};
pub(crate) use ranks::Ranks;
pub(crate) use sort::{SKIPPED, Sorted};
pub(crate) use tree::Tree;

use self::grid::Grid;
use self::points::Point;
use crate::shape::{DIMS, Period, Position};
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
        places_in(&self.runs)
    }
}

#[inline]
pub(crate) fn places_in(runs: &[Run]) -> u64 {
    runs.iter().map(|run| run.len() as u64).sum()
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
    source: Arc<Points>,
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
    fn build(source: Arc<Points>, usage: Use, shop: Workshop<'_>) -> Self {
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
    pub fn points_of(&self, fields: Fields, period: Period) -> Option<Arc<Points>> {
        let mut sources = self.0.iter().map(|index| &index.source);
        sources
            .find(|points| (points.fields, points.period) == (Some(fields), period))
            .cloned()
    }

    /// An index over `points`, and whether it had to be built. Loops share one when their elements
    /// turn out equal, however they were spelt.
    pub fn over(
        &mut self,
        points: Arc<Points>,
        usage: Use,
        shop: Workshop<'_>,
    ) -> (Arc<Index>, bool) {
        let suits = |index: &&Arc<Index>| {
            let fits = match &index.structure {
                Structure::Grid(grid, _) => !usage.needs_tree && grid.suits(usage.extent),
                Structure::Tree(_) => true,
            };
            fits && (Arc::ptr_eq(&index.source, &points)
                || index.source.is_same(&points, shop.threads))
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
