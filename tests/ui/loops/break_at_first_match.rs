// A loop has no first element to stop at: sgl may visit them in any order. `first` gives the match
// with the lowest id.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    player: u8,
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script attack() for Unit {
        for u in Unit {
            if u.player != self.player {
                u.damage <- 1.0;
                break;
            }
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
    world.tick((attack(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 19.0, 30.0]);
}
