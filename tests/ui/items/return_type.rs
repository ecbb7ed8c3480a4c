// A script runs for many entities and returns nothing. Events carry its findings to the host.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
}

sgl! {
    script report() for Unit -> f32 {
        self.health
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        world.spawn(Unit { health });
    }
    world.tick(report());
    assert_eq!(world.columns::<Unit>().health, [10.0, 20.0, 30.0]);
}
