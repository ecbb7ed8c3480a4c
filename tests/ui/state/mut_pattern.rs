// No name in a script is `mut`, in a pattern or a parameter either. Shadow it with a new `let`.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script burn(heat: Option<f32>) for Unit {
        if let Some(mut heat) = heat {
            heat *= 2.0;
            self.damage <- heat;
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
    world.tick((burn(Some(1.0)), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 18.0, 28.0]);
}
