//! Turrets, which aim and fire by themselves, and their shots.

use serde::{Deserialize, Serialize};
use sgl::glam::Vec2;
use sgl::{Id, sgl};

use super::horde::{Hostile, Statuses};
use super::map::Tile;
use super::party::Ally;
use super::{Map, direction};

const RANGE: f32 = 12.0;
const RELOAD: u32 = 5;
/// Further in a tick than a grunt is wide, so a hit is tested along the whole way.
const SHOT_SPEED: f32 = 1.5;
/// How many enemies one shot goes through.
pub const PIERCE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ammo {
    Lead,
    Fire,
    Frost,
}

impl Ammo {
    fn harm(self) -> (f32, Statuses) {
        let (damage, burning, chilled) = match self {
            Self::Lead => (2.0, 0.0, 0.0),
            Self::Fire => (0.5, 1.5, 0.0),
            Self::Frost => (1.0, 0.0, 2.0),
        };
        (damage, Statuses { burning, chilled })
    }
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Turret {
    #[despawn_with]
    pub mount: Id<Ally>,
    /// From the centre of the mount.
    pub offset: Vec2,
    pub ammo: Ammo,
    /// The way to its target, if it has one.
    pub aim: Option<Vec2>,
    pub reload: u32,

    #[effect(first)]
    pub target: Option<Vec2>,
}

#[sgl::methods]
impl Turret {
    pub fn new(mount: Id<Ally>, offset: Vec2, ammo: Ammo) -> Self {
        Self {
            mount,
            offset,
            ammo,
            aim: None,
            reload: 0,
        }
    }
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
pub struct Shot {
    pub pos: Vec2,
    pub velocity: Vec2,
    pub ammo: Ammo,
    pub range: f32,
    pub pierced: Vec<Id<Hostile>>,

    #[effect(collect)]
    pub hits: Vec<Id<Hostile>>,
}

#[sgl::methods]
impl Shot {
    pub fn new(pos: Vec2, aim: Vec2, ammo: Ammo) -> Self {
        Self {
            pos,
            velocity: aim * SHOT_SPEED,
            ammo,
            range: RANGE * 1.5,
            pierced: Vec::new(),
        }
    }

    /// The point of this tick's flight that is closest to `point`.
    fn closest_to(&self, point: Vec2) -> Vec2 {
        let along = (point - self.pos).dot(self.velocity) / (SHOT_SPEED * SHOT_SPEED);
        self.pos + self.velocity * along.clamp(0.0, 1.0)
    }
}

sgl! {
    /// At the nearest enemy in range, but a large one counts as nearer.
    pub script aim() for Turret {
        let Some(mount) = world.get(self.mount) else {
            return;
        };
        let pos = mount.pos + self.offset;
        accum nearest with argmin over hostile in Hostile {
            if pos.distance(hostile.pos) < RANGE {
                nearest <- hostile.pos by pos.distance(hostile.pos) - hostile.radius * 3.0;
            }
        }
        if let Some(target) = nearest {
            self.target <- target;
        }
    }

    pub update fire() for Turret {
        let Some(mount) = world.get(self.mount) else {
            return;
        };
        let pos = mount.pos + self.offset;
        self.aim = self.target.map(|target| target - pos);
        self.reload = self.reload.saturating_sub(1);
        if let Some(target) = self.target
            && self.reload == 0
        {
            world.spawn(Shot::new(pos, direction(pos, target), self.ammo));
            self.reload = RELOAD;
        }
    }

    /// Hits the first enemies along this tick's flight, and none of them twice.
    pub script strike() for Shot {
        accum struck with smallest(PIERCE - self.pierced.len()) over hostile in Hostile {
            let miss = self.closest_to(hostile.pos).distance(hostile.pos);
            if miss < hostile.radius + 0.2 && !self.pierced.contains(&hostile.id()) {
                struck <- hostile.id() by self.pos.distance(hostile.pos);
            }
        }
        let (damage, statuses) = self.ammo.harm();
        for hostile in struck {
            hostile.damage <- damage;
            hostile.inflicted <- statuses;
            self.hits <- hostile;
        }
    }

    pub update fly() for Shot {
        self.pos += self.velocity;
        self.range -= SHOT_SPEED;
        self.pierced.extend(self.hits.iter());
        let is_spent = self.range <= 0.0 || self.pierced.len() == PIERCE;
        if is_spent || world.single::<Map>().tile(self.pos) == Tile::Rock {
            world.despawn(self.id());
        }
    }
}
