//! Binds a kernel to a batch. This is generic over plain data only, so similar loops share its code.

use super::batch::{Batch, BatchInput, Job, Round, Rounds, Work};
use super::fold::{Candidate, Folding, can_halve};
use super::lane_array::{LaneArray, Room};
use super::probes::{LaneProbe, ProbePart};
use crate::combine::LaneAccumulators;
use crate::exec::Contributions;
use crate::exec::sweep::Settle;
use crate::formula::InputLanes;
use crate::index::{Keys, Places, Resources};
use crate::query::Rows;
use crate::storage::Strides;
use crate::support::buffer::{Buffer, Filler};
use crate::support::scatter::Scatter;
use crate::support::simd;

/// While this many elements are copied, as many more are fetched.
const GATHERED: usize = 32;

/// The asker's side of a loop's conditions. `locals` holds the askers' locals, by row.
pub trait Probes<Locals>: Sync {
    /// Sets `probes` for the askers in `rows`.
    fn probe(
        &self,
        rows: &[u32],
        locals: &[Locals],
        keys: &Keys,
        part: ProbePart,
        probes: &mut [LaneProbe],
    );
    /// Reads the inputs of the loop's formula for the askers in `rows`, one to a lane.
    fn inputs(&self, rows: &[u32], locals: &[Locals], inputs: &mut InputLanes<'_>);
}

/// Reads the elements for a kernel.
pub trait Candidates<Element, Locals>: Probes<Locals> {
    /// Copies the fields that the body reads of the elements in `rows`.
    fn gather(&self, rows: Rows<'_>, candidates: Filler<'_, Candidate<Element>>);
}

/// A kernel that adds up what it sends.
pub trait Folds<A: LaneAccumulators, Element, Locals>: Candidates<Element, Locals> {
    /// Runs the body for one tile of askers, and returns how many candidates it had.
    fn fold(&self, askers: &[u32], locals: &[Locals], folding: Folding<'_, A, Element>) -> u64;
}

/// The elements in the order of the executor's places.
pub(super) fn gather<Element: Copy + Send, Locals>(
    program: &dyn Candidates<Element, Locals>,
    input: &BatchInput<'_>,
) -> Buffer<Candidate<Element>> {
    let Resources { pool, threads } = input.resources;
    let Some(rows) = input.executor.rows() else {
        let (all, size) = (Rows::all(input.elements), threads.chunk_for(input.elements));
        return pool.fill(threads, all.len(), size, |first, candidates| {
            program.gather(all.part(first, candidates.room()), candidates);
        });
    };
    pool.fill(
        threads,
        rows.len(),
        threads.chunk_for(rows.len()),
        |first, mut candidates| {
            let mut windows = rows[first..][..candidates.room()]
                .chunks(GATHERED)
                .peekable();
            while let Some(window) = windows.next() {
                (windows.peek()).inspect(|next| input.element_strides.prefetch(next));
                candidates.next(window.len(), |it| program.gather(Rows::listed(window), it));
            }
        },
    )
}

/// Lends a batch that can probe its askers. `work` gives it the rest, if it is to run.
pub(super) fn with_batch<Locals: Sync, T>(
    program: &dyn Probes<Locals>,
    input: &BatchInput<'_>,
    locals: &[Locals],
    work: impl FnOnce(Batch<'_>) -> T,
) -> T {
    work(Batch {
        askers: input.askers,
        elements: input.elements,
        resources: input.resources,
        runs_halves: false,
        strides: &input.strides,
        probe: &|rows, keys, part, probes| program.probe(rows, locals, keys, part, probes),
        inputs: &|rows, inputs| program.inputs(rows, locals, inputs),
        run: &|_| 0,
        sweep: &|_| Work::default(),
    })
}

/// Has the executor run its batch, and stores each asker's result in `answers`. `sends` is the most
/// values that one element sends to one accumulator.
pub(super) fn answer<A: LaneAccumulators, Element: Copy + Send + Sync, Locals: Sync>(
    program: &dyn Folds<A, Element, Locals>,
    input: &BatchInput<'_>,
    locals: &[Locals],
    sends: u32,
    contributions: &Contributions<'_, A>,
    answers: &mut [Option<A::Memo>],
) -> Work {
    let candidates = &*gather(program, input);
    let (strides, places) = (Strides::of(answers), Scatter::new(answers));
    let store = |row: u32, memo: Option<A::Memo>| {
        // SAFETY: an executor puts each asker into at most one job: tiles, blocks and seams are
        // all cut from one sorted list of distinct rows.
        unsafe { places.change(row as usize, |answer| *answer = memo) };
        memo.is_some()
    };
    // `sure` has each asker's total of the elements that pass without a test, or one for all.
    let run_tile = |askers: &[u32], rounds: &mut dyn Rounds, sure: &[A]| {
        strides.prefetch(askers);
        let mut room = Room::EMPTY;
        let totals = LaneArray::new_in(&mut room, |_| A::empty_lane());
        let folding = Folding {
            candidates,
            rounds,
            keys: input.keys,
            totals,
        };
        let most_sends = u64::from(sends) * program.fold(askers, locals, folding);
        let mut answered = 0;
        for (lane, &row) in askers.iter().enumerate() {
            let sure = sure.get(lane).unwrap_or(&sure[0]);
            answered += u64::from(store(row, sure.memo_with(totals.get(lane), most_sends)));
        }
        answered
    };
    let store_sure = |askers: &[u32], sure: &[A], fringe: &Places| {
        if !fringe.as_slice().is_empty() {
            return run_tile(askers, &mut Some(Round::of(fringe)), sure);
        }
        (askers.iter().zip(sure)).for_each(|(&row, sure)| _ = store(row, Some(sure.memo())));
        askers.len() as u64
    };
    let settle = Settle {
        store: &store_sure,
        answers: strides,
        elements: input.element_strides,
        threads: input.resources.threads,
    };
    with_batch(program, input, locals, |batch| {
        input.executor.run_batch(&Batch {
            run: &|job: Job<'_>| {
                let sure = contributions.total_of(job.summaries);
                if job.rounds.is_empty() {
                    let memo = Some(sure.memo());
                    job.askers.iter().for_each(|&row| _ = store(row, memo));
                    return job.askers.len() as u64;
                }
                run_tile(job.askers, job.rounds, &[sure])
            },
            runs_halves: can_halve::<A>(simd::level()),
            sweep: &|space| contributions.sweep(space, &settle),
            ..batch
        })
    })
}
