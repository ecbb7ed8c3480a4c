//! Lists the candidates of a tile from an index, less those that a sieve rules out.

use std::sync::Arc;

use super::HALF;
use super::batch::Round;
use super::probes::LaneProbe;
use super::tiling::Tile;
use crate::exec::build_side::IndexedSide;
use crate::index::{Found, Index, Places, Resources, Run, Sieve, places_in};
use crate::shape::{Bounds, Metric, RoundedBox};

/// A kernel takes this many in less time than it takes to sift them.
const FEW_CANDIDATES: u64 = 20;

pub struct Finder<'a> {
    index: &'a Index,
    sieve: Option<Arc<Sieve>>,
    /// The metric of the askers' balls, if their probes have sure regions to sift by.
    ball: Option<Metric>,
}

impl<'a> Finder<'a> {
    pub fn new(side: &'a IndexedSide, ball: Option<Metric>, resources: Resources<'_>) -> Self {
        Self {
            index: &side.index,
            sieve: side.sieve_for_tiles(resources),
            ball,
        }
    }

    /// The elements of `parts` in the tile's box. If it `may_halve`, each half may get a list of its own.
    #[inline]
    pub fn in_box<'f>(
        &self,
        tile: &Tile<'_>,
        parts: impl Iterator<Item = u32>,
        may_halve: bool,
        found: &'f mut Found,
    ) -> Round<'f> {
        let may_halve = may_halve && tile.rows.len() > HALF;
        let has_own_runs = if may_halve {
            (self.index).runs_by_half(&tile.bounds, &tile.halves, parts, found)
        } else {
            self.index.runs_in(&tile.bounds, parts, found);
            false
        };
        let is_halved = has_own_runs || (may_halve && self.sieve.is_some());
        if !is_halved {
            return self.within(&tile.bounds, tile.probes, found);
        }
        for (half, probes) in tile.probes.chunks(HALF).enumerate() {
            let runs = match has_own_runs {
                true => &found.by_half[half],
                false => &found.runs,
            };
            self.list(runs, &tile.halves[half], probes, &mut found.listed[half]);
        }
        Round {
            count: found.candidates(),
            places: &found.listed[0],
            second_half: Some(&found.listed[1]),
        }
    }

    /// Those of `found.runs` that may lie in `bounds`, which is around the regions of `probes`.
    #[inline]
    pub fn within<'f>(
        &self,
        bounds: &Bounds,
        probes: &[LaneProbe],
        found: &'f mut Found,
    ) -> Round<'f> {
        self.list(&found.runs, bounds, probes, &mut found.listed[0]);
        Round {
            count: found.candidates(),
            ..Round::of(&found.listed[0])
        }
    }

    #[inline(always)]
    fn list(&self, runs: &[Run], bounds: &Bounds, probes: &[LaneProbe], places: &mut Places) {
        let Some(sieve) = self
            .sieve
            .as_ref()
            .filter(|_| places_in(runs) > FEW_CANDIDATES)
        else {
            return places.set(runs);
        };
        let shape = match &self.ball {
            Some(metric) => RoundedBox::shared(*bounds, probes.iter().map(|it| &it.sure), metric),
            None => RoundedBox::sharp(*bounds),
        };
        sieve.sift(&shape, runs, places);
    }
}
