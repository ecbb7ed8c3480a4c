#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Unit { health: 10.0 });
    assert_eq!(world.columns::<Unit>().health, [10.0]);
}
