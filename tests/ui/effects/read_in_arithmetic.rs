// Sends are combined for you, so a script sends its own share and never a running total.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script poison() for Unit {
        self.damage <- self.damage + self.health / 2.0;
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
    world.tick((poison(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [5.0, 10.0, 15.0]);
}
