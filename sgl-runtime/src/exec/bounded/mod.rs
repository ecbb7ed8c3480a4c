//! The operators that search the boxes which a loop's formula gives, and what they share.

mod alternatives;
mod askers;
mod best_first;
mod nearest;
mod pieces;
mod prune;
mod subtiles;
mod tile_search;

use std::sync::Arc;

pub use alternatives::{Alternatives, Placement, alternatives_cost};
pub use askers::Anchors;
pub use nearest::BoundedNearest;
pub use pieces::Pieces;
pub use prune::Bounded;

use self::askers::AskerInputs;
use super::build_side::IndexedSide;
use super::{Build, BuildSide, Join, Mode, Statistics};
use crate::formula::{Goal, Graph, Interval, Machine, Party, Program};
use crate::index::{IndexUse, Points, Selection};
use crate::query::Query;
use crate::shape::{Bounds, Position, per_axis};

/// Working out one asker's box, and each step of the program that does so.
const BOX: f64 = 40.0;
const BOX_STEP: f64 = 8.0;
/// How much of that it costs in a tile.
const SHARE_IN_LANES: f64 = 0.15;
/// One step for 16 boxes at once.
const LANE_STEP: f64 = 10.0;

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
    /// The proportions of the space in which a key is good.
    pub key_extent: Position,
    /// `None` unless the askers' boxes lie around some of their inputs.
    pub anchors: Option<Anchors>,
    /// The other cases of the loop's condition, if this is for one.
    pub alternatives: Vec<Placement>,
}

/// Elements that are found from a like distance, so that one box for each asker fits them all.
pub struct Band {
    pub points: Arc<Points>,
    pub ranges: Vec<Interval>,
    /// The usual size of that box.
    pub extent: Position,
}

fn boxes_cost(stats: &Statistics, mode: Mode) -> f64 {
    let share = match mode {
        Mode::Lanes => SHARE_IN_LANES,
        Mode::PerAsker => 1.0,
    };
    stats.runs * (BOX + stats.box_steps * BOX_STEP) * share
}

struct IndexedBand {
    side: IndexedSide,
    ranges: Vec<Interval>,
    /// A batch numbers the places of all bands one after another.
    first_place: u32,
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
    anchors: Option<Anchors>,
    /// The rows of all bands, if there are several and a batch will run.
    rows: Option<Vec<u32>>,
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

impl Build<'_> {
    fn take_placed(&mut self) -> Placement {
        Placement {
            side: self.take_side(),
            enclosure: (self.enclosure.take()).expect("the planner has adopted the formula"),
        }
    }
}

impl Bands {
    fn build(
        join: &Join<'_>,
        build: &mut Build<'_>,
        placed: Placement,
        goal: Goal,
        usage: fn(Position) -> IndexUse,
    ) -> Self {
        let (main, mut enclosure) = (placed.side, placed.enclosure);
        let first = Band {
            points: main.points,
            ranges: std::mem::take(&mut enclosure.ranges),
            extent: main.extent,
        };
        let far_bands = std::mem::take(&mut enclosure.far_bands);
        let mut places = 0;
        let index = |Band {
                         points,
                         ranges,
                         extent,
                     }| {
            let extent = match goal {
                Goal::MeetCondition => extent,
                Goal::Win => enclosure.key_extent,
            };
            let side = BuildSide {
                points,
                keys: Arc::clone(&main.keys),
                probe: main.probe,
                fit: main.fit,
                extent,
            };
            let side = build.index(join, side, usage(extent));
            let first_place = places;
            places += side.index.rows().len() as u32;
            IndexedBand {
                side,
                ranges,
                first_place,
            }
        };
        let all: Vec<_> = [first].into_iter().chain(far_bands).map(index).collect();
        let rows = all.iter().flat_map(|band| band.side.index.rows());
        let rows = (build.mode == Mode::Lanes && all.len() > 1).then(|| rows.copied().collect());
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
            anchors: enclosure.anchors,
            rows,
        }
    }

    fn rows(&self) -> &[u32] {
        (self.rows.as_deref()).unwrap_or(self.all[0].side.index.rows())
    }

    #[inline(always)]
    fn set_ranges<const WIDTH: usize>(
        &self,
        machine: &mut Machine<'_, WIDTH>,
        ranges: &[Interval],
    ) {
        (self.element_inputs.iter()).for_each(|&input| machine.fill(input, ranges[input]));
    }

    /// Calls `search` with the asker's inputs, and the parts that its keys select. Returns the work
    /// that it counted, or 0 if the asker's gates fail.
    #[inline(always)]
    fn with_asker(
        &self,
        query: &Query<'_>,
        search: impl FnOnce(&AskerInputs<'_>, &Selection) -> u64,
    ) -> u64 {
        self.all[0].side.with_probe(query, |_, selection| {
            let slots = &mut self.graph.slots(Party::Asker);
            query.formula.iter().for_each(|it| (it.asker)(slots));
            search(&AskerInputs { bands: self, slots }, selection)
        })
    }
}
