// A world keeps fields in columns, and never a whole struct that it could drop. A field's own `Drop` runs
// when its entity goes.

#[sgl::entity]
struct Torch {
    name: Name,
}

#[derive(Clone)]
struct Name(String);

impl Drop for Torch {
    fn drop(&mut self) {}
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Torch { name: Name("pine".into()) });
    assert_eq!(world.columns::<Torch>().name[0].0, "pine");
}
