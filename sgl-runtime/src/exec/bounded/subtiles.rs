//! Splits a tile whose askers stand together but look at different places.

use super::askers::TileInputs;
use crate::exec::lanes::{LANES, Tile};
use crate::formula::Interval;
use crate::shape::Bounds;

/// Running a subtile costs as much as this many candidates.
const SUBTILE_CANDIDATES: f64 = 24.0;

/// Some of a tile's askers, and the box around theirs.
#[derive(Clone)]
pub(super) struct Subtile {
    rows: [u32; LANES],
    count: usize,
    pub bounds: Bounds,
}

impl Subtile {
    const EMPTY: Self = Self {
        rows: [0; LANES],
        count: 0,
        bounds: Bounds::EMPTY,
    };

    pub fn rows(&self) -> &[u32] {
        &self.rows[..self.count]
    }

    fn add(&mut self, row: u32, bounds: &Bounds) {
        self.rows[self.count] = row;
        self.count += 1;
        self.bounds = self.bounds.union(bounds);
    }
}

/// The askers whose boxes stay near the tile's make one subtile, and each other joins the first that
/// it is cheaper in than alone. `expected_in` guesses how many candidates a box has.
pub(super) fn by_own_boxes(
    tile: &Tile<'_>,
    inputs: &TileInputs<'_>,
    ranges: &[Interval],
    expected_in: impl Fn(&Bounds) -> f64,
) -> impl Iterator<Item = Subtile> {
    let (mut near, mut others) = (Subtile::EMPTY, Vec::<Subtile>::new());
    let tolerance = SUBTILE_CANDIDATES.max(expected_in(&tile.bounds) * 0.5);
    inputs.each_box(ranges, |lane, own| {
        let added_to = |bounds: &Bounds| expected_in(&bounds.union(&own)) - expected_in(bounds);
        if added_to(&tile.bounds) <= tolerance {
            return near.add(tile.rows[lane], &own);
        }
        let alone = expected_in(&own) + SUBTILE_CANDIDATES;
        let at =
            (others.iter().position(|it| added_to(&it.bounds) <= alone)).unwrap_or_else(|| {
                others.push(Subtile::EMPTY);
                others.len() - 1
            });
        others[at].add(tile.rows[lane], &own);
    });
    Some(near)
        .filter(|it| it.count > 0)
        .into_iter()
        .chain(others)
}
