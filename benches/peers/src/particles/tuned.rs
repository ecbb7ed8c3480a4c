//! Takes two liberties that a script cannot: it visits each pair once, for both of its forces, and
//! uses the processor's reciprocal square root, whose bits differ between makers.

use super::by_hand::{Pack, Solver};
use super::{Body, SOFTENING};
use crate::spatial::LANES;
use fearless_simd::{Level, Simd, dispatch, f32x8, prelude::*};
use glam::Vec2;
use rayon::prelude::*;

/// The force over the charge, on each body of a pack.
#[derive(Clone, Copy, Default)]
struct Field {
    x: [f32; LANES],
    y: [f32; LANES],
}

#[derive(Default)]
pub struct EachPairOnce {
    packs: Vec<Pack<LANES>>,
    fields_by_thread: Vec<Vec<Field>>,
}

impl Solver for EachPairOnce {
    fn solve(&mut self, bodies: &[Body], forces: &mut [Vec2]) {
        let (level, threads) = (Level::new(), rayon::current_num_threads());
        self.packs.clear();
        self.packs.extend(bodies.chunks(LANES).map(Pack::of));
        self.fields_by_thread.resize(threads, Vec::new());
        self.fields_by_thread.par_iter_mut().enumerate().for_each(|(thread, fields)| {
            fields.clear();
            fields.resize(self.packs.len(), Field::default());
            for first in (thread..self.packs.len()).step_by(threads) {
                dispatch!(level, simd => first_against_rest(simd, &self.packs[first..], &mut fields[first..]));
            }
        });
        for (index, (force, body)) in forces.iter_mut().zip(bodies).enumerate() {
            let (pack, lane) = (index / LANES, index % LANES);
            let parts = self
                .fields_by_thread
                .iter()
                .map(|fields| Vec2::new(fields[pack].x[lane], fields[pack].y[lane]));
            *force = parts.sum::<Vec2>() * body.charge;
        }
    }
}

#[inline(always)]
fn first_against_rest<S: Simd>(simd: S, packs: &[Pack<LANES>], fields: &mut [Field]) {
    let own = packs[0];
    for lane in 0..LANES {
        let (mut x, mut y) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 0.0));
        // Within its own pack a pair is met from both ends, so the reactions are dropped.
        let kept = fields[0];
        for (pack, field) in packs.iter().zip(&mut *fields) {
            let dx = f32x8::load_array(simd, pack.x) - own.x[lane];
            let dy = f32x8::load_array(simd, pack.y) - own.y[lane];
            let inverse = inverse_cubed_root(simd, dx.mul_add(dx, dy.mul_add(dy, SOFTENING)));
            let (pull, push) = (
                inverse * f32x8::load_array(simd, pack.charge),
                inverse * own.charge[lane],
            );
            x = dx.mul_add(pull, x);
            y = dy.mul_add(pull, y);
            field.x = dx
                .mul_add(push, f32x8::load_array(simd, field.x))
                .to_array();
            field.y = dy
                .mul_add(push, f32x8::load_array(simd, field.y))
                .to_array();
        }
        fields[0] = kept;
        fields[0].x[lane] -= x.reduce_sum();
        fields[0].y[lane] -= y.reduce_sum();
    }
}

/// `d` to the power of -3/2.
#[inline(always)]
fn inverse_cubed_root<S: Simd>(simd: S, d: f32x8<S>) -> f32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let guess = f32x8::load_array(simd, rough_inverse_root(avx2, d.to_array()));
        // One Newton step on the cube restores nearly full precision.
        let square = guess * guess;
        return square * guess * (d * square).mul_add(-1.5, 2.5);
    }
    f32x8::splat(simd, 1.0) / (d * d.sqrt())
}

fearless_simd::kernel!(
    #[inline(always)]
    fn rough_inverse_root(avx2: Avx2, d: [f32; LANES]) -> [f32; LANES] {
        let root: f32x8<_> =
            std::arch::x86_64::_mm256_rsqrt_ps(f32x8::load_array(avx2, d).into()).simd_into(avx2);
        root.to_array()
    }
);
