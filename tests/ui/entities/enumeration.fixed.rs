#[derive(Clone)]
enum Pickup {
    Gold,
}

#[sgl::entity]
struct Chest {
    pickup: Pickup,
}

fn main() {
    let mut world = sgl::World::new();
    let id = world.spawn(Chest { pickup: Pickup::Gold });
    assert!(world.contains(id));
}
