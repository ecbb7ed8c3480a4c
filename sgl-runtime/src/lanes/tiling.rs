//! Groups askers into tiles, and finds each tile's candidates. Tiles depend on the data alone.

use std::sync::atomic::{AtomicU64, Ordering};

use super::LANES;
use crate::index::{Found, Run, SKIPPED, Sorted, Workshop};
use crate::loops::with_lists;
use crate::plan::{Asks, Search};
use crate::shape::{Bounds, DIMS, Position};

/// The most askers in one task. Tiles do not cross from one into the next.
const BLOCK: usize = 32 * LANES;

type Tile<'a> = dyn Fn(&[u32], &[Run]) + Sync + 'a;

pub struct Tiling<'a> {
    asks: Asks<'a>,
    elements: usize,
    /// Without one, every element is a candidate.
    search: Option<&'a Search>,
    pub(super) shop: Workshop<'a>,
    pub(crate) visited: u64,
}

impl<'a> Tiling<'a> {
    pub(crate) fn new(
        asks: Asks<'a>,
        elements: usize,
        search: Option<&'a Search>,
        shop: Workshop<'a>,
    ) -> Self {
        Self {
            asks,
            elements,
            search,
            shop,
            visited: 0,
        }
    }

    pub(super) fn asker_rows(&self) -> usize {
        self.asks.rows()
    }

    pub(super) fn candidates(&self) -> usize {
        self.search
            .map_or(self.elements, |search| search.index.rows().len())
    }

    #[inline]
    pub(super) fn row_at(&self, place: usize) -> u32 {
        self.search
            .map_or(place as u32, |search| search.index.rows()[place])
    }

    /// Calls `tile` with up to [`LANES`] askers and their candidates' places. Each asker is in at
    /// most one tile: one whose key no element has is left to search by itself.
    pub(super) fn for_each_tile(&mut self, tile: &Tile<'_>) {
        let (asks, shop) = (self.asks, self.shop);
        let mut askers = match self.search {
            None => {
                Sorted::by(
                    asks.rows(),
                    1,
                    |row| asks.get(row).map_or(SKIPPED, |_| 0),
                    shop,
                )
                .rows
            }
            Some(search) => {
                let room = search.index.points().bounds;
                let place = |row| {
                    let ask = asks.get(row)?;
                    Some((
                        search.keys.part_by_hash(ask.key)?,
                        middle(&ask.bounds(), &room),
                    ))
                };
                search.index.order_askers(asks.rows(), place, shop)
            }
        };
        let visited = AtomicU64::new(0);
        let block = (askers.len() / 32)
            .next_multiple_of(LANES)
            .clamp(4 * LANES, BLOCK);
        shop.threads.chunks(&mut askers, block, |_, askers| {
            let work = match self.search {
                Some(search) => with_lists(|found| tile_block(askers, asks, search, found, tile)),
                None => {
                    askers.chunks(LANES).for_each(|askers| {
                        tile(askers, std::slice::from_ref(&(0..self.elements as u32)))
                    });
                    askers.len() as u64 * self.elements as u64
                }
            };
            visited.fetch_add(work, Ordering::Relaxed);
        });
        self.visited = visited.into_inner();
    }
}

/// The middle of a box, whose endless sides stop at the edge of `room`.
#[inline(always)]
fn middle(bounds: &Bounds, room: &Bounds) -> Position {
    std::array::from_fn(|axis| {
        let finite = |face: f64, edge: f64| {
            if face.is_finite() {
                face
            } else if edge.is_finite() {
                edge
            } else {
                0.0
            }
        };
        (finite(bounds.low[axis], room.low[axis]) + finite(bounds.high[axis], room.high[axis]))
            * 0.5
    })
}

fn tile_block(askers: &[u32], asks: Asks<'_>, search: &Search, found: &mut Found, tile: &Tile<'_>) {
    let points = search.index.points();
    // A box is as costly as its volume among the elements, and no box is much cheaper than the
    // room that a few elements take up.
    let dims = (0..DIMS)
        .filter(|&axis| points.bounds.extent(axis) > 0.0)
        .count();
    let per_axis = (0..dims.saturating_sub(1)).fold(points.tame as f64, |count, _| count.sqrt());
    let least: Position = std::array::from_fn(|axis| match points.bounds.extent(axis) {
        0.0 => 1.0,
        _ if search.index.tree().is_some() => 0.0,
        width => width / per_axis.max(1.0),
    });
    let volume = |bounds: &Bounds| {
        let overlap = bounds.intersection(&points.bounds);
        (overlap.extent(0) + least[0])
            * (overlap.extent(1) + least[1])
            * (overlap.extent(2) + least[2])
    };
    // Read ahead in one tight loop, so that the cache misses overlap.
    let mut wanted = [crate::plan::Ask::ANYTHING; BLOCK];
    wanted
        .iter_mut()
        .zip(askers)
        .for_each(|(ask, &row)| *ask = asks.get(row as usize).copied().unwrap_or(*ask));

    let mut first = 0;
    while first < askers.len() {
        let (key, mut bounds) = (wanted[first].key, wanted[first].bounds());
        let (mut end, mut size) = (first + 1, volume(&bounds));
        while end < askers.len().min(first + LANES) && wanted[end].key == key {
            let next = wanted[end].bounds();
            let joined = bounds.union(&next);
            let joined_size = volume(&joined);
            if joined_size > (size + volume(&next)) * 1.25 {
                break;
            }
            (bounds, size, end) = (joined, joined_size, end + 1);
        }
        search
            .index
            .runs_in(&bounds, search.keys.part_by_hash(key).into_iter(), found);
        found.visited +=
            (end - first) as u64 * found.runs.iter().map(|run| run.len() as u64).sum::<u64>();
        tile(&askers[first..end], &found.runs);
        first = end;
    }
}
