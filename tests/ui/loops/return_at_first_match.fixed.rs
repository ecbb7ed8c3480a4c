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
    script loneliness() for Unit {
        accum has_company with any over u in Unit {
            has_company <- u != self && u.pos.distance(self.pos) < 2.0;
        }
        if has_company {
            return;
        }
        self.damage <- 1.0;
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
    world.tick((loneliness(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [10.0, 20.0, 29.0]);
}
