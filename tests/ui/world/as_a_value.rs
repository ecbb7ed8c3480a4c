// `world` cannot be stored or passed. Code that needs it and is shared between scripts is an
// action.

use sgl::{Id, World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

fn strike(_world: &World, _victim: Id<Unit>) {}

sgl! {
    script stumble() for Unit {
        strike(world, self.id());
    }

    update suffer() for Unit {
        self.health -= self.damage;
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        world.spawn(Unit { health });
    }
    world.tick((stumble(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [9.0, 19.0, 29.0]);
}
