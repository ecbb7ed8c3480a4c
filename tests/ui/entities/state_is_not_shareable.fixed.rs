#[sgl::entity]
struct Chest {
    label: std::sync::Arc<str>,
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Chest { label: "gold".into() });
    assert_eq!(world.len::<Chest>(), 1);
}
