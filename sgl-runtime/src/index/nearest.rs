//! Searches outward from a point, and stops when nothing farther can win.

use super::points::Point;
use super::surroundings::Surroundings;
use super::tree::{Node, Tree};
use super::{Selection, SoleLabels};
use crate::combine::NearestState;
use crate::shape::{Origin, Region};

struct NearestSearch<'a, Offer> {
    tree: &'a Tree,
    origin: &'a Origin,
    /// `None` if it would rule nothing out.
    region: Option<&'a Region>,
    sole_labels: &'a SoleLabels,
    stray_label: Option<u32>,
    offer: Offer,
    state: NearestState,
    /// The squared distance beyond which nothing can win or tie.
    horizon: f64,
    /// Elements up to this squared distance have had their turn.
    searched: f64,
    visited: u64,
}

impl Tree {
    /// Offers every selected element that could be among the nearest, and returns the work done.
    /// `offer` runs the loop's body on a row.
    pub fn nearest(
        &self,
        origin: &Origin,
        region: Option<&Region>,
        selection: &Selection,
        sole_labels: &SoleLabels,
        state: NearestState,
        offer: impl FnMut(u32) -> NearestState,
    ) -> u64 {
        let mut search = NearestSearch {
            tree: self,
            origin,
            region,
            sole_labels,
            stray_label: selection.stray_label,
            offer,
            state,
            horizon: f64::INFINITY,
            searched: -1.0,
            visited: 0,
        };
        let mut near = Surroundings::new();
        // With a stray label, the asker may be deep in a territory that only a walk can pass over.
        if selection.stray_label.is_none()
            && let Some(square) = near.gather(self, &origin.metric, region, selection, state.room)
        {
            search.visited += near.visited;
            near.nearest_first(|gap, place| {
                let may_win = gap <= search.horizon;
                if may_win {
                    search.offer_if_allowed(&self.points()[place as usize]);
                }
                may_win
            });
            if search.horizon <= square {
                return search.visited;
            }
            search.searched = square;
        }
        for root in self.roots_of(selection) {
            search.visited += 1;
            search.descend(root, origin.metric.nearest(&self.nodes()[root].bounds));
        }
        search.visited
    }
}

impl<Offer: FnMut(u32) -> NearestState> NearestSearch<'_, Offer> {
    fn descend(&mut self, at: usize, gap: f64) {
        let nodes = self.tree.nodes();
        let node = &nodes[at];
        if gap > self.horizon
            || self.sole_labels.is_all(at, self.stray_label)
            || self
                .region
                .is_some_and(|region| !region.may_touch(&node.bounds, node.reach))
        {
            return;
        }
        if node.is_stack {
            return self.search_stack(at, self.state.offers);
        }
        if node.is_leaf() {
            return self.search_leaf(node);
        }
        self.visited += 2;
        let [left, right] = self.tree.children(at);
        let (left, right) = (
            (left, self.origin.metric.nearest(&nodes[left].bounds)),
            (right, self.origin.metric.nearest(&nodes[right].bounds)),
        );
        let (near, far) = if right.1 < left.1 {
            (right, left)
        } else {
            (left, right)
        };
        self.descend(near.0, near.1);
        self.descend(far.0, far.1);
    }

    /// Nearest first, as the first that passes usually rules out the rest.
    fn search_leaf(&mut self, leaf: &Node) {
        let points = self.tree.points_of(leaf);
        self.visited += points.len() as u64;
        let mut gaps = [f64::INFINITY; super::tree::LEAF];
        let gaps = &mut gaps[..points.len()];
        gaps.iter_mut()
            .zip(points)
            .for_each(|(gap, point)| *gap = self.new_gap(point));
        loop {
            let (mut best, mut least) = (0, f64::INFINITY);
            for (at, &gap) in gaps.iter().enumerate() {
                best = std::hint::select_unpredictable(gap < least, at, best);
                least = if gap < least { gap } else { least };
            }
            if least > self.horizon || least == f64::INFINITY {
                return;
            }
            gaps[best] = f64::INFINITY;
            self.offer_if_allowed(&points[best]);
        }
    }

    /// The squared distance to `point`, or infinity if it has had its turn.
    #[inline(always)]
    fn new_gap(&self, point: &Point) -> f64 {
        let gap = self.origin.metric.to(&point.position);
        if gap <= self.searched {
            f64::INFINITY
        } else {
            gap
        }
    }

    #[inline]
    fn offer_if_allowed(&mut self, point: &Point) {
        if (self.region).is_none_or(|region| region.may_hold(&point.position, point.reach)) {
            self.offer(point.row);
        }
    }

    /// All of these tie, and ties go to the lowest rows, which come first.
    fn search_stack(&mut self, at: usize, offers_before: u32) {
        let (stack, region) = (&self.tree.nodes()[at], self.region);
        let is_full =
            |state: NearestState| state.offers.wrapping_sub(offers_before) as usize >= state.room;
        if is_full(self.state) || region.is_some_and(|it| !it.may_touch(&stack.bounds, stack.reach))
        {
            return;
        }
        if !stack.is_leaf() {
            self.visited += 2;
            for child in self.tree.children(at) {
                self.search_stack(child, offers_before);
            }
            return;
        }
        for point in self.tree.points_of(stack) {
            if is_full(self.state) {
                return;
            }
            self.visited += 1;
            if self.origin.metric.to(&point.position) > self.searched {
                self.offer(point.row);
            }
        }
    }

    #[inline]
    fn offer(&mut self, row: u32) {
        self.state = (self.offer)(row);
        self.horizon = self.origin.horizon(self.state.threshold);
    }
}
