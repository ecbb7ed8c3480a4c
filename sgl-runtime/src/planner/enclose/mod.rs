//! Decides whether a loop's formula places its elements better than its shapes, and then reads them.

mod alternatives;
mod axes;
mod bands;
mod elements;
mod offsets;
mod trial;

use std::sync::Arc;

pub use self::alternatives::enclose_alternatives;
use self::axes::Axes;
use self::trial::Trial;
pub use self::trial::Values;
use super::Sample;
use super::estimate::usual_group;
use super::measure::describe;
use crate::exec::{BuildSide, Enclosure, Geometry, Join, Statistics, Strategy};
use crate::formula::{Goal, Graph};
use crate::index::{Indexes, Resources};
use crate::query::FormulaInputs;
use crate::shape::{Bounds, Shape};

/// From this many matches for each asker, precombining beats any way of visiting them.
const MANY_MATCHES: f64 = 300.0;
/// With fewer matches than this, visiting them all is quicker than a search by a formula.
const FEW_MATCHES: f64 = 64.0;
/// A box that saves each asker fewer candidates than this is not worth working out.
const FEW_CANDIDATES: f64 = 8.0;
/// A search uses the formula if this share of the pairs fails the condition by position alone.
const MUCH_RULED_OUT: f64 = 0.25;

/// A trial, with the axes that it gives.
struct Attempt<'a> {
    trial: Trial<'a>,
    by_condition: Axes,
    by_key: Option<Axes>,
}

impl<'a> Attempt<'a> {
    fn new(trial: Trial<'a>) -> Self {
        Self {
            by_condition: Axes::choose(&trial, Goal::MeetCondition),
            by_key: (trial.graph.has_key()).then(|| Axes::choose(&trial, Goal::Win)),
            trial,
        }
    }

    fn share(&self) -> f64 {
        self.by_key.as_ref().unwrap_or(&self.by_condition).share
    }
}

/// What [`enclose`] has read.
pub struct Enclosed {
    pub geometry: Geometry,
    pub side: BuildSide,
    pub enclosure: Enclosure,
}

/// A loop with a formula, and a sample of its askers.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    join: &'a Join<'a>,
    askers: &'a Sample,
    graph: &'a Arc<Graph>,
    closures: FormulaInputs<'a>,
}

impl<'a> Subject<'a> {
    pub fn of(join: &'a Join<'a>, askers: &'a Sample) -> Option<Self> {
        Some(Self {
            join,
            askers,
            graph: askers.graph.as_ref()?,
            closures: join.query.formula?,
        })
    }

    fn rows(&self) -> usize {
        self.join.query.elements
    }

    /// Tries `graph` as it is, and with offsets if that may confine more.
    fn attempt(&self, graph: Arc<Graph>) -> Attempt<'a> {
        let attempt = |graph| {
            Attempt::new(Trial::new(
                graph,
                self.closures,
                &self.askers.inputs,
                self.rows(),
            ))
        };
        let plain = attempt(graph);
        if plain.share() * self.rows() as f64 > 2.0 * FEW_CANDIDATES
            && let Some(offsets) = offsets::find(&plain.trial)
            && let other = attempt(Arc::new(plain.trial.graph.with_offsets(offsets)))
            && other.share() * 2.0 < plain.share()
        {
            return other;
        }
        plain
    }

    /// Reads the elements with `axes` for their coordinates, and fills in `stats`.
    fn place(
        &self,
        trial: Trial<'_>,
        axes: Axes,
        goal: Goal,
        indexes: &mut Indexes,
        resources: Resources<'_>,
        stats: &mut Statistics,
    ) -> Option<Enclosed> {
        let Self { join, askers, .. } = self;
        let probe = join.probe?.confined_to(Bounds::ALL);
        let reading = elements::read(&trial, &axes.inputs, join, &probe, indexes, resources)?;
        let read = bands::sort(&trial, &axes.inputs, reading, resources);

        let limits = trial.short_limits(&axes.inputs, &read.ranges);
        stats.box_steps = limits.steps() as f64;
        let mut boxes = trial.boxes(&limits, &read.ranges, None);
        trial.cut(&mut boxes, &limits, &axes, &read);
        let confined = askers.probes.iter().zip(boxes);
        let probes: Vec<_> = confined
            .map(|(it, bounds)| it.confined_to(bounds))
            .collect();
        let side = describe(read.points, read.keys, probe, &probes, stats);
        stats.unindexed += read.far_candidates;
        Some(Enclosed {
            geometry: Geometry::Formula(goal),
            side,
            enclosure: Enclosure {
                graph: trial.graph,
                key_extent: axes.extent,
                anchors: axes.anchors,
                axes: axes.inputs,
                limits,
                ranges: read.ranges,
                far_bands: read.far_bands,
                alternatives: Vec::new(),
            },
        })
    }
}

/// `None` if the loop's shapes do as well. Otherwise fills in `stats`.
pub fn enclose(
    subject: Subject<'_>,
    forced: Option<Strategy>,
    indexes: &mut Indexes,
    resources: Resources<'_>,
    stats: &mut Statistics,
) -> Option<Enclosed> {
    let can_go_by_key = forced.is_none_or(|it| it == Strategy::Prune);
    if can_go_by_key && usual_group(subject.join).is_some_and(|it| it <= 2.0 * FEW_CANDIDATES) {
        return None;
    }
    let Attempt {
        trial,
        by_condition,
        by_key,
    } = subject.attempt(Arc::clone(subject.graph));
    let Subject { join, askers, .. } = subject;
    if !is_better(join, &trial, askers, &by_condition, by_key.as_ref(), forced) {
        return None;
    }
    let goal = by_key.as_ref().map_or(Goal::MeetCondition, |_| Goal::Win);
    let axes = by_key.unwrap_or(by_condition);
    subject.place(trial, axes, goal, indexes, resources, stats)
}

fn is_better(
    join: &Join<'_>,
    trial: &Trial<'_>,
    askers: &Sample,
    by_condition: &Axes,
    by_key: Option<&Axes>,
    forced: Option<Strategy>,
) -> bool {
    let Some(probe) = &join.probe else {
        return false;
    };
    let has_shapes = [Shape::Region, Shape::Key, Shape::Label]
        .iter()
        .any(|&it| probe.has(it));
    let can_prune = has_shapes || join.query.site.conditions.filters > 0;
    let is_key_new = probe.origin.is_none() && by_key.is_some();
    let saves_much = || {
        let (own, of_shapes) = (
            by_condition.share,
            axes::share_of_shapes(join, &askers.probes),
        );
        own * 2.0 < of_shapes && (of_shapes - own) * join.query.elements as f64 > FEW_CANDIDATES
    };
    let has_uneven_reach = probe.has(Shape::Reach) && join.padding.is_none();
    let is_tighter = !by_condition.inputs.is_empty()
        && (has_uneven_reach || !probe.has(Shape::Region) || saves_much());
    let matches = by_condition.share * join.query.elements as f64;
    // A search by shapes looks at all that is nearer than its result, also behind the asker's back.
    let rules_out_areas = || {
        let axes = by_key.filter(|it| it.anchors.is_some() && !probe.has(Shape::Region));
        axes.is_some_and(|it| trial.share_ruled_out_by(&it.inputs) > MUCH_RULED_OUT)
    };
    match forced {
        Some(Strategy::Aggregate) if join.summarise.is_some() => false,
        Some(Strategy::Prune) => is_tighter || !can_prune,
        Some(Strategy::Nearest) if probe.origin.is_some() => {
            (is_tighter && by_key.is_some()) || rules_out_areas()
        }
        Some(Strategy::Nearest) if is_key_new => true,
        _ if join.summarise.is_some() && matches > MANY_MATCHES => false,
        _ if probe.origin.is_some() && by_key.is_none() => false,
        _ => {
            let confines_key = is_key_new && by_key.is_some_and(|it| !it.inputs.is_empty());
            is_tighter
                || (confines_key && matches > FEW_MATCHES)
                || (probe.origin.is_some() && rules_out_areas())
        }
    }
}
