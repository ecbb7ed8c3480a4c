use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

const DOSE: f32 = 0.5;

sgl! {
    script poison() for Unit {
        self.damage <- self.health * DOSE;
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
    world.tick((poison(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [5.0, 10.0, 15.0]);
}
