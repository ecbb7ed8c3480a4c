//! Prunes by the box that a loop's formula gives each asker.

mod nearest;

use std::sync::Arc;

pub use nearest::BoundedNearest;

use super::build_side::IndexedSide;
use super::lanes::{Batch, Encloses, LANES, LaneProbe, ProbePart, Work, index_askers};
use super::prune::Prune;
use super::{
    Build, BuildSide, Executor, Geometry, Join, Mode, Operator, Statistics, Strategy, Visitor,
};
use crate::formula::{Goal, Graph, Interval, Machine, Party, Program};
use crate::index::{Found, IndexUse, Points, Selection, push_run};
use crate::query::Query;
use crate::shape::{Bounds, Position, Region, per_axis};

/// Working out one asker's box, and each step of the program that does so.
const BOX: f64 = 40.0;
const BOX_STEP: f64 = 8.0;
/// How much of that it costs in lanes.
const SHARE_IN_LANES: f64 = 0.15;

/// How a formula places a loop's elements.
pub struct Enclosure {
    pub graph: Arc<Graph>,
    /// The inputs that are the element's coordinates.
    pub axes: Vec<usize>,
    /// Gives the range of each in which an element may meet the condition.
    pub limits: Program,
    /// The ranges of the inputs among the elements in [`BuildSide::points`].
    pub ranges: Vec<Interval>,
    /// The elements that are found from much farther away than those.
    pub far_bands: Vec<Band>,
    /// The same ranges with each other input at its usual value.
    pub usual_ranges: Vec<Interval>,
    /// The proportions of the space in which a key is good.
    pub key_extent: Position,
}

/// Elements that are found from a like distance, so that one box for each asker fits them all.
pub struct Band {
    pub points: Arc<Points>,
    pub ranges: Vec<Interval>,
    /// The usual size of that box.
    pub extent: Position,
}

fn boxes_cost(stats: &Statistics) -> f64 {
    stats.runs * (BOX + stats.box_steps * BOX_STEP)
}

pub struct Bounded;

impl Operator for Bounded {
    fn strategy(&self) -> Strategy {
        Strategy::Prune
    }

    fn applies(&self, join: &Join<'_>, _: Mode) -> bool {
        join.geometry != Geometry::Shapes
    }

    fn serves(&self, geometry: Geometry) -> bool {
        geometry != Geometry::Shapes
    }

    fn only_prunes(&self) -> bool {
        true
    }

    fn cost(&self, stats: &Statistics, mode: Mode) -> f64 {
        let share = if mode == Mode::Lanes {
            SHARE_IN_LANES
        } else {
            1.0
        };
        Prune.cost(stats, mode) + boxes_cost(stats) * share
    }

    fn build(&self, join: &Join<'_>, build: &mut Build<'_>) -> Box<dyn Executor> {
        let usage = match build.mode {
            Mode::Lanes => IndexUse::Runs,
            Mode::PerAsker => IndexUse::Points,
        };
        let bands = Bands::build(join, build, Goal::MeetCondition, |_, extent| usage(extent));
        let all = bands.all.iter().flat_map(|band| band.side.index.rows());
        let rows =
            (build.mode == Mode::Lanes && bands.all.len() > 1).then(|| all.copied().collect());
        Box::new(BoundedExecutor { bands, rows })
    }
}

struct IndexedBand {
    side: IndexedSide,
    ranges: Vec<Interval>,
}

/// An index for each band, and the program that says where to look in it.
struct Bands {
    /// The first has most of the elements.
    all: Vec<IndexedBand>,
    graph: Arc<Graph>,
    axes: Vec<usize>,
    limits: Program,
    element_inputs: Vec<usize>,
    asker_inputs: Vec<usize>,
    usual_ranges: Vec<Interval>,
    key_extent: Position,
}

/// The box that a program of limits has worked out.
#[inline(always)]
pub fn box_in<const WIDTH: usize>(
    machine: &Machine<'_, WIDTH>,
    axes: usize,
    lane: usize,
) -> Bounds {
    let limits = per_axis(|axis| match axis < axes {
        true => machine.result(axis, lane),
        false => Interval::ANY,
    });
    let bounds = Bounds {
        low: per_axis(|axis| limits[axis].low),
        high: per_axis(|axis| limits[axis].high),
    };
    if bounds.is_empty() {
        Bounds::EMPTY
    } else {
        bounds
    }
}

impl Bands {
    fn build(
        join: &Join<'_>,
        build: &mut Build<'_>,
        goal: Goal,
        usage: impl Fn(&Enclosure, Position) -> IndexUse,
    ) -> Self {
        let main = build.take_side();
        let mut enclosure = (build.enclosure.take()).expect("the planner has adopted the formula");
        let first = Band {
            points: main.points,
            ranges: std::mem::take(&mut enclosure.ranges),
            extent: main.extent,
        };
        let far_bands = std::mem::take(&mut enclosure.far_bands);
        let index = |Band {
                         points,
                         ranges,
                         extent,
                     }| {
            let side = BuildSide {
                points,
                keys: Arc::clone(&main.keys),
                probe: main.probe,
                extent,
            };
            let side = build.index(join, side, usage(&enclosure, extent));
            IndexedBand { side, ranges }
        };
        let all = [first].into_iter().chain(far_bands).map(index).collect();
        let Enclosure {
            graph,
            axes,
            limits,
            ..
        } = enclosure;
        Self {
            all,
            limits: match goal {
                Goal::MeetCondition => limits,
                _ => graph.limits(goal, &axes),
            },
            element_inputs: graph.inputs_of(Party::Element),
            asker_inputs: graph.inputs_of(Party::Asker),
            graph,
            axes,
            usual_ranges: enclosure.usual_ranges,
            key_extent: enclosure.key_extent,
        }
    }

    #[inline(always)]
    fn set_ranges<const WIDTH: usize>(
        &self,
        machine: &mut Machine<'_, WIDTH>,
        ranges: &[Interval],
    ) {
        (self.element_inputs.iter()).for_each(|&input| machine.fill(input, ranges[input]));
    }

    /// Calls `search` with what puts the asker's inputs into a machine, and the parts that its keys
    /// select. Returns the work that it counted, or 0 if the asker's gates fail.
    #[inline(always)]
    fn with_asker(
        &self,
        query: &Query<'_>,
        search: impl FnOnce(&dyn Fn(&mut Machine<'_, 1>), &Selection) -> u64,
    ) -> u64 {
        self.all[0].side.with_probe(query, |_, selection| {
            let mut slots = self.graph.slots(Party::Asker);
            query.formula.iter().for_each(|it| (it.asker)(&mut slots));
            let set_asker = |machine: &mut Machine<'_, 1>| {
                for &input in &self.asker_inputs {
                    machine.set(input, 0, Interval::of(self.graph.value(input, &slots)));
                }
            };
            search(&set_asker, selection)
        })
    }
}

/// Where the askers of a batch have to look in one band.
struct Boxes<'a> {
    bands: &'a Bands,
    band: usize,
    batch: &'a Batch<'a>,
}

impl Encloses for Boxes<'_> {
    fn each(&self, askers: &[u32], probes: &mut [LaneProbe]) {
        let Self { bands, band, batch } = *self;
        let mut slots = bands.graph.slots(Party::Asker);
        bands.limits.with_lanes(|machine| {
            bands.set_ranges(machine, &bands.all[band].ranges);
            for (rows, probes) in askers.chunks(LANES).zip(probes.chunks_mut(LANES)) {
                for (lane, &row) in rows.iter().enumerate() {
                    batch.read_inputs(row, &mut slots);
                    for &input in &bands.asker_inputs {
                        machine.set(input, lane, Interval::of(bands.graph.value(input, &slots)));
                    }
                }
                machine.run();
                for (lane, probe) in probes.iter_mut().enumerate().take(rows.len()) {
                    probe.bounds = box_in(machine, bands.axes.len(), lane);
                }
            }
        });
    }

    fn all(&self, askers: &[u32]) -> Bounds {
        let Self { bands, band, batch } = *self;
        let mut slots = bands.graph.slots(Party::Asker);
        bands.limits.with_one_lane(|machine| {
            bands.set_ranges(machine, &bands.all[band].ranges);
            (bands.asker_inputs.iter()).for_each(|&input| machine.fill(input, Interval::EMPTY));
            for &row in askers {
                batch.read_inputs(row, &mut slots);
                for &input in &bands.asker_inputs {
                    let value = Interval::of(bands.graph.value(input, &slots));
                    machine.fill(input, machine.get(input, 0).hull(value));
                }
            }
            machine.run();
            box_in(machine, bands.axes.len(), 0)
        })
    }
}

struct BoundedExecutor {
    bands: Bands,
    /// The rows of all bands, one after another, if a batch needs that.
    rows: Option<Vec<u32>>,
}

impl BoundedExecutor {
    fn boxes<'a>(&'a self, band: usize, batch: &'a Batch<'a>) -> Boxes<'a> {
        let bands = &self.bands;
        Boxes { bands, band, batch }
    }
}

impl Executor for BoundedExecutor {
    fn run(&self, query: &Query<'_>, visitor: &mut dyn Visitor) -> u64 {
        let bands = &self.bands;
        bands.with_asker(query, |set_asker, selection| {
            let prune = |band: &IndexedBand, found: &mut Found| {
                let outer = bands.limits.with_one_lane(|machine| {
                    set_asker(machine);
                    bands.set_ranges(machine, &band.ranges);
                    machine.run();
                    box_in(machine, bands.axes.len(), 0)
                });
                let region = Region {
                    outer,
                    ..Region::UNSURE
                };
                band.side.index.prune(&region, selection, found);
            };
            Found::with_spare(|found| {
                prune(&bands.all[0], found);
                for band in &bands.all[1..] {
                    found.visited += Found::with_spare(|more| {
                        prune(band, more);
                        found.rows.extend(&more.rows);
                    });
                }
                bands.all[0]
                    .side
                    .visit_rows(query, &mut found.rows, visitor);
            })
        })
    }

    fn rows(&self) -> Option<&[u32]> {
        Some((self.rows.as_deref()).unwrap_or(self.bands.all[0].side.index.rows()))
    }

    fn run_batch(&self, batch: &Batch<'_>) -> Work {
        let (main, boxes) = (&self.bands.all[0].side, self.boxes(0, batch));
        batch
            .enclosed_by(&boxes)
            .in_tiles(main, ProbePart::Bounds, |tile, found| {
                let selection = main.keys.selection_of(tile.class);
                main.index.runs_in(&tile.bounds, selection.parts(), found);
                let mut first = main.index.rows().len() as u32;
                for (number, band) in self.bands.all.iter().enumerate().skip(1) {
                    let (index, around) =
                        (&band.side.index, self.boxes(number, batch).all(tile.rows));
                    found.visited += Found::with_spare(|more| {
                        index.runs_in(&around, selection.parts(), more);
                        for run in &more.runs {
                            push_run(&mut found.runs, first + run.start..first + run.end);
                        }
                    });
                    first += index.rows().len() as u32;
                }
                batch.run_found(tile, found, None)
            })
    }

    fn transposed(&self, batch: &Batch<'_>) -> Option<Box<dyn Executor>> {
        let [only] = &self.bands.all[..] else {
            return None;
        };
        index_askers(&only.side, &batch.enclosed_by(&self.boxes(0, batch)))
    }
}
