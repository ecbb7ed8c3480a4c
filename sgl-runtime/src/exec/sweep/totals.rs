//! Sweeps away from each seam, and reads the boxes' totals off a [`RangeTree`].

use std::sync::{Mutex, PoisonError};

use super::range_tree::RangeTree;
use super::rank_space::{RankSpace, Seam};
use super::side::{Direction, Side, Step};
use crate::combine::Accumulators;
use crate::exec::{LANES, Work};
use crate::index::{Places, Resources};
use crate::storage::Strides;
use crate::support::scatter::prefetch;
use crate::support::threads::Threads;

/// How far ahead nodes are fetched, and rows.
const STEPS_AHEAD: usize = 3;
const ROWS_AHEAD: usize = 16;

/// Takes up to [`LANES`] askers, their totals of what surely passes, and the places that are still in
/// doubt for all of them. Returns how many got an answer.
type Store<'a, A> = dyn Fn(&[u32], &[A], &Places) -> u64 + Sync + 'a;

/// Where the askers' totals go.
pub struct Settle<'a, A> {
    pub(crate) store: &'a Store<'a, A>,
    /// What that writes to, by row.
    pub(crate) answers: Strides,
    /// The columns that an element's contribution is worked out from.
    pub(crate) elements: Strides,
    /// For the seams.
    pub(crate) threads: Threads,
}

/// What the sweeps from all seams share.
struct Sweeps<'a, A> {
    space: &'a RankSpace<'a>,
    /// What each element sends, by its rank along the sweep.
    sent: &'a [A],
    empty: &'a A,
}

impl<A: Accumulators> Sweeps<'_, A> {
    /// Adds to each box's result its half on one side, and returns how many nodes that visited.
    fn sweep(&self, seam: Seam<'_>, direction: Direction, results: &mut [A]) -> u64 {
        let Some(side) = Side::new(self.space, seam, direction) else {
            return 0;
        };
        let (steps, halves) = (&*side.steps, &*side.halves);
        let pool = self.space.resources.pool;
        let mut nodes = pool.tabulate(Threads::ONE, steps.len() * 2, |_| self.empty.clone());
        let mut tree = RangeTree::new(&mut nodes, side.longest);
        let mut step = 0;
        for (at, half) in halves.iter().enumerate() {
            if let Some(later) = halves.get(at + STEPS_AHEAD) {
                tree.prefetch(later.start);
                tree.prefetch(later.end);
                prefetch(results.as_ptr().wrapping_add(later.query as usize));
            }
            while step < half.depth as usize {
                (steps.get(step + STEPS_AHEAD)).inspect(|later| tree.prefetch(later.leaf));
                let Step { element, leaf } = steps[step];
                tree.add(leaf, &self.sent[element as usize]);
                step += 1;
            }
            let result = &mut results[half.query as usize];
            tree.read(half.start, half.own, result);
            if half.own < half.end {
                tree.read(half.own + 1, half.end, result);
            }
        }
        tree.visited
    }

    fn answer(&self, seam: Seam<'_>, settle: &Settle<'_, A>) -> Work {
        let (pool, count) = (self.space.resources.pool, seam.queries().len());
        let results = &mut *pool.tabulate(Threads::ONE, count, |_| self.empty.clone());
        let mut visited =
            self.sweep(seam, Direction::Down, results) + self.sweep(seam, Direction::Up, results);
        let (mut answered, mut runs, mut fringe) = (0, Vec::new(), Places::default());
        let (mut later, mut first) = (seam.queries().skip(ROWS_AHEAD), 0);
        while first < count {
            // Boxes without a fringe of their own have only the unindexed elements left to test.
            let (mut rows, mut lanes, leader) = ([0; LANES], 0, seam.query(first));
            for (row, at) in rows.iter_mut().zip(first..count) {
                let query = seam.query(at);
                if lanes > 0 && (leader.has_fringe() || query.has_fringe()) {
                    break;
                }
                (later.next()).inspect(|later| settle.answers.prefetch(&[later.row]));
                (*row, lanes) = (query.row, lanes + 1);
            }
            self.space.fringe(leader, &mut runs);
            fringe.set(&runs);
            visited += (fringe.as_slice().len() * lanes) as u64;
            answered += (settle.store)(&rows[..lanes], &results[first..][..lanes], &fringe);
            first += lanes;
        }
        Work { answered, visited }
    }
}

/// Works out the totals of the askers in `space`. `contribute` sends what one element sends.
pub fn sweep<A: Accumulators>(
    space: &RankSpace<'_>,
    empty: &A,
    contribute: &(dyn Fn(u32, &mut A) + Sync),
    settle: &Settle<'_, A>,
) -> Work {
    let Resources { pool, threads } = space.resources;
    // In a loop of its own, where the cache misses overlap.
    let rows = &*pool.tabulate(threads, space.elements(), |rank| space.row(rank));
    let mut sent = pool.tabulate(threads, rows.len(), |_| empty.clone());
    // In place: copying a total that was just written in parts would stall.
    threads.each_cheap(&mut sent, |rank, alone| {
        (rows.get(rank + ROWS_AHEAD)).inspect(|&&later| settle.elements.prefetch(&[later]));
        alone.visit(rows[rank]);
        contribute(rows[rank], alone);
    });
    let all = Mutex::new(Work::default());
    let sweeps = Sweeps {
        space,
        sent: &sent,
        empty,
    };
    settle
        .threads
        .each(&mut Vec::from_iter(space.seams()), |_, &mut seam| {
            let work = sweeps.answer(seam, settle);
            all.lock().unwrap_or_else(PoisonError::into_inner).add(work);
        });
    all.into_inner().unwrap_or_else(PoisonError::into_inner)
}
