use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script announce() for Unit {
        let name = format!("{}", self.health);
        world.emit(name.clone());
        self.damage <- name.len() as f32;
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
    world.tick((announce(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [8.0, 18.0, 28.0]);
}
