//! Precombined results for `Aggregate`.

use super::Contribute;
use crate::combine::Accumulators;
use crate::index::{Found, Index};
use crate::plan::{Choice, Strategy};
use crate::support::threads::Threads;

/// What all elements under each tree node send.
pub struct Summaries<A> {
    nodes: Vec<A>,
    /// What each element sends. Lanes have no use for it.
    places: Vec<A>,
}

impl<A: Accumulators> Summaries<A> {
    /// `None` unless the strategy is `Aggregate`.
    pub(super) fn new(
        choice: &Choice,
        empty: &A,
        contribute: &Contribute<'_, A>,
        threads: Threads,
    ) -> Option<Self> {
        let search = choice
            .search
            .as_ref()
            .filter(|_| choice.strategy == Strategy::Aggregate)?;
        let (index, tree) = (&search.index, search.index.tree()?);
        let add = |place: usize, total: &mut A| {
            let row = index.rows()[place];
            total.visit(row);
            contribute(row, total);
        };
        let mut places = vec![
            empty.clone();
            if choice.in_lanes {
                0
            } else {
                index.points().tame
            }
        ];
        threads.each_cheap(&mut places, add);

        let mut nodes = vec![empty.clone(); tree.nodes().len()];
        threads.each_cheap(&mut nodes, |at, total| {
            let node = &tree.nodes()[at];
            if node.is_leaf() {
                for place in node.places.start as usize..node.places.end as usize {
                    match places.get(place) {
                        Some(sent) => total.merge(sent),
                        None => add(place, total),
                    }
                }
            }
        });
        for (at, node) in tree.nodes().iter().enumerate().rev() {
            if !node.is_leaf() {
                let (parents, later) = nodes.split_at_mut(at + 1);
                for child in tree.children(at) {
                    parents[at].merge(&later[child - at - 1]);
                }
            }
        }
        Some(Self { nodes, places })
    }

    #[inline]
    pub(crate) fn add_nodes(&self, accumulators: &mut A, nodes: &[u32]) {
        for &node in nodes {
            accumulators.merge(&self.nodes[node as usize]);
        }
    }

    /// Adds what surely passes, or leaves it in `found.rows` for the loop's body.
    pub(super) fn add_to(&self, accumulators: &mut A, index: &Index, found: &mut Found) {
        self.add_nodes(accumulators, &found.nodes);
        for &place in &found.places {
            match self.places.get(place as usize) {
                Some(sent) => accumulators.merge(sent),
                None => found.rows.push(index.rows()[place as usize]),
            }
        }
    }
}
