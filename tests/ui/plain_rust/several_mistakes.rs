// Independent mistakes are all reported together, whether sgl or the compiler finds them.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script decay() for Unit {
        let rate: f32 = "slow";
        let loss = self.damage * rate;
        self.damage = loss;
    }

    script bleed() for Unit {
        while self.health > 0.0 {
            self.damage <- 1.0;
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
    world.tick((decay(), bleed(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 17.0, 26.0]);
}
