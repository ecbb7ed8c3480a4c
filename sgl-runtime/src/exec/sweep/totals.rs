//! Sweeps away from each seam, and reads the boxes' totals off a [`RangeTree`].

use std::sync::{Mutex, PoisonError};

use super::range_tree::RangeTree;
use super::rank_space::{RankBox, RankSpace};
use crate::combine::Accumulators;
use crate::exec::{LANES, Work};
use crate::index::{Places, Resources, Sorted};
use crate::storage::Strides;
use crate::support::buffer::Buffer;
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
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Down,
    Up,
}

/// One box on one side of its seam.
#[derive(Clone, Copy)]
struct Half {
    query: u32,
    /// How many elements the sweep passes before its far side.
    depth: u32,
    /// Its leaves, and one among them that is left out if it is the asker's own.
    start: u32,
    end: u32,
    own: Option<u32>,
}

/// The boxes that are cut at one seam.
struct Seam<'a, A> {
    space: &'a RankSpace<'a>,
    /// What each element sends, by its rank along the sweep.
    sent: &'a [A],
    empty: &'a A,
    /// The first after the seam.
    rank: u32,
    queries: &'a [RankBox],
}

impl<A: Accumulators> Seam<'_, A> {
    #[inline(always)]
    fn depth(&self, query: &RankBox, direction: Direction) -> u32 {
        match direction {
            Direction::Up => query.along.end - self.rank,
            Direction::Down => self.rank - query.along.start,
        }
    }

    /// For each rank across, and one more, how many elements before it the sweep gets to. Only those
    /// have a leaf, which keeps the tree in the cache.
    fn number_leaves(&self, direction: Direction, deepest: u32) -> Buffer<u32> {
        let along_of = &*self.space.along_of;
        let first = match direction {
            Direction::Up => self.rank,
            Direction::Down => self.rank - deepest,
        };
        let pool = self.space.resources.pool;
        pool.fill(Threads::ONE, along_of.len() + 1, usize::MAX, |_, leaves| {
            let (leaves, mut leaf) = (leaves.fill(deepest), 0);
            for (place, &along) in leaves.iter_mut().zip(along_of) {
                *place = leaf;
                leaf += u32::from(along.wrapping_sub(first) < deepest);
            }
        })
    }

    /// The halves on one side, by depth.
    fn halves(&self, direction: Direction, deepest: u32, leaf_of: &[u32]) -> Buffer<Half> {
        let resources = Resources {
            threads: Threads::ONE,
            ..self.space.resources
        };
        let (queries, leaf) = (self.queries, |rank: u32| leaf_of[rank as usize]);
        let depth = |at: usize| self.depth(&queries[at], direction);
        let order = &*Sorted::by(queries.len(), deepest as usize + 1, depth, resources).rows;
        resources.pool.tabulate(Threads::ONE, order.len(), |at| {
            let query = &queries[order[at] as usize];
            Half {
                query: order[at],
                depth: self.depth(query, direction),
                start: leaf(query.across.start),
                end: leaf(query.across.end),
                own: (query.own().filter(|&own| leaf(own + 1) > leaf(own))).map(leaf),
            }
        })
    }

    /// Adds to each box's result its half on one side, and returns how many nodes that visited.
    fn sweep(&self, direction: Direction, results: &mut [A]) -> u64 {
        let depths = self
            .queries
            .iter()
            .map(|query| self.depth(query, direction));
        let Some(deepest) = depths.max().filter(|&depth| depth > 0) else {
            return 0;
        };
        let element = |step: usize| match direction {
            Direction::Up => self.rank as usize + step,
            Direction::Down => self.rank as usize - 1 - step,
        };
        // These lookups come first, in tight loops where their cache misses overlap.
        let leaf_of = &*self.number_leaves(direction, deepest);
        let (across_of, pool) = (&*self.space.across_of, self.space.resources.pool);
        let leaves = &*pool.tabulate(Threads::ONE, deepest as usize, |step| {
            leaf_of[across_of[element(step)] as usize]
        });
        let halves = &*self.halves(direction, deepest, leaf_of);
        let longest = halves.iter().map(|half| half.end - half.start).max();
        let mut tree = RangeTree::new(leaves.len(), longest.unwrap_or(0), self.empty, pool);

        let mut step = 0;
        for (at, half) in halves.iter().enumerate() {
            if let Some(later) = halves.get(at + STEPS_AHEAD) {
                tree.prefetch(later.start);
                tree.prefetch(later.end);
                prefetch(results.as_ptr().wrapping_add(later.query as usize));
            }
            while step < half.depth as usize {
                tree.prefetch(leaves.get(step + STEPS_AHEAD).copied().unwrap_or(0));
                tree.add(leaves[step], &self.sent[element(step)]);
                step += 1;
            }
            let result = &mut results[half.query as usize];
            tree.read(half.start, half.own.unwrap_or(half.end), result);
            if let Some(own) = half.own {
                tree.read(own + 1, half.end, result);
            }
        }
        tree.visited
    }

    fn answer(&self, settle: &Settle<'_, A>) -> Work {
        let pool = self.space.resources.pool;
        let results = &mut *pool.tabulate(Threads::ONE, self.queries.len(), |_| self.empty.clone());
        let mut visited = self.sweep(Direction::Down, results) + self.sweep(Direction::Up, results);
        let (mut answered, mut runs, mut fringe) = (0, Vec::new(), Places::default());
        let mut later = self.queries.iter().skip(ROWS_AHEAD);
        for (queries, totals) in self.queries.chunks(LANES).zip(results.chunks(LANES)) {
            let mut rows = [0; LANES];
            for (row, query) in rows.iter_mut().zip(queries) {
                (later.next()).inspect(|later| settle.answers.prefetch(&[later.row]));
                *row = query.row;
            }
            // Boxes without a fringe of their own have only the unindexed elements left to test.
            let mut done = 0;
            for alike in queries.chunk_by(|a, b| !a.has_fringe() && !b.has_fringe()) {
                let lanes = done..done + alike.len();
                self.space.fringe(&alike[0], &mut runs);
                fringe.set(&runs);
                visited += (fringe.as_slice().len() * alike.len()) as u64;
                done = lanes.end;
                answered += (settle.store)(&rows[lanes.clone()], &totals[lanes], &fringe);
            }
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
    let sent = pool.fill(
        threads,
        rows.len(),
        threads.chunk_for(rows.len()),
        |first, mut sent| {
            for rank in first..first + sent.room() {
                (rows.get(rank + ROWS_AHEAD)).inspect(|&&later| settle.elements.prefetch(&[later]));
                let mut alone = empty.clone();
                alone.visit(rows[rank]);
                contribute(rows[rank], &mut alone);
                sent.push(alone);
            }
        },
    );
    let all = Mutex::new(Work::default());
    threads.each(&mut Vec::from_iter(space.seams()), |_, &mut seam| {
        let (rank, queries) = space.at_seam(seam);
        let seam = Seam {
            space,
            sent: &sent,
            empty,
            rank,
            queries: &queries,
        };
        let work = seam.answer(settle);
        all.lock().unwrap_or_else(PoisonError::into_inner).add(work);
    });
    all.into_inner().unwrap_or_else(PoisonError::into_inner)
}
