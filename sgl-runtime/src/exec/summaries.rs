//! Precombines what elements send, for loops where that does not depend on the asker.
//!
//! Summaries outlive the asker that made them, so they are `'static`: totals, and the rows of
//! winning elements. Each asker computes a winner's value for itself.

use super::Mode;
use super::lanes::Work;
use super::sweep::{RankSpace, Settle, sweep};
use crate::combine::{Accumulators, SummaryAccumulators};
use crate::index::{Index, Under};
use crate::support::any_box::AnyBox;
use crate::support::threads::Threads;

/// What the elements under each node of an index send, without the accumulators' types.
pub struct Summaries {
    /// A [`Table`].
    table: AnyBox,
    mode: Mode,
}

impl Summaries {
    /// Whether there is also one for each single element. Lanes have no use for those.
    pub fn has_places(&self) -> bool {
        self.mode == Mode::PerAsker
    }
}

struct Table<Summary> {
    nodes: Vec<Summary>,
    places: Vec<Summary>,
}

/// A closure that sends what the element in one row sends. As a trait, these methods are only
/// compiled for loops that have such a closure.
pub trait Contribute<A>: Sync {
    fn summarise(&self, empty: &A, index: &Index, mode: Mode, threads: Threads) -> Summaries;
    /// Adds some nodes and places to `total`. Returns false if `summaries` has another type.
    fn add(
        &self,
        empty: &A,
        summaries: &Summaries,
        nodes: &[u32],
        places: &[u32],
        total: &mut A,
    ) -> bool;
    fn sweep(&self, empty: &A, space: &RankSpace<'_>, settle: &Settle<'_, A>) -> Work;
}

impl<A: SummaryAccumulators, F: Fn(u32, &mut A) + Sync> Contribute<A> for F {
    fn summarise(&self, empty: &A, index: &Index, mode: Mode, threads: Threads) -> Summaries {
        summarise(self, empty, index, mode, threads)
    }

    fn add(
        &self,
        empty: &A,
        summaries: &Summaries,
        nodes: &[u32],
        places: &[u32],
        total: &mut A,
    ) -> bool {
        let Some(table) = summaries.table.get::<Table<A::Summary>>() else {
            return false;
        };
        let rerun = &mut |row| {
            let mut alone = empty.clone();
            alone.visit(row);
            self(row, &mut alone);
            alone
        };
        for (summaries, chosen) in [(&table.nodes, nodes), (&table.places, places)] {
            for &at in chosen {
                total.merge_summary(&summaries[at as usize], rerun);
            }
        }
        true
    }

    fn sweep(&self, empty: &A, space: &RankSpace<'_>, settle: &Settle<'_, A>) -> Work {
        sweep(space, empty, self, settle)
    }
}

fn summarise<A: SummaryAccumulators>(
    contribute: &(dyn Fn(u32, &mut A) + Sync),
    empty: &A,
    index: &Index,
    mode: Mode,
    threads: Threads,
) -> Summaries {
    let add = |place: usize, total: &mut A| {
        let row = index.rows()[place];
        total.visit(row);
        contribute(row, total);
    };
    let count = match mode {
        Mode::PerAsker => index.points().indexed,
        Mode::Lanes => 0,
    };
    let mut places = vec![empty.clone(); count];
    threads.each_cheap(&mut places, add);

    let mut nodes = vec![empty.clone(); index.nodes()];
    threads.each_cheap(&mut nodes, |at, total| {
        if let Under::Places(run) = index.under(at) {
            for place in run.start as usize..run.end as usize {
                match places.get(place) {
                    Some(sent) => total.merge(sent),
                    None => add(place, total),
                }
            }
        }
    });
    for at in (0..nodes.len()).rev() {
        if let Under::Nodes(children) = index.under(at) {
            let (parents, later) = nodes.split_at_mut(at + 1);
            for child in children {
                parents[at].merge(&later[child - at - 1]);
            }
        }
    }
    // Collecting from a `Vec` reuses its allocation where the sizes allow.
    let [nodes, places] =
        [nodes, places].map(|totals| totals.into_iter().map(|total| total.summary()).collect());
    Summaries {
        table: AnyBox::new(Table::<A::Summary> { nodes, places }),
        mode,
    }
}

/// A loop's empty accumulators, and its [`Contribute`] if it has one.
pub struct Contributions<'a, A> {
    pub(crate) empty: &'a A,
    pub(crate) contribute: Option<&'a dyn Contribute<A>>,
}

impl<A: Accumulators> Contributions<'_, A> {
    /// What the elements under some nodes send.
    #[inline]
    pub(super) fn total_of(&self, nodes: Option<(&Summaries, &[u32])>) -> A {
        let mut total = self.empty.clone();
        if let (Some(contribute), Some((summaries, nodes))) = (self.contribute, nodes) {
            let fits = contribute.add(self.empty, summaries, nodes, &[], &mut total);
            assert!(fits, "a batch runs the closure that made its summaries");
        }
        total
    }

    pub(super) fn sweep(&self, space: &RankSpace<'_>, settle: &Settle<'_, A>) -> Work {
        self.contribute.map_or_else(Work::default, |contribute| {
            contribute.sweep(self.empty, space, settle)
        })
    }
}

impl<'a, A> Contributions<'a, A> {
    pub(super) fn none(empty: &'a A) -> Self {
        Self {
            empty,
            contribute: None,
        }
    }
}
