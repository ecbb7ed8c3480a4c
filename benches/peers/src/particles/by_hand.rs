use super::{Body, DT, SOFTENING, bodies, force};
use crate::observe_motion;
use glam::{Vec2, Vec4};
use harness::sim::{Observation, Sim};
use rayon::prelude::*;

/// A way to find the force on every body.
pub trait Solver: Default + Send {
    fn solve(&mut self, bodies: &[Body], forces: &mut [Vec2]);
}

pub struct ByHand<S> {
    bodies: Vec<Body>,
    forces: Vec<Vec2>,
    solver: S,
}

impl<S: Solver> ByHand<S> {
    pub fn new(size: usize) -> Self {
        Self {
            bodies: bodies(size),
            forces: vec![Vec2::ZERO; size],
            solver: S::default(),
        }
    }
}

impl<S: Solver> Sim for ByHand<S> {
    fn step(&mut self) {
        self.solver.solve(&self.bodies, &mut self.forces);
        for (body, &force) in self.bodies.iter_mut().zip(&self.forces) {
            body.vel += force * DT;
            body.pos += body.vel * DT;
        }
    }

    fn observe(&self) -> Vec<Observation> {
        self.bodies
            .iter()
            .map(|body| observe_motion(body.pos, body.vel))
            .collect()
    }
}

#[derive(Default)]
pub struct DoubleLoop;

impl Solver for DoubleLoop {
    fn solve(&mut self, bodies: &[Body], forces: &mut [Vec2]) {
        forces.par_iter_mut().zip(bodies).for_each(|(total, body)| {
            let from = |other: &Body| force(body.pos - other.pos, body.charge * other.charge);
            *total = bodies.iter().map(from).sum();
        });
    }
}

/// Several bodies by component. Spare lanes have no charge.
#[derive(Clone, Copy)]
pub struct Pack<const N: usize> {
    pub x: [f32; N],
    pub y: [f32; N],
    pub charge: [f32; N],
}

impl<const N: usize> Pack<N> {
    pub fn of(bodies: &[Body]) -> Self {
        let lanes =
            |part: fn(&Body) -> f32| std::array::from_fn(|lane| bodies.get(lane).map_or(0.0, part));
        Self {
            x: lanes(|body| body.pos.x),
            y: lanes(|body| body.pos.y),
            charge: lanes(|body| body.charge),
        }
    }
}

/// The inner loop in glam's `Vec4`, which needs no dispatch.
#[derive(Default)]
pub struct Vec4Lanes {
    packs: Vec<Pack<4>>,
}

impl Solver for Vec4Lanes {
    fn solve(&mut self, bodies: &[Body], forces: &mut [Vec2]) {
        self.packs.clear();
        self.packs.extend(bodies.chunks(4).map(Pack::of));
        forces.par_iter_mut().zip(bodies).for_each(|(total, body)| {
            let (mut x, mut y) = (Vec4::ZERO, Vec4::ZERO);
            for pack in &self.packs {
                let (dx, dy) = (
                    body.pos.x - Vec4::from(pack.x),
                    body.pos.y - Vec4::from(pack.y),
                );
                let d = dx * dx + dy * dy + SOFTENING;
                let scale = Vec4::from(pack.charge) / (d * d.map(f32::sqrt));
                x += dx * scale;
                y += dy * scale;
            }
            *total = Vec2::new(x.element_sum(), y.element_sum()) * body.charge;
        });
    }
}
