#[derive(Clone)]
struct Inventory(u32);

#[sgl::entity]
struct Chest {
    inventory: Inventory,
}

fn main() {
    let mut world = sgl::World::new();
    world.spawn(Chest { inventory: Inventory(5) });
    assert_eq!(world.columns::<Chest>().inventory[0].0, 5);
}
