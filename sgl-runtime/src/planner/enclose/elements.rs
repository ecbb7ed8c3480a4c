//! Reads the elements of a loop with a formula.

use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Trial;
use crate::exec::Join;
use crate::formula::{Inputs, Interval, Party};
use crate::index::{
    Comparison, Elements, Entry, Indexes, Reading, Resources, Source, SourceName, Summary,
};
use crate::planner::measure;
use crate::shape::{DIMS, Period, Position, Probe, Shape, per_axis};
use crate::support::buffer::Filler;

/// The elements, with some inputs of the formula as their coordinates.
struct Placed<'a> {
    trial: &'a Trial<'a>,
    axes: &'a [usize],
    others: Vec<usize>,
    /// The elements as the loop's shapes see them, if those have a key or a label.
    keyed: Option<&'a dyn Elements>,
    /// By input. Only those of `others` are filled in.
    ranges: Mutex<Vec<Interval>>,
}

/// `None` if the loop has no formula.
pub(super) fn read(
    trial: &Trial<'_>,
    axes: &[usize],
    join: &Join<'_>,
    probe: &Probe,
    indexes: &mut Indexes,
    resources: Resources<'_>,
) -> Option<Reading> {
    let (query, shapes) = (join.query, join.query.shapes?);
    let mut others = trial.element_inputs.clone();
    others.retain(|input| !axes.contains(input));
    let placed = Placed {
        trial,
        axes,
        others,
        keyed: (probe.has(Shape::Key) || probe.has(Shape::Label)).then_some(shapes.elements),
        ranges: Mutex::new(vec![Interval::EMPTY; trial.graph.inputs.len()]),
    };
    let site = ptr::from_ref(query.site).addr();
    let source = Source {
        entity: query.entity_type,
        name: SourceName::Formula(
            site,
            per_axis(|axis| axes.get(axis).copied()),
            trial.graph.offsets,
        ),
        period: Period::NONE,
        fields: query.formula?.terms.element_fields,
        rows: query.elements,
        elements: &placed,
        columns: query.element_columns,
    };
    let read = || measure::read(&source, shapes, probe, resources);
    Some(indexes.reading(&source, resources, read))
}

impl Placed<'_> {
    fn lock(&self) -> MutexGuard<'_, Vec<Interval>> {
        self.ranges.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` if no index can place it.
    #[inline(always)]
    fn position(&self, slots: &Inputs<'_>) -> Option<Position> {
        let (graph, mut is_indexable) = (&self.trial.graph, true);
        let mut position = [0.0; DIMS];
        for (coordinate, &input) in position.iter_mut().zip(self.axes) {
            *coordinate = graph.value(input, slots);
            is_indexable &= coordinate.abs() < graph.inputs[input].arithmetic.largest_coordinate();
        }
        for offset in graph.offsets.iter().map_while(|it| *it) {
            is_indexable &= !graph.value(offset.input, slots).is_nan();
        }
        is_indexable.then_some(position)
    }
}

impl Elements for Placed<'_> {
    fn hash(&self, row: u32, of: Comparison) -> Option<u64> {
        self.keyed?.hash(row, of)
    }

    fn describe(&self, first: usize, entries: Filler<'_, Entry>) -> Summary {
        let (graph, entries) = (&self.trial.graph, entries.fill(Entry::SKIPPED));
        let mut slots = graph.slots(Party::Element);
        let mut ranges = vec![Interval::EMPTY; self.others.len()];
        for (row, entry) in (first as u32..).zip(&mut *entries) {
            if !(self.trial.put_element)(row, &mut slots) {
                continue;
            }
            // An element that its shapes cannot place has no key either.
            let has_key = (self.keyed).is_none_or(|it| it.hash(row, Comparison::Key).is_some());
            let Some(position) = self.position(&slots).filter(|_| has_key) else {
                *entry = Entry::UNINDEXED;
                continue;
            };
            *entry = Entry::at(position);
            for (range, &input) in ranges.iter_mut().zip(&self.others) {
                *range = range.with(graph.value(input, &slots));
            }
        }
        let mut all = self.lock();
        for (range, &input) in ranges.into_iter().zip(&self.others) {
            all[input] = all[input].hull(range);
        }
        Summary::of(entries)
    }

    fn ranges(&self) -> Vec<Interval> {
        self.lock().clone()
    }
}
