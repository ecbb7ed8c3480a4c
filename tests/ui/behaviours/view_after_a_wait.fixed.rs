use sgl::{World, sgl};

#[sgl::entity]
struct Boss {
    health: u32,
    plan: Fight,
}

sgl! {
    behaviour fight() for Boss in plan: Fight {
        let id: sgl::Id<Boss> = self.id();
        wait 1;
        let Some(boss) = world.get(id) else { return };
        world.emit(boss.health);
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Boss { health: 7, plan: Fight::default() });
    world.tick(fight());
    assert_eq!(world.tick(fight()).events::<u32>(), [7]);
}
