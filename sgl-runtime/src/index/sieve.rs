//! Tests a grid's candidates 16 at a time, so that few of those that fail reach the loop's body.

use super::places::WINDOW;
use super::{Places, Points, Resources, Run};
use crate::shape::{Bounds, DIMS, Position, RoundedBox, greater, lesser, per_axis};
use crate::support::buffer::Buffer;
use crate::support::simd;

/// More than all errors in a scaled coordinate, and than the relative error of a sum of squares.
const MARGIN: f64 = 1.0 / (1 << 19) as f64;
/// A weight that makes any gap too wide, and whose products can be squared.
const STRICT: f64 = 1e18;

/// The coordinates at each place, scaled so that a grid's room lies between 0 and 1 and `f32` can hold them.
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

/// What lies far outside the room is moved up to it, which widens no gap.
#[inline(always)]
fn scaled(coordinate: f64, origin: f64, scale: f64) -> f64 {
    lesser(greater((coordinate - origin) * scale, -4.0), 4.0)
}

impl Sieve {
    pub fn new(points: &Points, rows: &[u32], room: &Bounds, resources: Resources<'_>) -> Self {
        let sizes = points.period.sizes;
        let wraps = sizes.map(f64::is_finite);
        let origin = per_axis(|axis| if wraps[axis] { 0.0 } else { room.low[axis] });
        let scale = per_axis(|axis| {
            let width = if wraps[axis] {
                sizes[axis]
            } else {
                room.extent(axis)
            };
            1.0 / greater(width, 1e-100)
        });
        let Resources { pool, threads } = resources;
        let (placed, entries) = (&rows[..points.indexed], &*points.entries);
        let dims = if points.bounds.extent(2) > 0.0 { 3 } else { 2 };
        // By row first. That list is much smaller than the entries, and so is quick to read in any order.
        let along = |axis: usize| {
            let (origin, scale, len) = (origin[axis], scale[axis], rows.len() + WINDOW);
            let scaled =
                move |row: usize| scaled(entries[row].position[axis], origin, scale) as f32;
            let by_row = &*pool.tabulate(threads, entries.len(), scaled);
            pool.fill(threads, len, threads.chunk_for(len), move |first, chunk| {
                let rows = placed.get(first..).unwrap_or_default();
                for (coordinate, &row) in chunk.fill(f32::NAN).iter_mut().zip(rows) {
                    *coordinate = by_row[row as usize];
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
        let scaled = |face| scaled(face, self.origin[axis], self.scale[axis]);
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
    pub fn sift(&self, shape: &RoundedBox, runs: &[Run], places: &mut Places) {
        simd::widest(
            self,
            shape,
            places,
            #[inline(always)]
            |this, shape, places, _| match this.axes.len() {
                2 => this.sift_in::<2>(shape, runs, places),
                _ => this.sift_in::<3>(shape, runs, places),
            },
        );
    }

    #[inline(always)]
    fn sift_in<const N: usize>(&self, shape: &RoundedBox, runs: &[Run], places: &mut Places) {
        let slabs = [
            self.slab(shape, 0),
            self.slab(shape, 1),
            self.slab(shape, N - 1),
        ];
        let axes = [&*self.axes[0], &*self.axes[1], &*self.axes[N - 1]];
        places.set_to_passed(
            runs,
            #[inline(always)]
            |first| {
                let window = first as usize..first as usize + WINDOW;
                let [x, y, z] = per_axis(|axis| &axes[axis][window.clone()]);
                let mut passed = 0;
                // With fewer lanes, the compiler unrolls this before it can vectorise it.
                for lane in 0..WINDOW {
                    let flat = slabs[0].square(x[lane]) + slabs[1].square(y[lane]);
                    let square = if N == 2 {
                        flat
                    } else {
                        flat + slabs[2].square(z[lane])
                    };
                    passed |= u32::from(square <= 1.0) << lane;
                }
                passed
            },
        );
    }
}
