// Ownership lasts from tick to tick, so it is state.

use sgl::{Id, World};

#[sgl::entity]
struct Tank {}

#[sgl::entity]
struct Turret {
    #[despawn_with]
    #[effect(priority)]
    tank: Option<Id<Tank>>,
}

fn main() {
    let mut world = World::new();
    let tank = world.spawn(Tank {});
    world.spawn(Turret {});
    world.despawn(tank);
    world.tick(());
    assert_eq!(world.len::<Turret>(), 0);
}
