use sgl::{World, sgl};

#[sgl::entity]
struct Unit {
    health: f32,
}

sgl! {
    update eat(meals: &[f32]) for Unit {
        let food: f32 = meals.iter().sum();
        self.health += food;
    }
}

fn main() {
    let mut world = World::new();
    for health in [10.0, 20.0, 30.0] {
        world.spawn(Unit { health });
    }
    world.tick(eat(&[1.0, 2.0]));
    assert_eq!(world.columns::<Unit>().health, [13.0, 23.0, 33.0]);
}
