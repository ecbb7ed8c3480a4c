use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    player: u8,
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script drill() for Unit {
        #[indexed(key)]
        for u in Unit {
            if u.player == self.player {
                u.damage <- 1.0;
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
    world.tick((drill(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [9.0, 18.0, 28.0]);
}
