//! A game under the strictest lints that users set, which generated code must not trip.

#![forbid(
    unsafe_code,
    deprecated,
    missing_docs,
    missing_debug_implementations,
    unused_results
)]
#![forbid(
    elided_lifetimes_in_paths,
    explicit_outlives_requirements,
    single_use_lifetimes
)]
#![forbid(
    trivial_casts,
    trivial_numeric_casts,
    unused_lifetimes,
    unused_qualifications
)]
#![forbid(
    dead_code,
    unused_braces,
    unused_imports,
    unused_mut,
    unused_parens,
    unused_variables
)]
#![forbid(
    let_underscore_drop,
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals
)]
#![forbid(
    missing_copy_implementations,
    redundant_lifetimes,
    unreachable_code,
    unnameable_types
)]
#![deny(clippy::pedantic, clippy::nursery)]
#![deny(
    clippy::allow_attributes,
    clippy::as_conversions,
    clippy::exhaustive_structs
)]
#![deny(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::let_underscore_untyped
)]
#![deny(
    clippy::panic,
    clippy::unreachable,
    clippy::unwrap_used,
    clippy::wildcard_imports
)]
#![deny(clippy::missing_inline_in_public_items)]

use sim::glam::Vec2;
use sim::{entity, group, methods, sgl, Id, Ref, World};

/// A soldier.
#[entity]
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Unit {
    /// Whose it is.
    pub player: u8,
    /// Where it stands.
    pub pos: Vec2,
    /// What it can still take.
    pub health: f32,
    /// Whom it protects.
    pub wards: Vec<Id<Self>>,
    /// What it takes in this tick.
    #[effect(sum)]
    pub damage: f32,
    /// Who threatens it most.
    #[effect(argmax by f32)]
    pub threat: Option<Id<Self>>,
}

#[methods]
impl Unit {
    /// Whether it has fallen.
    #[must_use]
    #[inline]
    pub fn is_dead(&self) -> bool {
        self.health <= 0.0 && self.pos.x.is_finite()
    }

    fn hurt(&mut self, amount: f32) {
        self.health -= amount;
    }
}

sgl! {
    /// Hurts everyone near `at`.
    pub action blast(at: Vec2, by: Ref<'_, Unit>) {
        for unit in Unit {
            if unit != by && unit.pos.distance(at) < 2.0 {
                unit.damage <- 1.0;
                unit.threat <- by.id() by by.health;
            }
        }
    }

    /// Shares out some gold, behind guards and conditions that a kernel takes apart.
    pub script share(gold: u8) for Unit {
        accum shares: u32 with sum over unit in Unit {
            if unit == self || unit.pos.distance(self.pos) > 5.0 {
                continue;
            }
            let rank = unit.player ^ self.player;
            if unit.health > 0.0 && rank > 0 {
                shares <- u32::from(gold / rank);
            }
        }
        world.emit(shares);
    }

    /// Attacks the nearest enemy.
    pub script fight(range: f32, costs: &[f32]) for Unit {
        accum nearest with argmin over unit in Unit {
            if unit.player != self.player {
                nearest <- unit by self.pos.distance_squared(unit.pos);
            }
        } in {
            if let Some(enemy) = nearest {
                do blast(enemy.pos, self);
            }
        }
        accum crowd: u32 with sum, centre with avg over other in Unit {
            let offset = other.pos - self.pos;
            if offset.length() >= range {
                continue;
            }
            crowd <- 1;
            centre <- other.pos;
        }
        world.emit((crowd, centre));
        for cost in costs {
            self.damage <- *cost;
        }
        for id in self.wards {
            let Some(ward) = world.get(id) else { continue };
            ward.damage <- -ward.health.min(world.random::<f32>());
        }
    }

    /// Sends in a recruit.
    pub script reinforce() {
        world.spawn(Unit::default());
    }

    /// Applies the damage.
    pub update suffer() for Unit {
        self.hurt(self.damage);
        self.wards.extend(self.threat);
        if self.view().is_dead() {
            world.despawn(self.id());
        }
    }
}

/// A beacon.
#[entity]
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Beacon {
    /// Where it stands.
    pub pos: Vec2,
    /// How far it has got.
    pub plan: Signal,
    /// What it takes in this tick.
    #[effect(sum)]
    pub damage: f32,
}

/// Whatever can be hit.
#[group(Unit, Beacon)]
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Target {
    /// Where it stands.
    pub pos: Vec2,
    /// What it takes in this tick.
    #[effect(sum)]
    pub damage: f32,
}

sgl! {
    /// Flashes at whatever comes near.
    pub behaviour signal(range: f32) for Beacon in plan: Signal {
        const FLASHES: u32 = 3;
        loop {
            accum nearest with argmin over target in Target {
                nearest <- target.id() by target.pos.distance(self.pos);
            }
            let Some(id): Option<Id<Target>> = nearest else {
                continue;
            };
            for flash in 0..FLASHES {
                world.emit(flash);
                if range > 1.0 {
                    wait 1 as Flashing;
                } else {
                    wait until world.get(id).is_none();
                }
                id.damage <- 1.0;
            }
        }
    }

    /// Tells the host of each hit.
    pub update flinch() for Target {
        world.emit(self.damage);
    }
}

sgl! {
    /// Has parentheses that are needed here, but not where sgl repeats what is inside them.
    pub script size_up(range: f32) for Unit {
        accum lead: Option<i64> with max over unit in Unit {
            lead <- (1 << unit.player) - (1 << self.player);
        }
        accum rivals: u32 with sum over unit in Unit {
            let gap = (unit.health - 1.0) * (self.health + 1.0);
            if (unit.player == 0 || unit.player == 3)
                && (self.player == 1 || self.player == 2)
                && (unit.player ^ 1) == (self.player & 3)
                && (unit.player | 4) > 4
                && (unit.pos - self.pos).length() < (range + 1.0) * (self.health + 2.0)
                && !(gap < 0.0 && (1_u32 << unit.player) < (2 << self.player))
            {
                rivals <- 1;
            }
        }
        for unit in Unit {
            if (unit.pos.x - self.pos.x).abs() < (range + 1.0) / (self.health + 2.0) {
                unit.damage <- (unit.health + 1.0) * 0.5;
            }
        }
        if lead > Some(0) && rivals > 0 {
            self.damage <- 1.0;
        }
    }
}

sgl! {
    /// Is split into parts, none of which reads all of its variables or needs all of its branches.
    pub script keep_watch(range: f32) for Unit {
        accum foe: Option<f32> with argmin, friends: u32 with sum over unit in Unit {
            let (gap, health) = (unit.pos.distance(self.pos), unit.health);
            if unit != self {
                let is_friend = unit.player == self.player;
                if !is_friend {
                    foe <- health by gap;
                }
                match unit.player.checked_sub(1) {
                    Some(rank) if gap < range => friends <- u32::from(rank),
                    Some(_) => {}
                    None => self.damage <- 0.0,
                }
            }
        }
        world.emit((foe, friends));
    }
}

/// The health of two enemies and a recruit after one tick.
#[must_use]
#[inline]
pub fn skirmish() -> Vec<f32> {
    let mut world = World::new();
    for player in [0, 1] {
        let _id = world.spawn(Unit {
            player,
            health: 5.0,
            ..Unit::default()
        });
    }
    let _outcome = world.tick((fight(3.0, &[0.5]), reinforce(), suffer()));
    world.columns::<Unit>().health.to_vec()
}

#[test]
fn the_game_runs() {
    assert_eq!(skirmish(), [3.5, 3.5, 0.0]);
}
