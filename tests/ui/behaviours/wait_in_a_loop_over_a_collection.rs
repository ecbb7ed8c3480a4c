// A behaviour can keep its place in a range, but not in any other collection.

use sgl::{World, sgl};

#[sgl::entity]
struct Boss {
    health: u32,
    plan: Fight,
}

sgl! {
    behaviour fight() for Boss in plan: Fight {
        for share in [1, 2] {
            wait 1;
            world.emit(self.health / share);
        }
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Boss { health: 7, plan: Fight::default() });
    world.tick(fight());
    assert_eq!(world.tick(fight()).events::<u32>(), [7]);
}
