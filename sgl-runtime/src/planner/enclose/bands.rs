//! Sorts the elements of a loop with a formula into bands, by how far away they can be found from.
//! One boss that everyone sees must not widen everyone's box for the rest.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::Trial;
use crate::exec::{Band, LANES, box_in};
use crate::formula::{Goal, Interval, Party, Program};
use crate::index::{Entry, Keys, Points, Reading, Resources};
use crate::planner::gauge::{EVEN_VOLUME, Gauge};
use crate::shape::{Bounds, per_axis};
use crate::support::buffer::Buffer;
use crate::support::sample::median;

/// The greatest volume of a box in each band but the last, as a multiple of the usual one.
const VOLUMES: [f64; 3] = [EVEN_VOLUME, 48.0, 768.0];
const BANDS: usize = VOLUMES.len() + 1;
/// For an element that no asker can find.
const NO_BAND: u8 = u8::MAX;
/// Every asker tests a band of at most this many, which is quicker than an index.
const FEW: usize = 24;

pub struct Banded {
    pub points: Arc<Points>,
    pub keys: Arc<Keys>,
    pub ranges: Vec<Interval>,
    pub usual_ranges: Vec<Interval>,
    pub far_bands: Vec<Band>,
    /// About how many elements of the far bands are in an asker's boxes.
    pub far_candidates: f64,
}

/// How many elements a band has, and the ranges of their inputs.
#[derive(Clone)]
struct Census {
    count: usize,
    ranges: Vec<Interval>,
}

impl Census {
    fn new(trial: &Trial<'_>) -> Self {
        Self {
            count: 0,
            ranges: vec![Interval::EMPTY; trial.graph.inputs.len()],
        }
    }

    fn add(&mut self, other: &Self) {
        self.count += other.count;
        (self.ranges.iter_mut().zip(&other.ranges)).for_each(|(own, more)| *own = own.hull(*more));
    }
}

struct Sorter<'a> {
    trial: &'a Trial<'a>,
    axes: &'a [usize],
    limits: Program,
    /// For each sampled asker, the key that an element has to beat, if that decides the bands.
    thresholds: Option<Vec<f64>>,
    resources: Resources<'a>,
}

pub(super) fn sort(
    trial: &Trial<'_>,
    axes: &[usize],
    reading: Reading,
    resources: Resources<'_>,
) -> Banded {
    let Reading {
        points,
        keys,
        mut ranges,
    } = reading;
    for (axis, &input) in axes.iter().enumerate() {
        ranges[input] = Interval::new(points.bounds.low[axis], points.bounds.high[axis]);
    }
    let mut usual_ranges = trial.ranges(0.5);
    axes.iter()
        .for_each(|&axis| usual_ranges[axis] = ranges[axis]);

    let gauge = Gauge::new(&points, axes.len());
    let sorter_for = |goal| Sorter {
        trial,
        axes,
        limits: trial.graph.limits(goal, axes),
        thresholds: (goal != Goal::MeetCondition).then(|| trial.good_keys(&usual_ranges)),
        resources,
    };
    let is_even_for = |sorter: &Sorter<'_>| {
        let volume = |ranges| gauge.usual_volume(&sorter.boxes(ranges));
        volume(&ranges) <= volume(&usual_ranges) * EVEN_VOLUME
    };
    let mut sorter = sorter_for(Goal::MeetCondition);
    let mut is_even = is_even_for(&sorter);
    // A large element can also win a search from far away.
    if is_even && trial.graph.has_key() {
        sorter = sorter_for(Goal::Win);
        is_even = is_even_for(&sorter);
    }
    let mut read = Banded {
        points,
        keys,
        ranges,
        usual_ranges,
        far_bands: Vec::new(),
        far_candidates: 0.0,
    };
    if is_even && !trial.has_hopeless_elements {
        return read;
    }
    let usual_boxes = sorter.boxes(&read.usual_ranges);
    let usual = gauge.usual_volume(&usual_boxes);
    if let Some(asker) = usual_boxes.iter().position(|it| gauge.volume(it) == usual) {
        let band_of = |bounds: &Bounds| {
            let volume = if is_even { 0.0 } else { gauge.volume(bounds) };
            VOLUMES
                .iter()
                .filter(|&&most| volume > usual * most)
                .count() as u8
        };
        let (bands, censuses) = sorter.sort(&read, asker, band_of);
        sorter.split(&mut read, &bands, censuses, &gauge);
    }
    read
}

impl Sorter<'_> {
    /// Where each sampled asker would look for elements with these ranges.
    fn boxes(&self, ranges: &[Interval]) -> Vec<Bounds> {
        (self.trial).boxes(&self.limits, ranges, self.thresholds.as_deref())
    }

    /// Each row's band, by the box in which the sampled `asker` would look for an element like it.
    fn sort(
        &self,
        read: &Banded,
        asker: usize,
        band_of: impl Fn(&Bounds) -> u8 + Sync,
    ) -> (Buffer<u8>, Vec<Census>) {
        let (trial, entries) = (self.trial, &*read.points.entries);
        let (graph, element, Resources { pool, threads }) =
            (&trial.graph, trial.put_element, self.resources);
        let threshold = (self.thresholds.as_ref()).map_or(f64::INFINITY, |all| all[asker]);
        let asker = &trial.askers[asker];
        let empty = vec![Census::new(trial); BANDS];
        let all = Mutex::new(empty.clone());
        let mut bands = pool.tabulate(threads, entries.len(), |_| NO_BAND);
        threads.chunks(
            &mut bands,
            threads.chunk_for(entries.len()),
            |first, bands| {
                let (mut censuses, mut slots) = (empty.clone(), graph.slots(Party::Element));
                self.limits.with_lanes(|limits| {
                    trial.outcomes.with_lanes(|outcomes| {
                        trial.admit_any_asker(|input, range| outcomes.fill(input, range));
                        trial.put_asker(asker, limits);
                        self.axes
                            .iter()
                            .for_each(|&it| limits.fill(it, read.ranges[it]));
                        (0..LANES).for_each(|lane| limits.set_threshold(lane, threshold));
                        let mut rows =
                            (first..first + bands.len()).filter(|&row| entries[row].is_indexable());
                        let mut chunk = Vec::with_capacity(LANES);
                        loop {
                            chunk.clear();
                            chunk.extend(rows.by_ref().take(LANES));
                            if chunk.is_empty() {
                                return;
                            }
                            for (lane, &row) in chunk.iter().enumerate() {
                                element(row as u32, &mut slots);
                                for &input in &trial.element_inputs {
                                    let value = Interval::of(graph.value(input, &slots));
                                    outcomes.set(input, lane, value);
                                    if !self.axes.contains(&input) {
                                        limits.set(input, lane, value);
                                    }
                                }
                            }
                            limits.run();
                            if trial.has_hopeless_elements {
                                outcomes.run();
                            }
                            for (lane, &row) in chunk.iter().enumerate() {
                                if trial.has_hopeless_elements
                                    && !outcomes.result(0, lane).can_hold()
                                {
                                    continue;
                                }
                                let band = band_of(&box_in(limits, self.axes.len(), lane));
                                let census = &mut censuses[usize::from(band)];
                                (bands[row - first], census.count) = (band, census.count + 1);
                                for &input in &trial.element_inputs {
                                    census.ranges[input] =
                                        census.ranges[input].hull(outcomes.get(input, lane));
                                }
                            }
                        }
                    })
                });
                let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
                all.iter_mut()
                    .zip(&censuses)
                    .for_each(|(all, more)| all.add(more));
            },
        );
        (
            bands,
            all.into_inner().unwrap_or_else(PoisonError::into_inner),
        )
    }

    /// Leaves the first band in `read.points`, and makes the others its far bands.
    fn split(&self, read: &mut Banded, bands: &[u8], mut censuses: Vec<Census>, gauge: &Gauge) {
        let (all, counts) = (
            Arc::clone(&read.points),
            Vec::from_iter(censuses.iter().map(|it| it.count)),
        );
        let points_of = |wanted: usize| {
            let place = |rows: Range<usize>, entries: &mut [Entry]| {
                for (row, entry) in rows.zip(entries) {
                    let (band, known) = (usize::from(bands[row]), all.entries[row]);
                    if band == wanted || (wanted == 0 && !known.is_indexable()) {
                        *entry = known;
                    } else if wanted == 0 && counts.get(band).is_some_and(|&count| count <= FEW) {
                        *entry = Entry::UNINDEXED;
                    }
                }
            };
            Arc::new(Points::placed_by(
                bands.len(),
                all.parts,
                place,
                self.resources,
            ))
        };
        read.points = points_of(0);
        read.ranges = std::mem::take(&mut censuses[0].ranges);
        for (band, Census { count, ranges }) in censuses.into_iter().enumerate().skip(1) {
            if count > FEW {
                let boxes = self.boxes(&ranges);
                read.far_candidates +=
                    count as f64 * gauge.usual_volume(&boxes) / gauge.volume(&Bounds::ALL);
                let side = |axis| {
                    median(
                        boxes
                            .iter()
                            .map(|it| it.extent(axis))
                            .filter(|&it| it > 0.0),
                    )
                };
                read.far_bands.push(Band {
                    points: points_of(band),
                    extent: per_axis(|axis| side(axis).unwrap_or(f64::INFINITY)),
                    ranges,
                });
            }
        }
    }
}
