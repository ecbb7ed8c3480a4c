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
    fn hash(&self, first: u32, of: Comparison, hashes: &mut [Option<u64>]) {
        match self.keyed {
            Some(keyed) => keyed.hash(first, of, hashes),
            None => hashes.fill(None),
        }
    }

    fn describe(&self, first: u32, entries: &mut [Entry]) -> Summary {
        let mut lanes = InputLanes::new(&self.trial.graph, Party::Element);
        let mut ranges = vec![Interval::EMPTY; self.others.len()];
        for (start, entries) in (first..).step_by(LANES).zip(entries.chunks_mut(LANES)) {
            let (rows, mut passes) = (start..start + entries.len() as u32, [false; LANES]);
            for ((row, inputs), passes) in rows.zip(&mut lanes.lanes).zip(&mut passes) {
                *passes = (self.trial.put_element)(row, inputs);
            }
            let (columns, fits) = self.positions(&lanes);
            let (mut placed, mut count) = ([0; LANES], 0);
            // An element that its shapes cannot place has no key either.
            let mut keys = [Some(0); LANES];
            if let Some(keyed) = self.keyed {
                keyed.hash(start, Comparison::Key, &mut keys[..entries.len()]);
            }
            for (lane, entry) in entries.iter_mut().enumerate() {
                *entry = if !passes[lane] {
                    Entry::SKIPPED
                } else if fits[lane] && keys[lane].is_some() {
                    (placed[count], count) = (lane, count + 1);
                    Entry::at(per_axis(|axis| columns[axis][lane]))
                } else {
                    Entry::UNINDEXED
                };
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
        Summary::of(entries)
    }

    fn ranges(&self) -> Vec<Interval> {
        self.lock().clone()
    }
}
