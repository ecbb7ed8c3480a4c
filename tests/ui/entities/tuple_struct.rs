// Scripts reach each field by its name.

#[sgl::entity]
struct Chest(u32);

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Chest(5));
    assert_eq!(world.len::<Chest>(), 1);
}
