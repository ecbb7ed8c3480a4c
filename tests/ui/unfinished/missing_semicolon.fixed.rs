use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script poison() for Unit {
        let half = self.health / 2.0;
        let dose = half + 1.0;
        self.damage <- dose;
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
    assert_eq!(world.columns::<Unit>().health, [4.0, 9.0, 14.0]);
}
