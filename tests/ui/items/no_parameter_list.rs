// A script becomes a function, and is declared with parentheses like one.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script bleed for Unit {
        self.damage <- 1.0;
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
    world.tick((bleed(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [9.0, 19.0, 29.0]);
}
