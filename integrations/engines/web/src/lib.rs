//! One simulation, built natively with threads and for WebAssembly without. Both print the same
//! checksum.
//!
//! It leans on what differs between the two: the width of `usize`, which NaN a division gives, the
//! order of float sums, and the width of SIMD lanes.

use serde::{Deserialize, Serialize};
use sgl::glam::Vec2;
use sgl::{Id, World, sgl};

#[sgl::entity]
#[derive(Serialize, Deserialize)]
struct Fish {
    pos: Vec2,
    vel: Vec2,
    school: usize,
    /// The mean distance to its neighbours, which is NaN for a fish that has none.
    elbow_room: f32,

    #[effect(sum)]
    steering: Vec2,
    #[effect(first)]
    room: Option<f32>,
    #[effect(priority)]
    eaten_by: Option<Id<Shark>>,
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
struct Shark {
    pos: Vec2,
    meals: Vec<Id<Fish>>,

    #[effect(sum)]
    scent: Vec2,
    #[effect(collect)]
    caught: Vec<Id<Fish>>,
}

type Entities = (Fish, Shark);

sgl! {
    script stock(fish: u32, sharks: u32, side: f32) {
        for index in 0..fish + sharks {
            let pos = Vec2::new(world.random_range(0.0..side), world.random_range(0.0..side));
            if index < fish {
                let school = world.random_range(0..3_usize);
                world.spawn(Fish {
                    pos,
                    vel: Vec2::ZERO,
                    school,
                    elbow_room: 0.0,
                });
            } else {
                world.spawn(Shark {
                    pos,
                    meals: Vec::new(),
                });
            }
        }
    }

    script shoal() for Fish {
        accum count: f32 with sum, gaps: f32 with sum, pull: Vec2 with sum over other in Fish {
            let gap = self.pos.distance(other.pos);
            if gap < 4.0 && other != self && other.school == self.school {
                count <- 1.0;
                gaps <- gap;
                pull <- (other.pos - self.pos) * (gap - 2.0) + other.vel;
            }
        }
        self.steering <- pull / (count + 1.0);
        self.room <- gaps / count;
        for shark in Shark {
            if self.pos.distance(shark.pos) < 12.0 {
                shark.scent <- self.pos - shark.pos;
            }
        }
    }

    script hunt() for Shark {
        accum nearest with argmin over fish in Fish {
            nearest <- fish by self.pos.distance_squared(fish.pos);
        }
        if let Some(fish) = nearest
            && self.pos.distance(fish.pos) < 1.0
        {
            fish.eaten_by <- self.id();
            self.caught <- fish.id();
        }
    }

    update swim() for Fish {
        let whim = Vec2::new(world.random(), world.random()) - 0.5;
        self.vel = (self.vel + self.steering * 0.1 + whim).clamp_length_max(1.0);
        self.pos += self.vel;
        self.elbow_room = self.room.unwrap_or_default();
        if self.eaten_by.is_some() {
            world.despawn(self.id());
        } else if world.random::<f64>() < 0.003 {
            world.spawn(self.view().cloned());
        }
    }

    update prowl() for Shark {
        self.pos += self.scent.normalize_or_zero();
        self.meals.extend(&self.caught);
    }
}

/// Runs a sea of `fish` fish for `ticks` ticks, through a save and a load half way.
// SAFETY: no other symbol in the program has this name.
#[unsafe(no_mangle)]
pub extern "C" fn sea_checksum(fish: u32, ticks: u32) -> u64 {
    let mut world = World::with_seed(0x0123_4567_89ab_cdef);
    world.tick(stock(fish, fish / 50, (fish as f32).sqrt() * 2.0));
    for tick in 0..ticks {
        world.tick((shoal(), hunt(), swim(), prowl()));
        if tick == ticks / 2 {
            let file = world.save::<Entities>().expect("every type is listed");
            world = World::load::<Entities>(&file).expect("it was just saved");
        }
    }

    // Equal checksums would prove little if none of this had happened.
    let columns = world.columns::<Fish>();
    assert!(columns.elbow_room.iter().any(|room| room.is_nan()));
    assert!(columns.pos.iter().all(|pos| pos.is_finite()));
    assert!(world.iter::<Shark>().any(|shark| !shark.meals.is_empty()));
    world.checksum::<Entities>().expect("every type is listed")
}
