use sgl::{World, sgl};

#[sgl::entity]
struct Boss {
    health: u32,
    plan: Fight,
}

sgl! {
    behaviour fight() for Boss in plan: Fight {
        accum total: u32 with sum over boss in Boss {
            total <- boss.health;
        }
        let total: u32 = total;
        wait 1;
        world.emit(total);
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Boss { health: 7, plan: Fight::default() });
    world.tick(fight());
    assert_eq!(world.tick(fight()).events::<u32>(), [7]);
}
