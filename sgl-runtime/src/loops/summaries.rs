//! Precombined results for `Aggregate`.

use crate::combine::Accumulators;
use crate::index::{Found, Index};
use crate::lanes::{Field, Settle, Work, sweep};
use crate::plan::{Choice, Strategy};
use crate::support::threads::Threads;

/// The ways to precombine what a closure sends for one element, if that passes. As a trait, they
/// are only compiled for loops that have such a closure.
pub trait Contribute<A>: Sync {
    /// `None` unless the choice is to aggregate over a tree.
    fn summaries(&self, choice: &Choice, empty: &A, threads: Threads) -> Option<Summaries<A>>;
    fn sweep(&self, field: &Field<'_>, empty: &A, settle: &Settle<'_, A>) -> Work;
}

impl<A: Accumulators, F: Fn(u32, &mut A) + Sync> Contribute<A> for F {
    fn summaries(&self, choice: &Choice, empty: &A, threads: Threads) -> Option<Summaries<A>> {
        Summaries::new(choice, empty, self, threads)
    }

    fn sweep(&self, field: &Field<'_>, empty: &A, settle: &Settle<'_, A>) -> Work {
        sweep(field, empty, self, settle)
    }
}

/// What lanes need in order to take elements whole.
pub struct Whole<'a, A> {
    pub(super) empty: &'a A,
    pub(super) summaries: Option<&'a Summaries<A>>,
    pub(super) contribute: Option<&'a dyn Contribute<A>>,
}

impl<A: Accumulators> Whole<'_, A> {
    #[inline]
    pub(crate) fn total_of(&self, nodes: &[u32]) -> A {
        let mut total = self.empty.clone();
        if let Some(summaries) = self.summaries {
            summaries.add_nodes(&mut total, nodes);
        }
        total
    }

    pub(crate) fn sweep(&self, field: &Field<'_>, settle: &Settle<'_, A>) -> Work {
        self.contribute.map_or_else(Work::default, |contribute| {
            contribute.sweep(field, self.empty, settle)
        })
    }
}

/// What all elements under each tree node send.
pub struct Summaries<A> {
    nodes: Vec<A>,
    /// What each element sends. Lanes have no use for it.
    places: Vec<A>,
}

impl<A: Accumulators> Summaries<A> {
    fn new(
        choice: &Choice,
        empty: &A,
        contribute: &(dyn Fn(u32, &mut A) + Sync),
        threads: Threads,
    ) -> Option<Self> {
        let search = choice
            .search
            .as_ref()
            .filter(|_| choice.strategy == Strategy::Aggregate && !choice.sweeps())?;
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
    fn add_nodes(&self, accumulators: &mut A, nodes: &[u32]) {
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
