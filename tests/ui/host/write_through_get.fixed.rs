#[sgl::entity]
struct Unit {
    health: f32,
}

fn main() {
    let mut world = sgl::World::new();
    let hero = world.spawn(Unit { health: 10.0 });
    *world.get_mut(hero).unwrap().health = 50.0;
    assert_eq!(world.columns::<Unit>().health, [50.0]);
}
