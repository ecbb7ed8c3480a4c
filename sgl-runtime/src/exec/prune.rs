//! Visits only the elements that a grid or a tree cannot rule out.

use super::build_side::IndexedSide;
use super::lanes::{Batch, Finder, ProbePart, Work, index_askers};
use super::statistics::{GRID_ELEMENT, GRID_TILE, PRUNE_ASKER, PRUNED_PAIR, Tiles, power, root};
use super::{Build, Executor, Join, Mode, Operator, Statistics, Strategy, Visitor};
use crate::index::IndexUse;
use crate::query::Query;
use crate::shape::{Metric, Padding, Probe, Shape};

pub struct Prune;

impl Operator for Prune {
    fn strategy(&self) -> Strategy {
        Strategy::Prune
    }

    fn applies(&self, join: &Join<'_>, mode: Mode) -> bool {
        let Some(probe) = &join.probe else {
            return false;
        };
        let rules_some_out = join.query.site.conditions.filters > 0
            || [Shape::Region, Shape::Key, Shape::Label]
                .into_iter()
                .any(|shape| probe.has(shape));
        rules_some_out && (mode == Mode::PerAsker || join.can_share_padded_boxes())
    }

    fn only_prunes(&self) -> bool {
        true
    }

    fn cost(&self, stats: &Statistics, mode: Mode) -> f64 {
        let building = stats.building_cost(GRID_ELEMENT);
        if mode == Mode::PerAsker {
            return building
                + stats.runs
                    * (PRUNE_ASKER
                        + stats.matches() * (PRUNED_PAIR * stats.weight + stats.calling));
        }
        let dims = stats.tile_dims;
        let box_side = root(stats.selected() * stats.tile_share, dims);
        let tiles = Tiles::new(stats, box_side + 3.0, dims);
        let candidates =
            power(box_side + tiles.margin, dims).min(stats.selected()) + stats.unindexed;
        building + stats.tiling_cost() + tiles.count * (GRID_TILE + candidates * stats.tile_step())
    }

    fn build(&self, join: &Join<'_>, build: &mut Build<'_>) -> Box<dyn Executor> {
        let side = build.take_side();
        // In three dimensions, most of the box around a tile's balls is corners.
        let is_solid = side.extent.iter().all(|side| side.is_finite());
        let sifted_ball = (side.probe.metric()).filter(|_| is_solid && side.probe.origin.is_none());
        // Only a tree knows how far the elements of an area reach.
        let usage = if side.probe.has(Shape::Reach) && join.padding.is_none() {
            IndexUse::Tree(side.extent)
        } else if build.mode == Mode::Lanes && sifted_ball.is_none() {
            IndexUse::Runs(side.extent)
        } else {
            IndexUse::Points(side.extent)
        };
        let side = build.index(join, side, usage);
        Box::new(PruneExecutor {
            side,
            sifted_ball,
            padding: join.padding,
        })
    }
}

struct PruneExecutor {
    side: IndexedSide,
    /// The metric of the askers' balls, if a tile's candidates are worth testing against them.
    sifted_ball: Option<Metric>,
    padding: Option<Padding>,
}

impl Executor for PruneExecutor {
    fn run(&self, query: &Query<'_>, visitor: &mut dyn Visitor) -> u64 {
        self.side.with_probe(query, |probe, selection| {
            let mut visit = |probe: &_| self.side.visit_region(query, probe, selection, visitor);
            match self.padding {
                Some(padding) => visit(&probe.padded(padding)),
                None => visit(probe),
            }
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
        let part = (self.sifted_ball).map_or(ProbePart::Bounds, |_| ProbePart::SureRegion);
        let finder = &Finder::new(side, self.sifted_ball, batch.resources);
        batch.padded(self.padding, |batch| {
            batch.in_tiles(side, part, |tile, found| {
                let selection = side.keys.selection_of(tile.class);
                batch.run_in_box(tile, finder, selection.parts(), found)
            })
        })
    }

    fn transposed(&self, batch: &Batch<'_>) -> Option<Box<dyn Executor>> {
        batch.padded(self.padding, |batch| index_askers(&self.side, batch))
    }
}
