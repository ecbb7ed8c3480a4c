use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
}

sgl! {
    update retire() for Unit {
        if self.health < 15.0 {
            world.despawn(self.id());
        }
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        world.spawn(Unit { health });
    }
    world.tick(retire());
    assert_eq!(world.len::<Unit>(), 2);
}
