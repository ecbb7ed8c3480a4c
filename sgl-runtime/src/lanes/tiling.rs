//! Groups nearby askers into tiles. Tiles depend on the data alone, never on the threads.

use std::ops::Range;

use super::LANES;
use super::ask::{Ask, Crowd, Purpose, WINDOW, with_asks};
use crate::index::{Entry, Points, SKIPPED, Sorted, Workshop, in_spatial_order};
use crate::plan::{Askers, Search, Strategy, sample};
use crate::shape::{Bounds, DIMS, Position, per_axis};
use crate::support::buffer::Buffer;

/// The most askers in one task. Tiles do not cross from one into the next.
const BLOCK: usize = 32 * LANES;

/// Up to [`LANES`] askers that select the same parts of an index.
pub(super) struct Tile<'a> {
    pub rows: &'a [u32],
    pub asks: &'a [Ask],
    /// As many rows of the next window, to be fetched meanwhile.
    pub later: &'a [u32],
    pub class: u32,
    /// Around their boxes, or their origins.
    pub bounds: Bounds,
}

pub(super) struct Tiler<'a> {
    crowd: Crowd<'a>,
    search: &'a Search,
    purpose: Purpose,
    /// Only what lies in here costs anything.
    room: Bounds,
    /// What a tile costs however small it is, as a margin around its box.
    least: Position,
}

/// Calls `work` with consecutive blocks of `askers`, in parallel.
pub(super) fn in_blocks<'a>(
    askers: &'a [u32],
    shop: Workshop<'_>,
    work: impl Fn(&'a [u32]) + Sync,
) {
    let size = (askers.len() / 32)
        .next_multiple_of(LANES)
        .clamp(4 * LANES, BLOCK);
    shop.threads
        .each(&mut vec![(); askers.len().div_ceil(size)], |block, ()| {
            work(&askers[block * size..askers.len().min((block + 1) * size)]);
        });
}

pub(super) fn in_row_order(askers: Askers<'_>, shop: Workshop<'_>) -> Buffer<u32> {
    let key = |row| if askers.has(row) { 0 } else { SKIPPED };
    Sorted::by(askers.rows(), 1, key, shop).rows
}

impl<'a> Tiler<'a> {
    pub fn new(crowd: Crowd<'a>, search: &'a Search, strategy: Strategy) -> Self {
        let purpose = match strategy {
            Strategy::Nearest => Purpose::Origin,
            Strategy::Aggregate => Purpose::Core,
            Strategy::Scan | Strategy::Prune => Purpose::Bounds,
        };
        let by_origin = purpose == Purpose::Origin;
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
            crowd,
            search,
            purpose,
            room: if by_origin {
                Bounds::ALL
            } else {
                points.bounds
            },
            least,
        }
    }

    /// Where an asker looks.
    #[inline(always)]
    fn place(&self, ask: &Ask) -> Bounds {
        if self.purpose == Purpose::Origin {
            Bounds::at(ask.origin)
        } else {
            ask.bounds
        }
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

    /// Whether the askers are the elements, looking around themselves. The index's order suits
    /// them then, unless it is a tree and they have boxes, whose tiles have to be square.
    pub fn can_follow_index(&self) -> bool {
        let (index, rows) = (&self.search.index, self.crowd.askers.rows());
        let is_at_home = |row: usize| {
            let (entry, mut asks) = (&index.points().entries[row], [Ask::NOTHING]);
            self.crowd.ask(
                &mut std::iter::once(row as u32),
                self.purpose,
                &mut [0],
                &mut asks,
            );
            let (class, bounds) = (asks[0].class?, self.place(&asks[0]));
            let is_centred = |axis: usize| {
                (self.middle(&bounds)[axis] - entry.position[axis]).abs()
                    <= bounds.extent(axis) * 0.05
            };
            entry.is_tame().then(|| {
                class == self.search.keys.class_of_part(entry.part) && (0..DIMS).all(is_centred)
            })
        };
        let is_same_table = index.points().entries.len() == rows && index.rows().len() == rows;
        (index.tree().is_none() || self.purpose == Purpose::Origin)
            && is_same_table
            && sample(rows, 8, is_at_home).all(|is_at_home| is_at_home)
    }

    /// The askers, with those that want the same elements together.
    pub fn order(&self, shop: Workshop<'_>) -> Buffer<u32> {
        let purpose = if self.purpose == Purpose::Core {
            Purpose::Bounds
        } else {
            self.purpose
        };
        let place = |rows: Range<usize>, entries: &mut [Entry]| {
            self.crowd.for_each(rows.clone(), purpose, |row, ask| {
                if let Some(part) = ask.class {
                    let position = self.middle(&self.place(ask));
                    entries[row - rows.start] = Entry {
                        position,
                        reach: 0.0,
                        part,
                    };
                }
            });
        };
        let points = Points::of_askers(
            self.crowd.askers.rows(),
            self.search.keys.classes(),
            place,
            shop,
        );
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
        with_asks(|asks| {
            let (mut pending, mut rows, mut asked) = (block.iter().copied(), [0; WINDOW], 0..0);
            loop {
                if asked.len() < LANES && pending.len() > 0 {
                    let left = asked.len();
                    rows.copy_within(asked.clone(), 0);
                    asks.copy_within(asked, 0);
                    asked = 0..left
                        + self.crowd.ask(
                            &mut pending,
                            self.purpose,
                            &mut rows[left..],
                            &mut asks[left..],
                        );
                }
                if asked.is_empty() {
                    return;
                }

                let later = block
                    .get(block.len() - pending.len() + asked.start..)
                    .unwrap_or_default();

                let next = asked.start..asked.end.min(asked.start + LANES);
                let (rows, asks) = (&rows[next.clone()], &asks[next]);
                asked.start += asks[0].class.map_or(1, |class| {
                    let (taken, bounds) = self.extend(asks);
                    visit(Tile {
                        rows: &rows[..taken],
                        asks: &asks[..taken],
                        later: &later[..later.len().min(taken)],
                        class,
                        bounds,
                    });
                    taken
                });
            }
        });
    }

    /// How many of `asks` make a tile with the first, and the box around them.
    #[inline]
    fn extend(&self, asks: &[Ask]) -> (usize, Bounds) {
        let first = self.place(&asks[0]);
        let fellows = || {
            asks[1..]
                .iter()
                .take_while(|ask| ask.class == asks[0].class)
                .map(|ask| self.place(ask))
        };
        let (count, all) = fellows().fold((1, first), |(count, all), next| {
            (count + 1, all.union(&next))
        });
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
