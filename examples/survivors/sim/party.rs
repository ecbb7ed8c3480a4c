//! The players, and the tank that one of them can buy and drive.

use serde::{Deserialize, Serialize};
use sgl::glam::Vec2;
use sgl::{Id, sgl};

use super::weapons::Ammo;
use super::{Input, Map, Turret, compass};

pub const PLAYER_HEALTH: f32 = 100.0;
pub const TANK_HEALTH: f32 = 500.0;

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Player {
    /// Which of the inputs is this player's.
    pub seat: usize,
    pub pos: Vec2,
    pub radius: f32,
    pub health: f32,
    pub gold: u32,
    pub turrets: u32,
    /// Once the tank is wrecked, this id finds nothing.
    pub tank: Option<Id<Tank>>,

    #[effect(sum)]
    pub damage: f32,
}

#[sgl::methods]
impl Player {
    pub fn new(seat: usize, pos: Vec2) -> Self {
        Self {
            seat,
            pos,
            radius: 0.6,
            health: PLAYER_HEALTH,
            gold: 10,
            turrets: 1,
            tank: None,
        }
    }

    pub fn input(&self, inputs: &[Input]) -> Input {
        inputs.get(self.seat).copied().unwrap_or_default()
    }
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Tank {
    #[despawn_with]
    pub driver: Id<Player>,
    pub pos: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    pub health: f32,

    #[effect(sum)]
    pub damage: f32,
}

#[sgl::methods]
impl Tank {
    pub fn new(driver: Id<Player>, pos: Vec2) -> Self {
        Self {
            driver,
            pos,
            velocity: Vec2::ZERO,
            radius: 1.8,
            health: TANK_HEALTH,
        }
    }
}

/// What the horde hunts, and what a turret can be mounted on.
#[sgl::group(Player, Tank)]
pub struct Ally {
    pub pos: Vec2,
    pub radius: f32,
    pub health: f32,

    #[effect(sum)]
    pub damage: f32,
}

sgl! {
    pub script gather(players: usize) {
        for seat in 0..players {
            request join(seat, compass(seat as f32 / players as f32) * 3.0);
        }
    }

    /// A transaction, because the turret needs the new player's id.
    transaction join(seat: usize, pos: Vec2) {
        let player = world.spawn(Player::new(seat, pos));
        world.spawn(Turret::new(player.upcast(), Vec2::ZERO, Ammo::Lead));
    }

    pub update drive(inputs: &[Input]) for Tank {
        let Some(driver) = world.get(self.driver) else {
            return;
        };
        let wanted = driver.input(inputs).heading.clamp_length_max(1.0) * 0.3;
        self.velocity = self.velocity.lerp(wanted, 0.1);
        self.pos = world.single::<Map>().walk(self.pos, self.velocity);
    }

    pub update walk(inputs: &[Input]) for Player {
        let step = self.input(inputs).heading.clamp_length_max(1.0) * 0.25;
        self.pos = match world.get(self.tank) {
            Some(tank) => tank.pos,
            None => world.single::<Map>().walk(self.pos, step),
        };
        self.health = (self.health + 0.1).min(PLAYER_HEALTH);
    }

    /// Whatever the fallen own goes with them: a player's tank, and the turrets of both.
    pub update suffer() for Ally {
        self.health -= self.damage;
        if self.health <= 0.0 {
            world.despawn(self.id());
        }
    }
}
