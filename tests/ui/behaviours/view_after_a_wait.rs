// A `Ref` lasts for one tick. An id lasts for ever.

use sgl::{World, sgl};

#[sgl::entity]
struct Boss {
    health: u32,
    plan: Fight,
}

sgl! {
    behaviour fight() for Boss in plan: Fight {
        let boss: sgl::Ref<'_, Boss> = self;
        wait 1;
        world.emit(boss.health);
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Boss { health: 7, plan: Fight::default() });
    world.tick(fight());
    assert_eq!(world.tick(fight()).events::<u32>(), [7]);
}
