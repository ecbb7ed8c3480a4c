// Effects start each tick empty, so the struct that is spawned has the state fields only.

#[sgl::entity]
struct Unit {
    health: f32,
    #[effect(sum)]
    damage: f32,
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Unit { health: 10.0, damage: 0.0 });
    assert_eq!(world.columns::<Unit>().health, [10.0]);
}
