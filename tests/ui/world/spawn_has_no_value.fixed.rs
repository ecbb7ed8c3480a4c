use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
}

sgl! {
    script reinforce() {
        world.spawn(Unit { health: 1.0 });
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
