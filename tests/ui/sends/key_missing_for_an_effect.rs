// `argmin` and its kin keep the value with the best key, so each send names one.

use sgl::{Id, World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    target: Option<Id<Unit>>,
    #[effect(argmax by f32)]
    threat: Option<Id<Unit>>,
}

sgl! {
    script taunt() for Unit {
        self.target.threat <- self.id();
    }

    update react() for Unit {
        self.target = self.threat.or(self.target);
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        let leader = world.ids::<Unit>().first().copied();
        world.spawn(Unit { health, target: leader });
    }
    world.tick((taunt(), react()));
    assert_eq!(world.columns::<Unit>().health, [10.0, 20.0, 30.0]);
}
