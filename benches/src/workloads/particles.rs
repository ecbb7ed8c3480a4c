use crate::scripted::Scripted;
use crate::workload::{Goal, Rivals, Workload};
use harness::agreement::Tolerance;
use peers::observe_motion;
use peers::particles::{self, Body, DOUBLE_LOOP, DT, SOFTENING, bodies};
use sgl::glam::Vec2;
use sgl::{Step, World, sgl};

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

    script interact_by_rsqrt() for Particle {
        accum total: Vec2 with sum over other in Particle {
            let r = self.pos - other.pos;
            let inverse = sgl::math::rsqrt(r.length_squared() + SOFTENING);
            total <- r * (self.charge * other.charge * inverse * inverse * inverse);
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
        script: |size| start(size, interact()),
        peers: particles::peers(),
        goals: vec![
            Goal::times_as_fast(8.0, Rivals::Libraries),
            Goal::times_as_fast(4.0, Rivals::Named(DOUBLE_LOOP)),
        ],
    }
}

pub fn by_rsqrt() -> Workload {
    Workload {
        name: "particles-rsqrt",
        script: |size| start(size, interact_by_rsqrt()),
        goals: vec![Goal::times_as_fast(1.0, Rivals::HandWritten)],
        ..workload()
    }
}

fn start(size: usize, script: impl Step + Copy + 'static) -> Scripted {
    let mut world = World::new();
    for Body { pos, vel, charge } in bodies(size) {
        world.spawn(Particle { pos, vel, charge });
    }
    Scripted::new(
        world,
        move |world| world.tick((script, advance())),
        |world| {
            world
                .iter::<Particle>()
                .map(|p| observe_motion(p.pos, p.vel))
                .collect()
        },
    )
}
