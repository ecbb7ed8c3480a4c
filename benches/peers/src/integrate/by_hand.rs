use super::{BATCH, DT, motions};
use crate::observe_motion;
use fearless_simd::{Level, dispatch};
use glam::Vec2;
use harness::sim::{Observation, Sim};
use rayon::prelude::*;

type Kernel = fn(&mut [Vec2], &mut [Vec2], &[Vec2]);

pub struct Vecs {
    pos: Vec<Vec2>,
    vel: Vec<Vec2>,
    accel: Vec<Vec2>,
    kernel: Kernel,
}

impl Vecs {
    pub fn new(size: usize, kernel: Kernel) -> Self {
        let (pos, vel, accel) = motions(size)
            .iter()
            .map(|motion| (motion.pos, motion.vel, motion.accel))
            .collect();
        Self {
            pos,
            vel,
            accel,
            kernel,
        }
    }
}

impl Sim for Vecs {
    fn step(&mut self) {
        (
            self.pos.par_chunks_mut(BATCH),
            self.vel.par_chunks_mut(BATCH),
            self.accel.par_chunks(BATCH),
        )
            .into_par_iter()
            .for_each(|(pos, vel, accel)| (self.kernel)(pos, vel, accel));
    }

    fn observe(&self) -> Vec<Observation> {
        self.pos
            .iter()
            .zip(&self.vel)
            .map(|(&pos, &vel)| observe_motion(pos, vel))
            .collect()
    }
}

#[inline(always)]
pub fn advance(pos: &mut [Vec2], vel: &mut [Vec2], accel: &[Vec2]) {
    for ((pos, vel), accel) in pos.iter_mut().zip(vel).zip(accel) {
        *vel += *accel * DT;
        *pos += *vel * DT;
    }
}

pub fn advance_widely(pos: &mut [Vec2], vel: &mut [Vec2], accel: &[Vec2]) {
    dispatch!(Level::new(), _simd => advance(pos, vel, accel));
}
