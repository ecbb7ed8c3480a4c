use crate::scripted::Scripted;
use crate::workload::{Goal, Rivals, Workload};
use harness::agreement::Tolerance;
use peers::scatter::{self, FULL_HEALTH, PLAIN_VECS, attacks, observe};
use sgl::{Id, World, sgl};

#[sgl::entity]
struct Unit {
    target: Option<Id<Unit>>,
    power: f32,
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script strike() for Unit {
        self.target.damage <- self.power;
    }

    update suffer() for Unit {
        self.health -= self.damage;
    }
}

pub fn workload() -> Workload {
    Workload {
        name: "scatter",
        size: 1_000_000,
        steps: 4,
        tolerance: Tolerance::EXACT,
        script: start,
        peers: scatter::peers(),
        goals: vec![
            Goal::times_as_fast(4.0, Rivals::Libraries),
            Goal::within(4.0, Rivals::Named(PLAIN_VECS)),
            Goal::times_as_fast(0.5, Rivals::HandWritten),
        ],
    }
}

fn start(size: usize) -> Scripted {
    let (mut world, attacks) = (World::new(), attacks(size));
    let spawn = |power| {
        world.spawn(Unit {
            target: None,
            power,
            health: FULL_HEALTH,
        })
    };
    let ids: Vec<_> = attacks
        .iter()
        .map(|attack| attack.power)
        .map(spawn)
        .collect();
    for (target, attack) in world.columns_mut::<Unit>().target.iter_mut().zip(attacks) {
        *target = Some(ids[attack.target as usize]);
    }
    Scripted::new(
        world,
        |world| world.tick((strike(), suffer())),
        |world| world.columns::<Unit>().health.iter().map(observe).collect(),
    )
}
