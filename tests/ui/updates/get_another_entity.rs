// Other entities of its type are being updated at the same time. Look at them in a script.

use sgl::{Id, World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    target: Option<Id<Unit>>,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    update sympathy() for Unit {
        if let Some(target) = world.get(self.target) {
            self.health -= target.health;
        }
    }

    update suffer() for Unit {
        self.health -= self.damage;
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        let leader = world.ids::<Unit>().first().copied();
        world.spawn(Unit { health, target: leader });
    }
    world.tick((sympathy(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [10.0, 10.0, 20.0]);
}
