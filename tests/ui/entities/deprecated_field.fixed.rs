#[sgl::entity]
#[derive(Default)]
struct Torch {
    fuel: u32,
    #[deprecated = "use `fuel`"]
    pitch: u32,
}

#[deny(deprecated)]
fn main() {
    let mut world = sgl::World::new();
    let torch = world.spawn(Torch::default());
    let left = world.get(torch).unwrap().fuel;
    assert_eq!(left, 0);
}
