// `#[indexed(lanes)]` asks for an error where a loop could never run in SIMD lanes.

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
    script shout() for Unit {
        let range = world.random_range(1.5..2.0);
        #[indexed(lanes)]
        for u in Unit {
            if self.pos.distance(u.pos) < range {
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
    for (x, health) in [(0.0, 10.0), (1.0, 20.0), (5.0, 30.0)] {
        world.spawn(Unit { pos: Vec2::new(x, 0.0), health });
    }
    world.tick((shout(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 18.0, 29.0]);
}
