//! `vel += accel * dt; pos += vel * dt`, and nothing else.

mod by_hand;
#[cfg(feature = "libraries")]
mod libraries;

use super::{direction, in_square, seeded};
use by_hand::Vecs;
use glam::Vec2;
use harness::peer::{Class, Peer};

pub const DT: f32 = 1.0 / 60.0;
/// The entities in one of a peer's tasks.
const BATCH: usize = 16_384;

pub const PLAIN_VECS: &str = "plain Vecs";

pub fn peers() -> Vec<Peer> {
    vec![
        Peer::new(PLAIN_VECS, Class::Plain, |size| {
            Vecs::new(size, by_hand::advance)
        }),
        Peer::new("plain Vecs, widest SIMD", Class::Tuned, |size| {
            Vecs::new(size, by_hand::advance_widely)
        }),
        #[cfg(feature = "libraries")]
        Peer::new("bevy_ecs", Class::Library, libraries::bevy),
        #[cfg(feature = "libraries")]
        Peer::new("hecs + rayon", Class::Library, libraries::Hecs::new),
    ]
}

pub struct Motion {
    pub pos: Vec2,
    pub vel: Vec2,
    pub accel: Vec2,
}

pub fn motions(size: usize) -> Vec<Motion> {
    seeded(size, |rng| Motion {
        pos: in_square(rng, 1000.0),
        vel: direction(rng),
        accel: direction(rng),
    })
}
