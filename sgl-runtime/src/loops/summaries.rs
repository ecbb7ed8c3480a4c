//! Precombined results for `Aggregate`.

use super::Contribute;
use crate::combine::Accumulators;
use crate::index::{Found, Index, Tree};
use crate::support::threads::Threads;

/// What each element sends, and what all elements under each tree node do.
pub(super) struct Summaries<A> {
    places: Vec<A>,
    nodes: Vec<A>,
}

impl<A: Accumulators> Summaries<A> {
    pub fn new(
        index: &Index,
        tree: &Tree,
        empty: &A,
        contribute: &Contribute<'_, A>,
        threads: Threads,
    ) -> Self {
        let rows = &index.rows()[..index.points().tame];
        let mut places = vec![empty.clone(); rows.len()];
        threads.chunks(
            &mut places,
            threads.chunk_for(rows.len()),
            |first, places| {
                for (place, &row) in places.iter_mut().zip(&rows[first..]) {
                    place.visit(row);
                    contribute(row, place);
                }
            },
        );
        let mut nodes = vec![empty.clone(); tree.nodes().len()];
        for (at, node) in tree.nodes().iter().enumerate().rev() {
            let mut total = empty.clone();
            if node.is_leaf() {
                node.places
                    .clone()
                    .for_each(|place| total.merge(&places[place as usize]));
            } else {
                tree.children(at)
                    .into_iter()
                    .for_each(|child| total.merge(&nodes[child]));
            }
            nodes[at] = total;
        }
        Self { places, nodes }
    }

    pub fn add_to(&self, accumulators: &mut A, found: &Found) {
        found
            .nodes
            .iter()
            .for_each(|&node| accumulators.merge(&self.nodes[node as usize]));
        found
            .places
            .iter()
            .for_each(|&place| accumulators.merge(&self.places[place as usize]));
    }
}
