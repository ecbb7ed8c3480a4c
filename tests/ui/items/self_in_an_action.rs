// Any script may run an action, whatever its entity type, so an action is told whom it acts on.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    action trip() {
        self.damage <- 1.0;
    }

    script stumble() for Unit {
        do trip();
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
