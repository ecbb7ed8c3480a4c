// Outside a transaction, the next id depends on what other entities spawn.

use sgl::{Id, World, sgl};

#[sgl::entity]
struct Keeper {
    pet: Option<Id<Pet>>,
}

#[sgl::entity]
struct Pet {}

sgl! {
    update find_company() for Keeper {
        self.pet = Some(world.next_id::<Pet>());
        world.spawn(Pet {});
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Keeper { pet: None });
    world.tick(find_company());
    assert_eq!(world.single::<Keeper>().pet, Some(world.single::<Pet>().id()));
}
