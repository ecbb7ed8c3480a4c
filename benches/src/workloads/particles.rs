use crate::scripted::Scripted;
use crate::workload::{Goal, Rivals, Workload};
use harness::agreement::Tolerance;
use peers::observe_motion;
use peers::particles::{self, Body, DOUBLE_LOOP, DT, SOFTENING, bodies};
use sgl::glam::Vec2;
use sgl::{World, sgl};

#[sgl::entity]
struct Particle {
    pos: Vec2,
    vel: Vec2,
    charge: f32,
    #[effect(sum)]
    force: Vec2,
}

sgl! {
    script interact() for Particle {
        accum total: Vec2 with sum over other in Particle {
            let r = self.pos - other.pos;
            let d = r.length_squared() + SOFTENING;
            total <- r * (self.charge * other.charge / (d * d.sqrt()));
        } in {
            self.force <- total;
        }
    }

    update advance() for Particle {
        self.vel += self.force * DT;
        self.pos += self.vel * DT;
    }
}

pub fn workload() -> Workload {
    Workload {
        name: "particles",
        size: 8192,
        steps: 2,
        tolerance: Tolerance::rounding(1e-3),
        script: start,
        peers: particles::peers(),
        goals: vec![
            Goal::times_as_fast(8.0, Rivals::Libraries),
            Goal::times_as_fast(4.0, Rivals::Named(DOUBLE_LOOP)),
            Goal::times_as_fast(2.0, Rivals::HandWritten),
        ],
    }
}

fn start(size: usize) -> Scripted {
    let mut world = World::new();
    for Body { pos, vel, charge } in bodies(size) {
        world.spawn(Particle { pos, vel, charge });
    }
    Scripted::new(
        world,
        |world| world.tick((interact(), advance())),
        |world| {
            world
                .iter::<Particle>()
                .map(|p| observe_motion(p.pos, p.vel))
                .collect()
        },
    )
}
