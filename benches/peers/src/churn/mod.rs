//! Sparks that live for ten steps and leave a new one behind, so a tenth are replaced every step.

#[cfg(feature = "libraries")]
mod libraries;

use super::{direction, in_square, seeded};
use glam::Vec2;
use harness::peer::{Class, Peer};
use harness::sim::Observation;
use harness::sim::Sim;

pub const LIFETIME: u32 = 10;

pub const HECS: &str = "hecs";

pub fn peers() -> Vec<Peer> {
    vec![
        Peer::new("a Vec, with no ids", Class::Plain, |size| {
            Plain(embers(size))
        }),
        #[cfg(feature = "libraries")]
        Peer::new(HECS, Class::Library, libraries::Hecs::new),
    ]
}

#[derive(Clone, Copy)]
pub struct Ember {
    pub pos: Vec2,
    pub vel: Vec2,
    pub life: u32,
}

impl Ember {
    pub fn left_by(pos: Vec2, vel: Vec2) -> Self {
        Self {
            pos: pos + vel,
            vel,
            life: LIFETIME,
        }
    }
}

pub fn embers(size: usize) -> Vec<Ember> {
    seeded(size, |rng| Ember {
        pos: in_square(rng, 1000.0),
        vel: direction(rng),
        life: rng.u32(1..=LIFETIME),
    })
}

/// Sorted by value, since the contenders spawn in different orders.
pub fn observe(embers: impl Iterator<Item = Ember>) -> Vec<Observation> {
    let mut all: Vec<_> = embers
        .map(|ember| [ember.pos.x, ember.pos.y, ember.vel.x, ember.life as f32])
        .collect();
    all.sort_unstable_by_key(|observation| observation.map(f32::to_bits));
    all
}

/// The floor: with no handles to keep valid, the new spark takes the old one's place.
struct Plain(Vec<Ember>);

impl Sim for Plain {
    fn step(&mut self) {
        for ember in &mut self.0 {
            ember.life -= 1;
            if ember.life == 0 {
                *ember = Ember::left_by(ember.pos, ember.vel);
            }
        }
    }

    fn observe(&self) -> Vec<Observation> {
        observe(self.0.iter().copied())
    }
}
