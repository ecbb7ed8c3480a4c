//! Prunes by the box that a loop's formula gives each asker.

use super::askers::TileInputs;
use super::subtiles::{self, Subtile};
use super::{Bands, IndexedBand, LANE_STEP, Pieces, box_in, boxes_cost};
use crate::exec::lanes::{Batch, Finder, ProbePart, Tile, Work, index_askers};
use crate::exec::prune::Prune;
use crate::exec::statistics::TILE_STEP;
use crate::exec::{Build, Executor, Geometry, Join, Mode, Operator, Statistics, Strategy, Visitor};
use crate::formula::{Goal, Interval};
use crate::index::{Found, IndexUse, push_run};
use crate::query::Query;
use crate::shape::{Bounds, Position, Probe, Region, per_axis};

/// Askers' own boxes, taken together, are about this many times one of the usual size around them.
const SLACK: f64 = 1.25;
/// What a candidate costs for each step of the limits, since a long formula has a long body.
const BODY_STEP: f64 = 0.25;

pub struct Bounded;

impl Operator for Bounded {
    fn strategy(&self) -> Strategy {
        Strategy::Prune
    }

    fn applies(&self, join: &Join<'_>, _: Mode) -> bool {
        join.geometry != Geometry::Shapes
    }

    fn serves(&self, geometry: Geometry) -> bool {
        matches!(geometry, Geometry::Undecided | Geometry::Formula(_))
    }

    fn only_prunes(&self) -> bool {
        true
    }

    fn cost(&self, stats: &Statistics, mode: Mode) -> f64 {
        Prune.cost(stats, mode) + boxes_cost(stats, mode)
    }

    fn build(&self, join: &Join<'_>, build: &mut Build<'_>) -> Box<dyn Executor> {
        let usage = match build.mode {
            Mode::Lanes => IndexUse::Runs,
            Mode::PerAsker => IndexUse::Points,
        };
        let placed = build.take_placed();
        let bands = Bands::build(join, build, placed, Goal::MeetCondition, usage);
        Box::new(BoundedExecutor(bands))
    }
}

pub(super) struct BoundedExecutor(pub Bands);

impl IndexedBand {
    fn share_in(&self, bounds: &Bounds) -> f64 {
        bounds.share_of(&self.side.index.points().bounds)
    }
}

impl BoundedExecutor {
    /// Whether running the limits in lanes is repaid by ruling out up to this many candidates.
    fn pays_to_save(&self, candidates: f64) -> bool {
        let steps = self.0.limits.steps() as f64;
        candidates * (TILE_STEP + steps * BODY_STEP) > steps * LANE_STEP
    }

    /// `bounds`, less the middle of any axis that they span. `put_askers` sets the askers' inputs.
    fn cut(
        &self,
        band: &IndexedBand,
        bounds: &Bounds,
        usual: Position,
        put_askers: impl FnOnce(&mut dyn FnMut(usize, Interval)),
    ) -> Option<Pieces> {
        let points = band.side.index.points();
        let spanned = Pieces::spanned(bounds, &points.bounds, usual);
        (spanned.contains(&true)
            && self.pays_to_save(band.share_in(bounds) * points.indexed as f64))
        .then(|| {
            self.0.limits.with_lanes(|machine| {
                self.0.set_ranges(machine, &band.ranges);
                put_askers(&mut |input, range| machine.fill(input, range));
                Pieces::of(bounds, spanned, &self.0.axes, machine)
            })
        })
    }

    /// One box for all of a tile's askers, from the ranges of their inputs.
    fn around(&self, band: &IndexedBand, inputs: &TileInputs<'_>) -> Bounds {
        self.0.limits.with_one_lane(|machine| {
            self.0.set_ranges(machine, &band.ranges);
            inputs.put_all(|input, range| machine.fill(input, range));
            machine.run();
            box_in(machine, self.0.axes.len(), 0)
        })
    }

    fn cut_for_tile(
        &self,
        bounds: &Bounds,
        tile: &Tile<'_>,
        inputs: &TileInputs<'_>,
    ) -> Option<Pieces> {
        let usual = per_axis(|axis| tile.bounds.extent(axis));
        self.cut(&self.0.all[0], bounds, usual, |put| inputs.put_all(put))
    }

    fn run_tile(
        &self,
        batch: &Batch<'_>,
        finder: Option<&Finder<'_>>,
        tile: &Tile<'_>,
        inputs: &mut TileInputs<'_>,
        found: &mut Found,
    ) -> u64 {
        let Bands { all, anchors, .. } = &self.0;
        if anchors.is_some() || all.len() > 1 {
            inputs.read(tile.rows);
        }
        let band = &all[0];
        let run_within = |bounds: &Bounds, found: &mut Found| match finder {
            Some(finder) => batch.run_within(tile, bounds, finder, found),
            None => batch.run_found(tile, found, None),
        };
        if anchors.is_none() {
            self.find(&Pieces::whole(&tile.bounds), tile, inputs, found);
            return run_within(&tile.bounds, found);
        }
        let shared = self.around(band, inputs);
        self.find(&Pieces::whole(&shared), tile, inputs, found);
        // The share of these candidates that boxes of the usual size would not have given.
        let excess = 1.0 - SLACK * band.share_in(&tile.bounds) / band.share_in(&shared);
        let candidates = found.candidates() as f64;
        if !self.pays_to_save(candidates * excess) {
            return run_within(&shared, found);
        }
        if let Some(pieces) = self.cut_for_tile(&shared, tile, inputs)
            && band.share_in(&pieces.pushed_together()) <= band.share_in(&tile.bounds) * 2.0
        {
            self.find(&pieces, tile, inputs, found);
            return batch.run_found(tile, found, None);
        }
        let elements = candidates / band.share_in(&shared);
        let expected_in = |bounds: &Bounds| band.share_in(bounds) * elements;
        let run_subtile = |subtile: Subtile| {
            let pieces = self.cut_for_tile(&subtile.bounds, tile, inputs);
            self.find(
                &pieces.unwrap_or_else(|| Pieces::whole(&subtile.bounds)),
                tile,
                inputs,
                found,
            );
            batch.run_found(
                &Tile {
                    rows: subtile.rows(),
                    probes: &[],
                    ..*tile
                },
                found,
                None,
            )
        };
        subtiles::by_own_boxes(tile, inputs, &band.ranges, expected_in)
            .map(run_subtile)
            .sum()
    }

    /// Sets `found.runs` to what lies in `pieces` of the first band, and near the askers in the others.
    fn find(&self, pieces: &Pieces, tile: &Tile<'_>, inputs: &TileInputs<'_>, found: &mut Found) {
        let main = &self.0.all[0].side;
        let selection = main.keys.selection_of(tile.class);
        main.index.runs_in_any(pieces.iter(), &selection, found);
        for band in &self.0.all[1..] {
            let (around, first) = (self.around(band, inputs), band.first_place);
            found.visited += Found::with_spare(|more| {
                band.side.index.runs_in(&around, selection.parts(), more);
                for run in &more.runs {
                    push_run(&mut found.runs, first + run.start..first + run.end);
                }
            });
        }
    }

    /// Lends one asker's candidates, unless its gates fail, and returns the work of finding them.
    #[inline(always)]
    pub fn with_candidates(&self, query: &Query<'_>, take: impl FnOnce(&mut [u32])) -> u64 {
        let bands = &self.0;
        bands.with_asker(query, |asker, selection| {
            let prune = |band: &IndexedBand, found: &mut Found| {
                let (index, outer) = (
                    &band.side.index,
                    bands.limits.with_one_lane(|machine| {
                        asker.put(|input, value| machine.fill(input, value));
                        bands.set_ranges(machine, &band.ranges);
                        machine.run();
                        box_in(machine, bands.axes.len(), 0)
                    }),
                );
                match self.cut(band, &outer, band.side.extent, |put| asker.put(put)) {
                    Some(pieces) => {
                        index.runs_in_any(pieces.iter(), selection, found);
                        found.visited += found.candidates();
                        index.list_runs(found);
                    }
                    None => {
                        let region = Region {
                            outer,
                            ..Region::UNSURE
                        };
                        band.side.prune(&region, selection, found);
                    }
                }
            };
            Found::with_spare(|found| {
                prune(&bands.all[0], found);
                for band in &bands.all[1..] {
                    found.visited += Found::with_spare(|more| {
                        prune(band, more);
                        found.rows.extend(&more.rows);
                    });
                }
                take(&mut found.rows);
            })
        })
    }
}

impl Executor for BoundedExecutor {
    fn run(&self, query: &Query<'_>, visitor: &mut dyn Visitor) -> u64 {
        self.with_candidates(query, |rows| {
            self.0.all[0].side.visit_rows(query, rows, visitor)
        })
    }

    fn rows(&self) -> Option<&[u32]> {
        Some(self.0.rows())
    }

    fn settles_keys(&self, probe: &Probe) -> bool {
        self.0.all.iter().all(|band| band.side.settles_keys(probe))
    }

    fn run_batch(&self, batch: &Batch<'_>) -> Work {
        let (bands, main) = (&self.0, &self.0.all[0].side);
        // The places of further bands would lie beyond the first one's sieve.
        let finder = (bands.all.len() == 1).then(|| Finder::new(main, None, batch.resources));
        let run = |tiled: &Batch<'_>| {
            tiled.in_tiles_with(
                main,
                ProbePart::Bounds,
                || TileInputs::new(bands, batch),
                |tile, inputs, found| self.run_tile(batch, finder.as_ref(), tile, inputs, found),
            )
        };
        match bands.anchors {
            Some(anchors) => bands.with_anchors(anchors, &main.index.points().bounds, batch, run),
            None => bands.with_boxes(batch, run),
        }
    }

    fn transposed(&self, batch: &Batch<'_>) -> Option<Box<dyn Executor>> {
        let [only] = &self.0.all[..] else {
            return None;
        };
        (self.0).with_boxes(batch, |batch| index_askers(&only.side, batch))
    }
}
