use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script trigger(traps: &[f32]) for Unit {
        for trap in traps {
            if *trap > 1.0 {
                self.damage <- *trap;
            }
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
    world.tick((trigger(&[0.5, 2.0]), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 18.0, 28.0]);
}
