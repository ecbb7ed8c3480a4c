//! All that a sweep to one side of a seam does, worked out before any total is touched.

use super::leaves::Leaves;
use super::rank_space::{RankSpace, Seam};
use crate::index::{Resources, Sorted};
use crate::support::buffer::{Buffer, Pool};
use crate::support::simd;
use crate::support::threads::Threads;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Down,
    Up,
}

/// One box on one side of its seam.
#[derive(Clone, Copy)]
pub(super) struct Half {
    pub query: u32,
    /// How many elements the sweep passes before its far side.
    pub depth: u32,
    /// Its leaves, and one among them that is left out if it is the asker's own. That is `end` otherwise.
    pub start: u32,
    pub own: u32,
    pub end: u32,
}

/// An element that the sweep passes.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// Its rank along the sweep.
    pub element: u32,
    pub leaf: u32,
}

pub(super) struct Side {
    pub steps: Buffer<Step>,
    /// By depth.
    pub halves: Buffer<Half>,
    /// The most leaves in one half.
    pub longest: u32,
}

impl Side {
    /// `None` if no box has an element on that side.
    pub fn new(space: &RankSpace<'_>, seam: Seam<'_>, direction: Direction) -> Option<Self> {
        let (pool, threads) = (space.resources.pool, Threads::ONE);
        let depths = &*pool.tabulate(threads, seam.queries().len(), move |at| match direction {
            Direction::Up => seam.query(at).along.end - seam.rank,
            Direction::Down => seam.rank - seam.query(at).along.start,
        });
        let deepest = depths.iter().copied().max().filter(|&depth| depth > 0)?;
        let order = &*Sorted::new(depths, deepest as usize + 1, Resources { pool, threads }).rows;
        let first = match direction {
            Direction::Up => seam.rank,
            Direction::Down => seam.rank - deepest,
        };
        let passed = &space.across_of[first as usize..][..deepest as usize];
        let leaves = &Leaves::new(passed, space.elements(), pool);
        let step = {
            #[inline(always)]
            move |step: usize| {
                let at = match direction {
                    Direction::Up => step,
                    Direction::Down => passed.len() - 1 - step,
                };
                Step {
                    element: first + at as u32,
                    leaf: leaves.before(passed[at]),
                }
            }
        };
        let half = {
            #[inline(always)]
            move |at: usize| {
                let query = seam.query(order[at] as usize);
                let end = leaves.before(query.across.end);
                let own = query.own().filter(|&own| leaves.has(own));
                Half {
                    query: order[at],
                    depth: depths[order[at] as usize],
                    start: leaves.before(query.across.start),
                    own: own.map_or(end, |own| leaves.before(own)),
                    end,
                }
            }
        };
        let halves = tabulate_widest(pool, order.len(), half);
        Some(Self {
            steps: tabulate_widest(pool, passed.len(), step),
            longest: halves.iter().map(|half| half.end - half.start).max()?,
            halves,
        })
    }
}

/// Counting bits takes one instruction wherever there is AVX2.
fn tabulate_widest<T: Send>(
    pool: &Pool,
    len: usize,
    item: impl Fn(usize) -> T + Sync,
) -> Buffer<T> {
    pool.fill(Threads::ONE, len, usize::MAX, |_, mut items| {
        simd::widest(
            &item,
            &(),
            &mut items,
            #[inline(always)]
            |item, (), items, _| {
                for at in 0..items.room() {
                    items.push(item(at));
                }
            },
        );
    })
}
