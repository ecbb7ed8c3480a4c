// A marked field names one owner, or none.

use sgl::{Id, World};

#[sgl::entity]
struct Tank {}

#[sgl::entity]
struct Turret {
    #[despawn_with]
    tank: Vec<Id<Tank>>,
}

fn main() {
    let mut world = World::new();
    let tank = world.spawn(Tank {});
    world.spawn(Turret { tank: vec![tank] });
    world.despawn(tank);
    world.tick(());
    assert_eq!(world.len::<Turret>(), 0);
}
