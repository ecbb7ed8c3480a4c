// sgl cannot tell when or how often a closure runs, so a closure only computes values.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script trigger(traps: &[f32]) for Unit {
        traps.iter().for_each(|trap| {
            self.damage <- *trap;
        });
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
    world.tick((trigger(&[1.0, 2.0]), suffer()));
    assert_eq!(world.columns::<Unit>().health, [7.0, 17.0, 27.0]);
}
