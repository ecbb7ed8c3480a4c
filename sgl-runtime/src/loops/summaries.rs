//! Precombined results for `Aggregate`.

use super::Contribute;
use crate::combine::Accumulators;
use crate::index::{Found, Index, Workshop};
use crate::lanes::Covers;
use crate::shape::{Region, Shell};
use crate::support::buffer::Buffer;
use crate::support::threads::Threads;

/// What each element sends, and what all elements under each tree node do.
pub(super) struct Summaries<A> {
    places: Vec<A>,
    nodes: Vec<A>,
    /// What the askers of each tile take whole, and each asker's tile.
    tiles: Vec<(Shell, A)>,
    tile_of: Option<Buffer<u32>>,
}

impl<A: Accumulators> Summaries<A> {
    pub fn new(index: &Index, empty: &A, contribute: &Contribute<'_, A>, threads: Threads) -> Self {
        let tree = index.tree().expect("`Aggregate` builds a tree");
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
        Self {
            places,
            nodes,
            tiles: Vec::new(),
            tile_of: None,
        }
    }

    pub fn add_tiles(&mut self, covers: &[Covers], askers: usize, empty: &A, shop: Workshop<'_>) {
        let all: Vec<_> = covers
            .iter()
            .flat_map(|block| block.tiles.iter().map(move |cover| (block, cover)))
            .collect();
        if all.is_empty() {
            return;
        }
        let mut tile_of = shop.pool.tabulate(shop.threads, askers, |_| u32::MAX);
        for (tile, (block, cover)) in (0..).zip(&all) {
            block.askers[cover.askers.clone()]
                .iter()
                .for_each(|&row| tile_of[row as usize] = tile);
        }
        self.tile_of = Some(tile_of);
        self.tiles = all
            .iter()
            .map(|(_, cover)| (cover.shell, empty.clone()))
            .collect();
        shop.threads.chunks(&mut self.tiles, 256, |first, tiles| {
            for ((_, total), (block, cover)) in tiles.iter_mut().zip(&all[first..]) {
                block.nodes[cover.nodes.clone()]
                    .iter()
                    .for_each(|&node| total.merge(&self.nodes[node as usize]));
            }
        });
    }

    /// What the tile of `asker` took whole, if that was right for its `region`.
    pub fn core(&self, asker: u32, region: &Region) -> Option<&A> {
        let (shell, total) = self
            .tiles
            .get(self.tile_of.as_ref()?[asker as usize] as usize)?;
        shell.fits(region).then_some(total)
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
