// Scripts run on many threads, and their requests are gathered on one.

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
    transaction buy(buyer: &mut Player, price: std::rc::Rc<u32>) {
        buyer.gold -= *price;
    }

    script shopping() for Player {
        request buy(self, 3.into());
    }
}

fn main() {
    let mut world = World::new();
    let shop = world.spawn(Shop { stock: 5 });
    world.spawn(Player { gold: 10, shop });
    world.tick(shopping());
    assert_eq!(world.single::<Player>().gold, 7);
}
