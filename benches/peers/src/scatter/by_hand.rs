//! Targets are bare indexes here, so nothing checks that they are alive.

use super::{Attack, FULL_HEALTH, attacks, observe};
use harness::sim::{Observation, Sim};

pub struct Vecs {
    attacks: Vec<Attack>,
    health: Vec<f32>,
    damage: Vec<f32>,
    rule: fn(&mut Self),
}

impl Vecs {
    pub fn new(size: usize, rule: fn(&mut Self)) -> Self {
        Self {
            attacks: attacks(size),
            health: vec![FULL_HEALTH; size],
            damage: vec![0.0; size],
            rule,
        }
    }

    /// On one thread: merging a `Vec` of damage from each costs more than it saves.
    pub fn through_damage(&mut self) {
        for attack in &self.attacks {
            self.damage[attack.target as usize] += attack.power;
        }
        for (health, damage) in self.health.iter_mut().zip(&mut self.damage) {
            *health -= std::mem::take(damage);
        }
    }

    /// Right only because no attack depends on anyone's health.
    pub fn in_place(&mut self) {
        for attack in &self.attacks {
            self.health[attack.target as usize] -= attack.power;
        }
    }
}

impl Sim for Vecs {
    fn step(&mut self) {
        (self.rule)(self);
    }

    fn observe(&self) -> Vec<Observation> {
        self.health.iter().map(observe).collect()
    }
}
