// `min` compares the values themselves. To pick one thing by another, use `argmin`.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script bully() for Unit {
        accum weakest with min over u in Unit {
            weakest <- u.id() by u.health;
        }
        weakest.damage <- 1.0;
    }

    update suffer() for Unit {
        self.health -= self.damage;
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        world.spawn(Unit { health });
    }
    world.tick((bully(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [7.0, 20.0, 30.0]);
}
