//! Charged particles, each pushed by every other.

mod by_hand;
#[cfg(feature = "libraries")]
mod libraries;
mod tuned;

use super::{in_square, seeded};
use by_hand::{ByHand, DoubleLoop, Vec4Lanes};
use glam::Vec2;
use harness::peer::{Class, Peer};

/// Keeps close pairs finite, and makes a particle's force on itself zero.
pub const SOFTENING: f32 = 0.01;
pub const DT: f32 = 0.02;

pub const DOUBLE_LOOP: &str = "double loop";

pub fn peers() -> Vec<Peer> {
    vec![
        Peer::new(DOUBLE_LOOP, Class::Plain, ByHand::<DoubleLoop>::new),
        Peer::new("Vec4 lanes", Class::Tuned, ByHand::<Vec4Lanes>::new),
        Peer::new(
            "8 lanes, each pair once, rsqrt",
            Class::Tuned,
            ByHand::<tuned::EachPairOnce>::new,
        ),
        #[cfg(feature = "libraries")]
        Peer::new("bevy_ecs", Class::Library, libraries::bevy),
    ]
}

#[derive(Clone, Copy)]
pub struct Body {
    pub pos: Vec2,
    pub vel: Vec2,
    pub charge: f32,
}

/// The force on a particle that is `r` away from another, given the product of their charges.
#[inline]
fn force(r: Vec2, charges: f32) -> Vec2 {
    let d = r.length_squared() + SOFTENING;
    r * (charges / (d * d.sqrt()))
}

pub fn bodies(size: usize) -> Vec<Body> {
    let side = (size as f32).sqrt();
    seeded(size, |rng| Body {
        pos: in_square(rng, side),
        vel: Vec2::ZERO,
        charge: rng.f32() * 2.0 - 1.0,
    })
}
