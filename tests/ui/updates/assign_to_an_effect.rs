// Every update sees the same combined effects, and they are cleared after the tick by themselves.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    update suffer() for Unit {
        self.health -= self.damage;
        self.damage = 0.0;
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        world.spawn(Unit { health });
    }
    world.tick(suffer());
    assert_eq!(world.columns::<Unit>().health, [10.0, 20.0, 30.0]);
}
