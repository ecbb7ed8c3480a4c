//! A nearest search for a tile of askers: the tree's leaves, ring by ring around them.

use super::{Found, Index, Selection, push_run};
use crate::shape::{Bounds, Position, Ruler, per_axis};

/// In a larger stack of equal points, only a search by one asker can stop at the first tie.
pub const LARGEST_STACK: usize = 64;

pub struct Rings<'a> {
    index: &'a Index,
    selection: &'a Selection,
    /// Around all origins, and around all that the askers' conditions allow.
    origins: Bounds,
    allowed: Bounds,
    weights: Position,
    /// Squared gaps from `origins`: of the leaves handed out so far, and of the nearest one left.
    reached: f64,
    next: Option<f64>,
}

impl<'a> Rings<'a> {
    pub fn new(
        index: &'a Index,
        selection: &'a Selection,
        [origins, allowed]: [Bounds; 2],
        weights: Position,
    ) -> Self {
        Self {
            index,
            selection,
            origins,
            allowed,
            weights,
            reached: -1.0,
            next: Some(0.0),
        }
    }

    #[inline(always)]
    fn gap(&self, bounds: &Bounds) -> f64 {
        let gaps = per_axis(|axis| self.origins.gap(bounds, axis));
        gaps[0] * gaps[0] * self.weights[0]
            + gaps[1] * gaps[1] * self.weights[1]
            + gaps[2] * gaps[2] * self.weights[2]
    }

    /// Sets `found.runs` to the next ring, or returns false if no asker can do better. Each asker
    /// comes with the squared distance beyond which nothing beats what it has.
    pub fn advance(&mut self, askers: &[(Ruler, f64)], found: &mut Found) -> bool {
        let (Some(tree), Some(next)) = (self.index.tree(), self.next) else {
            return false;
        };
        let farthest = askers
            .iter()
            .fold(0.0, |farthest: f64, &(_, horizon)| farthest.max(horizon));
        if next > farthest {
            return false;
        }
        let is_first = self.reached < 0.0;
        let mut limit = if farthest.is_finite() {
            farthest
        } else {
            next.max(self.reached * 4.0)
        };
        if is_first {
            // Far enough for one leaf: the one that always taking the nearer child leads to.
            let leaf_gap = |mut at: usize| {
                while !tree.nodes()[at].is_leaf() {
                    let [left, right] = tree.children(at);
                    found.visited += 2;
                    at = if self.gap(&tree.nodes()[right].bounds)
                        < self.gap(&tree.nodes()[left].bounds)
                    {
                        right
                    } else {
                        left
                    };
                }
                self.gap(&tree.nodes()[at].bounds)
            };
            limit = self
                .selection
                .parts()
                .filter_map(|part| tree.nodes_of(part).next())
                .map(leaf_gap)
                .fold(f64::INFINITY, f64::min);
        }

        found.runs.clear();
        let mut next = f64::INFINITY;
        for part in self.selection.parts() {
            tree.walk(part, |_, node| {
                found.visited += 1;
                if !self.allowed.touches(&node.bounds) {
                    return false;
                }
                let gap = self.gap(&node.bounds);
                if gap > limit {
                    next = next.min(gap);
                    return false;
                }

                let is_wanted = || {
                    askers
                        .iter()
                        .any(|(ruler, horizon)| ruler.nearest(&node.bounds) <= *horizon)
                };
                if node.is_leaf() && gap > self.reached && is_wanted() {
                    push_run(&mut found.runs, node.places.clone());
                }
                true
            });
        }
        if is_first {
            push_run(&mut found.runs, self.index.wild_run());
        }
        (self.reached, self.next) = (limit, next.is_finite().then_some(next));
        true
    }
}
