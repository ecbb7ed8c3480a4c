// A world holds only entities.

struct Chest {
    gold: u32,
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Chest { gold: 5 });
}
