use sgl::{Id, World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    target: Option<Id<Unit>>,
    #[effect(argmax by f32)]
    threat: Option<Id<Unit>>,
}

sgl! {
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
    world.tick(react());
    assert_eq!(world.columns::<Unit>().health, [10.0, 20.0, 30.0]);
}
