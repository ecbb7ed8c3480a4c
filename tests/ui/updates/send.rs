// When updates run, the effects are already combined. An update changes its own state directly.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
}

sgl! {
    update starve() for Unit {
        self.health <- -1.0;
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        world.spawn(Unit { health });
    }
    world.tick(starve());
    assert_eq!(world.columns::<Unit>().health, [9.0, 19.0, 29.0]);
}
