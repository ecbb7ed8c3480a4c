//! Each soldier counts the enemies in a box that covers 5% of the map, and finds their centre.

mod by_hand;
#[cfg(feature = "libraries")]
mod libraries;
mod sweep;

use super::armies::{self, PITCH, Soldier};
use glam::Vec2;
use harness::peer::{Class, Peer};
use harness::sim::{Observation, Sim};

/// Half the side of the box. It lies between two possible distances, so no enemy is on the edge.
pub const REACH: f32 = 111.75 + PITCH / 2.0;

pub const TREE_OF_SUMS: &str = "k-d tree of sums";

pub fn peers() -> Vec<Peer> {
    vec![
        Peer::new(TREE_OF_SUMS, Class::Tuned, |size| {
            Scouts::new(size, by_hand::tree_of_sums())
        }),
        Peer::new("sweep", Class::Tuned, |size| {
            Scouts::new(size, sweep::sweep())
        }),
        #[cfg(feature = "libraries")]
        Peer::new("kiddo", Class::Library, |size| {
            Scouts::new(size, libraries::kiddo)
        }),
        #[cfg(feature = "libraries")]
        Peer::new("rstar", Class::Library, |size| {
            Scouts::new(size, libraries::rstar)
        }),
    ]
}

/// What a soldier knows of the enemies in its box.
#[derive(Clone, Copy, Default)]
pub struct Threat {
    pub count: u32,
    pub centre: Option<Vec2>,
}

impl Threat {
    fn from_sum(count: u32, sum: Vec2) -> Self {
        Self {
            count,
            centre: (count > 0).then(|| sum / count as f32),
        }
    }

    pub fn observe(&self) -> Observation {
        let centre = self.centre.unwrap_or_default();
        [self.count as f32, centre.x, centre.y, 0.0]
    }
}

/// A peer: plain `Vec`s, and a way to fill in every soldier's threat.
struct Scouts<F> {
    soldiers: Vec<Soldier>,
    threats: Vec<Threat>,
    scout: F,
}

impl<F> Scouts<F> {
    fn new(size: usize, scout: F) -> Self {
        Self {
            soldiers: armies::mixed(size),
            threats: vec![Threat::default(); size],
            scout,
        }
    }
}

impl<F: FnMut(&[Soldier], &mut [Threat]) + Send> Sim for Scouts<F> {
    fn step(&mut self) {
        (self.scout)(&self.soldiers, &mut self.threats);
    }

    fn observe(&self) -> Vec<Observation> {
        self.threats.iter().map(Threat::observe).collect()
    }
}
