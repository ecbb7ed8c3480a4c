//! Reads the elements of a loop with a formula.

use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Trial;
use crate::exec::{Join, LANES};
use crate::formula::{InputLanes, Interval, Party};
use crate::index::{
    Comparison, Elements, Entry, Indexes, LabelParts, Reading, Resources, Source, SourceName,
    Summary,
};
use crate::planner::measure;
use crate::shape::{DIMS, Period, Probe, Shape, per_axis};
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
    let others = (trial.element_inputs.iter()).filter(|input| !axes.contains(input));
    let placed = Placed {
        trial,
        axes,
        others: others.copied().collect(),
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
        label_parts: LabelParts::WhereUseful,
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

    /// The coordinates in each lane, and whether an index can place them.
    #[inline(always)]
    fn positions(&self, lanes: &InputLanes<'_>) -> ([[f64; LANES]; DIMS], [bool; LANES]) {
        let graph = &self.trial.graph;
        let (mut columns, mut fits) = ([[0.0; LANES]; DIMS], [true; LANES]);
        for (column, &input) in columns.iter_mut().zip(self.axes) {
            let largest = graph.inputs[input].arithmetic.largest_coordinate();
            *column = lanes.values(input);
            (fits.iter_mut().zip(column)).for_each(|(fits, at)| *fits &= at.abs() < largest);
        }
        for offset in graph.offsets.iter().flatten() {
            let ways = lanes.values(offset.input);
            (fits.iter_mut().zip(ways)).for_each(|(fits, way)| *fits &= !way.is_nan());
        }
        (columns, fits)
    }
}

impl Elements for Placed<'_> {
    fn hash(&self, row: u32, of: Comparison) -> Option<u64> {
        self.keyed?.hash(row, of)
    }

    fn describe(&self, first: usize, mut entries: Filler<'_, Entry>) -> Summary {
        let mut lanes = InputLanes::new(&self.trial.graph, Party::Element);
        let (mut summary, mut ranges) = (Summary::EMPTY, vec![Interval::EMPTY; self.others.len()]);
        let end = first + entries.room();
        for start in (first..end).step_by(LANES) {
            let (rows, mut passes) = (start as u32..end.min(start + LANES) as u32, [false; LANES]);
            for ((row, inputs), passes) in rows.clone().zip(&mut lanes.lanes).zip(&mut passes) {
                *passes = (self.trial.put_element)(row, inputs);
            }
            let (columns, fits) = self.positions(&lanes);
            let (mut placed, mut count) = ([0; LANES], 0);
            for (lane, row) in (0..LANES).zip(rows) {
                // An element that its shapes cannot place has no key either.
                let has_key =
                    || (self.keyed).is_none_or(|it| it.hash(row, Comparison::Key).is_some());
                let entry = if !passes[lane] {
                    Entry::SKIPPED
                } else if fits[lane] && has_key() {
                    (placed[count], count) = (lane, count + 1);
                    Entry::at(per_axis(|axis| columns[axis][lane]))
                } else {
                    Entry::UNINDEXED
                };
                summary.note(&entry);
                entries.push(entry);
            }
            for (range, &input) in ranges.iter_mut().zip(&self.others) {
                let mut values = lanes.values(input);
                if count < LANES {
                    values = placed.map(|lane| values[lane]);
                }
                *range = range.with_all(&values[..count]);
            }
        }
        let mut all = self.lock();
        for (range, &input) in ranges.into_iter().zip(&self.others) {
            all[input] = all[input].hull(range);
        }
        summary
    }

    fn ranges(&self) -> Vec<Interval> {
        self.lock().clone()
    }
}
