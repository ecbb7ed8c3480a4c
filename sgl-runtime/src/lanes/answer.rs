//! Takes a batch through a loop's code. It is generic over plain data only, so loops share it.

use super::ask::{Ask, Purpose};
use super::batch::{Batch, Job, Rounds, Work};
use super::errands::Errands;
use super::fold::{Candidate, Folded};
use crate::combine::LaneAccumulators;
use crate::index::{Keys, Run};
use crate::loops::{Rows, Whole};
use crate::storage::Stride;
use crate::support::buffer::Filler;
use crate::support::scatter::Scatter;

/// All that is compiled for one loop alone. `locals` is by row.
pub(super) trait Program<A: LaneAccumulators, Element, Locals>: Sync {
    fn gather(&self, rows: Rows<'_>, candidates: Filler<'_, Candidate<Element>>);
    fn ask(&self, rows: &[u32], locals: &[Locals], keys: &Keys, purpose: Purpose, asks: &mut [Ask]);
    fn fold(
        &self,
        askers: &[u32],
        locals: &[Locals],
        candidates: &[Candidate<Element>],
        rounds: &mut dyn Rounds,
        errands: &Errands,
    ) -> Folded<A>;
}

/// `sends` is the most values that one element sends to one accumulator.
pub(super) fn answer<A: LaneAccumulators, Element: Copy + Send + Sync, Locals: Sync>(
    program: &dyn Program<A, Element, Locals>,
    batch: &Batch<'_>,
    locals: &[Locals],
    sends: u32,
    whole: Whole<'_, A>,
    answers: &mut [Option<A::Memo>],
) -> Work {
    let (pool, threads, rows) = (batch.shop.pool, batch.shop.threads, batch.rows());
    let candidates = &*pool.fill(
        threads,
        rows.len(),
        threads.chunk_for(rows.len()),
        |first, candidates| {
            program.gather(rows.part(first, candidates.room()), candidates);
        },
    );
    let (stride, places) = (Stride::of(answers), Scatter::new(answers));
    let give = |row: u32, memo: Option<A::Memo>| {
        // SAFETY: the batch hands each asker out once.
        unsafe { places.change(row as usize, |answer| *answer = memo) };
        memo.is_some()
    };
    let run_tile = |askers: &[u32], later: &[u32], rounds: &mut dyn Rounds, core: &A| {
        let mut errands = Errands::new(askers);
        errands.add(askers, stride);
        errands.add(askers, stride.ends());
        batch
            .strides
            .iter()
            .for_each(|column| errands.add(later, column));
        let folded = program.fold(askers, locals, candidates, rounds, &errands);
        let (most_sends, mut answered) = (u64::from(sends) * folded.candidates, 0);
        for (lane, &row) in askers.iter().enumerate() {
            answered += u64::from(give(
                row,
                core.memo_with(folded.totals.get(lane), most_sends),
            ));
        }
        answered
    };
    let settle = |row, total: &A, fringe: &[Run]| match fringe {
        [] => give(row, Some(total.memo())),
        _ => run_tile(&[row], &[], &mut Some(fringe), total) == 1,
    };
    batch.run(
        &|rows, keys, purpose, asks| program.ask(rows, locals, keys, purpose, asks),
        &|field| whole.sweep(field, &settle),
        &|job: Job<'_>| {
            run_tile(
                job.askers,
                job.later,
                job.rounds,
                &whole.total_of(job.nodes),
            )
        },
    )
}
