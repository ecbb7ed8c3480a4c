//! A nearest search by any key, of which the formula tells how good it can be where.

use super::askers::TileInputs;
use super::best_first::BestFirst;
use super::tile_search::TileSearch;
use super::{Bands, boxes_cost};
use crate::exec::lanes::{Batch, Job, LANES, ProbePart, Work};
use crate::exec::nearest::Nearest;
use crate::exec::{Build, Executor, Geometry, Join, Mode, Operator, Statistics, Strategy, Visitor};
use crate::formula::{Goal, Machine, Program};
use crate::index::IndexUse;
use crate::query::{Query, Rows};
use crate::shape::{Bounds, Position, greater};

/// What trying the formula on nodes adds to one asker's search.
const BEST_FIRST: f64 = 1200.0;

pub struct BoundedNearest;

impl Operator for BoundedNearest {
    fn strategy(&self) -> Strategy {
        Strategy::Nearest
    }

    fn applies(&self, join: &Join<'_>, _: Mode) -> bool {
        match join.geometry {
            Geometry::Shapes | Geometry::Alternatives => false,
            Geometry::Undecided => join.query.formula.is_some_and(|it| it.terms.key.is_some()),
            Geometry::Formula(goal) => goal != Goal::MeetCondition,
        }
    }

    fn serves(&self, geometry: Geometry) -> bool {
        matches!(geometry, Geometry::Undecided | Geometry::Formula(_))
    }

    fn cost(&self, stats: &Statistics, mode: Mode) -> f64 {
        let guidance = match mode {
            Mode::PerAsker => stats.runs * BEST_FIRST,
            Mode::Lanes => 4.0 * boxes_cost(stats, mode),
        };
        Nearest.cost(stats, mode) + guidance
    }

    fn build(&self, join: &Join<'_>, build: &mut Build<'_>) -> Box<dyn Executor> {
        let placed = build.take_placed();
        let bands = Bands::build(join, build, placed, Goal::Win, IndexUse::Tree);
        if bands.anchors.is_none() {
            build.mode = Mode::PerAsker;
        }
        Box::new(Search {
            per_unit: bands.all[0].side.extent.map(|unit| 1.0 / unit.max(1e-100)),
            outcomes: bands.graph.outcomes(),
            bands,
        })
    }
}

pub(super) struct Search {
    pub bands: Bands,
    pub outcomes: Program,
    /// What a length counts for on each axis, in the order of the search.
    pub per_unit: Position,
}

/// The least key that a machine of [`Search::outcomes`] allows. `None` if the condition cannot hold.
#[inline(always)]
pub(super) fn best_key(machine: &Machine<'_, LANES>, lane: usize) -> Option<f64> {
    let key = greater(machine.result(1, lane).low, f64::NEG_INFINITY);
    machine.result(0, lane).can_hold().then_some(key)
}

impl Executor for Search {
    fn run(&self, query: &Query<'_>, visitor: &mut dyn Visitor) -> u64 {
        let bands = &self.bands;
        bands.with_asker(query, |asker, selection| {
            self.outcomes.with_lanes(|machine| {
                asker.put(|input, value| machine.fill(input, value));
                let mut visited = 0;
                for band in &bands.all {
                    let index = &band.side.index;
                    bands.set_ranges(machine, &band.ranges);
                    let mut search = BestFirst {
                        tree: index.expect_tree(),
                        axes: &bands.axes,
                        machine,
                        threshold: visitor.nearest_state().threshold,
                        visitor,
                        visited: 0,
                    };
                    let tree = search.tree;
                    tree.roots_of(selection)
                        .for_each(|root| search.search(root));
                    visited += search.visited;
                    let unindexed = index.unindexed_rows();
                    if !unindexed.is_empty() {
                        visitor.visit(Rows::listed(unindexed));
                        visited += unindexed.len() as u64;
                    }
                }
                visited
            })
        })
    }

    fn rows(&self) -> Option<&[u32]> {
        Some(self.bands.rows())
    }

    fn run_batch(&self, batch: &Batch<'_>) -> Work {
        let (bands, main) = (&self.bands, &self.bands.all[0].side);
        let anchors = bands.anchors.expect("without anchors, it has no batch");
        bands.with_anchors(anchors, &Bounds::ALL, batch, |tiled| {
            let start = || TileInputs::new(bands, batch);
            tiled.in_tiles_with(main, ProbePart::Origin, start, |tile, inputs, found| {
                inputs.read(tile.rows);
                let selection = &main.keys.selection_of(tile.class);
                batch.run(Job {
                    askers: tile.rows,
                    rounds: &mut TileSearch::new(self, inputs, selection, tile, found),
                    summaries: None,
                })
            })
        })
    }
}
