//! Decides whether a loop's formula places its elements better than its shapes, and then reads them.

mod axes;
mod bands;
mod elements;
mod offsets;

use std::sync::Arc;

use self::axes::Axes;
use self::bands::Banded;
use super::Sample;
use super::measure::describe;
use crate::exec::{
    BuildSide, Enclosure, Geometry, Join, LANES, Pieces, Statistics, Strategy, box_in,
};
use crate::formula::{Goal, Graph, Inputs, Interval, Machine, Party, Program};
use crate::index::{Indexes, Resources};
use crate::query::{FormulaInputs, sample};
use crate::shape::{Bounds, Shape};

const SAMPLED_ELEMENTS: usize = 64;
/// From this many matches for each asker, precombining beats any way of visiting them.
const MANY_MATCHES: f64 = 300.0;
/// With fewer matches than this, visiting them all is quicker than a search by a formula.
const FEW_MATCHES: f64 = 64.0;
/// A box that saves each asker fewer candidates than this is not worth working out.
const FEW_CANDIDATES: f64 = 8.0;
/// A program with at most this many steps is not worth shortening.
const SHORT_PROGRAM: usize = 24;

/// The values of a formula's inputs for one entity, by number. The other party's are zero.
pub type Values = Vec<f64>;

/// A formula, with a few askers and elements to try it on.
struct Trial<'a> {
    graph: Arc<Graph>,
    /// Puts the inputs of the element in a row, if it passes the filters.
    put_element: &'a (dyn Fn(u32, &mut Inputs<'_>) -> bool + Sync),
    element_inputs: Vec<usize>,
    asker_inputs: Vec<usize>,
    askers: &'a [Values],
    /// Only those that some asker could find.
    elements: Vec<Values>,
    /// Whether the sample had others.
    has_hopeless_elements: bool,
    outcomes: Program,
}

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
            by_key: (trial.graph.has_key()).then(|| Axes::choose(&trial, Goal::Both)),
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

/// `None` if the loop's shapes do as well. Otherwise fills in `stats`.
pub fn enclose(
    join: &Join<'_>,
    askers: &Sample,
    forced: Option<Strategy>,
    indexes: &mut Indexes,
    resources: Resources<'_>,
    stats: &mut Statistics,
) -> Option<Enclosed> {
    let (graph, closures) = (askers.graph.as_ref()?, join.query.formula?);
    let rows = join.query.elements;
    let attempt = |graph| Attempt::new(Trial::new(graph, closures, &askers.inputs, rows));
    let mut best = attempt(Arc::clone(graph));
    if best.share() * rows as f64 > 2.0 * FEW_CANDIDATES
        && let Some(offsets) = offsets::find(&best.trial)
        && let other = attempt(Arc::new(graph.with_offsets(offsets)))
        && other.share() * 2.0 < best.share()
    {
        best = other;
    }
    let Attempt {
        trial,
        by_condition,
        by_key,
    } = best;
    if !is_better(
        join,
        askers,
        &by_condition,
        by_key.as_ref(),
        forced,
        resources,
    ) {
        return None;
    }
    let goal = by_key.as_ref().map_or(Goal::MeetCondition, |_| Goal::Both);
    let axes = by_key.unwrap_or(by_condition);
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
            usual_ranges: read.usual_ranges,
            key_extent: axes.extent,
            anchors: axes.anchors,
            axes: axes.inputs,
            limits,
            ranges: read.ranges,
            far_bands: read.far_bands,
        },
    })
}

fn is_better(
    join: &Join<'_>,
    askers: &Sample,
    by_condition: &Axes,
    by_key: Option<&Axes>,
    forced: Option<Strategy>,
    resources: Resources<'_>,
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
            axes::share_of_shapes(join, &askers.probes, resources.pool),
        );
        own * 2.0 < of_shapes && (of_shapes - own) * join.query.elements as f64 > FEW_CANDIDATES
    };
    let has_uneven_reach = probe.has(Shape::Reach) && join.padding.is_none();
    let is_tighter = !by_condition.inputs.is_empty()
        && (has_uneven_reach || !probe.has(Shape::Region) || saves_much());
    let matches = by_condition.share * join.query.elements as f64;
    match forced {
        Some(Strategy::Aggregate) if join.summarise.is_some() => false,
        Some(Strategy::Prune) => is_tighter || !can_prune,
        Some(Strategy::Nearest) if probe.origin.is_some() => is_tighter && by_key.is_some(),
        Some(Strategy::Nearest) if is_key_new => true,
        _ if join.summarise.is_some() && matches > MANY_MATCHES => false,
        _ if probe.origin.is_some() && by_key.is_none() => false,
        _ => {
            let confines_key = is_key_new && by_key.is_some_and(|it| !it.inputs.is_empty());
            is_tighter || (confines_key && matches > FEW_MATCHES)
        }
    }
}

impl<'a> Trial<'a> {
    fn new(
        graph: Arc<Graph>,
        closures: FormulaInputs<'a>,
        askers: &'a [Values],
        rows: usize,
    ) -> Self {
        let mut trial = Self {
            graph: Arc::clone(&graph),
            put_element: closures.element,
            element_inputs: graph.inputs_of(Party::Element),
            asker_inputs: graph.inputs_of(Party::Asker),
            askers,
            elements: Vec::new(),
            has_hopeless_elements: false,
            outcomes: graph.outcomes(),
        };
        let read = |row: usize| {
            let mut slots = graph.slots(Party::Element);
            (closures.element)(row as u32, &mut slots).then(|| graph.values(Party::Element, &slots))
        };
        let mut elements: Vec<Values> = sample(rows, SAMPLED_ELEMENTS, read).collect();
        let sampled = elements.len();
        let mut is_hopeful = Vec::with_capacity(sampled);
        trial.outcomes.with_lanes(|machine| {
            trial.admit_any_asker(|input, range| machine.fill(input, range));
            for chunk in elements.chunks(LANES) {
                for (lane, values) in chunk.iter().enumerate() {
                    for &input in &trial.element_inputs {
                        machine.set(input, lane, Interval::of(values[input]));
                    }
                }
                machine.run();
                is_hopeful.extend((0..chunk.len()).map(|lane| machine.result(0, lane).can_hold()));
            }
        });
        let mut is_hopeful = is_hopeful.into_iter();
        elements.retain(|_| is_hopeful.next() == Some(true));
        trial.has_hopeless_elements = elements.len() < sampled;
        trial.elements = elements;
        trial
    }

    fn admit_any_asker(&self, mut set: impl FnMut(usize, Interval)) {
        for &input in &self.asker_inputs {
            set(input, self.graph.inputs[input].arithmetic.range());
        }
    }

    /// The range of each of the element's inputs in the sample, less a `trim` of it at each end.
    fn ranges(&self, trim: f64) -> Vec<Interval> {
        let range = |input: usize| {
            let values = self.elements.iter().map(|values| values[input]);
            let mut values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
            values.sort_unstable_by(f64::total_cmp);
            let last = values.len().checked_sub(1)?;
            let (low, high) = (last as f64 * trim, last as f64 * (1.0 - trim));
            Some(Interval::new(values[low as usize], values[high as usize]))
        };
        let mut ranges = vec![Interval::ANY; self.graph.inputs.len()];
        for &input in &self.element_inputs {
            ranges[input] = range(input).unwrap_or(Interval::ANY);
        }
        ranges
    }

    /// Runs `program` for each sampled asker, and gives what `result` makes of its lane.
    fn for_askers<T>(
        &self,
        program: &Program,
        ranges: &[Interval],
        thresholds: Option<&[f64]>,
        result: impl Fn(&Machine<'_, 16>, usize) -> T,
    ) -> Vec<T> {
        let mut results = Vec::with_capacity(self.askers.len());
        program.with_lanes(|machine| {
            (self.element_inputs.iter()).for_each(|&input| machine.fill(input, ranges[input]));
            for chunk in self.askers.chunks(LANES) {
                for (lane, values) in chunk.iter().enumerate() {
                    for &input in &self.asker_inputs {
                        machine.set(input, lane, Interval::of(values[input]));
                    }
                    let threshold = thresholds.map(|all| all[results.len() + lane]);
                    machine.set_threshold(lane, threshold.unwrap_or(f64::INFINITY));
                }
                machine.run();
                results.extend((0..chunk.len()).map(|lane| result(machine, lane)));
            }
        });
        results
    }

    /// For each sampled asker, a key that only its best few elements beat.
    fn good_keys(&self, ranges: &[Interval]) -> Vec<f64> {
        self.for_askers(&self.outcomes, ranges, None, |machine, lane| {
            machine.result(1, lane).near_low_end()
        })
    }

    /// A program for the boxes of the condition, less what does not help any sampled asker.
    fn short_limits(&self, axes: &[usize], ranges: &[Interval]) -> Program {
        let limits = self.graph.limits(Goal::MeetCondition, axes);
        if limits.steps() <= SHORT_PROGRAM {
            return limits;
        }
        let runs = self.for_askers(&limits, ranges, None, |it, lane| it.registers(lane));
        limits.shortened(&runs, &Vec::from_iter(axes.iter().map(|&it| ranges[it])))
    }

    /// Shrinks the sampled askers' `boxes` by what a search would cut out of them.
    fn cut(&self, boxes: &mut [Bounds], limits: &Program, axes: &Axes, read: &Banded) {
        for (bounds, asker) in boxes.iter_mut().zip(self.askers) {
            let spanned = Pieces::spanned(bounds, &read.points.bounds, axes.extent);
            if !spanned.contains(&true) {
                continue;
            }
            limits.with_lanes(|machine| {
                (self.element_inputs.iter()).for_each(|&it| machine.fill(it, read.ranges[it]));
                (self.asker_inputs.iter())
                    .for_each(|&it| machine.fill(it, Interval::of(asker[it])));
                *bounds = Pieces::of(bounds, spanned, &axes.inputs, machine).pushed_together();
            });
        }
    }

    /// Each sampled asker's box, by a program of limits.
    fn boxes(
        &self,
        limits: &Program,
        ranges: &[Interval],
        thresholds: Option<&[f64]>,
    ) -> Vec<Bounds> {
        self.for_askers(limits, ranges, thresholds, |it, lane| {
            box_in(it, limits.results(), lane)
        })
    }
}
