//! A nearest search for a whole tile: the tree's leaves, ring by ring around its askers.

use super::LANES;
use super::batch::{Rounds, Winners};
use super::tiling::Tile;
use crate::index::{Found, Index, Run, Selection, Tree, push_run};
use crate::plan::{ASK_ROUNDING, Asks};
use crate::shape::{Bounds, DIMS, Ruler, per_axis};

pub(super) struct Outward<'a> {
    index: &'a Index,
    tree: &'a Tree,
    selection: Selection,
    found: &'a mut Found,
    askers: usize,
    /// For its weights and errors, which all the askers share.
    ruler: Ruler,
    origins: [[f64; LANES]; DIMS],
    /// For each asker, the squared distance beyond which nothing beats or ties what it has.
    horizons: [f64; LANES],
    /// Around all origins, and around all that the askers' conditions allow.
    around: Bounds,
    allowed: Bounds,
    /// Squared gaps from `around`: of the leaves handed out so far, and of the nearest one left.
    reached: Option<f64>,
    next: f64,
}

impl<'a> Outward<'a> {
    pub fn new(
        index: &'a Index,
        selection: Selection,
        tile: &Tile<'_>,
        asks: Asks<'_>,
        like: &Ruler,
        found: &'a mut Found,
    ) -> Option<Self> {
        let mut origins = [[0.0; LANES]; DIMS];
        let spare = tile.asks.last().into_iter().cycle();
        for (lane, ask) in tile.asks.iter().chain(spare).take(LANES).enumerate() {
            origins
                .iter_mut()
                .zip(ask.origin()?)
                .for_each(|(axis, part)| axis[lane] = part);
        }
        let around = tile.bounds;
        // Origins were rounded to `f32`.
        let misplaced: f64 = per_axis(|axis| {
            (around.low[axis].abs() + around.high[axis].abs()) * ASK_ROUNDING + 1e-37
        })
        .iter()
        .sum();
        Some(Self {
            index,
            tree: index.tree()?,
            selection,
            found,
            askers: tile.rows.len(),
            ruler: Ruler {
                noise: like.noise + misplaced,
                ..*like
            },
            origins,
            horizons: [f64::INFINITY; LANES],
            around,
            allowed: tile
                .asks
                .iter()
                .fold(Bounds::EMPTY, |all, ask| all.union(&asks.bounds(ask))),
            reached: None,
            next: 0.0,
        })
    }

    #[inline(always)]
    fn square(&self, way: impl Fn(usize) -> f64) -> f64 {
        let [x, y, z] = per_axis(|axis| way(axis) * way(axis) * self.ruler.weights[axis]);
        x + y + z
    }

    #[inline(always)]
    fn gap(&self, bounds: &Bounds) -> f64 {
        self.square(|axis| self.around.gap(bounds, axis))
    }

    #[inline(always)]
    fn lane_gap(&self, lane: usize, bounds: &Bounds) -> f64 {
        let origin = Bounds::at(per_axis(|axis| self.origins[axis][lane]));
        self.square(|axis| origin.gap(bounds, axis))
    }

    fn is_wanted(&self, leaf: &Bounds) -> bool {
        (0..LANES).fold(false, |is_wanted, lane| {
            is_wanted | (self.lane_gap(lane, leaf) <= self.horizons[lane])
        })
    }

    /// Pulls the horizons in to the winners, and returns the farthest.
    fn narrow(&mut self, winners: &Winners) -> f64 {
        let entries = &*self.index.points().entries;
        // Fetched in one tight loop, so that the cache misses overlap.
        let mut held = [None; LANES];
        held.iter_mut()
            .zip(winners)
            .for_each(|(held, winner)| *held = winner.map(|row| entries[row as usize]));
        for (lane, entry) in held.iter().enumerate() {
            let Some(entry) = entry.filter(|entry| entry.is_tame()) else {
                continue;
            };
            // Once for the error in the winner's key, and once for a rival's.
            let distance = self.ruler.widen(
                self.ruler
                    .widen(self.lane_gap(lane, &Bounds::at(entry.position)).sqrt()),
            );
            // Beyond that, keys overflow and all tie.
            if distance < self.ruler.largest {
                self.horizons[lane] = self.horizons[lane].min(distance * distance);
            }
        }
        self.horizons.into_iter().fold(0.0, f64::max)
    }

    /// The gap of the leaf that always taking the nearer child leads to.
    fn first_gap(&mut self) -> f64 {
        let (nodes, mut least) = (self.tree.nodes(), f64::INFINITY);
        for mut at in self
            .selection
            .parts()
            .filter_map(|part| self.tree.nodes_of(part).next())
        {
            while !nodes[at].is_leaf() {
                let [left, right] = self.tree.children(at);
                self.found.visited += 2;
                at = if self.gap(&nodes[right].bounds) < self.gap(&nodes[left].bounds) {
                    right
                } else {
                    left
                };
            }
            least = least.min(self.gap(&nodes[at].bounds));
        }
        least
    }

    /// Finds the leaves up to `limit` that have not been handed out and that some asker wants.
    fn ring(&mut self, limit: f64) {
        let (mut runs, mut visited, mut next) =
            (std::mem::take(&mut self.found.runs), 0, f64::INFINITY);
        runs.clear();
        for part in self.selection.parts() {
            self.tree.walk(part, |_, node| {
                visited += 1;
                let gap = self.gap(&node.bounds);
                if !self.allowed.touches(&node.bounds) {
                    return false;
                } else if gap > limit {
                    next = next.min(gap);
                    return false;
                }
                if node.is_leaf()
                    && self
                        .reached
                        .is_none_or(|reached| gap > reached && self.is_wanted(&node.bounds))
                {
                    push_run(&mut runs, node.places.clone());
                }
                true
            });
        }
        if self.reached.is_none() {
            push_run(&mut runs, self.index.wild_run());
        }
        (self.found.runs, self.reached, self.next) = (runs, Some(limit), next);
        self.found.visited += visited + self.askers as u64 * self.found.candidates();
    }
}

impl Rounds for Outward<'_> {
    fn next(&mut self, winners: &Winners) -> Option<&[Run]> {
        let Some(reached) = self.reached else {
            let limit = self.first_gap();
            self.ring(limit);
            return Some(&self.found.runs);
        };
        let farthest = self
            .next
            .is_finite()
            .then(|| self.narrow(winners))
            .filter(|&farthest| self.next <= farthest)?;
        if farthest.is_finite() {
            self.ring(farthest);
            self.next = f64::INFINITY;
        } else {
            self.ring(self.next.max(reached * 4.0));
        }
        Some(&self.found.runs)
    }
}
