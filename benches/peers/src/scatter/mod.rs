//! Each entity adds damage to a random target; then `health -= damage`.

mod by_hand;
#[cfg(feature = "libraries")]
mod libraries;

use super::seeded;
use by_hand::Vecs;
use harness::peer::{Class, Peer};
use harness::sim::Observation;

pub const FULL_HEALTH: f32 = 1000.0;

pub const PLAIN_VECS: &str = "plain Vecs by index";

pub fn peers() -> Vec<Peer> {
    vec![
        Peer::new(PLAIN_VECS, Class::Plain, |size| {
            Vecs::new(size, Vecs::through_damage)
        }),
        Peer::new("straight into health", Class::Tuned, |size| {
            Vecs::new(size, Vecs::in_place)
        }),
        #[cfg(feature = "libraries")]
        Peer::new("bevy_ecs", Class::Library, libraries::bevy),
        #[cfg(feature = "libraries")]
        Peer::new("hecs", Class::Library, libraries::Hecs::new),
    ]
}

pub struct Attack {
    /// The target's place in spawn order.
    pub target: u32,
    /// A whole number, so that sums are exact in any order.
    pub power: f32,
}

pub fn attacks(size: usize) -> Vec<Attack> {
    seeded(size, |rng| Attack {
        target: rng.u32(0..size as u32),
        power: f32::from(rng.u8(1..10)),
    })
}

pub fn observe(&health: &f32) -> Observation {
    [health, 0.0, 0.0, 0.0]
}
