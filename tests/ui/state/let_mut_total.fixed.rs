use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script crowding() for Unit {
        accum total: f32 with sum over _ in Unit {
            total <- 1.0;
        }
        self.damage <- total;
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
    world.tick((crowding(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [7.0, 17.0, 27.0]);
}
