//! Fireflies gather, breed where they have room, and burn out.
//!
//! The vectors are Bevy's own: with the `glam033` feature sgl combines and indexes them as it does
//! those of `sgl::glam`, so nothing is converted.

use bevy_math::Vec2;
use sgl::{Step, World, sgl};

const SIGHT: f32 = 8.0;
const LIFE: f32 = 2.0;

#[sgl::entity]
pub struct Firefly {
    pub pos: Vec2,
    pub seconds_left: f32,

    #[effect(avg)]
    pub pull: Option<Vec2>,
    #[effect(sum)]
    pub neighbours: u32,
}

sgl! {
    script gather() for Firefly {
        #[indexed(ball)]
        for other in Firefly {
            if other != self && self.pos.distance(other.pos) < SIGHT {
                self.pull <- other.pos - self.pos;
                self.neighbours <- 1;
            }
        }
    }

    update live(dt: f32) for Firefly {
        let flutter = Vec2::new(world.random_range(-30.0..30.0), world.random_range(-30.0..30.0));
        self.pos += (self.pull.unwrap_or_default() + flutter) * dt;
        self.seconds_left -= dt;
        if self.seconds_left <= 0.0 {
            world.despawn(self.id());
        } else if self.neighbours < 8 && world.random::<f32>() < dt {
            world.spawn(Firefly { pos: self.pos, seconds_left: LIFE });
        }
    }
}

pub fn new_world() -> World {
    let mut world = World::with_seed(5);
    for index in 0..100_u8 {
        world.spawn(Firefly {
            pos: Vec2::new((index % 10).into(), (index / 10).into()) * 6.0,
            seconds_left: LIFE * f32::from(index + 1) / 100.0,
        });
    }
    world
}

pub fn steps(dt: f32) -> impl Step {
    (gather(), live(dt))
}
