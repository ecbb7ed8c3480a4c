//! Tries a formula on a sample of the askers and elements.

use std::sync::Arc;

use super::axes::Axes;
use super::bands::Banded;
use crate::exec::{LANES, Pieces, box_in};
use crate::formula::{Goal, Graph, Inputs, Interval, Machine, Party, Program};
use crate::query::FormulaInputs;
use crate::shape::Bounds;
use crate::support::sample::sample;

const SAMPLED_ELEMENTS: usize = 64;
/// A program with at most this many steps is not worth shortening.
const SHORT_PROGRAM: usize = 24;

/// The values of a formula's inputs for one entity, by number. The other party's are zero.
pub type Values = Vec<f64>;

/// A formula, with a few askers and elements to try it on.
pub(super) struct Trial<'a> {
    pub graph: Arc<Graph>,
    /// Puts the inputs of the element in a row, if it passes the filters.
    pub put_element: &'a (dyn Fn(u32, &mut Inputs<'_>) -> bool + Sync),
    pub element_inputs: Vec<usize>,
    pub asker_inputs: Vec<usize>,
    pub askers: &'a [Values],
    /// Only those that some asker could find.
    pub elements: Vec<Values>,
    /// Whether the sample had others.
    pub has_hopeless_elements: bool,
    pub outcomes: Program,
}

impl<'a> Trial<'a> {
    pub fn new(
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

    pub fn admit_any_asker(&self, mut set: impl FnMut(usize, Interval)) {
        for &input in &self.asker_inputs {
            set(input, self.graph.inputs[input].arithmetic.range());
        }
    }

    /// Gives all lanes the inputs of one asker.
    pub fn put_asker(&self, asker: &Values, machine: &mut Machine<'_, LANES>) {
        (self.asker_inputs.iter()).for_each(|&it| machine.fill(it, Interval::of(asker[it])));
    }

    /// The range of each of the element's inputs in the sample, less a `trim` of it at each end.
    pub fn ranges(&self, trim: f64) -> Vec<Interval> {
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
    pub fn for_askers<T>(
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
    pub fn good_keys(&self, ranges: &[Interval]) -> Vec<f64> {
        let mut keys = self.for_askers(&self.outcomes, ranges, None, |it, lane| it.result(1, lane));
        // Intervals may put the worst key much too high, so some real ones stand in for it.
        let mut ranges = keys.iter_mut();
        self.for_some_pairs(&self.element_inputs, |machine, lanes| {
            let real = (0..lanes).map(|lane| machine.result(1, lane).high);
            let worst = real
                .filter(|it| it.is_finite())
                .fold(f64::NEG_INFINITY, f64::max);
            if let Some(range) = ranges.next().filter(|range| worst > range.low) {
                range.high = range.high.min(worst);
            }
        });
        keys.into_iter().map(Interval::near_low_end).collect()
    }

    /// About what share of the pairs fails the condition whatever the element's other inputs are.
    pub fn share_ruled_out_by(&self, inputs: &[usize]) -> f64 {
        let (mut failing, mut all) = (0, 0);
        self.for_some_pairs(inputs, |machine, lanes| {
            failing += (0..lanes)
                .filter(|&it| !machine.result(0, it).can_hold())
                .count();
            all += lanes;
        });
        failing as f64 / all.max(1) as f64
    }

    /// Works out the outcomes for each sampled asker, with some elements in the first lanes, and
    /// calls `visit` with how many. Of those elements, only the `known` inputs count.
    fn for_some_pairs(&self, known: &[usize], mut visit: impl FnMut(&Machine<'_, LANES>, usize)) {
        let elements = (self.elements.iter()).step_by(self.elements.len().div_ceil(LANES).max(1));
        self.outcomes.with_lanes(|machine| {
            for &input in &self.element_inputs {
                machine.fill(input, self.graph.inputs[input].arithmetic.range());
            }
            for (lane, values) in elements.clone().enumerate() {
                (known.iter()).for_each(|&it| machine.set(it, lane, Interval::of(values[it])));
            }
            for asker in self.askers {
                self.put_asker(asker, machine);
                machine.run();
                visit(machine, elements.len());
            }
        });
    }

    /// A program for the boxes of the condition, less what does not help any sampled asker.
    pub fn short_limits(&self, axes: &[usize], ranges: &[Interval]) -> Program {
        let limits = self.graph.limits(Goal::MeetCondition, axes);
        if limits.steps() <= SHORT_PROGRAM {
            return limits;
        }
        let runs = self.for_askers(&limits, ranges, None, |it, lane| it.registers(lane));
        limits.shortened(&runs, &Vec::from_iter(axes.iter().map(|&it| ranges[it])))
    }

    /// Shrinks the sampled askers' `boxes` by what a search would cut out of them.
    pub fn cut(&self, boxes: &mut [Bounds], limits: &Program, axes: &Axes, read: &Banded) {
        for (bounds, asker) in boxes.iter_mut().zip(self.askers) {
            let spanned = Pieces::spanned(bounds, &read.points.bounds, axes.extent);
            if !spanned.contains(&true) {
                continue;
            }
            limits.with_lanes(|machine| {
                (self.element_inputs.iter()).for_each(|&it| machine.fill(it, read.ranges[it]));
                self.put_asker(asker, machine);
                *bounds = Pieces::of(bounds, spanned, &axes.inputs, machine).pushed_together();
            });
        }
    }

    /// Each sampled asker's box, by a program of limits.
    pub fn boxes(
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
