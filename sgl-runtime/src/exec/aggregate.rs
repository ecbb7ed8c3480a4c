//! Takes the nodes of an index that lie wholly inside an asker's region from precombined summaries, and
//! visits only the elements near its edge.

use super::build_side::IndexedSide;
use super::lanes::{Batch, LANES, ProbePart, Work};
use super::statistics::{GRID_ELEMENT, GRID_TILE, PRUNED_PAIR, TREE_ELEMENT, Tiles, power, root};
use super::{Build, Executor, Join, Mode, Operator, Statistics, Strategy, Summaries, Visitor};
use crate::index::{Exclusions, Found, IndexUse};
use crate::query::Query;
use crate::shape::{Probe, Region, Shape};

/// The mean number of elements in a leaf.
const LEAF_ELEMENTS: f64 = 11.0;
const AGGREGATE_ASKER: f64 = 140.0;
/// Reading one node of the tree.
const TREE_NODE: f64 = 10.0;
/// Precombining what one element sends.
const SUMMARY_ELEMENT: f64 = 20.0;
/// Testing one element of a leaf that the region's edge cuts.
const EDGE_ELEMENT: f64 = 6.0;
/// Working out where everything passes for one asker of a tile.
const SURE_REGION: f64 = 15.0;
/// Finding and adding the nodes of one row of a grid.
const COVERED_ROW: f64 = 60.0;
/// In units of the mean distance between elements.
const ROW_HEIGHT: f64 = 3.0;

pub struct Aggregate;

impl Operator for Aggregate {
    fn strategy(&self) -> Strategy {
        Strategy::Aggregate
    }

    fn applies(&self, join: &Join<'_>, mode: Mode) -> bool {
        let Some(probe) = &join.probe else {
            return false;
        };
        let can_tile = join.can_share_boxes()
            && join.is_flat()
            && probe.has(Shape::Region)
            && probe.origin.is_none();
        join.summarise.is_some()
            && !probe.has(Shape::Unconfirmed)
            && (mode == Mode::PerAsker || can_tile)
    }

    fn cost(&self, stats: &Statistics, mode: Mode) -> f64 {
        let summarising = stats.indexed * SUMMARY_ELEMENT;
        match mode {
            Mode::PerAsker => summarising + cost_per_asker(stats),
            // A tile cannot leave out a label that shares its part with others.
            Mode::Lanes if stats.stray_share > 0.0 => f64::INFINITY,
            Mode::Lanes => summarising + cost_in_lanes(stats),
        }
    }

    fn build(&self, join: &Join<'_>, build: &mut Build<'_>) -> Box<dyn Executor> {
        let side = build.take_side();
        let usage = match build.mode {
            Mode::Lanes if side.extent.iter().any(|side| side.is_finite()) => {
                IndexUse::Totals(side.extent)
            }
            _ => IndexUse::Tree(side.extent),
        };
        let side = build.index(join, side, usage);
        let summarise = join.summarise.expect("`applies` has checked for it");
        Box::new(AggregateExecutor {
            exclusions: Exclusions::new(&side.index, &side.keys, &side.probe, build.resources),
            summaries: summarise(&side.index, build.mode, build.resources.threads),
            side,
        })
    }
}

/// Each asker walks a tree.
fn cost_per_asker(stats: &Statistics) -> f64 {
    let leaves = edge_leaves(stats) + stats.matches() * stats.stray_share / LEAF_ELEMENTS;
    let depth = f64::from((stats.indexed as u64 / 8 + 1).ilog2());
    let each = AGGREGATE_ASKER
        + (depth + stats.parts - 1.0 + 3.0 * leaves) * TREE_NODE
        + leaves * LEAF_ELEMENTS * EDGE_ELEMENT * stats.weight
        + stats.unindexed * PRUNED_PAIR;
    stats.building_cost(TREE_ELEMENT) + stats.runs * each
}

/// Each tile goes through the rows of a grid, and tests what lies in some of its boxes but not in all.
fn cost_in_lanes(stats: &Statistics) -> f64 {
    let (dims, inside) = (stats.dims, stats.selected() * stats.box_share);
    let side = root(inside, dims);
    let tiles = Tiles::new(stats, side * 0.5 + 3.0, dims);
    let (outer, core) = (side + tiles.margin, (side - tiles.margin).max(0.0));
    let (edge, per_element) = match dims {
        // A grid would have one cell, so it is a tree.
        0 => (LANES as f64, TREE_ELEMENT),
        _ => (
            power(outer, dims) - power(core, dims) + inside * stats.unevenness,
            GRID_ELEMENT,
        ),
    };
    let rows = (1..dims).fold(stats.parts, |rows, _| rows * (outer / ROW_HEIGHT + 1.0));
    let candidates = edge.min(stats.selected()) + stats.unindexed;
    stats.building_cost(per_element)
        + stats.tiling_cost()
        + stats.runs * SURE_REGION
        + tiles.count * (GRID_TILE + rows * COVERED_ROW + candidates * stats.tile_step())
}

/// How many leaves the edge of an asker's box cuts.
fn edge_leaves(stats: &Statistics) -> f64 {
    let leaves = stats.matches() / LEAF_ELEMENTS / stats.parts;
    match stats.dims {
        // Each part is taken whole, apart from the asker's own leaf.
        0 => 1.0,
        1 => stats.parts * 2.0,
        2 => stats.parts * (4.0 * leaves.sqrt() + 2.0),
        _ => stats.parts * (6.0 * root(leaves * leaves, 3) + 4.0),
    }
}

struct AggregateExecutor {
    side: IndexedSide,
    exclusions: Exclusions,
    summaries: Summaries,
}

impl Executor for AggregateExecutor {
    fn run(&self, query: &Query<'_>, visitor: &mut dyn Visitor) -> u64 {
        let index = &*self.side.index;
        self.side.with_probe(query, |probe, selection| {
            // A grid is only built for a batch, which leaves almost no asker unanswered.
            let Some(tree) = index.tree() else {
                return self.side.visit_region(query, probe, selection, visitor);
            };
            Found::with_spare(|found| {
                tree.cover(probe, selection, &self.exclusions, found);
                if !self.summaries.has_places() {
                    let places = found.places.drain(..);
                    found
                        .rows
                        .extend(places.map(|place| index.rows()[place as usize]));
                }
                if visitor.add_summaries(&self.summaries, &found.nodes, &found.places) {
                    found.rows.extend_from_slice(index.unindexed_rows());
                    found.visited += index.unindexed_rows().len() as u64;
                } else {
                    self.side.prune(probe.region(), selection, found);
                }
                self.side.visit_rows(query, &mut found.rows, visitor);
            })
        })
    }

    fn rows(&self) -> Option<&[u32]> {
        Some(self.side.index.rows())
    }

    fn settles_keys(&self, probe: &Probe) -> bool {
        self.side.settles_keys(probe)
    }

    fn run_batch(&self, batch: &Batch<'_>) -> Work {
        let side = &self.side;
        batch.in_tiles(side, ProbePart::SureRegion, |tile, found| {
            let sure = tile.probes.iter().map(|probe| &probe.sure);
            let region = Region::shared(tile.bounds, sure, side.probe.metric());
            let selection = side.keys.selection_of(tile.class);
            let own_rows = tile.probes.iter().map(|probe| probe.own_row);
            side.index
                .cover_tile(&region, &selection, &self.exclusions, own_rows, found);
            batch.run_found(tile, found, Some(&self.summaries))
        })
    }
}
