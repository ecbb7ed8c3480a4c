//! The same flock, as other designers might write it.

use super::{Boid, fly, observe, world};
use crate::scripted::Scripted;
use peers::boids::{
    ALIGNMENT, Bird, COHESION, CROWDED, DT, SEPARATION, SIGHT, birds, side, steering,
};
use peers::observe_motion;
use sgl::glam::{Vec2, Vec3};
use sgl::{Ref, Step, World, sgl};

pub struct Spelling {
    pub name: &'static str,
    pub start: fn(usize) -> Scripted,
}

pub const ORIGINAL: Spelling = Spelling {
    name: "distance_squared",
    start: super::start,
};

pub const INDEXABLE: [Spelling; 7] = [
    Spelling {
        name: "distance",
        start: |size| respelt(size, by_distance),
    },
    Spelling {
        name: "length_squared",
        start: |size| respelt(size, by_length_squared),
    },
    Spelling {
        name: "early continue",
        start: |size| respelt(size, by_continue),
    },
    Spelling {
        name: "helper function in the body",
        start: |size| respelt(size, by_helper),
    },
    Spelling {
        name: "three separate loops",
        start: |size| respelt(size, by_three_loops),
    },
    Spelling {
        name: "Vec3",
        start: in_space,
    },
    Spelling {
        name: "30 more fields",
        start: laden,
    },
];

/// The planner cannot see into a function, so this one tests every pair.
pub const OPAQUE: Spelling = Spelling {
    name: "helper function in the condition",
    start: |size| respelt(size, by_hidden_condition),
};

fn respelt<S: Step + 'static>(size: usize, flock: fn() -> S) -> Scripted {
    let side = side(size);
    Scripted::new(
        world(size),
        move |world| world.tick((flock(), fly(side))),
        observe,
    )
}

fn push_away(boid: Ref<'_, Boid>, other: Ref<'_, Boid>) -> Vec2 {
    let away = boid.pos - other.pos;
    if away.length_squared() < CROWDED * CROWDED {
        away
    } else {
        Vec2::ZERO
    }
}

fn sees(boid: Ref<'_, Boid>, other: Ref<'_, Boid>) -> bool {
    boid != other && boid.pos.distance_squared(other.pos) < SIGHT * SIGHT
}

sgl! {
    script by_distance() for Boid {
        accum count: u32 with sum, offsets: Vec2 with sum, velocities: Vec2 with sum, repulsion: Vec2 with sum
        over other in Boid {
            if other != self && self.pos.distance(other.pos) < SIGHT {
                count <- 1;
                offsets <- other.pos - self.pos;
                velocities <- other.vel;
                if self.pos.distance(other.pos) < CROWDED {
                    repulsion <- self.pos - other.pos;
                }
            }
        }
        self.steering <- steering(count, offsets, velocities, repulsion);
    }

    script by_length_squared() for Boid {
        accum count: u32 with sum, offsets: Vec2 with sum, velocities: Vec2 with sum, repulsion: Vec2 with sum
        over other in Boid {
            let offset = other.pos - self.pos;
            if offset.length_squared() < SIGHT * SIGHT && other != self {
                count <- 1;
                offsets <- offset;
                velocities <- other.vel;
                if offset.length_squared() < CROWDED * CROWDED {
                    repulsion <- -offset;
                }
            }
        }
        self.steering <- steering(count, offsets, velocities, repulsion);
    }

    script by_continue() for Boid {
        accum count: u32 with sum, offsets: Vec2 with sum, velocities: Vec2 with sum, repulsion: Vec2 with sum
        over other in Boid {
            if other == self {
                continue;
            }
            let square = self.pos.distance_squared(other.pos);
            if square >= SIGHT * SIGHT {
                continue;
            }
            count <- 1;
            offsets <- other.pos - self.pos;
            velocities <- other.vel;
            if square < CROWDED * CROWDED {
                repulsion <- self.pos - other.pos;
            }
        }
        self.steering <- steering(count, offsets, velocities, repulsion);
    }

    script by_helper() for Boid {
        accum count: u32 with sum, offsets: Vec2 with sum, velocities: Vec2 with sum, repulsion: Vec2 with sum
        over other in Boid {
            if other != self && self.pos.distance_squared(other.pos) < SIGHT * SIGHT {
                count <- 1;
                offsets <- other.pos - self.pos;
                velocities <- other.vel;
                repulsion <- push_away(self, other);
            }
        }
        self.steering <- steering(count, offsets, velocities, repulsion);
    }

    script by_hidden_condition() for Boid {
        accum count: u32 with sum, offsets: Vec2 with sum, velocities: Vec2 with sum, repulsion: Vec2 with sum
        over other in Boid {
            if sees(self, other) {
                count <- 1;
                offsets <- other.pos - self.pos;
                velocities <- other.vel;
                repulsion <- push_away(self, other);
            }
        }
        self.steering <- steering(count, offsets, velocities, repulsion);
    }

    script by_three_loops() for Boid {
        accum offset: Option<Vec2> with avg over other in Boid {
            if other != self && self.pos.distance_squared(other.pos) < SIGHT * SIGHT {
                offset <- other.pos - self.pos;
            }
        }
        accum velocity: Option<Vec2> with avg over other in Boid {
            if other != self && self.pos.distance_squared(other.pos) < SIGHT * SIGHT {
                velocity <- other.vel;
            }
        }
        accum repulsion: Vec2 with sum over other in Boid {
            if other != self && self.pos.distance_squared(other.pos) < CROWDED * CROWDED {
                repulsion <- self.pos - other.pos;
            }
        }
        self.steering <- steering(1, offset.unwrap_or_default(), velocity.unwrap_or_default(), repulsion);
    }
}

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
        accum count: u32 with sum, offsets: Vec3 with sum, velocities: Vec3 with sum, repulsion: Vec3 with sum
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
        self.steering <- (offsets * COHESION + velocities * ALIGNMENT) / count.max(1) as f32 + repulsion * SEPARATION;
    }

    update fly_in_space(side: f32) for SpaceBoid {
        self.vel = (self.vel + self.steering).normalize_or_zero();
        self.pos = (self.pos + self.vel * DT).clamp(Vec3::ZERO, Vec3::splat(side));
    }
}

fn in_space(size: usize) -> Scripted {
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
        accum count: u32 with sum, offsets: Vec2 with sum, velocities: Vec2 with sum, repulsion: Vec2 with sum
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
        let moved = Bird { pos: self.pos, vel: self.vel }.fly(self.steering, side);
        self.pos = moved.pos;
        self.vel = moved.vel;
    }
}

fn laden(size: usize) -> Scripted {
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
