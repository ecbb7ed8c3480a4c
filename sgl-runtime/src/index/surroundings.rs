//! The first step of a nearest search: the elements in a ball that probably holds enough of them.
//! Looking up its cells takes a fraction of the time of a walk, whose branches cannot be predicted.

use std::f64::consts::PI;

use super::tree::Tree;
use super::{CellBox, Selection};
use crate::shape::{Bounds, DIMS, Metric, Region, per_axis};
use crate::support::sort::by_counting;

/// With more cells or more elements in them, a walk is quicker.
const MOST_CELLS: usize = 48;
const MOST_TESTED: usize = 160;
/// The most elements in the ball.
const ROOM: usize = 48;
/// The box around the ball is this much wider, which covers the rounding of a distance.
const MARGIN: f64 = 1.0 + 1e-9;

pub(super) struct Surroundings {
    /// The squared distance and the place of each, and room to write one that is then dropped.
    squares: [f64; ROOM + 1],
    places: [u32; ROOM + 1],
    count: usize,
    pub visited: u64,
}

/// The radius of a ball that holds `count` elements on average, if each has `volume` to itself.
/// The cube root is taken by square roots, which unlike `cbrt` are the same on every platform.
fn radius(count: f64, volume: f64, dims: usize) -> f64 {
    let total = count * volume;
    match dims {
        0 | 1 => total * 0.5,
        2 => (total / PI).sqrt(),
        _ => (0..6).fold(1.0, |root: f64, _| (total * 0.75 / PI * root).sqrt().sqrt()),
    }
}

impl Surroundings {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            squares: [0.0; ROOM + 1],
            places: [0; ROOM + 1],
            count: 0,
            visited: 0,
        }
    }

    /// Finds every selected element in `region` up to some squared distance, and returns that.
    /// `None` if a walk would be quicker. The search is for the nearest `wanted`.
    #[inline]
    pub fn gather(
        &mut self,
        tree: &Tree,
        metric: &Metric,
        region: Option<&Region>,
        selection: &Selection,
        wanted: usize,
    ) -> Option<f64> {
        let radius = likely_radius(tree, metric, selection, wanted)?;
        let (mut bounds, mut square) = (Bounds::ALL, radius * radius);
        metric.confine(&mut bounds, radius * MARGIN);
        if let Some(region) = region {
            let has_reach = region.ball.is_some_and(|it| it.reach_weight != 0.0);
            if !has_reach && bounds.contains(&region.bounds()) {
                (bounds, square) = (region.bounds(), f64::INFINITY);
            }
        }
        let is_inside = |axis: usize| {
            let period = region
                .and_then(|it| it.ball)
                .map_or(metric.period, |it| it.metric.period);
            let size = period[axis].min(metric.period[axis]);
            size == f64::INFINITY || (bounds.low[axis] >= 0.0 && bounds.high[axis] < size)
        };
        let cells = tree.cells().covering(&bounds);
        let count = cells.count() * selection.parts().count();
        if count > MOST_CELLS || !(0..DIMS).all(is_inside) {
            return None;
        }
        let (points, mut found, mut tested) = (tree.points(), 0, 0);
        for part in selection.parts() {
            tree.cells().for_each(part, &cells, &CellBox::EMPTY, |run| {
                tested += run.len();
                if tested > MOST_TESTED {
                    return;
                }
                for place in run {
                    let (gap, at) = (metric.to(&points[place as usize].position), found.min(ROOM));
                    (self.squares[at], self.places[at]) = (gap, place);
                    found += usize::from(gap <= square);
                }
            });
        }
        (self.count, self.visited) = (found, (count + tested) as u64);
        (tested <= MOST_TESTED && found <= ROOM).then_some(square)
    }

    /// Calls `visit` with each place and a squared distance that neither it nor a later one is below,
    /// for as long as that returns true.
    #[inline]
    pub fn nearest_first(&self, mut visit: impl FnMut(f64, u32) -> bool) {
        // The low bits make each one unique.
        let mut keys: [i32; ROOM] =
            std::array::from_fn(|at| (self.squares[at].to_bits() >> 32) as i32 & !63 | at as i32);
        let mut order = [0_u8; ROOM];
        by_counting(&mut keys, self.count, |at, position| {
            order[position] = at as u8
        });
        for &at in &order[..self.count] {
            let least = f64::from_bits(((keys[usize::from(at)] & !63) as u64) << 32);
            if !visit(least, self.places[usize::from(at)]) {
                return;
            }
        }
    }
}

/// `None` if the centre of `metric` is not among the selected elements.
#[inline(always)]
fn likely_radius(
    tree: &Tree,
    metric: &Metric,
    selection: &Selection,
    wanted: usize,
) -> Option<f64> {
    let (mut bounds, mut elements) = (Bounds::EMPTY, 0);
    for root in tree.roots_of(selection) {
        bounds = bounds.union(&tree.nodes()[root].bounds);
        elements += tree.nodes()[root].places.len();
    }
    let sides =
        per_axis(|axis| Some(bounds.extent(axis) * metric.weights[axis]).filter(|&it| it > 0.0));
    let (volume, dims): (f64, _) = (
        sides.iter().flatten().product(),
        sides.iter().flatten().count(),
    );
    // With a tuple for a key, `wanted` is unlimited. Such a search usually keeps one.
    let wanted = if wanted <= ROOM / 2 { wanted } else { 1 } as f64;
    let radius = radius(
        wanted + 2.0 * wanted.sqrt() + 2.0,
        volume / elements as f64,
        dims,
    );
    (metric.nearest(&bounds) == 0.0 && (1e-100..1e100).contains(&radius)).then_some(radius)
}
