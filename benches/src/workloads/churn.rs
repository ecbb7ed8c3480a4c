use crate::scripted::Scripted;
use crate::workload::{Goal, Rivals, Workload};
use harness::agreement::Tolerance;
use peers::churn::{self, Ember, HECS, LIFETIME, embers, observe};
use sgl::glam::Vec2;
use sgl::{World, sgl};

#[sgl::entity]
struct Spark {
    pos: Vec2,
    vel: Vec2,
    life: u32,
}

fn spark(Ember { pos, vel, life }: Ember) -> Spark {
    Spark { pos, vel, life }
}

sgl! {
    update burn() for Spark {
        self.life -= 1;
        if self.life == 0 {
            world.despawn(self.id());
            world.spawn(spark(Ember::left_by(self.pos, self.vel)));
        }
    }
}

pub fn workload() -> Workload {
    Workload {
        name: "churn",
        size: 1_000_000,
        steps: LIFETIME as usize,
        tolerance: Tolerance::EXACT,
        script: start,
        peers: churn::peers(),
        goals: vec![Goal::times_as_fast(1.0, Rivals::Named(HECS))],
    }
}

pub fn start(size: usize) -> Scripted {
    let mut world = World::new();
    for ember in embers(size) {
        world.spawn(spark(ember));
    }
    Scripted::new(
        world,
        |world| world.tick(burn()),
        |world| {
            observe(world.iter::<Spark>().map(|s| Ember {
                pos: s.pos,
                vel: s.vel,
                life: s.life,
            }))
        },
    )
}
