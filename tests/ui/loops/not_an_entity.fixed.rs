use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

#[sgl::entity]
struct Trap {
    power: f32,
}

sgl! {
    script trigger() for Unit {
        for trap in Trap {
            self.damage <- trap.power;
        }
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
    world.spawn(Trap { power: 3.0 });
    world.tick((trigger(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [7.0, 17.0, 27.0]);
}
