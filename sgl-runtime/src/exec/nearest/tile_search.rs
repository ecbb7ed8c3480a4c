//! A nearest search for a whole tile: first what lies under its askers, then what lies around them.
//!
//! It looks cells up as long as they are few and not crowded, and otherwise walks the tree. The walk
//! may offer an element again, which cannot change a winner.

use std::mem;

use crate::exec::build_side::IndexedSide;
use crate::exec::lanes::{LANES, LaneProbe, Round, Rounds, Thresholds, Tile};
use crate::index::{CellBox, Found, Pending, Run, Selection, SoleLabels, Tree, push_run};
use crate::shape::{Bounds, DIMS, Origin, Position, Shape, greater, lesser, per_axis};
use crate::support::simd;

/// After this many candidates, it pays to see how far the askers still have to look.
const ROUND: u32 = 48;
/// With more cells or candidates than this in one round, a walk is quicker.
const MOST_CELLS: usize = 64;
const MOST_IN_CELLS: u64 = 160;

/// What the next round does.
enum Stage {
    Start,
    /// Looks around these cells, which have been searched.
    Around(CellBox),
    Walk,
    Done,
}

pub(super) struct TileSearch<'a> {
    tree: &'a Tree,
    sole_labels: &'a SoleLabels,
    selection: &'a Selection,
    unindexed: Run,
    found: &'a mut Found,
    askers: &'a [LaneProbe],
    /// One asker's origin, for the metric that they all share.
    origin: &'a Origin,
    /// Whether distances are along the first two axes, as most are.
    is_in_plane: bool,
    origins: [[f64; LANES]; DIMS],
    /// The squared distance to the farthest point that each asker's conditions allow.
    limits: Horizons,
    /// Around all origins, and around all that the askers' conditions allow.
    around: Bounds,
    allowed: Bounds,
    stage: Stage,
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

/// By halves, which takes four steps where one after another would take sixteen.
#[inline(always)]
fn greatest(mut horizons: Horizons) -> f64 {
    const { assert!(LANES == 16) };
    for half in [LANES / 2, LANES / 4, LANES / 8, LANES / 16] {
        for lane in 0..half {
            horizons[lane] = greater(horizons[lane], horizons[lane + half]);
        }
    }
    horizons[0]
}

impl<'a> TileSearch<'a> {
    pub fn new(
        side: &'a IndexedSide,
        sole_labels: &'a SoleLabels,
        selection: &'a Selection,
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
        Some(Self {
            tree: side.index.tree()?,
            found,
            sole_labels,
            selection,
            unindexed: side.index.unindexed_run(),
            askers: tile.probes,
            origin,
            is_in_plane: origin.metric.weights == [1.0, 1.0, 0.0],
            origins,
            limits,
            around,
            allowed,
            stage: Stage::Start,
        })
    }

    #[inline(always)]
    fn gap(&self, from: &Bounds, to: &Bounds) -> f64 {
        let [x, y, z] = per_axis(|axis| {
            let way = from.gap(to, axis);
            way * way * self.origin.metric.weights[axis]
        });
        x + y + z
    }

    /// Takes the cells in `bounds` that are not `known`, unless that is too much. Returns all of them.
    #[inline(always)]
    fn take_cells(&mut self, bounds: &Bounds, known: &CellBox) -> Option<CellBox> {
        let (cells, found) = (self.tree.cells(), &mut *self.found);
        let wanted = cells.covering(&bounds.intersection(&self.allowed));
        let mut count = 0;
        for part in self.selection.parts() {
            count += wanted.count();
            if count > MOST_CELLS {
                return None;
            }
            cells.add_runs(part, &wanted, known, &mut found.runs);
        }
        found.visited += count as u64;
        (found.candidates() <= MOST_IN_CELLS).then_some(wanted)
    }

    /// The first round. It may find no candidates.
    fn start(&mut self) -> Stage {
        let (tree, around) = (self.tree, self.around);
        let mut roots = tree.roots_of(self.selection);
        let is_among_elements = roots.any(|root| tree.nodes()[root].bounds.touches(&around));
        if is_among_elements
            && let Some(cells) = self.take_cells(&around, &CellBox::EMPTY)
            && !self.found.runs.is_empty()
        {
            return Stage::Around(cells);
        }
        self.take_leaves();
        Stage::Walk
    }

    /// Takes all else that may win, if that lies in a few cells. Otherwise starts a walk.
    #[inline(always)]
    fn look_around(&mut self, known: &CellBox, thresholds: &Thresholds) -> Stage {
        let mut reaches = *thresholds;
        for key in &mut reaches {
            *key = self.origin.reach(*key);
        }
        let mut wanted = self.around;
        for (axis, origins) in self.origins.iter().enumerate() {
            for (origin, reach) in origins.iter().zip(reaches) {
                wanted.low[axis] = lesser(origin - reach, wanted.low[axis]);
                wanted.high[axis] = greater(origin + reach, wanted.high[axis]);
            }
        }
        if self.take_cells(&wanted, known).is_some() {
            return Stage::Done;
        }
        self.found.runs.clear();
        self.found.pending.clear();
        let roots = self.tree.roots_of(self.selection);
        (self.found.pending).extend(roots.map(|node| Pending { node, gap: 0.0 }));
        self.advance(thresholds, ROUND);
        Stage::Walk
    }

    /// Takes the leaves that touch the box around the askers, and leaves the rest of the tree pending.
    fn take_leaves(&mut self) {
        self.found.runs.clear();
        self.found.pending.clear();
        for part in self.selection.parts() {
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
        if self.is_in_plane {
            self.is_in_reach(bounds, horizons, &[1.0, 1.0])
        } else {
            self.is_in_reach(bounds, horizons, &self.origin.metric.weights)
        }
    }

    /// Whether `bounds` lie within some asker's horizon, if the axes have these `weights`.
    #[inline(always)]
    fn is_in_reach(&self, bounds: &Bounds, horizons: &Horizons, weights: &[f64]) -> bool {
        let mut wanted = 0;
        for (lane, &horizon) in horizons.iter().enumerate() {
            let mut square = -0.0;
            for (axis, weight) in weights.iter().enumerate() {
                let origin = self.origins[axis][lane];
                let way = origin - lesser(greater(origin, bounds.low[axis]), bounds.high[axis]);
                square += way * way * weight;
            }
            wanted |= u64::from(square <= horizon);
        }
        wanted != 0
    }

    /// Takes the next leaves that some asker wants, nearer children first, until they hold `enough`.
    fn advance(&mut self, thresholds: &Thresholds, enough: u32) {
        simd::widest(
            &enough,
            thresholds,
            self,
            #[inline(always)]
            |&enough, thresholds, this, _| this.walk_on(thresholds, enough),
        );
    }

    #[inline(always)]
    fn walk_on(&mut self, thresholds: &Thresholds, enough: u32) {
        let mut horizons: Horizons = *thresholds;
        for (horizon, limit) in horizons.iter_mut().zip(self.limits) {
            *horizon = lesser(self.origin.horizon(*horizon), limit);
        }
        let farthest = greatest(horizons);
        let is_confined = self.allowed != Bounds::ALL;
        let wants_all = farthest == f64::INFINITY && self.sole_labels.is_empty();
        let (nodes, mut taken) = (self.tree.nodes(), 0);
        let mut nearer = None;
        while taken < enough
            && let Some(Pending { node: at, gap }) =
                nearer.take().or_else(|| self.found.pending.pop())
        {
            let node = &nodes[at];
            let is_wanted = gap <= farthest
                && (!is_confined || self.allowed.touches(&node.bounds))
                && (wants_all || self.is_wanted(at, &horizons));
            if !is_wanted {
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
            let [near, far] = if right.gap < left.gap {
                [right, left]
            } else {
                [left, right]
            };
            nearer = Some(near);
            // Horizons only shrink, so one that is too far now is never wanted.
            if far.gap <= farthest {
                self.found.pending.push(far);
            }
        }
    }
}

impl Rounds for TileSearch<'_> {
    fn next(&mut self, thresholds: &Thresholds) -> Option<Round<'_>> {
        self.found.runs.clear();
        match mem::replace(&mut self.stage, Stage::Walk) {
            Stage::Start => {
                self.stage = self.start();
                push_run(&mut self.found.runs, self.unindexed.clone());
                if self.found.runs.is_empty() {
                    self.advance(thresholds, 1);
                }
            }
            Stage::Around(known) => simd::widest(
                &known,
                thresholds,
                self,
                #[inline(always)]
                |known, thresholds, this, _| this.stage = this.look_around(known, thresholds),
            ),
            Stage::Walk => self.advance(thresholds, ROUND),
            Stage::Done => {}
        }
        self.found.visited += self.askers.len() as u64 * self.found.candidates();
        (!self.found.runs.is_empty()).then(|| Round::of_runs(self.found))
    }
}
