//! Sweeps a window along x, and keeps the enemies inside it in a Fenwick tree by their rank in y.
//! It subtracts one sum from another, which sgl may not: one huge value would spoil the rest.

use super::{REACH, Threat};
use crate::armies::{Soldier, army};
use crate::spatial::LANES;
use crate::spatial::kd_tree::Point;
use fearless_simd::{Level, Simd, dispatch, f32x8, prelude::*};
use glam::{DVec4, Vec2, Vec4};
use rayon::prelude::*;

/// The ranks that share a leaf of the Fenwick tree, which keeps it in the cache.
const BLOCK: usize = 4 * LANES;

#[derive(Default)]
struct Army {
    by_y: Vec<Point>,
    /// Here a point's index is its rank in `by_y`.
    by_x: Vec<Point>,
    /// By rank, padded to whole blocks.
    xs: Vec<f32>,
    ys: Vec<f32>,
}

impl Army {
    fn sort(&mut self, soldiers: &[Soldier], player: u8) {
        let Self { by_y, by_x, xs, ys } = self;
        by_y.clear();
        by_y.extend(army(soldiers, player));
        radsort::sort_by_key(by_y, |point| point.pos.y);
        by_x.clear();
        by_x.extend((0..).zip(&*by_y).map(|(index, point)| Point {
            pos: point.pos,
            index,
        }));
        radsort::sort_by_key(by_x, |point| point.pos.x);
        for (axis, column) in [xs, ys].into_iter().enumerate() {
            column.clear();
            column.extend(by_y.iter().map(|point| point.pos[axis]));
            column.resize((by_y.len() + 1).next_multiple_of(BLOCK), f32::MAX);
        }
    }

    /// For each rank, the enemy's blocks in which its box begins and ends.
    fn bands(&self, enemy: &Self) -> Vec<[u32; 2]> {
        let mut blocks = [0, 0];
        let band = |point: &Point| {
            for (block, edge) in blocks
                .iter_mut()
                .zip([point.pos.y - REACH, point.pos.y + REACH])
            {
                while enemy.ys[(*block + 1) * BLOCK - 1] < edge {
                    *block += 1;
                }
            }
            blocks.map(|block| block as u32)
        };
        self.by_y.iter().map(band).collect()
    }

    /// Fills in the threats in the order of `by_x`. Each army has half of the threads.
    fn scout(&self, enemy: &Self, threats: &mut Vec<Threat>) {
        let bands = self.bands(enemy);
        let strip = self
            .by_x
            .len()
            .div_ceil(rayon::current_num_threads().div_ceil(2))
            .max(1);
        threats.resize(self.by_x.len(), Threat::default());
        self.by_x
            .par_chunks(strip)
            .zip(threats.par_chunks_mut(strip))
            .for_each(|(askers, threats)| {
                dispatch!(Level::new(), simd => enemy.sweep(simd, askers, &bands, threats));
            });
    }

    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        askers: &[Point],
        bands: &[[u32; 2]],
        threats: &mut [Threat],
    ) {
        let mut sums = Fenwick(vec![DVec4::ZERO; self.ys.len() / BLOCK + 1]);
        let mut left = self
            .by_x
            .partition_point(|other| askers[0].pos.x - other.pos.x >= REACH);
        let mut right = left;
        for (&Point { pos, index }, threat) in askers.iter().zip(threats) {
            while let Some(other) = self.by_x.get(right)
                && other.pos.x - pos.x < REACH
            {
                sums.add(other, 1.0);
                right += 1;
            }
            while let Some(other) = self.by_x.get(left)
                && pos.x - other.pos.x >= REACH
            {
                sums.add(other, -1.0);
                left += 1;
            }
            let [low, high] = bands[index as usize].map(|block| block as usize);
            let sum = (sums.before(high) - sums.before(low)).as_vec4()
                + self.sum_below(simd, high, pos.x, pos.y + REACH)
                - self.sum_below(simd, low, pos.x, pos.y - REACH);
            *threat = Threat::from_sum(sum.z as u32, Vec2::new(sum.x, sum.y));
        }
    }

    /// The sums of the part of one block that is in the window around `x`, and below `y`.
    #[inline(always)]
    fn sum_below<S: Simd>(&self, simd: S, block: usize, x: f32, y: f32) -> Vec4 {
        let zero = f32x8::splat(simd, 0.0);
        let (mut sum_x, mut sum_y, mut count) = (zero, zero, zero);
        let (xs, ys) = (
            &self.xs[block * BLOCK..][..BLOCK],
            &self.ys[block * BLOCK..][..BLOCK],
        );
        for (xs, ys) in xs.chunks_exact(LANES).zip(ys.chunks_exact(LANES)) {
            let (xs, ys) = (f32x8::from_slice(simd, xs), f32x8::from_slice(simd, ys));
            let inside = (xs - x).abs().simd_lt(REACH) & ys.simd_lt(y);
            let weight = inside.select(f32x8::splat(simd, 1.0), zero);
            sum_x = weight.mul_add(xs, sum_x);
            sum_y = weight.mul_add(ys, sum_y);
            count += weight;
        }
        Vec4::new(
            sum_x.reduce_sum(),
            sum_y.reduce_sum(),
            count.reduce_sum(),
            0.0,
        )
    }
}

/// Sums of x, y and one, by block.
struct Fenwick(Vec<DVec4>);

impl Fenwick {
    #[inline(always)]
    fn add(&mut self, point: &Point, sign: f64) {
        let value = point.pos.extend(1.0).extend(1.0).as_dvec4() * sign;
        let mut node = point.index as usize / BLOCK + 1;
        while let Some(sum) = self.0.get_mut(node) {
            *sum += value;
            node += node & node.wrapping_neg();
        }
    }

    #[inline(always)]
    fn before(&self, block: usize) -> DVec4 {
        let (mut node, mut sum) = (block, DVec4::ZERO);
        while node > 0 {
            sum += self.0[node];
            node &= node - 1;
        }
        sum
    }
}

pub fn sweep() -> impl FnMut(&[Soldier], &mut [Threat]) {
    let (mut armies, mut found) = <([Army; 2], [Vec<Threat>; 2])>::default();
    move |soldiers, threats| {
        armies
            .par_iter_mut()
            .zip(0..2)
            .for_each(|(army, player)| army.sort(soldiers, player));
        found
            .par_iter_mut()
            .enumerate()
            .for_each(|(side, found)| armies[side].scout(&armies[1 - side], found));
        for (army, found) in armies.iter().zip(&found) {
            for (point, &threat) in army.by_x.iter().zip(found) {
                threats[army.by_y[point.index as usize].index as usize] = threat;
            }
        }
    }
}
