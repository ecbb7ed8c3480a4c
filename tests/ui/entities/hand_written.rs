// sgl relies on what the attribute generates to keep views memory safe, so nothing else may implement
// `Entity`.

struct Torch {
    fuel: u32,
}

impl sgl::Entity for Torch {}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Torch { fuel: 3 });
    assert_eq!(world.len::<Torch>(), 1);
}
