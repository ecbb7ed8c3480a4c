use sgl::{Id, World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    target: Option<Id<Unit>>,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script join_in() for Unit {
        for u in Unit {
            let Some(target) = u.target else { continue };
            target.damage <- 1.0;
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
    world.tick((join_in(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [4.0, 20.0, 30.0]);
}
