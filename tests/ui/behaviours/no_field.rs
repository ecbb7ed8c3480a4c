// A behaviour keeps its progress in a state field of its entity.

use sgl::{World, sgl};

#[sgl::entity]
struct Boss {
    health: u32,
}

sgl! {
    behaviour fight() for Boss {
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
