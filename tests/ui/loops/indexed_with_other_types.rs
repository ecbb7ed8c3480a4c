// A method called `distance` on a type of your own could mean anything, so no index can use it.

use sgl::glam::Vec2;
use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    pos: Vec2,
    health: f32,
    #[effect(sum)]
    damage: f32,
}

#[derive(Clone, Copy)]
struct Tile(Vec2);

impl Tile {
    fn distance(self, other: Self) -> f32 {
        self.0.distance(other.0)
    }
}

sgl! {
    script shout() for Unit {
        #[indexed]
        for u in Unit {
            if Tile(u.pos).distance(Tile(self.pos)) < 2.0 {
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
