//! The example's rules as plain functions, for the peers. No unit is under a player's orders.

use super::{Class, Fighter, Purse, Roll};
use glam::Vec2;

pub const SIGHT: f32 = 8.0;
pub const AURA: f32 = 4.0;
pub const ELBOW_ROOM: f32 = 1.2;
pub const ARM_LENGTH: f32 = 1.0;
const SPEED: f32 = 0.25;

pub struct Stats {
    health: f32,
    damage: f32,
    pub range: f32,
}

impl Class {
    pub(super) fn stats(self) -> Stats {
        let (health, damage, range) = match self {
            Self::Knight => (100.0, 4.0, 1.5),
            Self::Archer => (50.0, 12.0, 7.0),
            Self::Healer => (50.0, 2.0, 4.0),
        };
        Stats {
            health,
            damage,
            range,
        }
    }
}

/// The fighters of one side that are in sight.
#[derive(Clone, Copy, Default)]
pub struct Crowd {
    pub count: u32,
    pub sum: Vec2,
}

/// What a fighter sees. It counts itself among its allies.
#[derive(Default)]
pub struct Senses {
    pub allies: Crowd,
    pub enemies: Crowd,
    pub push: Vec2,
    pub nearest_enemy: Option<Vec2>,
    aura: u8,
    /// The key and seniority of the best enemy to strike.
    victim: Option<(f32, u32)>,
}

#[derive(Clone, Copy, Default)]
pub struct Intent {
    heading: Vec2,
    aura: u8,
    /// The victim's seniority, and the damage.
    pub strike: Option<(u32, f32)>,
}

impl Senses {
    #[inline]
    pub fn feel_aura(&mut self, ally: &Fighter, distance: f32) {
        if ally.class == Class::Healer && distance < AURA {
            self.aura = self.aura.max(ally.rank);
        }
    }

    #[inline]
    pub fn aim(&mut self, own: &Fighter, enemy: &Fighter, distance: f32) {
        let key = if own.class == Class::Archer {
            enemy.health
        } else {
            distance
        };
        if distance < own.class.stats().range
            && self.victim.is_none_or(|best| (key, enemy.seniority) < best)
        {
            self.victim = Some((key, enemy.seniority));
        }
    }

    #[inline]
    pub fn decide(&self, own: &Fighter, roll: Roll) -> Intent {
        let centre = |crowd: Crowd| crowd.sum / crowd.count as f32;
        let stats = own.class.stats();
        let mut heading = self.push * 2.0;
        if self.enemies.count * 2 > self.allies.count * 3 {
            heading += (own.pos - centre(self.enemies)).normalize_or_zero() * 0.5;
        } else {
            heading += (centre(self.allies) - own.pos) * (0.8 / SIGHT);
            if let Some(enemy) = self.nearest_enemy
                && own.pos.distance(enemy) > stats.range * 0.8
            {
                heading += (enemy - own.pos).normalize_or_zero();
            }
        }
        let damage = stats.damage
            * if own.class == Class::Archer {
                1.0
            } else {
                roll.strength
            };
        Intent {
            heading,
            aura: if own.is_wounded() { self.aura } else { 0 },
            strike: self
                .victim
                .filter(|_| own.can_strike(roll))
                .map(|(_, victim)| (victim, damage)),
        }
    }
}

impl Fighter {
    pub(super) fn is_wounded(&self) -> bool {
        self.health < self.class.stats().health
    }

    pub(super) fn can_strike(&self, roll: Roll) -> bool {
        self.class != Class::Archer || roll.reload < 0.1
    }

    /// Marches, heals and suffers. If that kills it, gives the purse that it drops.
    #[inline]
    pub(super) fn advance(&mut self, intent: &Intent, damage: f32) -> Option<Purse> {
        self.pos += intent.heading.clamp_length_max(1.0) * SPEED;
        self.health =
            (self.health + f32::from(intent.aura) * 0.3 - damage).min(self.class.stats().health);
        (self.health <= 0.0).then_some(Purse {
            pos: self.pos,
            gold: self.gold,
            owner: None,
        })
    }
}
