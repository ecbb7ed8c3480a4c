// Effects are over when transactions run. A transaction changes state itself.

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
    transaction buy(buyer: &mut Player, shop: &mut Shop) {
        buyer.gold <- 3;
        shop.stock -= 1;
    }

    script shopping() for Player {
        request buy(self, self.shop);
    }
}

fn main() {
    let mut world = World::new();
    let shop = world.spawn(Shop { stock: 5 });
    world.spawn(Player { gold: 10, shop });
    world.tick(shopping());
    assert_eq!(world.single::<Player>().gold, 7);
}
