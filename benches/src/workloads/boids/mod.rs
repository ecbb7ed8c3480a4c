#[cfg(feature = "spellings")]
pub mod spellings;

use crate::scripted::Scripted;
use crate::workload::{Goal, Rivals, Workload};
use harness::agreement::Tolerance;
use harness::sim::Observation;
use peers::boids::{self, Bird, CROWDED, DOUBLE_LOOP, SCALAR_GRID, SIGHT, birds, side, steering};
use peers::observe_motion;
use sgl::glam::Vec2;
use sgl::{World, sgl};

#[sgl::entity]
pub struct Boid {
    pub pos: Vec2,
    pub vel: Vec2,
    #[effect(sum)]
    pub steering: Vec2,
}

sgl! {
    script flock() for Boid {
        accum
            count: u32 with sum,
            offsets: Vec2 with sum,
            velocities: Vec2 with sum,
            repulsion: Vec2 with sum
        over other in Boid {
            let square = self.pos.distance_squared(other.pos);
            if other != self && square < SIGHT * SIGHT {
                count <- 1;
                offsets <- other.pos - self.pos;
                velocities <- other.vel;
                if square < CROWDED * CROWDED {
                    repulsion <- self.pos - other.pos;
                }
            }
        } in {
            self.steering <- steering(count, offsets, velocities, repulsion);
        }
    }

    pub update fly(side: f32) for Boid {
        let moved = Bird {
            pos: self.pos,
            vel: self.vel,
        }
        .fly(self.steering, side);
        self.pos = moved.pos;
        self.vel = moved.vel;
    }
}

pub fn large() -> Workload {
    Workload {
        name: "boids",
        size: 100_000,
        steps: 3,
        // A neighbour at the very edge of sight may round either way.
        tolerance: Tolerance {
            error: 1e-4,
            outliers: 0.002,
        },
        script: start,
        peers: boids::peers(),
        goals: vec![
            Goal::times_as_fast(6.0, Rivals::Libraries),
            Goal::times_as_fast(3.0, Rivals::Named(SCALAR_GRID)),
            Goal::times_as_fast(0.75, Rivals::HandWritten),
        ],
    }
}

pub fn small() -> Workload {
    let mut workload = Workload {
        name: "small",
        size: 200,
        steps: 30,
        goals: vec![
            Goal::times_as_fast(1.0, Rivals::Libraries),
            Goal::times_as_fast(1.0, Rivals::Named(DOUBLE_LOOP)),
            Goal::times_as_fast(0.5, Rivals::HandWritten),
        ],
        ..large()
    };
    workload.peers.insert(0, boids::double_loop());
    workload
}

pub fn start(size: usize) -> Scripted {
    let side = side(size);
    Scripted::new(
        world(size),
        move |world| world.tick((flock(), fly(side))),
        observe,
    )
}

pub fn world(size: usize) -> World {
    let mut world = World::new();
    for Bird { pos, vel } in birds(size) {
        world.spawn(Boid { pos, vel });
    }
    world
}

pub fn observe(world: &World) -> Vec<Observation> {
    world
        .iter::<Boid>()
        .map(|boid| observe_motion(boid.pos, boid.vel))
        .collect()
}
