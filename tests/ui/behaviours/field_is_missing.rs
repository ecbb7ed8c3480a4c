// The field that a behaviour names is declared in the entity, like any other state.

use sgl::{World, sgl};

#[sgl::entity]
struct Boss {
    health: u32,
}

sgl! {
    behaviour fight() for Boss in plan: Fight {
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
