use sgl::{Id, World, sgl};

#[sgl::entity]
struct Keeper {
    pet: Option<Id<Pet>>,
}

#[sgl::entity]
struct Pet {}

sgl! {
    transaction adopt(keeper: &mut Keeper) {
        keeper.pet = Some(world.spawn(Pet {}));
    }

    update find_company() for Keeper {
        request adopt(self.id());
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Keeper { pet: None });
    world.tick(find_company());
    assert_eq!(world.single::<Keeper>().pet, Some(world.single::<Pet>().id()));
}
