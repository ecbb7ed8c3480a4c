// The declared type is the type that is read, and there is no least of no values.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script envy() for Unit {
        accum lowest: f32 with min over u in Unit {
            lowest <- u.health;
        }
        self.damage <- lowest.unwrap_or(0.0);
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
    world.tick((envy(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [0.0, 10.0, 20.0]);
}
