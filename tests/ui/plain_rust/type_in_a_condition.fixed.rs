use sgl::glam::Vec2;
use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    player: u8,
    pos: Vec2,
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script fear(enemy: u8) for Unit {
        accum enemies: f32 with sum over u in Unit {
            if u.player == enemy && self.pos.distance(u.pos) < 9.0 {
                enemies <- 1.0;
            }
        }
        self.damage <- enemies;
    }

    update suffer() for Unit {
        self.health -= self.damage;
    }
}

fn main() {
    let mut world = World::new();
    for (player, x, health) in [(0, 0.0, 10.0), (1, 1.0, 20.0), (1, 5.0, 30.0)] {
        world.spawn(Unit { player, pos: Vec2::new(x, 0.0), health });
    }
    world.tick((fear(1), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 18.0, 28.0]);
}
