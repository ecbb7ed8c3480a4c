//! Two ships shoot rocks that appear at random and split when hit.

use serde::{Deserialize, Serialize};
use sgl::glam::Vec2;
use sgl::{Outcome, World, sgl};

pub const PLAYERS: usize = 2;
const ARENA: f32 = 100.0;

/// What one player does in one frame. Only this crosses the network.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub stick: [i8; 2],
    pub fire: bool,
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Ship {
    pub player: usize,
    pub pos: Vec2,
    pub heading: Vec2,
    pub score: u32,
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Bullet {
    pub owner: sgl::Id<Ship>,
    pub pos: Vec2,
    pub vel: Vec2,
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Rock {
    pub pos: Vec2,
    pub vel: Vec2,
    pub radius: f32,
}

/// Every entity type, for `checksum`.
pub type Entities = (Ship, Bullet, Rock);

sgl! {
    script weather() {
        if world.random::<f32>() < 0.2 {
            world.spawn(Rock {
                pos: Vec2::new(world.random_range(-ARENA..ARENA), ARENA),
                vel: Vec2::new(world.random_range(-0.5..0.5), -1.0),
                radius: 8.0,
            });
        }
    }

    script strike() for Bullet {
        for rock in Rock {
            let distance = self.pos.distance(rock.pos);
            if distance < rock.radius {
                request split(rock, self, self.owner) by distance;
            }
        }
    }

    /// The bullet and the rock are gone afterwards, so neither scores twice.
    transaction split(rock: &Rock, bullet: &Bullet, ship: &mut Ship) {
        ship.score += 1;
        world.despawn(bullet.id());
        world.despawn(rock.id());
        if rock.radius > 2.0 {
            let aside = rock.vel.perp() * world.random_range(0.2..1.0_f32);
            for vel in [rock.vel + aside, rock.vel - aside] {
                world.spawn(Rock {
                    pos: rock.pos,
                    vel,
                    radius: rock.radius / 2.0,
                });
            }
        }
    }

    update steer(inputs: &[Input]) for Ship {
        let input = inputs[self.player];
        let stick = Vec2::from(input.stick.map(f32::from));
        self.heading = stick.normalize_or(self.heading);
        self.pos = (self.pos + stick).clamp_length_max(ARENA);
        if input.fire && world.ticks().is_multiple_of(4) {
            world.spawn(Bullet {
                owner: self.id(),
                pos: self.pos,
                vel: self.heading * 3.0,
            });
        }
    }

    update fly() for (Bullet, Rock) {
        self.pos += self.vel;
        if self.pos.abs().max_element() > ARENA {
            world.despawn(self.id());
        }
    }
}

pub fn new_world(seed: u64) -> World {
    let mut world = World::with_seed(seed);
    for player in 0..PLAYERS {
        world.spawn(Ship {
            player,
            pos: Vec2::new(40.0 * player as f32 - 20.0, 0.0),
            heading: Vec2::Y,
            score: 0,
        });
    }
    world
}

pub fn advance(world: &mut World, inputs: &[Input]) -> Outcome {
    world.tick((weather(), strike(), steer(inputs), fly()))
}

/// A stand-in for a player, who changes their mind too often to be predicted.
pub fn autopilot(player: usize, frame: i32) -> Input {
    let whim = (frame as u32 / 7 * 2 + player as u32).wrapping_mul(0x9e37_79b9);
    let [_, x, y, fire] = whim.to_le_bytes();
    Input {
        stick: [x, y].map(|axis| (axis % 3) as i8 - 1),
        fire: fire % 4 != 0,
    }
}
