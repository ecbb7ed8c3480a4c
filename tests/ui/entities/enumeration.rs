// Each field of an entity is a column, so all entities of a type have the same fields.

#[sgl::entity]
enum Pickup {
    Gold,
}

fn main() {
    let mut world = sgl::World::new();
    let id = world.spawn(Pickup::Gold);
    assert!(world.contains(id));
}
