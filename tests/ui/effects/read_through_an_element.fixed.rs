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
    script despair() for Unit {
        accum wounded: f32 with sum over u in Unit {
            if u.health < 25.0 && self.pos.distance(u.pos) < 9.0 {
                wounded <- 1.0;
            }
        }
        self.damage <- wounded;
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
    world.tick((despair(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 18.0, 28.0]);
}
