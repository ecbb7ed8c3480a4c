// A view has only the methods of the marked block, so those call only each other.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

#[sgl::methods]
impl Unit {
    fn half(&self) -> f32 {
        self.share(2.0)
    }
}

impl Unit {
    fn share(&self, parts: f32) -> f32 {
        self.health / parts
    }
}

sgl! {
    script step() for Unit {
        world.emit(self.half());
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Unit { health: 4.0 });
    assert_eq!(world.tick(step()).events::<f32>(), [2.0]);
}
