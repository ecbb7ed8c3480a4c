use sgl::{Id, World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    target: Option<Id<Unit>>,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script finish_off() for Unit {
        let Some(target) = world.get(self.target) else { return };
        if target.health < 15.0 {
            target.damage <- 1.5;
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
    world.tick((finish_off(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [7.0, 20.0, 30.0]);
}
