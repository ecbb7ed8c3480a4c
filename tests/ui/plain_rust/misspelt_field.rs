// A script's body is Rust, and the compiler checks it as it would a function's.

use sgl::glam::Vec2;
use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    pos: Vec2,
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script crowding() for Unit {
        accum crowd: f32 with sum over u in Unit {
            if self.pos.distance(u.poss) < 2.0 {
                crowd <- 1.0;
            }
        }
        self.damage <- crowd;
    }

    update suffer() for Unit {
        self.health -= self.damage;
    }
}

fn main() {
    let mut world = World::new();
    for (x, health) in [(0.0, 10.0), (1.0, 20.0), (5.0, 30.0)] {
        world.spawn(Unit { pos: Vec2::new(x, 0.0), health });
    }
    world.tick((crowding(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 18.0, 29.0]);
}
