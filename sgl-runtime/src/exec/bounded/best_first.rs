//! A nearest search by a formula for one asker: branch and bound on a tree. The formula gives the
//! best key that a node could hold, for 16 nodes or elements at once.

use super::nearest::best_key;
use crate::exec::Visitor;
use crate::exec::lanes::LANES;
use crate::formula::{Interval, Machine};
use crate::index::{LEAF, Tree};
use crate::shape::Bounds;

const _: () = assert!(LEAF <= LANES, "the elements of a leaf fit in the lanes");

pub(super) struct BestFirst<'a, 'm> {
    pub tree: &'a Tree,
    /// The inputs that are the tree's coordinates.
    pub axes: &'a [usize],
    /// It runs [`crate::formula::Graph::outcomes`], and has all the other inputs.
    pub machine: &'a mut Machine<'m, LANES>,
    pub visitor: &'a mut dyn Visitor,
    pub threshold: f64,
    pub visited: u64,
}

/// Up to 16 nodes or elements, each with the best key that it could give.
struct Prospects {
    keys: [f64; LANES],
    /// A bit for each that could meet the condition and has not had its turn.
    open: u32,
}

impl Prospects {
    /// The best of them, if it could beat or tie `threshold`.
    #[inline]
    fn take(&mut self, threshold: f64) -> Option<usize> {
        let (mut best, mut least, mut open) = (None, threshold, self.open);
        while open != 0 {
            let lane = open.trailing_zeros() as usize;
            open &= open - 1;
            let key = self.keys[lane % LANES];
            self.open &= !(u32::from(key > threshold) << lane);
            best = std::hint::select_unpredictable(key <= least, Some(lane), best);
            least = if key < least { key } else { least };
        }
        best.inspect(|lane| self.open &= !(1 << lane))
    }
}

impl BestFirst<'_, '_> {
    pub fn search(&mut self, at: usize) {
        let (tree, nodes) = (self.tree, self.tree.nodes());
        if nodes[at].is_leaf() {
            let points = tree.points_of(&nodes[at]);
            let mut prospects = self.assess(points.iter().map(|it| Bounds::at(it.position)));
            while let Some(lane) = prospects.take(self.threshold) {
                let best = self.visitor.offer(points[lane].row).threshold;
                self.threshold = self.threshold.min(best);
            }
            return;
        }
        let (below, count) = tree.descendants::<LANES>(at);
        let mut prospects = self.assess(below[..count].iter().map(|&it| nodes[it].bounds));
        while let Some(lane) = prospects.take(self.threshold) {
            self.search(below[lane]);
        }
    }

    #[inline(always)]
    fn assess(&mut self, boxes: impl ExactSizeIterator<Item = Bounds>) -> Prospects {
        let (machine, count) = (&mut *self.machine, boxes.len());
        for (lane, bounds) in boxes.enumerate() {
            for (&input, (low, high)) in self.axes.iter().zip(bounds.low.iter().zip(bounds.high)) {
                machine.set(input, lane, Interval::new(*low, high));
            }
        }
        machine.run();
        self.visited += count as u64;
        let mut prospects = Prospects {
            keys: [0.0; LANES],
            open: 0,
        };
        for (lane, key) in prospects.keys[..count].iter_mut().enumerate() {
            let best = best_key(machine, lane);
            *key = best.unwrap_or(f64::INFINITY);
            prospects.open |= u32::from(best.is_some()) << lane;
        }
        prospects
    }
}
