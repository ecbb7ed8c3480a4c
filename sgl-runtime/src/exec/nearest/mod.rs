//! Searches a tree outward from each asker, and stops when nothing farther can win.

mod tile_search;

use self::tile_search::TileSearch;
use super::build_side::IndexedSide;
use super::lanes::{Batch, LANES, ProbePart, Work};
use super::statistics::{PRUNE_ASKER, PRUNED_PAIR, TREE_ELEMENT};
use super::{Build, Executor, Join, Mode, Operator, Statistics, Strategy, Visitor};
use crate::index::{IndexUse, SoleLabels};
use crate::query::{Query, Rows};
use crate::shape::{Probe, Shape};

const NEAREST_ASKER: f64 = 600.0;
const NEAREST_TILE: f64 = 2000.0;
/// With more elements than this on one point, askers search one at a time: only then can a search
/// stop at the first of many ties.
const LARGEST_STACK: usize = 1024;

/// Putting one asker into spatial order.
const SORTED_ASKER: f64 = 35.0;

pub struct Nearest;

impl Operator for Nearest {
    fn strategy(&self) -> Strategy {
        Strategy::Nearest
    }

    fn applies(&self, join: &Join<'_>, mode: Mode) -> bool {
        join.probe
            .as_ref()
            .is_some_and(|probe| probe.origin.is_some())
            && (mode == Mode::PerAsker || (join.can_share_boxes() && join.is_flat()))
    }

    fn cost(&self, stats: &Statistics, mode: Mode) -> f64 {
        let building = stats.building_cost(TREE_ELEMENT);
        match mode {
            Mode::PerAsker => {
                let each = NEAREST_ASKER.min(PRUNE_ASKER * 2.0 + stats.matches() * PRUNED_PAIR);
                building + stats.runs * (each + stats.unindexed * PRUNED_PAIR)
            }
            Mode::Lanes => {
                let own_share = match stats.has_territories {
                    true => 1.0,
                    false => stats.class_size() / stats.selected().max(1.0),
                };
                let per_tile = (own_share * LANES as f64).clamp(1.0, LANES as f64);
                let tile = NEAREST_TILE + stats.unindexed * stats.tile_step();
                building
                    + stats.tiling_cost()
                    + stats.runs * SORTED_ASKER
                    + stats.runs / per_tile * tile
            }
        }
    }

    fn build(&self, join: &Join<'_>, build: &mut Build<'_>) -> Box<dyn Executor> {
        let mut side = build.take_side();
        if let Some(origin) = &side.probe.origin {
            // The search is round, whatever the proportions of the asker's conditions.
            let weights = origin.metric.weights;
            side.extent = weights.map(|weight| if weight > 0.0 { 1.0 } else { f64::INFINITY });
        }
        let usage = IndexUse::Nearest(side.extent);
        let side = build.index(join, side, usage);
        if build.mode == Mode::Lanes && side.index.expect_tree().largest_stack() > LARGEST_STACK {
            build.mode = Mode::PerAsker;
        }
        Box::new(NearestExecutor {
            sole_labels: SoleLabels::new(&side.index, &side.keys),
            side,
        })
    }
}

struct NearestExecutor {
    side: IndexedSide,
    sole_labels: SoleLabels,
}

impl Executor for NearestExecutor {
    fn run(&self, query: &Query<'_>, visitor: &mut dyn Visitor) -> u64 {
        let side = &self.side;
        side.with_probe(query, |probe, selection| {
            let Some(origin) = probe.origin.as_ref().filter(|origin| origin.is_indexable) else {
                return side.visit_region(query, probe, selection, visitor);
            };
            let visited = side.index.expect_tree().nearest(
                origin,
                probe.has(Shape::Region).then(|| probe.region()),
                selection,
                &self.sole_labels,
                visitor.nearest_state(),
                |row| visitor.offer(row),
            );
            let unindexed = side.index.unindexed_rows();
            if !unindexed.is_empty() {
                visitor.visit(Rows::listed(unindexed));
            }
            visited + unindexed.len() as u64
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
        batch.in_tiles(side, ProbePart::Origin, |tile, found| {
            let selection = side.keys.selection_of(tile.class);
            let search = TileSearch::new(side, &self.sole_labels, &selection, tile, found);
            search.map_or(0, |mut rounds| batch.run(tile.job(&mut rounds, None)))
        })
    }
}
