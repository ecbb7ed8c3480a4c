//! Totals over large boxes in two dimensions, in `log n` for each asker.
//!
//! Each box is cut in two at one of a few *seams* across the first axis. Sweeping away from a seam,
//! elements are added to a tree of totals over the second axis, and each half is read off when the
//! sweep has reached its far side. Nothing is ever subtracted from a total.

mod leaves;
mod range_tree;
mod rank_box;
mod rank_space;
mod ranking;
mod seams;
mod side;
mod totals;

use std::sync::{Mutex, PoisonError};

pub use self::rank_space::RankSpace;
pub(crate) use self::totals::{Settle, sweep};
use super::aggregate::Aggregate;
use super::build_side::IndexedSide;
use super::lanes::{Batch, LANES, ProbePart, Prober, Work};
use super::statistics::ANY_INDEX;
use super::{Build, Executor, Join, Mode, Operator, Statistics, Strategy, Visitor};
use crate::index::{Exclusions, IndexUse, Quantiser, Resources, Run, SKIPPED, Sorted, places_in};
use crate::query::Query;
use crate::shape::{DIMS, Probe};
use crate::support::sort::sort_few;
use crate::support::threads::Threads;

const SWEPT_ELEMENT: f64 = 85.0;
const SWEPT_ASKER: f64 = 200.0;

/// A class with fewer askers, or more elements per asker, does not repay sorting its elements.
const LEAST_ASKERS: usize = 64;
const MOST_ELEMENTS_PER_ASKER: usize = 16;

/// Askers are sorted into strips of at least this many on average.
const STRIP_ASKERS: usize = 256;
const MOST_STRIPS: usize = 128;

pub struct Sweep;

impl Operator for Sweep {
    fn strategy(&self) -> Strategy {
        Strategy::Aggregate
    }

    fn applies(&self, join: &Join<'_>, mode: Mode) -> bool {
        mode == Mode::Lanes
            && Aggregate.applies(join, mode)
            && join.probe.as_ref().is_some_and(Probe::is_box)
    }

    fn cost(&self, stats: &Statistics, _: Mode) -> f64 {
        if stats.dims != 2 || stats.stray_share > 0.0 {
            return f64::INFINITY;
        }
        let classes = stats.runs / stats.class_size();
        let fringe = stats.unindexed * stats.tile_step() / LANES as f64;
        classes * (ANY_INDEX + stats.selected() * SWEPT_ELEMENT)
            + stats.runs * (SWEPT_ASKER + fringe)
    }

    fn build(&self, join: &Join<'_>, build: &mut Build<'_>) -> Box<dyn Executor> {
        let side = build.take_side();
        let mut axes: [usize; DIMS] = std::array::from_fn(|axis| axis);
        sort_few(&mut axes, |&axis| side.extent[axis].is_infinite());
        let side = build.index(join, side, IndexUse::PARTS);
        Box::new(SweepExecutor {
            exclusions: Exclusions::new(&side.index, &side.keys, &side.probe, build.resources),
            axes: [axes[0], axes[1]],
            side,
        })
    }

    /// It leaves out narrow boxes, boxes with many elements on one side, and small classes.
    fn is_partial(&self) -> bool {
        true
    }

    fn batch_label(&self) -> &'static str {
        "by a sweep"
    }
}

struct SweepExecutor {
    side: IndexedSide,
    exclusions: Exclusions,
    /// The two axes that the boxes limit. The sweep moves along the first.
    axes: [usize; 2],
}

impl SweepExecutor {
    /// Each class is roughly in order along the sweep, so that later passes read memory in order.
    fn askers_by_class(&self, prober: Prober<'_>, resources: Resources<'_>) -> Sorted {
        let (askers, Resources { pool, threads }) = (prober.askers.list(resources), resources);
        let (classes, axis) = (self.side.keys.classes(), self.axes[0]);
        let strips = (askers.len() / classes.max(1) / STRIP_ASKERS).clamp(1, MOST_STRIPS);
        let room = self.side.index.points().room();
        let quantiser = Quantiser::new(room.low[axis], room.extent(axis), strips as u32);
        let size = threads.chunk_for(askers.len());
        let class_of = pool.fill(threads, askers.len(), size, |first, classes| {
            let classes = classes.fill(SKIPPED);
            let askers = &askers[first..][..classes.len()];
            prober.map(askers, ProbePart::Bounds, classes, |it| {
                let strip = quantiser.cell(it.bounds.low[axis] * 0.5 + it.bounds.high[axis] * 0.5);
                it.class
                    .map_or(SKIPPED, |class| class * strips as u32 + strip)
            });
        });
        let mut sorted = Sorted::new(&class_of, classes * strips, resources);
        sorted.starts = pool.tabulate(threads, classes + 1, |class| sorted.starts[class * strips]);
        threads.each_cheap(&mut sorted.rows, |_, at| *at = askers[*at as usize]);
        sorted
    }
}

/// Classes run side by side. One that is about a thread's share of all askers, or less, is ranked by one
/// thread, in whose cache it then stays.
fn resources_of_class(askers: usize, all_askers: usize, resources: Resources<'_>) -> Resources<'_> {
    match askers * resources.threads.count() <= all_askers + all_askers / 4 {
        true => Resources {
            threads: Threads::ONE,
            ..resources
        },
        false => resources,
    }
}

impl Executor for SweepExecutor {
    fn run(&self, query: &Query<'_>, visitor: &mut dyn Visitor) -> u64 {
        self.side.with_probe(query, |probe, selection| {
            self.side.visit_region(query, probe, selection, visitor)
        })
    }

    fn rows(&self) -> Option<&[u32]> {
        Some(self.side.index.rows())
    }

    fn run_batch(&self, batch: &Batch<'_>) -> Work {
        let (IndexedSide { index, keys, .. }, resources) = (&self.side, batch.resources);
        let prober = batch.prober(keys);
        let sorted = self.askers_by_class(prober, resources);
        let mut classes: Vec<_> = (0..keys.classes())
            .map(|class| (class as u32, sorted.of(class)))
            .filter(|(_, askers)| askers.len() >= LEAST_ASKERS)
            .collect();
        let all = Mutex::new(Work::default());
        resources
            .threads
            .each(&mut classes, |_, &mut (class, askers)| {
                let selection = keys.selection_of(class);
                let places: Vec<Run> = selection
                    .parts()
                    .map(|part| index.places_of(part))
                    .collect();
                let elements = places_in(&places) as usize;
                if (1..=askers.len() * MOST_ELEMENTS_PER_ASKER).contains(&elements) {
                    let resources = resources_of_class(askers.len(), sorted.rows.len(), resources);
                    let work =
                        batch.sweep(&RankSpace::new(self, prober, askers, &places, resources));
                    all.lock().unwrap_or_else(PoisonError::into_inner).add(work);
                }
            });
        all.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
