//! A nearest search by any key. The formula gives a box around the elements that could beat the best
//! key so far, and that box shrinks as the search goes on.

use super::askers::{AskerInputs, TileInputs};
use super::tile_search::TileSearch;
use super::{Bands, box_in, boxes_cost};
use crate::exec::lanes::{Batch, Job, ProbePart, Work};
use crate::exec::nearest::Nearest;
use crate::exec::{Build, Executor, Geometry, Join, Mode, Operator, Statistics, Strategy, Visitor};
use crate::formula::{Goal, Interval, Machine, Program};
use crate::index::{IndexUse, Outward};
use crate::query::{Query, Rows};
use crate::shape::{Bounds, Position, per_axis};

pub struct BoundedNearest;

impl Operator for BoundedNearest {
    fn strategy(&self) -> Strategy {
        Strategy::Nearest
    }

    fn applies(&self, join: &Join<'_>, _: Mode) -> bool {
        match join.geometry {
            Geometry::Shapes => false,
            Geometry::Undecided => join.query.formula.is_some_and(|it| it.terms.key.is_some()),
            Geometry::Formula(goal) => goal != Goal::MeetCondition,
        }
    }

    fn serves(&self, geometry: Geometry) -> bool {
        geometry != Geometry::Shapes
    }

    fn cost(&self, stats: &Statistics, mode: Mode) -> f64 {
        Nearest.cost(stats, mode) + 4.0 * boxes_cost(stats, mode)
    }

    fn build(&self, join: &Join<'_>, build: &mut Build<'_>) -> Box<dyn Executor> {
        let bands = Bands::build(join, build, Goal::Both, IndexUse::Tree);
        if bands.anchors.is_none() {
            build.mode = Mode::PerAsker;
        }
        Box::new(Search {
            per_unit: bands.all[0].side.extent.map(|unit| 1.0 / unit.max(1e-100)),
            outcomes: bands.graph.outcomes(),
            good_keys: bands.graph.limits(Goal::BeatThreshold, &bands.axes),
            bands,
        })
    }
}

pub(super) struct Search {
    pub bands: Bands,
    pub outcomes: Program,
    /// What a length counts for on each axis, in the order of the search.
    pub per_unit: Position,
    good_keys: Program,
}

impl Search {
    /// Where the asker's best keys are likely to be. This only sets the order of the search.
    fn origin(&self, asker: &AskerInputs<'_>) -> Position {
        let bands = &self.bands;
        let run = |machine: &mut Machine<'_, 1>| {
            asker.put(|input, value| machine.fill(input, value));
            bands.set_ranges(machine, &bands.usual_ranges);
            machine.run();
        };
        let keys: Interval = self.outcomes.with_one_lane(|machine| {
            run(machine);
            machine.result(1, 0)
        });
        let good = self.good_keys.with_one_lane(|machine| {
            machine.set_threshold(0, keys.near_low_end());
            run(machine);
            box_in(machine, bands.axes.len(), 0)
        });
        let room = &bands.all[0].side.index.points().bounds;
        let finite = |face: f64, edge: f64| if face.abs() < 1e150 { face } else { edge };
        per_axis(|at| {
            (finite(good.low[at], room.low[at]) + finite(good.high[at], room.high[at])) * 0.5
        })
    }
}

impl Executor for Search {
    fn run(&self, query: &Query<'_>, visitor: &mut dyn Visitor) -> u64 {
        let bands = &self.bands;
        bands.with_asker(query, |asker, selection| {
            let outward = Outward {
                origin: self.origin(asker),
                per_unit: self.per_unit,
            };
            let mut threshold = visitor.nearest_state().threshold;
            bands.limits.with_one_lane(|machine| {
                asker.put(|input, value| machine.fill(input, value));
                let mut visited = 0;
                for band in &bands.all {
                    bands.set_ranges(machine, &band.ranges);
                    let mut narrowed = |threshold| {
                        machine.set_threshold(0, threshold);
                        machine.run();
                        box_in(machine, bands.axes.len(), 0)
                    };
                    let (index, first) = (&band.side.index, narrowed(threshold));
                    let offer = |row, bounds: &mut Bounds| {
                        let best = visitor.offer(row).threshold;
                        if best < threshold {
                            (threshold, *bounds) = (best, narrowed(best));
                        }
                    };
                    visited += outward.search(index.expect_tree(), selection, first, offer);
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
                    later: tile.later,
                    rounds: &mut TileSearch::new(self, inputs, selection, tile, found),
                    summaries: None,
                })
            })
        })
    }
}
