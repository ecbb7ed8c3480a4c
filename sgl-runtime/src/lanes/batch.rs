//! Finds each tile's candidates, by the loop's strategy.

use std::sync::atomic::{AtomicU64, Ordering};

use super::LANES;
use super::ask::{Asking, Crowd};
use super::outward::Outward;
use super::sweep::{self, Field};
use super::tiling::{Tile, Tiler, in_blocks, in_row_order};
use crate::index::{Found, Run, Workshop};
use crate::loops::{Rows, with_lists};
use crate::plan::{Askers, Choice, Search, Strategy};
use crate::shape::Region;
use crate::storage::Strides;

/// In a nearest search, the key that each lane holds. It is infinite if it holds none.
pub type Thresholds = [f64; LANES];

/// Hands a kernel its candidates, as places in the index. A search may ask for several rounds.
pub trait Rounds {
    fn next(&mut self, thresholds: &Thresholds) -> Option<&[Run]>;
}

/// Up to [`LANES`] askers, and what they have to look at.
pub(super) struct Job<'a> {
    pub askers: &'a [u32],
    /// Askers to fetch meanwhile.
    pub later: &'a [u32],
    pub rounds: &'a mut dyn Rounds,
    /// The tree nodes that all of them take whole.
    pub nodes: &'a [u32],
}

/// Runs a job, and returns how many of its askers got an answer.
type RunJob<'a> = dyn Fn(Job<'_>) -> u64 + Sync + 'a;

/// What a batch came to.
#[derive(Clone, Copy, Default)]
pub struct Work {
    pub answered: u64,
    pub visited: u64,
}

impl Work {
    pub(crate) fn add(&mut self, more: Self) {
        self.answered += more.answered;
        self.visited += more.visited;
    }
}

/// All askers of one loop, on their way through its kernel.
pub struct Batch<'a> {
    pub(crate) askers: Askers<'a>,
    pub(crate) elements: usize,
    pub(crate) choice: &'a Choice,
    /// The columns that the body reads of an asker.
    pub(crate) strides: Strides,
    pub(crate) shop: Workshop<'a>,
}

impl Batch<'_> {
    /// The row at each place. Without an index, places are rows.
    pub(super) fn rows(&self) -> Rows<'_> {
        self.choice
            .search
            .as_ref()
            .map_or(Rows::all(self.elements), |search| {
                Rows::listed(search.index.rows())
            })
    }

    /// Hands the askers to `sweep`, or in tiles to `run`. None is handed out twice.
    pub(super) fn run(
        &self,
        asking: &Asking<'_>,
        sweep: &(dyn Fn(&Field<'_>) -> Work + Sync),
        run: &RunJob<'_>,
    ) -> Work {
        let Some(search) = &self.choice.search else {
            return self.scan(run);
        };
        let crowd = Crowd {
            askers: self.askers,
            asking,
            strides: &self.strides,
            keys: &search.keys,
        };
        match search.sweep_axes {
            Some(axes) => sweep::by_class(crowd, search, axes, self.shop, sweep),
            None => self.search(search, crowd, run),
        }
    }

    fn scan(&self, run: &RunJob<'_>) -> Work {
        let (askers, answered) = (in_row_order(self.askers, self.shop), AtomicU64::new(0));
        let all = 0..self.elements as u32;
        let tile = |askers| {
            run(Job {
                askers,
                later: &[],
                rounds: &mut Some(std::slice::from_ref(&all)),
                nodes: &[],
            })
        };
        in_blocks(&askers, self.shop, |block| {
            answered.fetch_add(block.chunks(LANES).map(tile).sum(), Ordering::Relaxed);
        });
        Work {
            answered: answered.into_inner(),
            visited: askers.len() as u64 * self.elements as u64,
        }
    }

    fn search(&self, search: &Search, crowd: Crowd<'_>, run: &RunJob<'_>) -> Work {
        let tiler = Tiler::new(crowd, search, self.choice.strategy);
        let order = (!tiler.can_follow_index()).then(|| tiler.order(self.shop));
        let (all_answered, all_visited) = (AtomicU64::new(0), AtomicU64::new(0));
        in_blocks(
            order.as_deref().unwrap_or(search.index.rows()),
            self.shop,
            |block| {
                let mut answered = 0;
                let visited = with_lists(|found| {
                    tiler.for_each_tile(block, |tile| {
                        answered += self.run_tile(&tile, search, found, run)
                    });
                });
                all_answered.fetch_add(answered, Ordering::Relaxed);
                all_visited.fetch_add(visited, Ordering::Relaxed);
            },
        );
        Work {
            answered: all_answered.into_inner(),
            visited: all_visited.into_inner(),
        }
    }

    #[inline]
    fn run_tile(
        &self,
        tile: &Tile<'_>,
        search: &Search,
        found: &mut Found,
        run: &RunJob<'_>,
    ) -> u64 {
        let (askers, later, probe) = (tile.rows, tile.later, &search.probe);
        let selection = search.keys.selection_of(tile.class);
        found.nodes.clear();
        match self.choice.strategy {
            Strategy::Nearest => {
                return Outward::new(search, &selection, tile, found).map_or(0, |mut rounds| {
                    run(Job {
                        askers,
                        later,
                        rounds: &mut rounds,
                        nodes: &[],
                    })
                });
            }
            Strategy::Aggregate => {
                let region = Region::shared(
                    tile.bounds,
                    tile.asks.iter().map(|ask| &ask.core),
                    probe.ruler(),
                );
                search
                    .index
                    .cover_tile(&region, &selection, &search.exclusions, askers, found);
            }
            Strategy::Scan | Strategy::Prune => {
                search.index.runs_in(&tile.bounds, selection.parts(), found)
            }
        }
        found.visited += askers.len() as u64 * found.candidates();
        run(Job {
            askers,
            later,
            rounds: &mut Some(&*found.runs),
            nodes: &found.nodes,
        })
    }
}

/// One round.
impl Rounds for Option<&[Run]> {
    fn next(&mut self, _: &Thresholds) -> Option<&[Run]> {
        self.take()
    }
}
