#[sgl::entity]
struct Chest {
    loot: u32,
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Chest { loot: 5 });
    assert_eq!(world.columns::<Chest>().loot, [5]);
}
