use sgl::{Id, World, sgl};

#[sgl::entity]
struct Cat {
    x: f32,
}

#[sgl::entity]
struct Dog {
    x: f32,
}

#[sgl::entity]
struct Fox {
    x: f32,
}

#[sgl::group(Cat, Dog)]
struct Pet {
    x: f32,
}

#[sgl::group(Fox)]
struct Hunter {
    x: f32,
}

sgl! {
    update flee(from: Id<Hunter>) for Pet {
        self.x -= world.get(from).map_or(0.0, |hunter| hunter.x);
    }
}

fn main() {
    let mut world = World::new();
    world.spawn(Cat { x: 0.0 });
    let fox = world.spawn(Fox { x: 2.0 });
    world.tick(flee(fox.upcast()));
    assert_eq!(world.single::<Pet>().x, -2.0);
}
