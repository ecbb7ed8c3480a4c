// An ordinary mistake in a method is reported once, as in any `impl`.

use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

#[sgl::methods]
impl Unit {
    fn halve(&self) -> f32 {
        self.health /= 2.0;
        self.health
    }
}

sgl! {
    update step() for Unit {
        world.emit(self.halve());
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Unit { health: 4.0 });
    assert_eq!(world.tick(step()).events::<f32>(), [2.0]);
}
