//! Totals over ranges of leaves, which are added one at a time.

use std::hint::select_unpredictable;

use crate::combine::Accumulators;
use crate::support::scatter::prefetch;

/// A segment tree, with the root at 1 and the leaves in the second half.
pub(super) struct RangeTree<'a, A> {
    nodes: &'a mut [A],
    /// How many levels are kept up: no range reads a node above them.
    levels: u32,
    /// How many nodes have been read or written.
    pub visited: u64,
}

impl<'a, A: Accumulators> RangeTree<'a, A> {
    /// For ranges of up to `longest` leaves. `nodes` are empty, and two for each leaf.
    pub fn new(nodes: &'a mut [A], longest: u32) -> Self {
        Self {
            nodes,
            levels: longest.max(1).ilog2() + 1,
            visited: 0,
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, leaf: u32) {
        let node = self.nodes.len() / 2 + leaf as usize;
        prefetch(self.nodes.as_ptr().wrapping_add(node).cast::<u8>());
    }

    #[inline(always)]
    pub fn add(&mut self, leaf: u32, sent: &A) {
        let (nodes, sent) = (&mut *self.nodes, sent.clone());
        let mut node = nodes.len() / 2 + leaf as usize;
        for _ in 0..self.levels {
            nodes[node].merge(&sent);
            node /= 2;
        }
        self.visited += u64::from(self.levels);
    }

    /// Adds the leaves from `start` up to `end` to `total`.
    #[inline(always)]
    pub fn read(&mut self, start: u32, end: u32, total: &mut A) {
        let nodes = &*self.nodes;
        let first_leaf = nodes.len() / 2;
        // The leaves just outside the range. It is covered by the inner siblings of their ancestors,
        // up to the level at which those are neighbours.
        let edges = [first_leaf + start as usize - 1, first_leaf + end as usize];
        let level = (edges[1] - edges[0]).ilog2();
        let levels = level + u32::from((edges[1] >> level) - (edges[0] >> level) > 1);
        let mask = (1 << levels) - 1;
        // A bit for each such sibling, so that one loop takes both sides with no branch in it.
        let mut siblings = (!edges[0] as u64 & mask) | (edges[1] as u64 & mask) << 32;
        let (mut sum, mut steps) = (total.clone(), 0);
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
