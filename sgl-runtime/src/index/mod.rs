//! Indexes over plain coordinates. They know nothing of entities.

mod aggregate;
mod blueprint;
mod bulk;
mod cells;
mod classes;
mod curve;
mod elements;
mod grid;
mod kept;
mod keys;
mod layout;
mod nearest;
mod places;
mod points;
mod prune;
mod quantiser;
mod ranks;
mod shared;
mod sieve;
mod sole_labels;
mod sort;
mod split;
mod stretches;
mod summary;
mod surroundings;
mod territories;
#[cfg(test)]
mod tests;
mod tree;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

pub(crate) use aggregate::Exclusions;
pub(crate) use blueprint::{Fit, IndexUse, nearest_power_of_two};
pub(crate) use cells::CellBox;
pub(crate) use elements::{CompareElements, Comparison, Elements};
pub(crate) use kept::{Reading, Source, SourceName};
pub(crate) use keys::{Keys, LabelParts, Selection};
pub(crate) use layout::Spread;
pub(crate) use places::{Picked, Places};
pub(crate) use points::{Entry, Points};
pub(crate) use quantiser::Quantiser;
pub(crate) use ranks::Ranks;
pub(crate) use shared::Indexes;
pub(crate) use sieve::Sieve;
pub(crate) use sole_labels::SoleLabels;
pub(crate) use sort::{SKIPPED, Sorted};
pub(crate) use stretches::Under;
pub(crate) use summary::Summary;
pub(crate) use tree::{LEAF, Tree};

use self::blueprint::TreeShape;
use self::grid::Grid;
use self::layout::Layout;
use crate::shape::{DIMS, Position};
use crate::support::buffer::{Buffer, Pool};
use crate::support::threads::Threads;
use crate::support::trace::span;

/// The memory and the threads that a piece of work may use.
#[derive(Clone, Copy)]
pub struct Resources<'a> {
    pub pool: &'a Pool,
    pub threads: Threads,
}

/// Consecutive places in an index's order.
pub(crate) type Run = Range<u32>;

/// What a search has found. Kept between searches for its capacity.
#[derive(Default)]
pub struct Found {
    /// Elements that the loop's body has to test.
    pub rows: Vec<u32>,
    pub runs: Vec<Run>,
    /// The parts of those runs that lie in each of two boxes.
    pub by_half: [Vec<Run>; 2],
    /// What a kernel walks through: one list for a tile, or one for each half.
    pub listed: [Places; 2],
    /// Nodes, and single places, whose elements surely pass.
    pub nodes: Vec<u32>,
    pub places: Vec<u32>,
    /// Tree nodes that a nearest search has yet to look at.
    pub pending: Vec<Pending>,
    /// Nodes read, and elements tested.
    pub visited: u64,
}

#[derive(Clone, Copy)]
pub struct Pending {
    pub node: usize,
    /// Its squared distance from the box around the askers, or what else gives its turn.
    pub gap: f64,
}

thread_local! {
    /// One per level of nested loops.
    #[allow(clippy::vec_box, reason = "each asker takes one out and puts it back, and it is large")]
    static SPARE: RefCell<Vec<Box<Found>>> = const { RefCell::new(Vec::new()) };
}

impl Found {
    /// Lends `search` lists that earlier searches have grown, and returns the work it counts in them.
    pub fn with_spare(search: impl FnOnce(&mut Self)) -> u64 {
        let mut found = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
        found.visited = 0;
        search(&mut found);
        let visited = found.visited;
        SPARE.with_borrow_mut(|spare| spare.push(found));
        visited
    }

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

#[allow(clippy::large_enum_variant, reason = "an index has only one")]
enum Structure {
    /// The first loop that needs the sieve makes it.
    Grid(Grid, OnceLock<Arc<Sieve>>),
    Tree(Tree),
}

/// Elements in an order that keeps each part, and neighbours within it, together.
pub struct Index {
    source: Arc<Points>,
    /// The row at each place. Unindexed elements come last.
    rows: Buffer<u32>,
    structure: Structure,
    is_new: AtomicBool,
}

/// All that decides an index, apart from its points.
#[derive(Clone, Copy, PartialEq)]
enum Blueprint {
    Grid(Layout),
    Tree(TreeShape),
}

impl Index {
    /// An index that no other loop shares.
    pub fn build(source: Points, usage: IndexUse, resources: Resources<'_>) -> Arc<Self> {
        let source = Arc::new(source);
        Self::choose(&source, usage, Fit::Close, |blueprint| {
            Arc::new(Self::new(Arc::clone(&source), blueprint, resources))
        })
    }

    /// A grid, unless it will not do or the elements turn out too clustered for it.
    fn choose(
        points: &Points,
        usage: IndexUse,
        fit: Fit,
        get: impl Fn(Blueprint) -> Arc<Self>,
    ) -> Arc<Self> {
        let grid = || {
            let (extent, build) = (usage.extent(), |layout| get(Blueprint::Grid(layout)));
            let first = Layout::new(points, extent, fit);
            Grid::fitted(first, points, usage, fit, build, |index| index.grid())
        };
        ((!usage.needs_tree()).then(grid).flatten())
            .unwrap_or_else(|| get(Blueprint::Tree(TreeShape::new(points, usage, fit))))
    }

    fn new(source: Arc<Points>, blueprint: Blueprint, resources: Resources<'_>) -> Self {
        span!("index", elements = source.indexed + source.unindexed);
        let (structure, rows) = match blueprint {
            Blueprint::Grid(layout) => {
                let (grid, rows) = Grid::build(&source, layout, resources);
                (Structure::Grid(grid, OnceLock::new()), rows)
            }
            Blueprint::Tree(shape) => {
                let (tree, rows) = Tree::build(&source, shape, resources);
                (Structure::Tree(tree), rows)
            }
        };
        Self {
            source,
            rows,
            structure,
            is_new: AtomicBool::new(true),
        }
    }

    /// Whether it serves a loop that it was not built for.
    fn suits(&self, usage: IndexUse) -> bool {
        match &self.structure {
            Structure::Grid(grid, _) => !usage.needs_tree() && grid.suits(usage),
            Structure::Tree(_) => true,
        }
    }

    /// Whether it is a grid whose rows reach far beyond boxes of this size.
    pub fn is_coarse_for(&self, extent: Position) -> bool {
        self.grid().is_some_and(|grid| grid.is_coarse_for(extent))
    }

    /// A grid's sieve.
    pub fn sieve(&self, resources: Resources<'_>) -> Option<Arc<Sieve>> {
        let Structure::Grid(grid, sieve) = &self.structure else {
            return None;
        };
        if sieve.get().is_none() && self.source.has_extent() {
            let new = Sieve::new(&self.source, &self.rows, &grid.spread().room, resources);
            // Not `get_or_init`: while it waits for threads, this one may take up another script.
            let _ = sieve.set(Arc::new(new));
        }
        sieve.get().cloned()
    }

    /// How many elements it has, for the first who asks, and then zero. Loops ask in the order of
    /// the tick, so the credit goes to the first that uses it, whichever thread built it.
    pub fn take_credit(&self) -> u64 {
        u64::from(self.is_new.swap(false, Ordering::Relaxed)) * self.rows.len() as u64
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    pub fn points(&self) -> &Points {
        &self.source
    }

    fn grid(&self) -> Option<&Grid> {
        match &self.structure {
            Structure::Grid(grid, _) => Some(grid),
            Structure::Tree(_) => None,
        }
    }

    /// What a grid expects of its elements. A tree expects nothing.
    pub fn spread(&self) -> Option<Spread> {
        self.grid().map(Grid::spread)
    }

    pub fn tree(&self) -> Option<&Tree> {
        match &self.structure {
            Structure::Tree(tree) => Some(tree),
            Structure::Grid(..) => None,
        }
    }

    /// For an index that was built for [`IndexUse::Tree`].
    #[inline]
    pub fn expect_tree(&self) -> &Tree {
        self.tree().expect("the index was built as a tree")
    }

    pub fn places_of(&self, part: u32) -> Run {
        match &self.structure {
            Structure::Grid(grid, _) => grid.places_of(part),
            Structure::Tree(tree) => tree.places_of(part),
        }
    }

    pub fn unindexed_run(&self) -> Run {
        self.source.indexed as u32..self.rows.len() as u32
    }

    /// Elements that no search can rule out.
    pub fn unindexed_rows(&self) -> &[u32] {
        &self.rows[self.source.indexed..]
    }
}

/// The rows of `points`, part by part, so that a few in a row lie in a box shaped like `extent`.
pub(crate) fn in_spatial_order(
    points: &Points,
    extent: Position,
    resources: Resources<'_>,
) -> Buffer<u32> {
    let spans = (0..DIMS)
        .map(|axis| points.room().extent(axis) / extent[axis])
        .fold(0.0, f64::max);
    // Scaled down, so that the grid divides every axis that counts, or else gives way to a tree.
    let extent = if spans > 0.0 && spans.is_finite() {
        extent.map(|side| side * spans * 1e-4)
    } else {
        extent
    };
    let (usage, fit) = (IndexUse::Runs(extent), Fit::Close);
    let first = Layout::coarse(points, extent, fit, Spread::even(points.bounds));
    let build = |layout| Grid::build(points, layout, resources);
    match Grid::fitted(first, points, usage, fit, build, |(grid, _)| Some(grid)) {
        Some((_, rows)) => rows,
        None => {
            Tree::build(
                points,
                TreeShape::new(points, IndexUse::Tree(extent), fit),
                resources,
            )
            .1
        }
    }
}
