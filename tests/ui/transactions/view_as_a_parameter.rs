// A view shows the world as it was when the tick began, and does not last beyond the scripts.

use sgl::{Id, World, sgl};

#[sgl::entity]
struct Player {
    gold: u32,
    shop: Id<Shop>,
}

#[sgl::entity]
struct Shop {
    stock: u32,
}

sgl! {
    transaction buy(buyer: &mut Player, shop: sgl::Ref<'_, Shop>) {
        buyer.gold -= shop.stock - 2;
    }

    script shopping() for Player {
        request buy(self, world.single::<Shop>());
    }
}

fn main() {
    let mut world = World::new();
    let shop = world.spawn(Shop { stock: 5 });
    world.spawn(Player { gold: 10, shop });
    world.tick(shopping());
    assert_eq!(world.single::<Player>().gold, 7);
}
