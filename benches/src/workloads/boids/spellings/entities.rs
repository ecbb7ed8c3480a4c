//! The flock as other entities.

use crate::scripted::Scripted;
use peers::boids::{
    ALIGNMENT, Bird, COHESION, CROWDED, DT, SEPARATION, SIGHT, birds, side, steering,
};
use peers::observe_motion;
use sgl::glam::{Vec2, Vec3};
use sgl::{World, sgl};

/// The flock lies in a plane, so that it has the same neighbours.
#[sgl::entity]
struct SpaceBoid {
    pos: Vec3,
    vel: Vec3,
    #[effect(sum)]
    steering: Vec3,
}

sgl! {
    script flock_in_space() for SpaceBoid {
        accum
            count: u32 with sum,
            offsets: Vec3 with sum,
            velocities: Vec3 with sum,
            repulsion: Vec3 with sum
        over other in SpaceBoid {
            let square = self.pos.distance_squared(other.pos);
            if other != self && square < SIGHT * SIGHT {
                count <- 1;
                offsets <- other.pos - self.pos;
                velocities <- other.vel;
                if square < CROWDED * CROWDED {
                    repulsion <- self.pos - other.pos;
                }
            }
        }
        self.steering <- (offsets * COHESION + velocities * ALIGNMENT) / count.max(1) as f32
            + repulsion * SEPARATION;
    }

    update fly_in_space(side: f32) for SpaceBoid {
        self.vel = (self.vel + self.steering).normalize_or_zero();
        self.pos = (self.pos + self.vel * DT).clamp(Vec3::ZERO, Vec3::splat(side));
    }
}

pub fn in_space(size: usize) -> Scripted {
    let (mut world, side) = (World::new(), side(size));
    for Bird { pos, vel } in birds(size) {
        world.spawn(SpaceBoid {
            pos: pos.extend(0.0),
            vel: vel.extend(0.0),
        });
    }
    Scripted::new(
        world,
        move |world| world.tick((flock_in_space(), fly_in_space(side))),
        |world| {
            let boids = world.iter::<SpaceBoid>();
            boids
                .map(|boid| observe_motion(boid.pos.truncate(), boid.vel.truncate()))
                .collect()
        },
    )
}

macro_rules! laden_boid {
    ($($unread:ident)*) => {
        #[sgl::entity]
        #[derive(Default)]
        #[allow(dead_code, reason = "the point is that nothing reads them")]
        struct LadenBoid {
            pos: Vec2,
            vel: Vec2,
            $($unread: Vec2,)*
            #[effect(sum)]
            steering: Vec2,
        }
    };
}
laden_boid!(a b c d e f g h i j k l m n o p q r s t u v w x y z aa ab ac ad);

sgl! {
    script flock_laden() for LadenBoid {
        accum
            count: u32 with sum,
            offsets: Vec2 with sum,
            velocities: Vec2 with sum,
            repulsion: Vec2 with sum
        over other in LadenBoid {
            let square = self.pos.distance_squared(other.pos);
            if other != self && square < SIGHT * SIGHT {
                count <- 1;
                offsets <- other.pos - self.pos;
                velocities <- other.vel;
                if square < CROWDED * CROWDED {
                    repulsion <- self.pos - other.pos;
                }
            }
        }
        self.steering <- steering(count, offsets, velocities, repulsion);
    }

    update fly_laden(side: f32) for LadenBoid {
        let moved = Bird {
            pos: self.pos,
            vel: self.vel,
        }
        .fly(self.steering, side);
        self.pos = moved.pos;
        self.vel = moved.vel;
    }
}

pub fn laden(size: usize) -> Scripted {
    let (mut world, side) = (World::new(), side(size));
    for Bird { pos, vel } in birds(size) {
        world.spawn(LadenBoid {
            pos,
            vel,
            ..LadenBoid::default()
        });
    }
    Scripted::new(
        world,
        move |world| world.tick((flock_laden(), fly_laden(side))),
        |world| {
            world
                .iter::<LadenBoid>()
                .map(|boid| observe_motion(boid.pos, boid.vel))
                .collect()
        },
    )
}

/// Each boid tells its neighbours about itself.
#[sgl::entity]
struct TellingBoid {
    pos: Vec2,
    vel: Vec2,
    #[effect(sum)]
    count: u32,
    #[effect(sum)]
    pull: Vec2,
    #[effect(sum)]
    repulsion: Vec2,
}

sgl! {
    script tell() for TellingBoid {
        for other in TellingBoid {
            let square = self.pos.distance_squared(other.pos);
            if other != self && square < SIGHT * SIGHT {
                other.count <- 1;
                other.pull <- (self.pos - other.pos) * COHESION + self.vel * ALIGNMENT;
                if square < CROWDED * CROWDED {
                    other.repulsion <- other.pos - self.pos;
                }
            }
        }
    }

    update fly_as_told(side: f32) for TellingBoid {
        let steering = self.pull / self.count.max(1) as f32 + self.repulsion * SEPARATION;
        let moved = Bird {
            pos: self.pos,
            vel: self.vel,
        }
        .fly(steering, side);
        self.pos = moved.pos;
        self.vel = moved.vel;
    }
}

pub fn telling(size: usize) -> Scripted {
    let (mut world, side) = (World::new(), side(size));
    for Bird { pos, vel } in birds(size) {
        world.spawn(TellingBoid { pos, vel });
    }
    Scripted::new(
        world,
        move |world| world.tick((tell(), fly_as_told(side))),
        |world| {
            world
                .iter::<TellingBoid>()
                .map(|boid| observe_motion(boid.pos, boid.vel))
                .collect()
        },
    )
}
