//! Turns a loop that sends to its elements round: the lanes are elements, and each adds up what the
//! askers near it send. No two threads then write to one target.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::answer::{Candidates, Folds, Probes};
use super::batch::{Batch, Work};
use super::finder::Finder;
use super::fold::{Candidate, Folding};
use super::probes::{LaneProbe, ProbePart};
use crate::combine::LaneAccumulators;
use crate::exec::build_side::IndexedSide;
use crate::exec::{Executor, Visitor};
use crate::formula::InputLanes;
use crate::index::{Entry, Index, Keys, Points, Resources};
use crate::query::{Query, Rows};
use crate::shape::{Bounds, DIMS, Position, greater, per_axis};
use crate::support::buffer::{Buffer, Filler};

/// An asker whose box is this many times the usual one is tested by every element.
const WIDEST: f64 = 3.0;
/// With more such askers than this, they are left to send for themselves.
const MOST_UNINDEXED: usize = 64;

/// A kernel with elements in its lanes. `Asker` is what it reads of an asker, with its locals.
pub trait Gathers<A: LaneAccumulators, Asker, Locals>: Probes<Locals> {
    fn gather_askers(
        &self,
        rows: Rows<'_>,
        locals: &[Locals],
        askers: Filler<'_, Candidate<Asker>>,
    );
    /// Runs the body for one tile of elements.
    fn fold_elements(&self, elements: &[u32], folding: Folding<'_, A, Asker>) -> u64;
}

/// Shows such a kernel to a batch, whose askers are then the elements.
pub(super) struct Transposed<'a, A, Asker, Locals> {
    pub program: &'a dyn Gathers<A, Asker, Locals>,
    pub locals: &'a [Locals],
}

/// The executor of a transposed loop works out the boxes itself.
impl<A: LaneAccumulators, Asker, Locals: Sync> Probes<()> for Transposed<'_, A, Asker, Locals> {
    fn probe(&self, _: &[u32], _: &[()], _: &Keys, _: ProbePart, _: &mut [LaneProbe]) {}
    fn inputs(&self, _: &[u32], _: &[()], _: &mut InputLanes<'_>) {}
}

impl<A: LaneAccumulators, Asker, Locals: Sync> Candidates<Asker, ()>
    for Transposed<'_, A, Asker, Locals>
{
    fn gather(&self, rows: Rows<'_>, candidates: Filler<'_, Candidate<Asker>>) {
        self.program.gather_askers(rows, self.locals, candidates);
    }
}

impl<A: LaneAccumulators, Asker, Locals: Sync> Folds<A, Asker, ()>
    for Transposed<'_, A, Asker, Locals>
{
    fn fold(&self, elements: &[u32], _: &[()], folding: Folding<'_, A, Asker>) -> u64 {
        self.program.fold_elements(elements, folding)
    }
}

/// Finds the askers whose boxes may hold an element.
struct AskerIndex {
    /// Its rows are positions in the list of askers.
    askers: IndexedSide,
    /// The row of the asker at each place.
    rows: Buffer<u32>,
    elements: Arc<Index>,
    /// How far any indexed asker's box reaches from its position.
    reach: Position,
}

/// The middle of a box on one axis, and how far the box reaches from there.
#[inline(always)]
fn middle(bounds: &Bounds, elements: &Points, axis: usize) -> (f64, f64) {
    let (size, room) = (elements.period.sizes[axis], &elements.bounds);
    let (mut low, mut high) = (bounds.low[axis], bounds.high[axis]);
    if low > high {
        return (room.low[axis], 0.0);
    }
    if size.is_finite() {
        let middle = ((low + high) * 0.5).clamp(0.0, size.next_down());
        return (middle, greater(middle - low, high - middle));
    }
    if low < -1e150 {
        low = room.low[axis].min(high);
    }
    if high > 1e150 {
        high = room.high[axis].max(low);
    }
    let middle = (low + high) * 0.5;
    (middle, greater(middle - low, high - middle))
}

/// An executor for a batch of the elements in `side`. Its rows may leave out some askers. `None` if
/// that would be most of them.
pub fn index_askers(side: &IndexedSide, batch: &Batch<'_>) -> Option<Box<dyn Executor>> {
    let (elements, prober) = (side.index.points(), batch.prober(&side.keys));
    let is_cut = |axis: usize| side.extent[axis].is_finite();
    let listed = batch.askers_in_row_order();
    let farthest = Mutex::new([0.0; DIMS]);
    let place = |some: Range<usize>, entries: &mut [Entry]| {
        let mut most = [0.0; DIMS];
        prober.map(&listed[some], ProbePart::Bounds, entries, |probe| {
            let axes = per_axis(|axis| match is_cut(axis) {
                true => middle(&probe.bounds, elements, axis),
                false => (0.0, 0.0),
            });
            let is_usual = |axis: usize| axes[axis].1 <= side.extent[axis] * 0.5 * WIDEST;
            if is_usual(0) & is_usual(1) & is_usual(2) {
                most = per_axis(|axis| greater(most[axis], axes[axis].1));
                Entry::at(per_axis(|axis| axes[axis].0))
            } else {
                Entry::UNINDEXED
            }
        });
        let mut farthest = farthest.lock().unwrap_or_else(PoisonError::into_inner);
        *farthest = per_axis(|axis| greater(farthest[axis], most[axis]));
    };
    let mut askers = Points::placed_by(listed.len(), 1, place, batch.resources);
    askers.period = elements.period;
    if askers.unindexed > MOST_UNINDEXED.max(askers.indexed) {
        return None;
    }
    if askers.unindexed > MOST_UNINDEXED {
        askers.skip_unindexed();
    }
    let farthest = farthest
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
    let reach = per_axis(|axis| match is_cut(axis) {
        // The subtraction that gave it was rounded.
        true => farthest[axis].next_up(),
        false => f64::INFINITY,
    });
    let askers = IndexedSide::of_askers(askers, side.extent, batch.resources);
    let (order, Resources { pool, threads }) = (askers.index.rows(), batch.resources);
    Some(Box::new(AskerIndex {
        rows: pool.tabulate(threads, order.len(), |place| listed[order[place] as usize]),
        askers,
        elements: Arc::clone(&side.index),
        reach,
    }))
}

impl Executor for AskerIndex {
    fn run(&self, _: &Query<'_>, _: &mut dyn Visitor) -> u64 {
        unreachable!("a transposed loop only runs as a batch")
    }

    fn rows(&self) -> Option<&[u32]> {
        Some(&self.rows)
    }

    fn run_batch(&self, batch: &Batch<'_>) -> Work {
        let (entries, reach) = (&*self.elements.points().entries, self.reach);
        let probe = |rows: &[u32], _: &Keys, _: ProbePart, probes: &mut [LaneProbe]| {
            for (&row, probe) in rows.iter().zip(probes) {
                let entry = &entries[row as usize];
                probe.class = entry.passes_filters().then_some(0);
                probe.bounds = match entry.is_indexable() {
                    true => Bounds {
                        low: per_axis(|axis| entry.position[axis] - reach[axis]),
                        high: per_axis(|axis| entry.position[axis] + reach[axis]),
                    },
                    false => Bounds::ALL,
                };
            }
        };
        let batch = batch.probing_by(&probe);
        let finder = &Finder::new(&self.askers, None, batch.resources);
        batch.in_tiles(&self.askers, ProbePart::Bounds, |tile, found| {
            batch.run_in_box(tile, finder, 0..1, found)
        })
    }
}
