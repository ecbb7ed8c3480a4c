#[sgl::entity]
struct Torch {
    name: Name,
}

#[derive(Clone)]
struct Name(String);

impl Drop for Name {
    fn drop(&mut self) {}
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Torch { name: Name("pine".into()) });
    assert_eq!(world.columns::<Torch>().name[0].0, "pine");
}
