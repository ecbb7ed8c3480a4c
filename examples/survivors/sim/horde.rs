//! The enemies, and what they have in common: they jostle, hunt, burn and freeze.

use std::ops::Add;

use serde::{Deserialize, Serialize};
use sgl::glam::Vec2;
use sgl::sgl;

use super::map::CLEARING;
use super::party::Ally;
use super::{Boss, Gem, Map, compass, direction};

/// Stacks of each status. Every hit adds its own, and they wear off one after another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Statuses {
    pub burning: f32,
    pub chilled: f32,
}

impl Statuses {
    fn worn(self) -> Self {
        Self {
            burning: (self.burning - 0.02).max(0.0),
            chilled: (self.chilled - 0.01).max(0.0),
        }
    }
}

impl Add for Statuses {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            burning: (self.burning + other.burning).min(5.0),
            chilled: (self.chilled + other.chilled).min(5.0),
        }
    }
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Grunt {
    pub pos: Vec2,
    pub radius: f32,
    pub speed: f32,
    pub health: f32,
    pub statuses: Statuses,

    #[effect(sum)]
    pub heading: Vec2,
    #[effect(sum)]
    pub push: Vec2,
    #[effect(sum)]
    pub crush: f32,
    #[effect(sum)]
    pub damage: f32,
    #[effect(sum)]
    pub inflicted: Statuses,
}

#[sgl::methods]
impl Grunt {
    /// `roll`, from 0 to 1, picks a runner, a walker or a brute.
    pub fn new(pos: Vec2, roll: f32) -> Self {
        let (radius, speed, health) = match roll {
            ..0.25 => (0.25, 0.16, 1.0),
            ..0.95 => (0.35, 0.09, 2.0),
            _ => (0.6, 0.06, 9.0),
        };
        let statuses = Statuses::default();
        Self {
            pos,
            radius,
            speed,
            health,
            statuses,
        }
    }
}

/// One loop, with one index, covers the grunts and the boss.
#[sgl::group(Grunt, Boss)]
pub struct Hostile {
    pub pos: Vec2,
    pub radius: f32,
    pub speed: f32,
    pub health: f32,
    pub statuses: Statuses,

    #[effect(sum)]
    pub heading: Vec2,
    #[effect(sum)]
    pub push: Vec2,
    #[effect(sum)]
    pub crush: f32,
    #[effect(sum)]
    pub damage: f32,
    #[effect(sum)]
    pub inflicted: Statuses,
}

sgl! {
    pub script muster(grunts: u32) {
        let reach = world.single::<Map>().reach();
        for _ in 0..grunts {
            let distance = CLEARING + (reach - CLEARING) * world.random::<f32>().sqrt();
            world.spawn(Grunt::new(
                compass(world.random()) * distance,
                world.random(),
            ));
        }
    }

    /// Whoever overlap push each other apart, and the smaller gives way more.
    pub script jostle() for Hostile {
        for other in Hostile {
            let reach = self.radius + other.radius;
            let overlap = reach - self.pos.distance(other.pos);
            if other != self && overlap > 0.0 {
                self.push <-
                    direction(other.pos, self.pos) * (overlap * 0.6 * other.radius / reach);
                self.crush <- overlap;
            }
        }
    }

    /// Makes for the nearest of the party, and bites it on contact.
    pub script hunt() for Hostile {
        accum nearest with argmin over ally in Ally {
            nearest <- ally by self.pos.distance(ally.pos) - ally.radius;
        }
        let Some(prey) = nearest else { return };
        let heading = direction(self.pos, prey.pos);
        let overlap = self.radius + prey.radius - self.pos.distance(prey.pos);
        self.heading <- heading;
        if overlap > 0.0 {
            prey.damage <- self.radius;
            self.push <- -heading * overlap.min(0.5);
        }
    }

    pub update shamble() for Hostile {
        // Those in a crush stop pressing on, or the front of the horde would be squeezed to a point.
        let room = (1.0 - self.crush / self.radius).max(0.0);
        let pace = self.speed * room / (1.0 + self.statuses.chilled);
        self.pos = world
            .single::<Map>()
            .walk(self.pos, self.heading * pace + self.push);
    }

    pub update suffer() for Hostile {
        self.statuses = self.statuses.worn() + self.inflicted;
        self.health -= self.damage + self.statuses.burning * 0.1;
        if self.health <= 0.0 {
            world.despawn(self.id());
        }
    }

    /// The fallen may leave a gem, and another grunt comes in from the edge.
    pub update fall() for Grunt {
        if self.health <= 0.0 {
            if world.random::<f32>() < self.radius {
                world.spawn(Gem::new(self.pos));
            }
            let edge = compass(world.random()) * world.single::<Map>().reach();
            world.spawn(Grunt::new(edge, world.random()));
        }
    }
}
