use crate::scripted::{Scripted, tick_as_if_moved};
use crate::workload::{Goal, Rivals, Workload};
use harness::agreement::Tolerance;
use peers::armies::{self, Soldier};
use peers::nearest::{self, observe};
use sgl::glam::Vec2;
use sgl::{Id, World, sgl};

#[sgl::entity]
struct Unit {
    player: u8,
    pos: Vec2,
    target: Option<Id<Unit>>,
    #[effect(priority)]
    acquired: Option<Id<Unit>>,
}

sgl! {
    script hunt() for Unit {
        accum nearest with argmin over u in Unit {
            if u.player != self.player {
                nearest <- u.id() by self.pos.distance_squared(u.pos);
            }
        } in {
            if let Some(enemy) = nearest {
                self.acquired <- enemy;
            }
        }
    }

    update aim() for Unit {
        self.target = self.acquired;
    }
}

pub fn mixed() -> Workload {
    workload("nearest-mixed", 0.9, armies::mixed, |size| {
        start(armies::mixed(size))
    })
}

pub fn corners() -> Workload {
    workload("nearest-corners", 1.0, armies::in_corners, |size| {
        start(armies::in_corners(size))
    })
}

fn workload(
    name: &'static str,
    over_hand_written: f64,
    deploy: fn(usize) -> Vec<Soldier>,
    script: fn(usize) -> Scripted,
) -> Workload {
    Workload {
        name,
        size: 100_000,
        steps: 2,
        tolerance: Tolerance::rounding(1e-6),
        script,
        peers: nearest::peers(deploy),
        goals: vec![
            Goal::times_as_fast(1.0, Rivals::Libraries),
            Goal::times_as_fast(over_hand_written, Rivals::HandWritten),
        ],
    }
}

fn start(soldiers: Vec<Soldier>) -> Scripted {
    let mut world = World::new();
    for Soldier { player, pos } in soldiers {
        world.spawn(Unit {
            player,
            pos,
            target: None,
        });
    }
    Scripted::new(
        world,
        |world| tick_as_if_moved::<Unit>(world, (hunt(), aim())),
        |world| {
            let pos = |id: Id<Unit>| world.get(id).map(|unit| unit.pos);
            world
                .iter::<Unit>()
                .map(|unit| observe(unit.pos, unit.target.and_then(pos)))
                .collect()
        },
    )
}
