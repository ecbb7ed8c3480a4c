// Each combinator takes certain types. `sum` adds numbers and vectors, and `any` joins conditions.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    player: u8,
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script fear() for Unit {
        accum seen: bool with sum over u in Unit {
            seen <- u.player != self.player;
        }
        if seen {
            self.damage <- 1.0;
        }
    }

    update suffer() for Unit {
        self.health -= self.damage;
    }
}

fn main() {
    let mut world = World::new();
    for (player, health) in [(0, 10.0), (1, 20.0), (1, 30.0)] {
        world.spawn(Unit { player, health });
    }
    world.tick((fear(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [9.0, 19.0, 29.0]);
}
