use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

#[sgl::methods]
impl Unit {
    fn halve(&mut self, damage: f32) -> f32 {
        self.health /= 2.0 + damage;
        self.health
    }
}

sgl! {
    update step() for Unit {
        world.emit(self.halve(self.damage));
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Unit { health: 4.0 });
    assert_eq!(world.tick(step()).events::<f32>(), [2.0]);
}
