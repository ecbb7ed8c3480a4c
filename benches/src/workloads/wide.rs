use crate::scripted::{Scripted, tick_as_if_moved};
use crate::workload::{Goal, Rivals, Workload};
use harness::agreement::Tolerance;
use peers::armies::{self, Soldier};
use peers::wide::{self, REACH, TREE_OF_SUMS, Threat};
use sgl::glam::Vec2;
use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    player: u8,
    pos: Vec2,
    threat: Threat,
    #[effect(first)]
    sighted: Option<Threat>,
}

sgl! {
    script scout() for Unit {
        accum count: u32 with sum, centre: Option<Vec2> with avg over u in Unit {
            if u.player != self.player && (u.pos - self.pos).abs().max_element() < REACH {
                count <- 1;
                centre <- u.pos;
            }
        } in {
            self.sighted <- Threat { count, centre };
        }
    }

    update remember() for Unit {
        self.threat = self.sighted.unwrap_or_default();
    }
}

pub fn workload() -> Workload {
    Workload {
        name: "wide",
        size: 100_000,
        steps: 2,
        tolerance: Tolerance::rounding(5e-5),
        script: start,
        peers: wide::peers(),
        goals: vec![
            Goal::times_as_fast(30.0, Rivals::Libraries),
            Goal::times_as_fast(1.0, Rivals::Named(TREE_OF_SUMS)),
            Goal::times_as_fast(0.6, Rivals::HandWritten),
        ],
    }
}

fn start(size: usize) -> Scripted {
    let mut world = World::new();
    for Soldier { player, pos } in armies::mixed(size) {
        world.spawn(Unit {
            player,
            pos,
            threat: Threat::default(),
        });
    }
    Scripted::new(
        world,
        |world| tick_as_if_moved::<Unit>(world, (scout(), remember())),
        |world| {
            world
                .columns::<Unit>()
                .threat
                .iter()
                .map(Threat::observe)
                .collect()
        },
    )
}
