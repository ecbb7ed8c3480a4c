//! Sweeps away from each seam, and reads the boxes' totals off a segment tree.

use std::hint::select_unpredictable;
use std::sync::{Mutex, PoisonError};

use super::rank_space::{RankBox, RankSpace, Span};
use crate::combine::Accumulators;
use crate::exec::Work;
use crate::index::{Resources, Run, Sorted, places_in};
use crate::support::scatter::prefetch;
use crate::support::threads::Threads;

/// How many steps ahead nodes are fetched.
const AHEAD: usize = 3;

/// Takes an asker's total of what surely passes, and the places that are still in doubt. Returns
/// whether the asker got an answer.
pub type Settle<'a, A> = dyn Fn(u32, &A, &[Run]) -> bool + Sync + 'a;

/// Totals over ranges of leaves, which are added one at a time.
struct Totals<A> {
    nodes: Vec<A>,
    /// How many levels are kept up: no range reads a node above them.
    levels: u32,
    visited: u64,
}

impl<A: Accumulators> Totals<A> {
    /// Starts to fetch the lowest nodes above `leaf`. The rest stay in the cache.
    #[inline(always)]
    fn prefetch(&self, leaf: u32) {
        let node = self.nodes.len() / 2 + leaf as usize;
        for level in 0..4 {
            prefetch(self.nodes.as_ptr().wrapping_add(node >> level).cast::<u8>());
        }
    }

    #[inline(always)]
    fn add(&mut self, leaf: u32, sent: &A) {
        let (mut node, sent) = (self.nodes.len() / 2 + leaf as usize, sent.clone());
        let nodes = &mut *self.nodes;
        for _ in 0..self.levels.min(node.ilog2() + 1) {
            nodes[node].merge(&sent);
            node /= 2;
        }
    }

    #[inline(always)]
    fn read(&mut self, start: u32, end: u32, total: &mut A) {
        let first_leaf = self.nodes.len() / 2;
        // The leaves just outside the range. It is covered by the inner siblings of their ancestors,
        // up to the level at which those are neighbours.
        let edges = [first_leaf + start as usize - 1, first_leaf + end as usize];
        let level = (edges[1] - edges[0]).ilog2();
        let levels = level + u32::from((edges[1] >> level) - (edges[0] >> level) > 1);
        let mask = (1 << levels) - 1;
        // A bit for each such sibling, so that one loop takes both sides with no branch in it.
        let mut siblings = (!edges[0] as u64 & mask) | (edges[1] as u64 & mask) << 32;
        let (nodes, mut sum, mut steps) = (&*self.nodes, total.clone(), 0);
        while siblings != 0 {
            let bit = siblings.trailing_zeros();
            let edge = select_unpredictable(bit < 32, edges[0], edges[1]);
            sum.merge(&nodes[edge >> (bit % 32) ^ 1]);
            (siblings, steps) = (siblings & (siblings - 1), steps + 1);
        }
        self.visited += steps;
        *total = sum;
    }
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
    /// Two ranges, with the asker itself between them if it is left out.
    leaves: [u32; 4],
}

/// The boxes that are cut at one seam.
struct Seam<'a, A> {
    space: &'a RankSpace<'a>,
    /// What each element sends, by its rank along the sweep.
    sent: &'a [A],
    empty: &'a A,
    rank: u32,
    queries: &'a [RankBox],
}

impl<A: Accumulators> Seam<'_, A> {
    /// Adds to each box's result its half on one side.
    fn sweep(&self, direction: Direction, totals: &mut Totals<A>, results: &mut [A]) {
        let Self {
            space,
            queries,
            rank,
            ..
        } = *self;
        let resources = Resources {
            threads: Threads::ONE,
            ..space.resources
        };
        let depth = |query: &RankBox| {
            if direction == Direction::Up {
                query.along.end - rank
            } else {
                rank - query.along.start
            }
        };
        let deepest = queries.iter().map(depth).max().unwrap_or(0);
        let first = if direction == Direction::Up {
            rank
        } else {
            rank - deepest
        };
        if deepest == 0 {
            return;
        }
        // Only the elements that the sweep gets to have a leaf, which keeps the tree in the cache.
        let leaf_of = resources.pool.fill(
            Threads::ONE,
            space.elements() + 1,
            usize::MAX,
            |_, mut leaves| {
                let mut leaf = 0;
                for &along in &*space.along_of {
                    leaves.push(leaf);
                    leaf += u32::from(along.wrapping_sub(first) < deepest);
                }
                leaves.push(leaf);
            },
        );
        let (leaf_of, across_of) = (&*leaf_of, &*space.across_of);
        // These lookups come first, in tight loops where their cache misses overlap.
        let element = |step: usize| {
            if direction == Direction::Up {
                rank as usize + step
            } else {
                rank as usize - 1 - step
            }
        };
        let leaves = resources
            .pool
            .tabulate(Threads::ONE, deepest as usize, |step| {
                leaf_of[across_of[element(step)] as usize]
            });
        let order = Sorted::by(
            queries.len(),
            deepest as usize + 1,
            |at| depth(&queries[at]),
            resources,
        )
        .rows;
        let halves = resources.pool.tabulate(Threads::ONE, order.len(), |at| {
            let query = &queries[order[at] as usize];
            let Span { start, end, .. } = query.across;
            let own = query.own().map_or([end, end], |own| [own, own + 1]);
            Half {
                query: order[at],
                depth: depth(query),
                leaves: [start, own[0], own[1], end].map(|rank| leaf_of[rank as usize]),
            }
        });
        let (leaves, halves) = (&*leaves, &*halves);

        totals.nodes.clear();
        totals
            .nodes
            .resize(deepest as usize * 2, self.empty.clone());
        totals.levels = halves
            .iter()
            .map(|half| half.leaves[3] - half.leaves[0])
            .fold(1, u32::max)
            .ilog2()
            + 1;
        totals.visited += u64::from(deepest) * u64::from(totals.levels);
        let mut step = 0;
        for (at, half) in halves.iter().enumerate() {
            if let Some(later) = halves.get(at + AHEAD) {
                totals.prefetch(later.leaves[0]);
                totals.prefetch(later.leaves[3]);
            }
            while step < half.depth as usize {
                totals.prefetch(leaves.get(step + AHEAD).copied().unwrap_or(0));
                totals.add(leaves[step], &self.sent[element(step)]);
                step += 1;
            }
            let ([start, gap_start, gap_end, end], result) =
                (half.leaves, &mut results[half.query as usize]);
            totals.read(start, gap_start, result);
            if gap_end < end {
                totals.read(gap_end, end, result);
            }
        }
    }
}

/// Works out the totals of the askers in `space`. `contribute` sends what one element sends.
pub fn sweep<A: Accumulators>(
    space: &RankSpace<'_>,
    empty: &A,
    contribute: &(dyn Fn(u32, &mut A) + Sync),
    settle: &Settle<'_, A>,
) -> Work {
    let threads = space.resources.threads;
    let mut sent = vec![empty.clone(); space.elements()];
    // In a loop of its own, where the cache misses overlap.
    let rows = (space.resources.pool).tabulate(threads, sent.len(), |rank| space.row(rank));
    threads.each_cheap(&mut sent, |rank, sent| {
        let row = rows[rank];
        sent.visit(row);
        contribute(row, sent);
    });
    let all = Mutex::new(Work::default());
    threads.each(&mut space.seams().collect::<Vec<_>>(), |_, &mut seam| {
        let (rank, queries) = space.at_seam(seam);
        let queries = &queries.collect::<Vec<_>>();
        let seam = Seam {
            space,
            sent: &sent,
            empty,
            rank,
            queries,
        };
        let mut results = vec![empty.clone(); queries.len()];
        let mut totals = Totals {
            nodes: Vec::new(),
            levels: 0,
            visited: 0,
        };
        for direction in [Direction::Down, Direction::Up] {
            seam.sweep(direction, &mut totals, &mut results);
        }
        let (mut work, mut fringe) = (
            Work {
                answered: 0,
                visited: totals.visited,
            },
            Vec::new(),
        );
        for (query, result) in queries.iter().zip(&results) {
            space.fringe(query, &mut fringe);
            work.visited += places_in(&fringe);
            work.answered += u64::from(settle(query.row, result, &fringe));
        }
        all.lock().unwrap_or_else(PoisonError::into_inner).add(work);
    });
    all.into_inner().unwrap_or_else(PoisonError::into_inner)
}
