use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

sgl! {
    script tax() for Unit {
        match self.health {
            ..15.0 => self.damage <- 1.0,
            _ => {}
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
    world.tick((tax(), suffer()));
    assert_eq!(world.columns::<Unit>().health, [9.0, 20.0, 30.0]);
}
