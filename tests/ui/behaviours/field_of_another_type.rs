// The field's type is the enum that the behaviour defines.

use sgl::{World, sgl};

#[sgl::entity]
struct Boss {
    health: u32,
    plan: u32,
}

sgl! {
    behaviour fight() for Boss in plan: Fight {
        wait 1;
        world.emit(self.health);
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Boss { health: 7, plan: 0 });
    world.tick(fight());
    assert_eq!(world.tick(fight()).events::<u32>(), [7]);
}
