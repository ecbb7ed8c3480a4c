//! A flock that stays sorted by cell from step to step, with explicit SIMD and fused multiply-adds.

use super::{ALIGNMENT, BATCH, Bird, COHESION, CROWDED, DT, SEPARATION, SIGHT, View, birds, side};
use crate::spatial::LANES;
use crate::spatial::grid::Grid;
use fearless_simd::{Level, Simd, dispatch, f32x8, prelude::*};
use glam::Vec2;
use harness::sim::{Observation, Sim};
use rayon::prelude::*;

/// Narrow cells trim each row of candidates closely at its ends.
const CELL: Vec2 = Vec2::new(SIGHT / 4.0, SIGHT);

/// What is spread across the SIMD lanes.
#[derive(Clone, Copy)]
pub enum Lanes {
    /// One boid looks at eight others: the usual vectorised inner loop.
    Neighbours,
    /// Eight nearby boids look at one other, as in sgl.
    Askers,
}

pub struct SortedGrid {
    lanes: Lanes,
    birds: Vec<Bird>,
    spawn_index: Vec<u32>,
    old_spawn_index: Vec<u32>,
    before: Sorted,
}

/// The flock before the step, in the grid's order.
struct Sorted {
    side: f32,
    grid: Grid,
    /// Position and velocity by component, padded so that any boid can start a vector.
    columns: [Vec<f32>; 4],
}

impl SortedGrid {
    pub fn new(size: usize, lanes: Lanes) -> Self {
        let side = side(size);
        Self {
            lanes,
            birds: birds(size),
            spawn_index: (0..size as u32).collect(),
            old_spawn_index: vec![0; size],
            before: Sorted {
                side,
                grid: Grid::new(Vec2::ZERO, Vec2::splat(side), CELL),
                columns: std::array::from_fn(|_| vec![0.0; size + LANES]),
            },
        }
    }

    fn sort(&mut self) {
        let Sorted {
            grid,
            columns: [x, y, vx, vy],
            ..
        } = &mut self.before;
        grid.build(self.birds.iter().map(|bird| bird.pos));
        std::mem::swap(&mut self.spawn_index, &mut self.old_spawn_index);
        let rows = (grid.order(), x, y, vx, vy, &mut self.spawn_index).into_par_iter();
        rows.with_min_len(BATCH)
            .for_each(|(&from, x, y, vx, vy, spawn_index)| {
                [*x, *y, *vx, *vy] = self.birds[from as usize].observe();
                *spawn_index = self.old_spawn_index[from as usize];
            });
    }
}

impl Sim for SortedGrid {
    fn step(&mut self) {
        self.sort();
        let (level, before) = (Level::new(), &self.before);
        self.birds
            .par_chunks_mut(BATCH)
            .enumerate()
            .for_each(|(batch, birds)| match self.lanes {
                Lanes::Neighbours => {
                    dispatch!(level, simd => before.fly_singly(simd, batch * BATCH, birds))
                }
                Lanes::Askers => {
                    dispatch!(level, simd => before.fly_in_tiles(simd, batch * BATCH, birds))
                }
            });
    }

    fn observe(&self) -> Vec<Observation> {
        let mut observations = vec![Observation::default(); self.birds.len()];
        for (bird, &index) in self.birds.iter().zip(&self.spawn_index) {
            observations[index as usize] = bird.observe();
        }
        observations
    }
}

impl Sorted {
    #[inline(always)]
    fn fly_singly<S: Simd>(&self, simd: S, first: usize, birds: &mut [Bird]) {
        let lane_numbers = f32x8::from_fn(simd, |lane| lane as f32);
        for (row, out) in (first..).zip(birds) {
            let bird = self.bird(row);
            let (own, mut sums) = (Birds::splat(simd, bird), Sums::zero(simd));
            for range in self.grid.covering(bird.pos - SIGHT, bird.pos + SIGHT) {
                for start in range.clone().step_by(LANES) {
                    let mut others = self.load(simd, start);
                    let in_range = lane_numbers.simd_lt((range.end - start) as i32 as f32);
                    others.x = in_range.select(others.x, own.x + 2.0 * SIGHT);
                    sums.look(simd, own, others);
                }
            }
            let view = View {
                count: sums.count.reduce_sum() as u32 - 1,
                offsets: Vec2::new(sums.offsets[0].reduce_sum(), sums.offsets[1].reduce_sum()),
                velocities: Vec2::new(
                    sums.velocities[0].reduce_sum(),
                    sums.velocities[1].reduce_sum(),
                ) - bird.vel,
                repulsion: -Vec2::new(sums.crowding[0].reduce_sum(), sums.crowding[1].reduce_sum()),
            };
            *out = bird.fly(view.steering(), self.side);
        }
    }

    #[inline(always)]
    fn fly_in_tiles<S: Simd>(&self, simd: S, mut first: usize, mut birds: &mut [Bird]) {
        let [x, y, vx, vy] = &self.columns;
        while !birds.is_empty() {
            // A tile ends with its row of cells, or its box would span the map.
            let len = (self.grid.row_of(self.bird(first).pos).end - first)
                .min(LANES)
                .min(birds.len());
            let (mut min, mut max) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
            for (&x, &y) in x[first..first + len].iter().zip(&y[first..]) {
                (min, max) = (min.min(Vec2::new(x, y)), max.max(Vec2::new(x, y)));
            }
            let (own, mut sums) = (self.load(simd, first), Sums::zero(simd));
            for range in self.grid.covering(min - SIGHT, max + SIGHT) {
                let positions = x[range.clone()].iter().zip(&y[range.clone()]);
                for ((&x, &y), (&vx, &vy)) in
                    positions.zip(vx[range.clone()].iter().zip(&vy[range]))
                {
                    let other = Bird {
                        pos: Vec2::new(x, y),
                        vel: Vec2::new(vx, vy),
                    };
                    sums.look(simd, own, Birds::splat(simd, other));
                }
            }
            let moved = own.fly(&sums, self.side);
            let (tile, rest) = birds.split_at_mut(len);
            for (lane, bird) in tile.iter_mut().enumerate() {
                bird.pos = Vec2::new(moved.x[lane], moved.y[lane]);
                bird.vel = Vec2::new(moved.vx[lane], moved.vy[lane]);
            }
            (first, birds) = (first + len, rest);
        }
    }

    #[inline(always)]
    fn bird(&self, row: usize) -> Bird {
        let [x, y, vx, vy] = &self.columns;
        Bird {
            pos: Vec2::new(x[row], y[row]),
            vel: Vec2::new(vx[row], vy[row]),
        }
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize) -> Birds<S> {
        let [x, y, vx, vy] = &self.columns;
        Birds {
            x: f32x8::from_slice(simd, &x[first..first + LANES]),
            y: f32x8::from_slice(simd, &y[first..first + LANES]),
            vx: f32x8::from_slice(simd, &vx[first..first + LANES]),
            vy: f32x8::from_slice(simd, &vy[first..first + LANES]),
        }
    }
}

#[derive(Clone, Copy)]
struct Birds<S: Simd> {
    x: f32x8<S>,
    y: f32x8<S>,
    vx: f32x8<S>,
    vy: f32x8<S>,
}

impl<S: Simd> Birds<S> {
    #[inline(always)]
    fn splat(simd: S, Bird { pos, vel }: Bird) -> Self {
        Self {
            x: f32x8::splat(simd, pos.x),
            y: f32x8::splat(simd, pos.y),
            vx: f32x8::splat(simd, vel.x),
            vy: f32x8::splat(simd, vel.y),
        }
    }

    #[inline(always)]
    fn fly(self, sums: &Sums<S>, side: f32) -> Self {
        let count = (sums.count - 1.0).max(1.0);
        let mut vel = [self.vx, self.vy];
        for (axis, vel) in vel.iter_mut().enumerate() {
            let pull = sums.offsets[axis] * COHESION + (sums.velocities[axis] - *vel) * ALIGNMENT;
            *vel += pull / count - sums.crowding[axis] * SEPARATION;
        }
        let length = (vel[0] * vel[0] + vel[1] * vel[1])
            .sqrt()
            .max(f32::MIN_POSITIVE);
        let (vx, vy) = (vel[0] / length, vel[1] / length);
        Self {
            x: (self.x + vx * DT).max(0.0).min(side),
            y: (self.y + vy * DT).max(0.0).min(side),
            vx,
            vy,
        }
    }
}

/// Includes the boid itself, which is cheaper to take out afterwards than to test for.
struct Sums<S: Simd> {
    count: f32x8<S>,
    offsets: [f32x8<S>; 2],
    velocities: [f32x8<S>; 2],
    crowding: [f32x8<S>; 2],
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        Self {
            count: zero,
            offsets: [zero; 2],
            velocities: [zero; 2],
            crowding: [zero; 2],
        }
    }

    #[inline(always)]
    fn look(&mut self, simd: S, own: Birds<S>, other: Birds<S>) {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let (dx, dy) = (other.x - own.x, other.y - own.y);
        let square = dx.mul_add(dx, dy * dy);
        let seen = square.simd_lt(SIGHT * SIGHT).select(one, zero);
        let close = square.simd_lt(CROWDED * CROWDED).select(one, zero);
        self.count += seen;
        for (axis, (offset, vel)) in [(dx, other.vx), (dy, other.vy)].into_iter().enumerate() {
            self.offsets[axis] = seen.mul_add(offset, self.offsets[axis]);
            self.velocities[axis] = seen.mul_add(vel, self.velocities[axis]);
            self.crowding[axis] = close.mul_add(offset, self.crowding[axis]);
        }
    }
}
