use sgl::{World, sgl};

#[sgl::entity]
struct Boss {
    health: u32,
    plan: Fight,
}

sgl! {
    action roar(volume: u32) {
        world.emit(volume);
    }

    behaviour fight() for Boss in plan: Fight {
        wait 1;
        do roar(self.health);
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Boss { health: 7, plan: Fight::default() });
    world.tick(fight());
    assert_eq!(world.tick(fight()).events::<u32>(), [7]);
}
