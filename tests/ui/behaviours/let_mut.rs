// Between its waits a behaviour is a script.

use sgl::{World, sgl};

#[sgl::entity]
struct Boss {
    health: u32,
    plan: Fight,
}

sgl! {
    behaviour fight() for Boss in plan: Fight {
        let mut total: u32 = 0;
        for _ in 0..2 {
            total += self.health;
            world.emit(total);
            wait 1;
        }
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Boss { health: 7, plan: Fight::default() });
    world.tick(fight());
    assert_eq!(world.tick(fight()).events::<u32>(), [7]);
}
