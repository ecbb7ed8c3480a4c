//! Each workload's rule and inputs, and everything that implements it except sgl.
//!
//! In each folder `mod.rs` has the rule and the list of peers, `libraries` those that use a library,
//! and the other files the hand-written ones. Each `observe` says what is compared.

pub mod agents;
pub mod armies;
pub mod battle;
#[cfg(feature = "libraries")]
mod bevy;
pub mod boids;
pub mod churn;
pub mod drafts;
pub mod integrate;
pub mod nearest;
pub mod particles;
pub mod scatter;
mod spatial;
pub mod wide;

use fastrand::Rng;
use glam::Vec2;
use harness::sim::Observation;

/// `size` values, the same on every call.
fn seeded<T>(size: usize, mut draw: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(1);
    (0..size).map(|_| draw(&mut rng)).collect()
}

fn in_square(rng: &mut Rng, side: f32) -> Vec2 {
    Vec2::new(rng.f32(), rng.f32()) * side
}

fn direction(rng: &mut Rng) -> Vec2 {
    Vec2::from_angle(rng.f32() * std::f32::consts::TAU)
}

pub fn observe_motion(pos: Vec2, vel: Vec2) -> Observation {
    [pos.x, pos.y, vel.x, vel.y]
}
