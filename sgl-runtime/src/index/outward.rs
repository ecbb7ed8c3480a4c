//! Searches a tree outward from a point, inside a box that shrinks as elements are found.

use super::Selection;
use super::tree::{Node, Tree};
use crate::shape::{Bounds, Position, per_axis};

pub struct Outward {
    pub origin: Position,
    /// What a length counts for on each axis.
    pub per_unit: Position,
}

struct Search<'a, Offer> {
    tree: &'a Tree,
    origin: Bounds,
    per_unit: Position,
    bounds: Bounds,
    offer: Offer,
    visited: u64,
}

impl Outward {
    /// Offers every selected element that is inside `bounds` when its turn comes. `offer` may shrink
    /// them. Returns the work done.
    pub fn search(
        &self,
        tree: &Tree,
        selection: &Selection,
        bounds: Bounds,
        offer: impl FnMut(u32, &mut Bounds),
    ) -> u64 {
        let mut search = Search {
            tree,
            origin: Bounds::at(self.origin),
            per_unit: self.per_unit,
            bounds,
            offer,
            visited: 0,
        };
        for root in selection
            .parts()
            .filter_map(|part| tree.nodes_of(part).next())
        {
            search.descend(root);
        }
        search.visited
    }
}

impl<Offer: FnMut(u32, &mut Bounds)> Search<'_, Offer> {
    #[inline(always)]
    fn gap(&self, to: &Bounds) -> f64 {
        let [x, y, z] = per_axis(|axis| self.origin.gap(to, axis) * self.per_unit[axis]);
        x * x + y * y + z * z
    }

    fn descend(&mut self, at: usize) {
        let nodes = self.tree.nodes();
        self.visited += 1;
        if !self.bounds.touches(&nodes[at].bounds) {
            return;
        }
        if nodes[at].is_leaf() {
            return self.search_leaf(&nodes[at]);
        }
        let [left, right] = self.tree.children(at);
        let is_right_nearer = self.gap(&nodes[right].bounds) < self.gap(&nodes[left].bounds);
        let (near, far) = if is_right_nearer {
            (right, left)
        } else {
            (left, right)
        };
        self.descend(near);
        self.descend(far);
    }

    /// The nearest first, as that usually rules out the rest.
    fn search_leaf(&mut self, leaf: &Node) {
        let points = self.tree.points_of(leaf);
        self.visited += points.len() as u64;
        let (mut first, mut least) = (0, f64::INFINITY);
        for (at, point) in points.iter().enumerate() {
            let gap = self.gap(&Bounds::at(point.position));
            first = std::hint::select_unpredictable(gap < least, at, first);
            least = if gap < least { gap } else { least };
        }
        for point in points[first..].iter().chain(&points[..first]) {
            if self.bounds.contains(&Bounds::at(point.position)) {
                (self.offer)(point.row, &mut self.bounds);
            }
        }
    }
}
