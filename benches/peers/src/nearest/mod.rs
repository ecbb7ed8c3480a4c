//! Each soldier finds the nearest enemy, with the armies mixed or in opposite corners.

mod by_hand;
#[cfg(feature = "libraries")]
mod libraries;

use super::armies::Soldier;
use glam::Vec2;
use harness::peer::{Class, Peer};
use harness::sim::{Observation, Sim};

pub fn peers(deploy: fn(usize) -> Vec<Soldier>) -> Vec<Peer> {
    vec![
        Peer::new("k-d tree, askers in lanes", Class::Tuned, move |size| {
            Hunters::new(deploy(size), by_hand::packets())
        }),
        #[cfg(feature = "libraries")]
        Peer::new("kiddo", Class::Library, move |size| {
            Hunters::new(deploy(size), libraries::kiddo)
        }),
        #[cfg(feature = "libraries")]
        Peer::new("rstar", Class::Library, move |size| {
            Hunters::new(deploy(size), libraries::rstar)
        }),
    ]
}

/// The distance rather than the enemy, since the peers break ties as they like.
pub fn observe(pos: Vec2, target: Option<Vec2>) -> Observation {
    [
        target.map_or(-1.0, |target| pos.distance_squared(target)),
        0.0,
        0.0,
        0.0,
    ]
}

/// A peer: plain `Vec`s, and a way to fill in the index of every soldier's target.
struct Hunters<F> {
    soldiers: Vec<Soldier>,
    targets: Vec<Option<u32>>,
    hunt: F,
}

impl<F> Hunters<F> {
    fn new(soldiers: Vec<Soldier>, hunt: F) -> Self {
        Self {
            targets: vec![None; soldiers.len()],
            soldiers,
            hunt,
        }
    }
}

impl<F: FnMut(&[Soldier], &mut [Option<u32>]) + Send> Sim for Hunters<F> {
    fn step(&mut self) {
        (self.hunt)(&self.soldiers, &mut self.targets);
    }

    fn observe(&self) -> Vec<Observation> {
        let pos = |index: u32| self.soldiers[index as usize].pos;
        let pairs = self.soldiers.iter().zip(&self.targets);
        pairs
            .map(|(soldier, target)| observe(soldier.pos, target.map(pos)))
            .collect()
    }
}
