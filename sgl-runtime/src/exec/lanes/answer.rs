//! Binds a kernel to a batch. This is generic over plain data only, so similar loops share its code.

use super::batch::{Batch, BatchInput, Job, Rounds, Work};
use super::fold::{Candidate, Folded};
use super::prefetch_queue::PrefetchQueue;
use super::probes::{LaneProbe, ProbePart};
use crate::combine::LaneAccumulators;
use crate::exec::Contributions;
use crate::index::{Keys, Resources, Run};
use crate::query::Rows;
use crate::storage::Stride;
use crate::support::buffer::Filler;
use crate::support::scatter::Scatter;

/// The code that is compiled for one loop alone. `locals` holds the askers' locals, by row.
pub(super) trait Program<A: LaneAccumulators, Element, Locals>: Sync {
    /// Copies the fields that the body reads of the elements in `rows`.
    fn gather(&self, rows: Rows<'_>, candidates: Filler<'_, Candidate<Element>>);
    /// Sets `probes` for the askers in `rows`.
    fn probe(
        &self,
        rows: &[u32],
        locals: &[Locals],
        keys: &Keys,
        part: ProbePart,
        probes: &mut [LaneProbe],
    );
    /// Runs the body for one tile of askers.
    fn fold(
        &self,
        askers: &[u32],
        locals: &[Locals],
        candidates: &[Candidate<Element>],
        rounds: &mut dyn Rounds,
        prefetches: &PrefetchQueue,
    ) -> Folded<A>;
}

/// Has the executor run its batch, and stores each asker's result in `answers`. `sends` is the most
/// values that one element sends to one accumulator.
pub(super) fn answer<A: LaneAccumulators, Element: Copy + Send + Sync, Locals: Sync>(
    program: &dyn Program<A, Element, Locals>,
    input: &BatchInput<'_>,
    locals: &[Locals],
    sends: u32,
    contributions: &Contributions<'_, A>,
    answers: &mut [Option<A::Memo>],
) -> Work {
    let (Resources { pool, threads }, strides) = (input.resources, &input.strides);
    let rows = input
        .executor
        .rows()
        .map_or(Rows::all(input.elements), Rows::listed);
    let candidates = &*pool.fill(
        threads,
        rows.len(),
        threads.chunk_for(rows.len()),
        |first, candidates| {
            program.gather(rows.part(first, candidates.room()), candidates);
        },
    );
    let (stride, places) = (Stride::of(answers), Scatter::new(answers));
    let store = |row: u32, memo: Option<A::Memo>| {
        // SAFETY: an executor puts each asker into at most one job: tiles, blocks and seams are
        // all cut from one sorted list of distinct rows.
        unsafe { places.change(row as usize, |answer| *answer = memo) };
        memo.is_some()
    };
    // `sure` is the total of the elements that pass without a test.
    let run_tile = |askers: &[u32], later: &[u32], rounds: &mut dyn Rounds, sure: &A| {
        let mut prefetches = PrefetchQueue::new(askers);
        prefetches.add(askers, stride);
        prefetches.add(askers, stride.ends());
        strides
            .iter()
            .for_each(|column| prefetches.add(later, column));
        let folded = program.fold(askers, locals, candidates, rounds, &prefetches);
        let (most_sends, mut answered) = (u64::from(sends) * folded.candidates, 0);
        for (lane, &row) in askers.iter().enumerate() {
            answered += u64::from(store(
                row,
                sure.memo_with(folded.totals.get(lane), most_sends),
            ));
        }
        answered
    };
    let settle = |row, sure: &A, fringe: &[Run]| match fringe {
        [] => store(row, Some(sure.memo())),
        _ => run_tile(&[row], &[], &mut Some(fringe), sure) == 1,
    };
    input.executor.run_batch(&Batch {
        askers: input.askers,
        elements: input.elements,
        resources: input.resources,
        strides,
        probe: &|rows, keys, part, probes| program.probe(rows, locals, keys, part, probes),
        run: &|job: Job<'_>| {
            let sure = contributions.total_of(job.summaries);
            run_tile(job.askers, job.later, job.rounds, &sure)
        },
        sweep: &|space| contributions.sweep(space, &settle),
    })
}
