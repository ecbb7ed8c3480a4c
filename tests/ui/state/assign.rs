// All scripts see the state from before the tick, so none may change it. Updates do.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
}

sgl! {
    script collapse() for Unit {
        self.health = 0.0;
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        world.spawn(Unit { health });
    }
    world.tick(collapse());
    assert_eq!(world.columns::<Unit>().health, [0.0, 0.0, 0.0]);
}
