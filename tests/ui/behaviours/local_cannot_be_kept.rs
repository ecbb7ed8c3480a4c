// What a wait keeps is state, which snapshots copy.

use sgl::{World, sgl};

struct Aim(u32);

#[sgl::entity]
struct Boss {
    health: u32,
    plan: Fight,
}

sgl! {
    behaviour fight() for Boss in plan: Fight {
        let aim: Aim = Aim(self.health);
        wait 1;
        world.emit(aim.0);
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Boss { health: 7, plan: Fight::default() });
    world.tick(fight());
    assert_eq!(world.tick(fight()).events::<u32>(), [7]);
}
