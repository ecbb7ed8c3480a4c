// Only in a transaction does `world.spawn` give an id.

use sgl::{Id, World, sgl};

#[sgl::entity]
struct Keeper {
    pet: Option<Id<Pet>>,
}

#[sgl::entity]
struct Pet {}

sgl! {
    update find_company() for Keeper {
        self.pet = Some(world.spawn(Pet {}));
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Keeper { pet: None });
    world.tick(find_company());
    assert_eq!(world.single::<Keeper>().pet, Some(world.single::<Pet>().id()));
}
