//! Finds each tile's candidates, by the loop's strategy.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use super::LANES;
use super::outward::Outward;
use super::tiling::{Tile, Tiler, in_blocks, in_row_order};
use crate::index::{Found, Run, Workshop};
use crate::loops::with_lists;
use crate::plan::{Asks, Choice, Search, Strategy};
use crate::shape::{Probe, Shell};

/// The row of the element that each lane holds, if it holds one.
pub type Winners = [Option<u32>; LANES];

/// Hands a kernel its candidates, as places in the index. A search may ask for several rounds.
pub trait Rounds {
    fn next(&mut self, winners: &Winners) -> Option<&[Run]>;
}

type RunTile<'a> = dyn Fn(&[u32], &mut dyn Rounds) + Sync + 'a;

/// For `Aggregate`: the whole tree nodes that the tiles of one block took.
#[derive(Default)]
pub struct Covers {
    pub tiles: Vec<Cover>,
    pub askers: Vec<u32>,
    pub nodes: Vec<u32>,
}

pub struct Cover {
    pub shell: Shell,
    pub askers: Range<usize>,
    pub nodes: Range<usize>,
}

/// All askers of one loop, on their way through its kernel.
pub struct Batch<'a> {
    pub(crate) asks: Asks<'a>,
    pub(crate) elements: usize,
    pub(crate) choice: &'a Choice,
    /// Any one asker's, for what they all have in common.
    pub(crate) probe: Option<Probe>,
    pub(crate) shop: Workshop<'a>,
    pub(crate) visited: AtomicU64,
    pub(crate) covers: Mutex<Vec<Covers>>,
}

impl Batch<'_> {
    pub(super) fn candidates(&self) -> usize {
        self.choice
            .search
            .as_ref()
            .map_or(self.elements, |search| search.index.rows().len())
    }

    /// The row at each place. Without an index, places are rows.
    pub(super) fn rows(&self) -> Option<&[u32]> {
        Some(self.choice.search.as_ref()?.index.rows())
    }

    /// Calls `run` with up to [`LANES`] askers at a time. No asker is in two tiles.
    pub(super) fn for_each_tile(&self, run: &RunTile<'_>) {
        let (Some(search), Some(probe)) = (&self.choice.search, &self.probe) else {
            let (askers, all) = (in_row_order(self.asks, self.shop), 0..self.elements as u32);
            in_blocks(&askers, self.shop, |block| {
                block
                    .chunks(LANES)
                    .for_each(|rows| run(rows, &mut Some(std::slice::from_ref(&all))));
            });
            self.visited.store(
                askers.len() as u64 * self.elements as u64,
                Ordering::Relaxed,
            );
            return;
        };
        let strategy = self.choice.strategy;
        let tiler = Tiler::new(self.asks, search, strategy == Strategy::Nearest);
        let order = (!tiler.can_follow_index()).then(|| tiler.order(self.shop));
        in_blocks(
            order.as_deref().unwrap_or(search.index.rows()),
            self.shop,
            |block| {
                let mut covers = Covers::default();
                let visited = with_lists(|found| {
                    tiler.for_each_tile(block, |tile| {
                        match strategy {
                            Strategy::Nearest => {
                                return self.nearest(&tile, search, probe, found, run);
                            }
                            Strategy::Aggregate => {
                                self.cover(&tile, search, probe, found, &mut covers)
                            }
                            _ => search.index.runs_in(
                                &tile.bounds,
                                search.keys.selection_of(tile.class).parts(),
                                found,
                            ),
                        }
                        found.visited += tile.rows.len() as u64 * found.candidates();
                        run(tile.rows, &mut Some(&*found.runs));
                    });
                });
                self.visited.fetch_add(visited, Ordering::Relaxed);
                if !covers.tiles.is_empty() {
                    self.covers
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .push(covers);
                }
            },
        );
    }

    fn cover(
        &self,
        tile: &Tile<'_>,
        search: &Search,
        probe: &Probe,
        found: &mut Found,
        covers: &mut Covers,
    ) {
        let shell = Shell::around(
            tile.asks.iter().map(|ask| self.asks.bounds(ask)),
            probe.form(),
        );
        let own_rows = if probe.own_row.is_some_and(|row| row != u32::MAX) {
            tile.rows
        } else {
            &[]
        };
        search.index.cover_tile(
            shell.region(),
            &search.keys.selection_of(tile.class),
            &search.exclusions,
            own_rows,
            found,
        );
        let (askers, nodes) = (covers.askers.len(), covers.nodes.len());
        covers.askers.extend_from_slice(tile.rows);
        covers.nodes.extend_from_slice(&found.nodes);
        covers.tiles.push(Cover {
            shell,
            askers: askers..covers.askers.len(),
            nodes: nodes..covers.nodes.len(),
        });
    }

    fn nearest(
        &self,
        tile: &Tile<'_>,
        search: &Search,
        probe: &Probe,
        found: &mut Found,
        run: &RunTile<'_>,
    ) {
        let Some(origin) = &probe.origin else { return };
        let selection = search.keys.selection_of(tile.class);
        if let Some(mut rounds) = Outward::new(
            &search.index,
            selection,
            tile,
            self.asks,
            &origin.ruler,
            found,
        ) {
            run(tile.rows, &mut rounds);
        }
    }
}

/// One round.
impl Rounds for Option<&[Run]> {
    fn next(&mut self, _: &Winners) -> Option<&[Run]> {
        self.take()
    }
}
