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
    script bombard(shelters: &[Vec2]) for Unit {
        for u in Unit {
            accum is_safe with any over shelter in shelters {
                is_safe <- u.pos == *shelter;
            }
            if is_safe {
                continue;
            }
            u.damage <- 1.0;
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
    world.tick((bombard(&[Vec2::new(5.0, 0.0)]), suffer()));
    assert_eq!(world.columns::<Unit>().health, [7.0, 17.0, 30.0]);
}
