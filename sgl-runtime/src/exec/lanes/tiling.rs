//! Groups nearby askers into tiles. Tiles depend on the data alone, never on the threads.

use std::ops::Range;

use super::probes::{LaneProbe, ProbePart, Prober, WINDOW, with_probes};
use super::{HALF, LANES};
use crate::exec::build_side::IndexedSide;
use crate::index::{Entry, Found, Points, Resources, Spread, in_spatial_order};
use crate::shape::{Bounds, DIMS, Position, per_axis};
use crate::support::buffer::Buffer;
use crate::support::sample::sample;

/// About as many candidates cost a tile as much as sorting its askers would.
const SPARE_CANDIDATES: u64 = 100;
/// What any tile costs, as a margin of this many times the elements' spacing. A nearest search takes
/// several rounds, so it gains more from full tiles.
const BOX_MARGIN: f64 = 3.0;
const SEARCH_MARGIN: f64 = 5.0;
/// Finding and adding a tile's totals takes about as long as testing this many candidates.
const TOTALS_OVERHEAD: f64 = 150.0;

/// Up to [`LANES`] askers that select the same parts of an index.
pub struct Tile<'a> {
    pub rows: &'a [u32],
    /// Empty in a part of a tile.
    pub probes: &'a [LaneProbe],
    pub class: u32,
    /// Around their boxes, or their origins.
    pub bounds: Bounds,
    /// The same for each half of the lanes.
    pub halves: [Bounds; 2],
}

pub(super) struct Tiler<'a> {
    prober: Prober<'a>,
    side: &'a IndexedSide,
    wanted: ProbePart,
    /// The part of space that has elements. Only the overlap with it adds to a tile's cost.
    occupied: Bounds,
    /// What a tile costs however small it is, as a margin around its box.
    least: Position,
    core: Option<FreeCore>,
}

/// For tiles that take what all their boxes share from totals, and so only pay for their edges.
struct FreeCore {
    /// Gives a core its thickness on the unused axes.
    margin: Position,
    /// What any tile costs, as a volume.
    overhead: f64,
}

impl<'a> Tiler<'a> {
    pub fn new(prober: Prober<'a>, side: &'a IndexedSide, wanted: ProbePart) -> Self {
        let by_origin = wanted == ProbePart::Origin;
        let points = side.index.points();
        let Spread { room, density } =
            (side.index.spread()).unwrap_or_else(|| Spread::even(points.room()));
        let is_used = |axis: usize| room.extent(axis) > 0.0 && side.extent[axis].is_finite();
        let axes = (0..DIMS).filter(|&axis| is_used(axis)).count();
        let across = (1..axes).fold(points.indexed as f64 * density, |count, _| count.sqrt());
        let by_spacing = |count: f64| per_axis(|axis| room.extent(axis) / across.max(1.0) * count);
        let margin = match side.index.tree() {
            _ if by_origin => by_spacing(SEARCH_MARGIN),
            // A tree for boxes means clustered elements, whose mean spacing is no guide.
            Some(tree) => tree.leaf_extent(),
            None => by_spacing(BOX_MARGIN),
        };
        let least = per_axis(|axis| if is_used(axis) { margin[axis] } else { 1.0 });
        // Along one axis, askers follow each other without the jumps that would leave a tile no core.
        let core = (side.usage.takes_totals() && axes > 1).then(|| {
            let volume = (0..DIMS)
                .filter(|&axis| is_used(axis))
                .map(|axis| room.extent(axis));
            let elements = points.indexed as f64 * density / points.parts as f64;
            FreeCore {
                margin: per_axis(|axis| if is_used(axis) { 0.0 } else { 1.0 }),
                overhead: volume.product::<f64>() / elements.max(1.0) * TOTALS_OVERHEAD,
            }
        });
        Self {
            core,
            prober,
            side,
            wanted,
            occupied: if by_origin {
                Bounds::ALL
            } else {
                points.bounds
            },
            least,
        }
    }

    /// Where an asker looks.
    #[inline(always)]
    fn place(&self, probe: &LaneProbe) -> Bounds {
        if self.wanted == ProbePart::Origin {
            Bounds::at(probe.origin)
        } else {
            probe.bounds
        }
    }

    /// The middle of a box. An infinite side is replaced by the edge of the elements.
    #[inline(always)]
    fn middle(&self, bounds: &Bounds) -> Position {
        let edges = &self.side.index.points().bounds;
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
            (finite(bounds.low[axis], edges.low[axis])
                + finite(bounds.high[axis], edges.high[axis]))
                * 0.5
        })
    }

    /// Whether the askers can be tiled in the index's own order. That takes askers that are the
    /// elements and look around themselves. A tree's order does not suit sure regions, which need
    /// square tiles.
    pub fn can_follow_index(&self) -> bool {
        let (index, rows) = (&self.side.index, self.prober.askers.rows());
        let is_centred_on_itself = |row: usize| {
            if !self.prober.askers.has(row) {
                return None;
            }
            let (entry, mut probes) = (&index.points().entries[row], [LaneProbe::NOTHING]);
            self.prober.probe(&[row as u32], self.wanted, &mut probes);
            let (class, bounds) = (probes[0].class?, self.place(&probes[0]));
            let is_centred = |axis: usize| {
                (self.middle(&bounds)[axis] - entry.position[axis]).abs()
                    <= bounds.extent(axis) * 0.05
            };
            entry.is_indexable().then(|| {
                class == self.side.keys.class_of_part(entry.part) && (0..DIMS).all(is_centred)
            })
        };
        let is_same_table = index.points().entries.len() == rows && index.rows().len() == rows;
        (index.tree().is_none() || self.wanted != ProbePart::SureRegion)
            && is_same_table
            && sample(rows, 8, is_centred_on_itself)
                .all(|is_centred_on_itself| is_centred_on_itself)
    }

    /// Whether consecutive askers already make full tiles with few candidates to spare, as the cells
    /// of a map do if they were spawned row by row. Sorting them would then cost more than it saves.
    pub fn can_follow_rows(&self) -> bool {
        let (rows, index) = (self.prober.askers.rows(), &self.side.index);
        let makes_a_tile = |first: usize| {
            let (mut askers, mut probes) = ([0; LANES], [LaneProbe::NOTHING; LANES]);
            let pending = (first..rows).filter(|&row| self.prober.askers.has(row));
            let count = (askers
                .iter_mut()
                .zip(pending)
                .map(|(asker, row)| *asker = row as u32))
            .count();
            (self.prober).probe(&askers[..count], ProbePart::Bounds, &mut probes);
            let class = probes[0].class.filter(|_| count > 0)?;
            let (taken, [first, second]) = self.extend(&probes[..count]);
            let bounds = first.union(&second);
            let candidates = |bounds: &Bounds| {
                let (selection, found) =
                    (self.side.keys.selection_of(class), &mut Found::default());
                index.runs_in(bounds, selection.parts(), found);
                found.candidates()
            };
            Some(
                taken == count
                    && candidates(&bounds) <= candidates(&probes[0].bounds) + SPARE_CANDIDATES,
            )
        };
        const SAMPLES: usize = 8;
        self.wanted == ProbePart::Bounds
            && rows >= SAMPLES * WINDOW
            && (0..SAMPLES)
                .filter_map(|at| makes_a_tile(at * rows / SAMPLES + at * 5))
                .filter(|&makes_a_tile| makes_a_tile)
                .count()
                >= SAMPLES - 2
    }

    /// All `askers`, with those that want the same elements together.
    pub fn order(&self, askers: &[u32], resources: Resources<'_>) -> Buffer<u32> {
        let wanted = if self.wanted == ProbePart::SureRegion {
            ProbePart::Bounds
        } else {
            self.wanted
        };
        let entry = |probe: &LaneProbe| {
            probe.class.map_or(Entry::SKIPPED, |part| Entry {
                part,
                ..Entry::at(self.middle(&self.place(probe)))
            })
        };
        let place = |some: Range<usize>, entries: &mut [Entry]| {
            self.prober.map(&askers[some], wanted, entries, entry)
        };
        let points = Points::placed_by(askers.len(), self.side.keys.classes(), place, resources);
        let mut order = in_spatial_order(&points, self.side.extent, resources);
        if askers.len() < self.prober.askers.rows() {
            (resources.threads).each_cheap(&mut order, |_, at| *at = askers[*at as usize]);
        }
        order
    }

    #[inline(always)]
    fn volume(&self, bounds: &Bounds, margin: &Position) -> f64 {
        let overlap = bounds.intersection(&self.occupied);
        let [x, y, z] = per_axis(|axis| overlap.extent(axis) + margin[axis]);
        x * y * z
    }

    /// All of `askers` must wait at the loop.
    pub fn for_each_tile(&self, askers: &[u32], mut visit: impl FnMut(Tile<'_>)) {
        let fetch = |from: usize, count: usize| {
            let later = askers.get(from..).unwrap_or_default();
            self.prober
                .strides
                .prefetch(&later[..later.len().min(count)]);
        };
        fetch(0, WINDOW);
        with_probes(|probes| {
            // The probes are those of the askers in `window`, and `next` is the first without a tile.
            let (mut window, mut next) = (0..0, 0);
            while next < askers.len() {
                let end = askers.len().min(next + LANES);
                if end > window.end {
                    probes.copy_within(next - window.start..window.len(), 0);
                    let new = &askers[window.end..askers.len().min(next + WINDOW)];
                    (self.prober).probe(new, self.wanted, &mut probes[window.end - next..]);
                    window = next..window.end + new.len();
                }
                let probes = &probes[next - window.start..end - window.start];
                let Some(class) = probes[0].class else {
                    next += 1;
                    continue;
                };
                let (size, halves) = self.extend(probes);
                // They arrive while this tile's kernel runs.
                fetch(next + WINDOW, size);
                visit(Tile {
                    rows: &askers[next..next + size],
                    probes: &probes[..size],
                    class,
                    bounds: halves[0].union(&halves[1]),
                    halves,
                });
                next += size;
            }
        });
    }

    #[inline(always)]
    fn halves_of(&self, probes: &[LaneProbe]) -> [Bounds; 2] {
        let (first, second) = probes.split_at(probes.len().min(HALF));
        let around = |probes: &[LaneProbe]| {
            (probes.iter()).fold(Bounds::EMPTY, |all, probe| all.union(&self.place(probe)))
        };
        [around(first), around(second)]
    }

    /// How many of `probes` make a tile with the first, and the boxes around its halves.
    #[inline]
    fn extend(&self, probes: &[LaneProbe]) -> (usize, [Bounds; 2]) {
        let around = |bounds: &Bounds| self.volume(bounds, &self.least);
        match &self.core {
            None => self.extend_by(probes, |bounds, _| around(bounds)),
            Some(free) => self.extend_by(probes, |bounds, core| {
                around(bounds) - self.volume(core, &free.margin) + free.overhead
            }),
        }
    }

    /// `cost_of` is given the box around some askers' boxes, and the box within them all.
    #[inline(always)]
    fn extend_by(
        &self,
        probes: &[LaneProbe],
        cost_of: impl Fn(&Bounds, &Bounds) -> f64,
    ) -> (usize, [Bounds; 2]) {
        let is_alike = |probe: &&LaneProbe| probe.class == probes[0].class;
        let probes = &probes[..probes.iter().take_while(is_alike).count()];
        let (first, halves) = (self.place(&probes[0]), self.halves_of(probes));
        let all = halves[0].union(&halves[1]);
        let core = (probes.iter()).fold(first, |core, probe| core.intersection(&probe.bounds));
        let mut cost = cost_of(&first, &first);
        if cost_of(&all, &core) <= cost * (probes.len() as f64 * 0.5).max(1.0) {
            return (probes.len(), halves);
        }
        let (mut count, mut bounds, mut core) = (1, first, first);
        let mut halves = [first, Bounds::EMPTY];
        for next in probes[1..].iter().map(|probe| self.place(probe)) {
            let joined = bounds.union(&next);
            core = core.intersection(&next);
            let joined_cost = cost_of(&joined, &core);
            // Most add so little that their own cost need not be worked out.
            if joined_cost > cost * 1.25 && joined_cost > (cost + cost_of(&next, &next)) * 1.25 {
                break;
            }
            if count < HALF {
                halves[0] = joined;
            } else {
                halves[1] = halves[1].union(&next);
            }
            (count, bounds, cost) = (count + 1, joined, joined_cost);
        }
        (count, halves)
    }
}
