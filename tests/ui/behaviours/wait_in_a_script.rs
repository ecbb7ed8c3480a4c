// A script starts afresh in each tick. Only a behaviour goes on where it stopped.

use sgl::{World, sgl};

#[sgl::entity]
struct Boss {
    health: u32,
}

sgl! {
    script fight() for Boss {
        wait 1;
        world.emit(self.health);
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Boss { health: 7 });
    world.tick(fight());
    assert_eq!(world.tick(fight()).events::<u32>(), [7]);
}
