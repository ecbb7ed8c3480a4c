//! Tests a grid's candidates 16 at a time, so that few of those that fail reach the loop's body.

use super::{Found, Points, Resources, Run, places_in};
use crate::shape::{DIMS, Position, RoundedBox, greater, lesser, per_axis};
use crate::support::buffer::Buffer;
use crate::support::simd;

/// With fewer, the compiler unrolls the loop over them before it can vectorise it.
const WIDTH: usize = 16;
/// More than all errors in a scaled coordinate, and than the relative error of a sum of squares.
const MARGIN: f64 = 1.0 / (1 << 19) as f64;
/// A weight that makes any gap too wide, and whose products can be squared.
const STRICT: f64 = 1e18;

/// The coordinates at each place, scaled to lie between 0 and 1 so that `f32` can hold them.
pub struct Sieve {
    /// Padded, so that any place can start a vector. Unindexed elements are NaN, and always pass.
    axes: Vec<Buffer<f32>>,
    origin: Position,
    scale: Position,
    /// 1 on an axis that wraps, and infinite on the others.
    period: [f32; DIMS],
}

/// A [`RoundedBox`] along one scaled axis.
#[derive(Clone, Copy)]
struct Slab {
    middle: f32,
    half_width: f32,
    period: f32,
    /// One over the radius.
    weight: f32,
}

impl Slab {
    /// The square of the gap to `coordinate`, in radii.
    #[inline(always)]
    fn square(&self, coordinate: f32) -> f32 {
        let direct = (coordinate - self.middle).abs();
        let around = self.period - direct;
        let gap = if direct < around { direct } else { around } - self.half_width;
        let radii = if gap > 0.0 { gap } else { 0.0 } * self.weight;
        radii * radii
    }
}

/// For each byte, the positions of its set bits and how many there are.
struct SetBits {
    positions: [[u32; 8]; 256],
    counts: [u8; 256],
}

static SET_BITS: SetBits = {
    let (mut positions, mut counts, mut at) = ([[0; 8]; 256], [0; 256], 0);
    while at < 256 * 8 {
        let (byte, bit) = (at / 8, at % 8);
        if byte >> bit & 1 == 1 {
            positions[byte][counts[byte] as usize] = bit as u32;
            counts[byte] += 1;
        }
        at += 1;
    }
    SetBits { positions, counts }
};

impl Sieve {
    pub fn new(points: &Points, rows: &[u32], resources: Resources<'_>) -> Self {
        let (bounds, sizes) = (&points.bounds, points.period.sizes);
        let wraps = sizes.map(f64::is_finite);
        let origin = per_axis(|axis| if wraps[axis] { 0.0 } else { bounds.low[axis] });
        let scale = per_axis(|axis| {
            let width = if wraps[axis] {
                sizes[axis]
            } else {
                bounds.extent(axis)
            };
            1.0 / greater(width, 1e-100)
        });
        let Resources { pool, threads } = resources;
        let (placed, entries) = (&rows[..points.indexed], &*points.entries);
        let dims = if bounds.extent(2) > 0.0 { 3 } else { 2 };
        let along = |axis: usize| {
            let (origin, scale) = (origin[axis], scale[axis]);
            pool.tabulate(threads, rows.len() + WIDTH, |place| {
                match placed.get(place) {
                    Some(&row) => ((entries[row as usize].position[axis] - origin) * scale) as f32,
                    None => f32::NAN,
                }
            })
        };
        Self {
            axes: (0..dims).map(along).collect(),
            origin,
            scale,
            period: per_axis(|axis| (sizes[axis] * scale[axis]) as f32),
        }
    }

    #[inline(always)]
    fn slab(&self, shape: &RoundedBox, axis: usize) -> Slab {
        let scaled = |face: f64| {
            // Moving a far face closer to all elements rules out none of them.
            lesser(
                greater((face - self.origin[axis]) * self.scale[axis], -4.0),
                4.0,
            )
        };
        let (low, high) = (scaled(shape.core.low[axis]), scaled(shape.core.high[axis]));
        let radius = shape.radii[axis] * self.scale[axis] * (1.0 + MARGIN);
        Slab {
            middle: ((low + high) * 0.5) as f32,
            half_width: ((high - low) * 0.5 + MARGIN) as f32,
            period: self.period[axis],
            weight: (1.0 / greater(radius, 1.0 / STRICT)) as f32,
        }
    }

    /// Sets `places` to those in `runs` that may lie in `shape`, in order.
    pub fn sift(&self, shape: &RoundedBox, runs: &[Run], places: &mut Vec<u32>) {
        let room = places_in(runs) as usize + WIDTH;
        places.resize(places.len().max(room), 0);
        simd::widest(
            self,
            shape,
            places,
            #[inline(always)]
            |this, shape, places, _| {
                let kept = match this.axes.len() {
                    2 => this.sift_in::<2>(shape, runs, places),
                    _ => this.sift_in::<3>(shape, runs, places),
                };
                places.truncate(kept);
            },
        );
    }

    /// Leaves out of `found.runs` what lies outside `shape`.
    pub fn sift_runs(&self, shape: &RoundedBox, found: &mut Found) {
        self.sift(shape, &found.runs, &mut found.places);
        found.runs.clear();
        // Runs of one length keep the kernel's branches predictable.
        (found.runs).extend(found.places.iter().map(|&place| place..place + 1));
    }

    #[inline(always)]
    fn sift_in<const N: usize>(
        &self,
        shape: &RoundedBox,
        runs: &[Run],
        places: &mut [u32],
    ) -> usize {
        let slabs = [
            self.slab(shape, 0),
            self.slab(shape, 1),
            self.slab(shape, N - 1),
        ];
        let axes = [&*self.axes[0], &*self.axes[1], &*self.axes[N - 1]];
        let mut kept = 0;
        for run in runs {
            let mut first = run.start;
            while first < run.end {
                let window = first as usize..first as usize + WIDTH;
                let [x, y, z] = per_axis(|axis| &axes[axis][window.clone()]);
                let mut passed = 0_u32;
                for lane in 0..WIDTH {
                    let flat = slabs[0].square(x[lane]) + slabs[1].square(y[lane]);
                    let square = if N == 2 {
                        flat
                    } else {
                        flat + slabs[2].square(z[lane])
                    };
                    passed |= u32::from(square <= 1.0) << lane;
                }
                passed &= (1 << (run.end - first).min(WIDTH as u32)) - 1;
                for half in [0, 8] {
                    let byte = usize::from((passed >> half) as u8);
                    let positions = SET_BITS.positions[byte];
                    for (place, position) in places[kept..kept + 8].iter_mut().zip(positions) {
                        *place = first + half + position;
                    }
                    kept += usize::from(SET_BITS.counts[byte]);
                }
                first += WIDTH as u32;
            }
        }
        kept
    }
}
