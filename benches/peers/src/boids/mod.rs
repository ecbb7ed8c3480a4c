//! A flock in a square sized for 30 neighbours in sight. Each boid steers by the others' count,
//! offsets and velocities, and away from those that crowd it.

mod by_hand;
#[cfg(feature = "libraries")]
mod libraries;
mod tuned;

use super::{direction, in_square, observe_motion, seeded};
use glam::Vec2;
use harness::peer::{Class, Peer};
use harness::sim::Observation;
use tuned::{Lanes, SortedGrid};

const NEIGHBOURS: f32 = 30.0;
pub const SIGHT: f32 = 5.0;
pub const CROWDED: f32 = 1.0;
pub const COHESION: f32 = 0.02;
pub const ALIGNMENT: f32 = 0.1;
pub const SEPARATION: f32 = 0.2;
pub const DT: f32 = 0.1;

/// The peers give a thread no fewer boids than this, so a small flock stays on one.
const BATCH: usize = 512;

pub const SCALAR_GRID: &str = "uniform grid";
pub const DOUBLE_LOOP: &str = "double loop";

pub fn peers() -> Vec<Peer> {
    vec![
        Peer::new(SCALAR_GRID, Class::Plain, by_hand::ScalarGrid::new),
        Peer::new("sorted grid, neighbours in lanes", Class::Tuned, |size| {
            SortedGrid::new(size, Lanes::Neighbours)
        }),
        Peer::new("sorted grid, askers in lanes", Class::Tuned, |size| {
            SortedGrid::new(size, Lanes::Askers)
        }),
        #[cfg(feature = "libraries")]
        Peer::new("bevy_ecs + kiddo", Class::Library, libraries::bevy_kiddo),
        #[cfg(feature = "libraries")]
        Peer::new(
            "hecs + hash grid",
            Class::Library,
            libraries::HecsHashGrid::new,
        ),
    ]
}

/// A peer for small flocks only.
pub fn double_loop() -> Peer {
    Peer::new(DOUBLE_LOOP, Class::Plain, by_hand::DoubleLoop::new)
}

#[derive(Clone, Copy, Default)]
pub struct Bird {
    pub pos: Vec2,
    pub vel: Vec2,
}

impl Bird {
    #[inline]
    pub fn fly(self, steering: Vec2, side: f32) -> Self {
        let vel = (self.vel + steering).normalize_or_zero();
        let pos = (self.pos + vel * DT).clamp(Vec2::ZERO, Vec2::splat(side));
        Self { pos, vel }
    }

    fn observe(&self) -> Observation {
        observe_motion(self.pos, self.vel)
    }
}

/// What one boid sees of the others.
#[derive(Default)]
struct View {
    count: u32,
    offsets: Vec2,
    velocities: Vec2,
    repulsion: Vec2,
}

impl View {
    #[inline]
    fn look(&mut self, from: Vec2, other: Bird) {
        let offset = other.pos - from;
        let square = offset.length_squared();
        if square < SIGHT * SIGHT {
            self.count += 1;
            self.offsets += offset;
            self.velocities += other.vel;
            if square < CROWDED * CROWDED {
                self.repulsion -= offset;
            }
        }
    }

    #[inline]
    fn steering(&self) -> Vec2 {
        steering(self.count, self.offsets, self.velocities, self.repulsion)
    }
}

#[inline]
pub fn steering(count: u32, offsets: Vec2, velocities: Vec2, repulsion: Vec2) -> Vec2 {
    (offsets * COHESION + velocities * ALIGNMENT) / count.max(1) as f32 + repulsion * SEPARATION
}

pub fn side(size: usize) -> f32 {
    (size as f32 * std::f32::consts::PI * SIGHT * SIGHT / NEIGHBOURS).sqrt()
}

pub fn birds(size: usize) -> Vec<Bird> {
    let side = side(size);
    seeded(size, |rng| Bird {
        pos: in_square(rng, side),
        vel: direction(rng),
    })
}
