// An entity's fields are in separate columns, so `self` is no struct. `self.view()` gives a `Ref`.

use sgl::{Ref, World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
}

fn is_weak(unit: Ref<'_, Unit>) -> bool {
    unit.health < 15.0
}

sgl! {
    update heal() for Unit {
        if is_weak(self) {
            self.health += 10.0;
        }
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        world.spawn(Unit { health });
    }
    world.tick(heal());
    assert_eq!(world.columns::<Unit>().health, [20.0, 20.0, 30.0]);
}
