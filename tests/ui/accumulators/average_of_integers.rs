// Where an accumulator's type is not declared, it is the type of what is sent, and must fit as
// well.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    player: u8,
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script census() for Unit {
        accum side with avg over u in Unit {
            side <- u.player;
        }
        if side > Some(0.9) {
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
    world.tick((census(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [10.0, 20.0, 30.0]);
}
