use crate::scripted::Scripted;
use crate::workload::{Goal, Rivals, Workload};
use harness::agreement::Tolerance;
use peers::integrate::{self, DT, Motion, PLAIN_VECS, motions};
use peers::observe_motion;
use sgl::glam::Vec2;
use sgl::{World, sgl};

#[sgl::entity]
pub struct Body {
    pub pos: Vec2,
    pub vel: Vec2,
    pub accel: Vec2,
}

sgl! {
    update advance(dt: f32) for Body {
        self.vel += self.accel * dt;
        self.pos += self.vel * dt;
    }
}

pub fn workload() -> Workload {
    Workload {
        name: "integrate",
        size: 1_000_000,
        steps: 30,
        tolerance: Tolerance::EXACT,
        script: start,
        peers: integrate::peers(),
        goals: vec![
            Goal::within(1.1, Rivals::Libraries),
            Goal::within(1.2, Rivals::Named(PLAIN_VECS)),
            Goal::times_as_fast(0.95, Rivals::HandWritten),
        ],
    }
}

pub fn start(size: usize) -> Scripted {
    let mut world = World::new();
    for Motion { pos, vel, accel } in motions(size) {
        world.spawn(Body { pos, vel, accel });
    }
    Scripted::new(
        world,
        |world| world.tick(advance(DT)),
        |world| {
            world
                .iter::<Body>()
                .map(|body| observe_motion(body.pos, body.vel))
                .collect()
        },
    )
}
