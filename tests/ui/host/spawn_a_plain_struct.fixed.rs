#[sgl::entity]
struct Chest {
    gold: u32,
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Chest { gold: 5 });
    assert_eq!(world.columns::<Chest>().gold, [5]);
}
