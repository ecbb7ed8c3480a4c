// Scripts read state from many threads, so all state is `Send + Sync`.

#[sgl::entity]
struct Chest {
    label: std::rc::Rc<str>,
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Chest { label: "gold".into() });
    assert_eq!(world.len::<Chest>(), 1);
}
