#[sgl::entity]
struct Torch {
    fuel: u32,
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Torch { fuel: 3 });
    assert_eq!(world.len::<Torch>(), 1);
}
