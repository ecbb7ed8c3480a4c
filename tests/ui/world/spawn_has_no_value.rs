// A spawned entity exists from the end of the tick, and gets its id then. The host finds it in
// `outcome.spawned()`.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
}

sgl! {
    script reinforce() {
        let recruit = world.spawn(Unit { health: 1.0 });
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        world.spawn(Unit { health });
    }
    world.tick(reinforce());
    assert_eq!(world.columns::<Unit>().health, [10.0, 20.0, 30.0, 1.0]);
}
