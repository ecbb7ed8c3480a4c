//! A nearest search for a whole tile: first the leaves under its askers, then those around them.

use crate::exec::build_side::IndexedSide;
use crate::exec::lanes::{LANES, LaneProbe, Rounds, Thresholds, Tile};
use crate::index::{Found, Index, Pending, Run, Selection, SoleLabels, Tree, push_run};
use crate::shape::{Bounds, DIMS, Origin, Position, Shape, greater, lesser, per_axis};
use crate::support::simd;

/// After this many candidates, it pays to see how far the askers still have to look.
const ROUND: u32 = 48;

pub(super) struct TileSearch<'a> {
    tree: &'a Tree,
    sole_labels: &'a SoleLabels,
    found: &'a mut Found,
    askers: &'a [LaneProbe],
    /// One asker's origin, for the metric that they all share.
    origin: &'a Origin,
    origins: [[f64; LANES]; DIMS],
    /// The squared distance to the farthest point that each asker's conditions allow.
    limits: Horizons,
    /// Around all origins, and around all that the askers' conditions allow.
    around: Bounds,
    allowed: Bounds,
    /// Whether the first round is still to come.
    is_starting: bool,
}

/// For each asker, the squared distance beyond which nothing beats or ties what it has.
type Horizons = [f64; LANES];

/// The squared distance to the farthest corner of an asker's box. Rounding is monotone, so the gap
/// to any node that touches the box comes out no greater.
fn farthest_allowed(LaneProbe { bounds, origin, .. }: &LaneProbe, weights: &Position) -> f64 {
    let [x, y, z] = per_axis(|axis| {
        let way = greater(
            origin[axis] - bounds.low[axis],
            bounds.high[axis] - origin[axis],
        );
        if weights[axis] > 0.0 { way * way } else { 0.0 }
    });
    x + y + z
}

impl<'a> TileSearch<'a> {
    pub fn new(
        side: &'a IndexedSide,
        sole_labels: &'a SoleLabels,
        selection: &Selection,
        tile: &Tile<'a>,
        found: &'a mut Found,
    ) -> Option<Self> {
        let (origin, mut origins) = (side.probe.origin.as_ref()?, [[0.0; LANES]; DIMS]);
        for lane in 0..LANES {
            let probe = &tile.probes[lane.min(tile.probes.len() - 1)];
            origins
                .iter_mut()
                .zip(probe.origin)
                .for_each(|(axis, part)| axis[lane] = part);
        }
        let (mut allowed, mut limits) = (Bounds::ALL, [f64::INFINITY; LANES]);
        if side.probe.has(Shape::Region) {
            allowed = tile
                .probes
                .iter()
                .fold(Bounds::EMPTY, |all, probe| all.union(&probe.bounds));
            for (lane, limit) in limits.iter_mut().enumerate() {
                *limit = farthest_allowed(
                    &tile.probes[lane.min(tile.probes.len() - 1)],
                    &origin.metric.weights,
                );
            }
        }
        let mut around = tile.bounds;
        for axis in (0..DIMS).filter(|&axis| origin.metric.weights[axis] == 0.0) {
            (around.low[axis], around.high[axis]) = (f64::NEG_INFINITY, f64::INFINITY);
        }
        let mut this = Self {
            tree: side.index.tree()?,
            found,
            sole_labels,
            askers: tile.probes,
            origin,
            origins,
            limits,
            around,
            allowed,
            is_starting: true,
        };
        this.start(&side.index, selection);
        Some(this)
    }

    #[inline(always)]
    fn gap(&self, from: &Bounds, to: &Bounds) -> f64 {
        let [x, y, z] = per_axis(|axis| {
            let way = from.gap(to, axis);
            way * way * self.origin.metric.weights[axis]
        });
        x + y + z
    }

    /// Takes the leaves that touch the box around the askers, and leaves the rest of the tree pending.
    fn start(&mut self, index: &Index, selection: &Selection) {
        self.found.runs.clear();
        self.found.pending.clear();
        for part in selection.parts() {
            self.tree.walk(part, |at, node| {
                self.found.visited += 1;
                if !self.around.touches(&node.bounds) {
                    let gap = self.gap(&self.around, &node.bounds);
                    self.found.pending.push(Pending { node: at, gap });
                    return false;
                }
                let is_allowed = self.allowed.touches(&node.bounds)
                    && !(self.askers.iter())
                        .all(|asker| self.sole_labels.is_all(at, asker.stray_label));
                if is_allowed && node.is_leaf() {
                    push_run(&mut self.found.runs, node.places.clone());
                }
                is_allowed
            });
        }
        push_run(&mut self.found.runs, index.unindexed_run());
    }

    #[inline(always)]
    fn is_wanted(&self, node: usize, horizons: &Horizons) -> bool {
        let bounds = &self.tree.nodes()[node].bounds;
        if let Some(label) = self.sole_labels.of(node) {
            let is_near =
                |asker: &LaneProbe, horizon| self.gap(&Bounds::at(asker.origin), bounds) <= horizon;
            return (self.askers.iter().zip(horizons)).any(|(asker, &horizon)| {
                asker.stray_label != Some(label) && is_near(asker, horizon)
            });
        }
        let mut wanted = 0;
        for (lane, &horizon) in horizons.iter().enumerate() {
            let origin = Bounds::at(per_axis(|axis| self.origins[axis][lane]));
            wanted |= u64::from(self.gap(&origin, bounds) <= horizon);
        }
        wanted != 0
    }

    /// Takes the next leaves that some asker wants, nearer children first.
    #[inline(always)]
    fn advance(&mut self, thresholds: &Thresholds) {
        let mut horizons: Horizons = *thresholds;
        for (horizon, limit) in horizons.iter_mut().zip(self.limits) {
            *horizon = lesser(self.origin.horizon(*horizon), limit);
        }
        let farthest = horizons.into_iter().fold(0.0, greater);
        let (nodes, mut taken) = (self.tree.nodes(), 0);
        let enough = if self.is_starting { 1 } else { ROUND };
        self.found.runs.clear();
        while taken < enough
            && let Some(Pending { node: at, gap }) = self.found.pending.pop()
        {
            let node = &nodes[at];
            if gap > farthest
                || !self.allowed.touches(&node.bounds)
                || !self.is_wanted(at, &horizons)
            {
                continue;
            }
            if node.is_leaf() {
                push_run(&mut self.found.runs, node.places.clone());
                taken += node.places.len() as u32;
                continue;
            }
            let [left, right] = self.tree.children(at);
            let pending = |node: usize| Pending {
                node,
                gap: self.gap(&self.around, &nodes[node].bounds),
            };
            let (left, right) = (pending(left), pending(right));
            self.found.visited += 2;
            self.found.pending.extend(if right.gap < left.gap {
                [left, right]
            } else {
                [right, left]
            });
        }
    }
}

impl Rounds for TileSearch<'_> {
    fn next(&mut self, thresholds: &Thresholds) -> Option<&[Run]> {
        if !self.is_starting || self.found.runs.is_empty() {
            simd::widest(
                &(),
                thresholds,
                self,
                #[inline(always)]
                |(), thresholds, this, _| this.advance(thresholds),
            );
        }
        self.is_starting = false;
        self.found.visited += self.askers.len() as u64 * self.found.candidates();
        Some(&*self.found.runs).filter(|runs| !runs.is_empty())
    }
}
