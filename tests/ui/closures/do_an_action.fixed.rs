use sgl::{Id, World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    target: Option<Id<Unit>>,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    action strike(victim: Id<Unit>) {
        victim.damage <- 1.0;
    }

    script attack() for Unit {
        if let Some(target) = self.target {
            do strike(target);
        }
    }

    update suffer() for Unit {
        self.health -= self.damage;
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        let leader = world.ids::<Unit>().first().copied();
        world.spawn(Unit { health, target: leader });
    }
    world.tick((attack(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 20.0, 30.0]);
}
