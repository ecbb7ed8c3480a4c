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
    script fear() for Unit {
        accum fear: f32 with sum over u in Unit {
            if self.pos.distance(u.pos) < 9.0 {
                fear <- f32::from(u.player);
            }
        }
        self.damage <- fear;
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
    world.tick((fear(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 18.0, 28.0]);
}
