// The `world` of a script is not the host's `World`. A loop over a type is written with its name.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script shout() for Unit {
        for u in world.iter::<Unit>() {
            u.damage <- 1.0;
        }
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
    world.tick((shout(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [7.0, 17.0, 27.0]);
}
