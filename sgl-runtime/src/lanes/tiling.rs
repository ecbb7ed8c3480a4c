//! Groups nearby askers into tiles. Tiles depend on the data alone, never on the threads.

use super::LANES;
use crate::index::{Points, SKIPPED, Sorted, Workshop, in_spatial_order};
use crate::plan::{Ask, Asks, Search, sample};
use crate::shape::{Bounds, DIMS, Position, per_axis};
use crate::support::buffer::Buffer;

/// The most askers in one task. Tiles do not cross from one into the next.
const BLOCK: usize = 32 * LANES;

/// Up to [`LANES`] askers that select the same parts of an index.
pub(super) struct Tile<'a> {
    pub rows: &'a [u32],
    pub asks: &'a [Ask],
    pub class: u32,
    /// Around their boxes, or their origins.
    pub bounds: Bounds,
}

pub(super) struct Tiler<'a> {
    asks: Asks<'a>,
    search: &'a Search,
    by_origin: bool,
    /// Only what lies in here costs anything.
    room: Bounds,
    /// What a tile costs however small it is, as a margin around its box.
    least: Position,
}

/// Calls `work` with consecutive blocks of `askers`, in parallel.
pub(super) fn in_blocks(askers: &[u32], shop: Workshop<'_>, work: impl Fn(&[u32]) + Sync) {
    let size = (askers.len() / 32)
        .next_multiple_of(LANES)
        .clamp(4 * LANES, BLOCK);
    shop.threads
        .each(&mut vec![(); askers.len().div_ceil(size)], |block, ()| {
            work(&askers[block * size..askers.len().min((block + 1) * size)]);
        });
}

pub(super) fn in_row_order(asks: Asks<'_>, shop: Workshop<'_>) -> Buffer<u32> {
    Sorted::by(
        asks.rows(),
        1,
        |row| asks.get(row).map_or(SKIPPED, |_| 0),
        shop,
    )
    .rows
}

impl<'a> Tiler<'a> {
    pub fn new(asks: Asks<'a>, search: &'a Search, by_origin: bool) -> Self {
        let points = search.index.points();
        let is_used =
            |axis: usize| points.bounds.extent(axis) > 0.0 && search.extent[axis].is_finite();
        let across = (1..(0..DIMS).filter(|&axis| is_used(axis)).count())
            .fold(points.tame as f64, |count, _| count.sqrt());
        // Among clustered elements, the mean spacing says nothing.
        let spacings = if by_origin || search.index.tree().is_none() {
            3.0
        } else {
            0.0
        };
        let least = per_axis(|axis| {
            if is_used(axis) {
                points.bounds.extent(axis) / across.max(1.0) * spacings
            } else {
                1.0
            }
        });
        Self {
            asks,
            search,
            by_origin,
            room: if by_origin {
                Bounds::ALL
            } else {
                points.bounds
            },
            least,
        }
    }

    /// What an asker selects and where. `None` leaves it to search by itself.
    #[inline(always)]
    fn place(&self, ask: &Ask) -> Option<(u32, Bounds)> {
        let bounds = if self.by_origin {
            Bounds::at(ask.origin()?)
        } else {
            self.asks.bounds(ask)
        };
        Some((self.search.keys.class_by_hash(ask.hashes)?, bounds))
    }

    /// The middle of a box, whose endless sides stop at the last element.
    #[inline(always)]
    fn middle(&self, bounds: &Bounds) -> Position {
        let room = &self.search.index.points().bounds;
        let finite = |face: f64, edge: f64| {
            if face.is_finite() {
                face
            } else if edge.is_finite() {
                edge
            } else {
                0.0
            }
        };
        per_axis(|axis| {
            (finite(bounds.low[axis], room.low[axis]) + finite(bounds.high[axis], room.high[axis]))
                * 0.5
        })
    }

    /// Whether the askers are the elements, looking around themselves. The grid's order suits them then.
    pub fn can_follow_index(&self) -> bool {
        let (index, rows) = (&self.search.index, self.asks.rows());
        let is_at_home = |row: usize| {
            let (entry, (class, bounds)) = (
                &index.points().entries[row],
                self.place(self.asks.get(row)?)?,
            );
            let is_centred = |axis: usize| {
                (self.middle(&bounds)[axis] - entry.position[axis]).abs()
                    <= bounds.extent(axis) * 0.05
            };
            entry.is_tame().then(|| {
                class == self.search.keys.class_of_part(entry.part) && (0..DIMS).all(is_centred)
            })
        };
        let is_same_table = index.points().entries.len() == rows && index.rows().len() == rows;
        index.tree().is_none()
            && is_same_table
            && sample(rows, 8, is_at_home)
                .into_iter()
                .all(|is_at_home| is_at_home)
    }

    /// The askers, with those that want the same elements together.
    pub fn order(&self, shop: Workshop<'_>) -> Buffer<u32> {
        let place = |row| {
            self.place(self.asks.get(row)?)
                .map(|(class, bounds)| (class, self.middle(&bounds)))
        };
        let points = Points::of_askers(self.asks.rows(), self.search.keys.classes(), place, shop);
        in_spatial_order(&points, self.search.extent, shop)
    }

    #[inline(always)]
    fn cost(&self, bounds: &Bounds) -> f64 {
        let overlap = bounds.intersection(&self.room);
        (overlap.extent(0) + self.least[0])
            * (overlap.extent(1) + self.least[1])
            * (overlap.extent(2) + self.least[2])
    }

    pub fn for_each_tile(&self, block: &[u32], mut visit: impl FnMut(Tile<'_>)) {
        // The next askers' questions are fetched while a tile runs.
        let (mut rows, mut asks, mut count) = ([0; LANES], [Ask::ANYTHING; LANES], 0);
        let (mut pending, mut ahead) = (block.iter(), block.iter().skip(LANES));
        loop {
            while count < LANES
                && let Some(&row) = pending.next()
            {
                ahead
                    .next()
                    .inspect(|&&row| self.asks.prefetch(row as usize));
                if let Some(ask) = self.asks.get(row as usize) {
                    (rows[count], asks[count]) = (row, *ask);
                    count += 1;
                }
            }
            if count == 0 {
                return;
            }
            let taken = self.place(&asks[0]).map_or(1, |(class, first)| {
                let (taken, bounds) = self.extend(class, first, &asks[..count]);
                visit(Tile {
                    rows: &rows[..taken],
                    asks: &asks[..taken],
                    class,
                    bounds,
                });
                taken
            });
            rows.copy_within(taken..count, 0);
            asks.copy_within(taken..count, 0);
            count -= taken;
        }
    }

    /// How many of `asks` join the first, whose class and box are given, and the box around them.
    #[inline]
    fn extend(&self, class: u32, first: Bounds, asks: &[Ask]) -> (usize, Bounds) {
        let fellows = || {
            asks[1..].iter().map_while(|ask| {
                self.place(ask)
                    .filter(|place| place.0 == class)
                    .map(|place| place.1)
            })
        };
        let (count, all) =
            if !self.asks.have_origins && asks.iter().all(|ask| ask.hashes == asks[0].hashes) {
                (asks.len(), self.asks.bounds(&Ask::union(asks)))
            } else {
                fellows().fold((1, first), |(count, all), next| {
                    (count + 1, all.union(&next))
                })
            };
        if self.cost(&all) <= self.cost(&first) * (count as f64 * 0.5).max(1.0) {
            return (count, all);
        }
        let (mut count, mut bounds) = (1, first);
        for next in fellows() {
            let joined = bounds.union(&next);
            if self.cost(&joined) > (self.cost(&bounds) + self.cost(&next)) * 1.25 {
                break;
            }
            (count, bounds) = (count + 1, joined);
        }
        (count, bounds)
    }
}
