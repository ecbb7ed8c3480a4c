// So is a wrong type.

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
        let half: u32 = self.health / 2.0;
        half as f32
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
