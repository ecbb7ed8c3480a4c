//! The rules of the battle. Every loop is written as "look at every unit"; sgl finds the index.

use sgl::glam::Vec2;
use sgl::{Id, Step, World, sgl};

const SIGHT: f32 = 8.0;
const AURA: f32 = 4.0;
const ELBOW_ROOM: f32 = 1.2;
const ARM_LENGTH: f32 = 1.0;
const SPEED: f32 = 0.25;
const AREA_PER_UNIT: f32 = 2.5;
const NO_MANS_LAND: f32 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Army {
    Blue,
    Red,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Knight,
    Archer,
    Healer,
}

pub struct Stats {
    pub health: f32,
    pub damage: f32,
    pub range: f32,
}

impl Class {
    pub const fn stats(self) -> Stats {
        let (health, damage, range) = match self {
            Class::Knight => (100.0, 4.0, 1.5),
            Class::Archer => (50.0, 12.0, 7.0),
            // Stronger than any aura, or the last few healers would fight for ever.
            Class::Healer => (50.0, 2.0, 4.0),
        };
        Stats {
            health,
            damage,
            range,
        }
    }
}

#[sgl::entity]
pub struct Unit {
    pub army: Army,
    pub class: Class,
    pub rank: u8,
    pub pos: Vec2,
    pub health: f32,
    pub gold: u32,
    /// Where a player has sent this unit. Without an order it decides for itself.
    pub order: Option<Vec2>,

    #[effect(sum)]
    pub heading: Vec2,
    #[effect(sum)]
    pub damage: f32,
    /// Auras do not stack: only the highest rank counts.
    #[effect(max)]
    pub aura: Option<u8>,
    #[effect(sum)]
    pub plunder: u32,
}

/// The purse of a fallen unit.
#[sgl::entity]
pub struct Loot {
    pub pos: Vec2,
    pub gold: u32,
    pub owner: Option<Id<Unit>>,

    #[effect(priority)]
    pub claimant: Option<Id<Unit>>,
}

/// An event, so that the host can draw the shot.
pub struct Arrow {
    pub from: Vec2,
    pub to: Vec2,
}

sgl! {
    /// Lines the armies up face to face, with the knights in front.
    script muster(units: u32, block: Vec2) {
        for i in 0..units {
            let (army, side) = if i % 2 == 0 {
                (Army::Blue, -1.0)
            } else {
                (Army::Red, 1.0)
            };
            let depth = world.random::<f32>();
            let class = match world.random::<f32>() {
                roll if roll < 0.1 => Class::Healer,
                roll if roll > 0.2 + depth * 0.8 => Class::Knight,
                _ => Class::Archer,
            };
            let x = side * (NO_MANS_LAND / 2.0 + depth * block.x);
            let y = world.random_range(-0.5_f32..0.5) * block.y;
            world.spawn(Unit {
                army,
                class,
                rank: world.random_range(1..=3_u8),
                pos: Vec2::new(x, y),
                health: class.stats().health,
                gold: 1,
                order: None,
            });
        }
    }

    /// Obeys an order, or flees when outnumbered, or closes on the enemy in formation.
    script manoeuvre() for Unit {
        if let Some(goal) = self.order {
            self.heading <- direction(self.pos, goal);
            return;
        }
        accum allies: u32 with sum, formation: Option<Vec2> with avg over u in Unit {
            if u.army == self.army && self.pos.distance(u.pos) < SIGHT {
                allies <- 1;
                formation <- u.pos;
            }
        }
        accum enemies: u32 with sum, threat: Option<Vec2> with avg over u in Unit {
            if u.army != self.army && self.pos.distance(u.pos) < SIGHT {
                enemies <- 1;
                threat <- u.pos;
            }
        }
        if let Some(threat) = threat
            && enemies * 2 > allies * 3
        {
            // Slower than the pursuit, so that a rout ends.
            self.heading <- direction(threat, self.pos) * 0.5;
            return;
        }
        if let Some(centre) = formation {
            self.heading <- (centre - self.pos) * (0.8 / SIGHT);
        }
        accum nearest: Option<Vec2> with argmin over u in Unit {
            if u.army != self.army {
                nearest <- u.pos by self.pos.distance_squared(u.pos);
            }
        }
        if let Some(enemy) = nearest
            && self.pos.distance(enemy) > self.class.stats().range * 0.8
        {
            self.heading <- direction(self.pos, enemy);
        }
    }

    script keep_apart() for Unit {
        accum push: Vec2 with sum over u in Unit {
            if u != self && self.pos.distance(u.pos) < ELBOW_ROOM {
                push <- direction(u.pos, self.pos) * (ELBOW_ROOM - self.pos.distance(u.pos));
            }
        }
        self.heading <- push * 2.0;
    }

    /// Knights and healers strike the nearest enemy. Archers, when reloaded, shoot the weakest.
    script attack() for Unit {
        let damage = self.class.stats().damage;
        let range: f32 = self.class.stats().range;
        if self.class != Class::Archer {
            accum nearest: Option<Id<Unit>> with argmin over u in Unit {
                if u.army != self.army && self.pos.distance(u.pos) < range {
                    nearest <- u.id() by self.pos.distance(u.pos);
                }
            }
            nearest.damage <- damage * world.random_range(0.5_f32..1.5);
        } else if world.random::<f32>() < 0.1 {
            accum weakest: Option<Id<Unit>> with argmin over u in Unit {
                if u.army != self.army && self.pos.distance(u.pos) < range {
                    weakest <- u.id() by u.health;
                }
            }
            if let Some(target) = world.get(weakest) {
                target.damage <- damage;
                world.emit(Arrow {
                    from: self.pos,
                    to: target.pos,
                });
            }
        }
    }

    script heal() for Unit {
        if self.class == Class::Healer {
            for u in Unit {
                let wounded = u.health < u.class.stats().health;
                if wounded && u.army == self.army && self.pos.distance(u.pos) < AURA {
                    u.aura <- self.rank;
                }
            }
        }
    }

    /// Any number of units may claim a purse in one tick; `priority` keeps one of them.
    script claim() for Unit {
        for loot in Loot {
            if self.pos.distance(loot.pos) < ARM_LENGTH {
                loot.claimant <- self.id();
            }
        }
    }

    /// Pays last tick's claimant. If that unit has died since, the purse stays for another.
    script pay() for Loot {
        if let Some(owner) = world.get(self.owner) {
            owner.plunder <- self.gold;
            world.despawn(self.id());
        }
    }

    update grant() for Loot {
        self.owner = self.claimant;
    }

    update march() for Unit {
        self.pos += self.heading.clamp_length_max(1.0) * SPEED;
        if let Some(goal) = self.order
            && self.pos.distance(goal) < ELBOW_ROOM
        {
            self.order = None;
        }
    }

    update suffer() for Unit {
        let healing = f32::from(self.aura.unwrap_or(0)) * 0.3;
        self.health = (self.health + healing - self.damage).min(self.class.stats().health);
        self.gold += self.plunder;
        if self.health <= 0.0 {
            world.spawn(Loot {
                pos: self.pos,
                gold: self.gold,
                owner: None,
            });
            world.despawn(self.id());
        }
    }
}

fn direction(from: Vec2, to: Vec2) -> Vec2 {
    (to - from).normalize_or_zero()
}

/// The depth and width of one army's starting ground, for `units` on both sides together.
pub fn block(units: u32) -> Vec2 {
    let area = units as f32 / 2.0 * AREA_PER_UNIT;
    Vec2::new(1.0, 2.0) * (area / 2.0).sqrt()
}

/// Two armies of `units / 2` each, about the origin, at the same density whatever their size.
pub fn setup(units: u32, seed: u64) -> World {
    let mut world = World::with_seed(seed);
    world.tick(muster(units, block(units)));
    world
}

/// One tick of the battle.
pub fn steps() -> impl Step {
    let scripts = (manoeuvre(), keep_apart(), attack(), heal(), claim(), pay());
    (scripts, grant(), march(), suffer())
}

pub fn survivors(world: &World, army: Army) -> usize {
    let armies = world.columns::<Unit>().army;
    armies.iter().filter(|&&other| other == army).count()
}

/// The army that has the field to itself, if one has.
pub fn winner(world: &World) -> Option<Army> {
    let (&first, rest) = world.columns::<Unit>().army.split_first()?;
    rest.iter().all(|&army| army == first).then_some(first)
}
