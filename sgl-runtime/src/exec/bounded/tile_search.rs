//! A nearest search by a formula for a whole tile: first the leaves under its askers, then those in
//! which some asker may still find a better key.

use super::askers::TileInputs;
use super::nearest::{Search, best_key};
use super::{IndexedBand, box_in};
use crate::exec::lanes::{LANES, Round, Rounds, Thresholds, Tile};
use crate::formula::Interval;
use crate::index::{Found, Pending, Run, Selection, Tree, push_run};
use crate::shape::{Bounds, lesser, per_axis};
use crate::support::sort::sort_few;

/// After this many candidates, it pays to see how far the askers still have to look.
const ROUND: usize = 128;
/// The same once the formula guides the search.
const GUIDED_ROUND: usize = 32;
/// From this many candidates on, the askers' boxes have proved too loose, as they are for askers
/// far from all elements. The formula is then tried on each node, which takes longer.
const MANY: u64 = 256;

pub(super) struct TileSearch<'a> {
    search: &'a Search,
    inputs: &'a TileInputs<'a>,
    selection: &'a Selection,
    found: &'a mut Found,
    /// Around the askers' anchors.
    around: Bounds,
    started_bands: usize,
    taken: u64,
}

/// Where the askers of a tile may still find a better key.
struct Wanted {
    each: [Bounds; LANES],
    all: Bounds,
}

impl<'a> TileSearch<'a> {
    pub fn new(
        search: &'a Search,
        inputs: &'a TileInputs<'a>,
        selection: &'a Selection,
        tile: &Tile<'_>,
        found: &'a mut Found,
    ) -> Self {
        let mut around = tile.bounds;
        for (axis, anchor) in search.bands.anchors.iter().flatten().enumerate() {
            if anchor.is_none() {
                (around.low[axis], around.high[axis]) = (f64::NEG_INFINITY, f64::INFINITY);
            }
        }
        found.pending.clear();
        Self {
            search,
            inputs,
            selection,
            found,
            around,
            started_bands: 0,
            taken: 0,
        }
    }

    fn pending(&self, tree: &Tree, node: usize) -> Pending {
        let (bounds, unit) = (&tree.nodes()[node].bounds, self.search.per_unit);
        let [x, y, z] = per_axis(|axis| self.around.gap(bounds, axis) * unit[axis]);
        Pending {
            node,
            gap: x * x + y * y + z * z,
        }
    }

    fn take(&mut self, band: &IndexedBand, places: &Run) {
        let first = band.first_place;
        push_run(
            &mut self.found.runs,
            first + places.start..first + places.end,
        );
    }

    /// Takes the leaves that touch the box around the askers, and leaves the rest pending.
    fn start(&mut self, band: &IndexedBand) {
        let tree = band.side.index.expect_tree();
        for part in self.selection.parts() {
            tree.walk(part, |at, node| {
                self.found.visited += 1;
                let touches = self.around.touches(&node.bounds);
                if !touches {
                    self.found.pending.push(self.pending(tree, at));
                } else if node.is_leaf() {
                    self.take(band, &node.places);
                }
                touches
            });
        }
        sort_few(&mut self.found.pending, |it| -it.gap);
        self.take(band, &band.side.index.unindexed_run());
    }

    fn wanted(&self, band: &IndexedBand, thresholds: &Thresholds) -> Wanted {
        let bands = &self.search.bands;
        let mut each = [Bounds::EMPTY; LANES];
        bands.limits.with_lanes(|machine| {
            bands.set_ranges(machine, &band.ranges);
            self.inputs.put_each(machine);
            (0..LANES).for_each(|lane| machine.set_threshold(lane, thresholds[lane]));
            machine.run();
            for (lane, own) in each[..self.inputs.askers()].iter_mut().enumerate() {
                *own = box_in(machine, bands.axes.len(), lane);
            }
        });
        let all = each.iter().fold(Bounds::EMPTY, |all, own| all.union(own));
        Wanted { each, all }
    }

    /// Takes the next leaves that touch some asker's box, nearer children first.
    fn advance(&mut self, band: &IndexedBand, thresholds: &Thresholds) {
        let (tree, wanted) = (band.side.index.expect_tree(), self.wanted(band, thresholds));
        let is_wanted = |bounds: &Bounds| {
            wanted.all.touches(bounds) && wanted.each.iter().any(|own| own.touches(bounds))
        };
        // Any key at all narrows the search.
        let room = if self.taken == 0 { 1 } else { ROUND };
        self.walk(band, room, |this, node| {
            is_wanted(&tree.nodes()[node].bounds).then(|| this.pending(tree, node).gap)
        });
    }

    /// Takes the next leaves in which the formula lets some asker beat or tie its key, the most
    /// promising children first.
    fn advance_guided(&mut self, band: &IndexedBand, thresholds: &Thresholds) {
        let (search, inputs) = (self.search, self.inputs);
        let nodes = band.side.index.expect_tree().nodes();
        search.outcomes.with_lanes(|machine| {
            search.bands.set_ranges(machine, &band.ranges);
            inputs.put_each(machine);
            self.walk(band, GUIDED_ROUND, |_, node| {
                let Bounds { low, high } = nodes[node].bounds;
                for (axis, &input) in search.bands.axes.iter().enumerate() {
                    machine.fill(input, Interval::new(low[axis], high[axis]));
                }
                machine.run();
                let best_key =
                    |lane: usize| best_key(machine, lane).filter(|&key| key <= thresholds[lane]);
                (0..inputs.askers()).filter_map(best_key).reduce(lesser)
            });
        });
    }

    /// Takes leaves until they hold `room` elements. `rank` gives a node's turn, if it is wanted.
    #[inline(always)]
    fn walk(
        &mut self,
        band: &IndexedBand,
        mut room: usize,
        mut rank: impl FnMut(&Self, usize) -> Option<f64>,
    ) {
        let tree = band.side.index.expect_tree();
        // Those below this were ranked by earlier keys.
        let mut stale = self.found.pending.len();
        while room > 0
            && let Some(Pending { node: at, .. }) = self.found.pending.pop()
        {
            let is_stale = self.found.pending.len() < stale;
            stale = stale.min(self.found.pending.len());
            let node = &tree.nodes()[at];
            if is_stale && rank(self, at).is_none() {
                continue;
            }
            if node.is_leaf() {
                self.take(band, &node.places);
                room = room.saturating_sub(node.places.len());
                continue;
            }
            let [left, right] = (tree.children(at)).map(|node| {
                Some(Pending {
                    node,
                    gap: rank(self, node)?,
                })
            });
            let is_right_first = left
                .zip(right)
                .is_some_and(|(left, right)| right.gap < left.gap);
            let both = if is_right_first {
                [left, right]
            } else {
                [right, left]
            };
            self.found.visited += 2;
            self.found.pending.extend(both.into_iter().flatten());
        }
    }
}

impl Rounds for TileSearch<'_> {
    fn next(&mut self, thresholds: &Thresholds) -> Option<Round<'_>> {
        let all = &self.search.bands.all;
        self.found.runs.clear();
        while self.found.runs.is_empty() {
            if self.found.pending.is_empty() {
                self.start(all.get(self.started_bands)?);
                self.started_bands += 1;
            } else if self.taken >= MANY {
                self.advance_guided(&all[self.started_bands - 1], thresholds);
            } else {
                self.advance(&all[self.started_bands - 1], thresholds);
            }
        }
        self.taken += self.found.candidates();
        self.found.visited += self.inputs.askers() as u64 * self.found.candidates();
        Some(Round::of_runs(self.found))
    }
}
