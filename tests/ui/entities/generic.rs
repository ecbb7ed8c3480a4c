// A world has one table per entity type, named after it.

#[sgl::entity]
struct Chest<T> {
    loot: T,
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Chest { loot: 5 });
}
