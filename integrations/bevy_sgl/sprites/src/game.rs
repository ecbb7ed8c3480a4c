//! Lanterns hatch fireflies, which circle the nearest one, keep apart, and burn out. The vectors are
//! Bevy's own.

use bevy::math::Vec2;
use sgl::{Step, World, sgl};

#[sgl::entity]
pub struct Lantern {
    pub pos: Vec2,
    pub hue: f32,
}

#[sgl::entity]
pub struct Firefly {
    pub pos: Vec2,
    pub velocity: Vec2,
    pub hue: f32,
    pub seconds_left: f32,

    #[effect(sum)]
    pub force: Vec2,
}

#[derive(Clone)]
pub struct BurntOut {
    pub pos: Vec2,
}

sgl! {
    script hatch() for Lantern {
        for _ in 0..4 {
            world.spawn(Firefly {
                pos: self.pos,
                velocity: Vec2::from_angle(world.random_range(0.0..std::f32::consts::TAU)) * 120.0,
                hue: self.hue + world.random_range(-15.0..15.0),
                seconds_left: world.random_range(6.0..12.0),
            });
        }
    }

    script steer() for Firefly {
        accum nearest with argmin over lantern in Lantern {
            nearest <- lantern.pos by self.pos.distance(lantern.pos);
        }
        let inward = (nearest.unwrap_or_default() - self.pos).normalize_or_zero();
        self.force <- inward * 110.0 + inward.perp() * 70.0;
        for other in Firefly {
            if self.pos.distance(other.pos) < 12.0 {
                self.force <- (self.pos - other.pos).normalize_or_zero() * 60.0;
            }
        }
    }

    update fly(dt: f32) for Firefly {
        self.velocity += (self.force - self.velocity * 0.7) * dt;
        self.pos += self.velocity * dt;
        self.seconds_left -= dt;
        if self.seconds_left <= 0.0 {
            world.emit(BurntOut { pos: self.pos });
            world.despawn(self.id());
        }
    }

    update drift(dt: f32) for Lantern {
        self.pos = Vec2::from_angle(dt * 0.15).rotate(self.pos);
    }
}

pub fn new_world() -> World {
    let mut world = World::new();
    for hue in [45.0_f32, 165.0, 285.0] {
        let pos = Vec2::from_angle(hue.to_radians()) * 200.0;
        world.spawn(Lantern { pos, hue });
    }
    world
}

pub fn steps(dt: f32) -> impl Step {
    (hatch(), steer(), fly(dt), drift(dt))
}
