//! What a group's struct may look like.

use sgl::{Ref, Viewable, World, sgl};

#[sgl::entity]
struct Cat {
    r#type: u8,
    #[effect(smallest(2) by u8)]
    meals: Vec<char>,
}

#[sgl::entity]
struct Dog {
    r#type: u8,
    #[effect(smallest(2) by u8)]
    meals: Vec<char>,
}

#[sgl::group(Cat, Dog, name = "pet", crate = sgl)]
struct Pet {
    r#type: u8,
    #[cfg(any())]
    absent: Missing,
    #[cfg(any())]
    #[effect(sum)]
    unsent: Missing,
    #[effect(smallest(2) by u8)]
    meals: Vec<char>,
}

#[sgl::methods]
impl Pet {
    fn is_tame(&self) -> bool {
        self.r#type > 0
    }

    fn tame(&mut self) {
        self.r#type += 1;
    }
}

#[sgl::group(Dog)]
struct Anything {}

fn first<E: Viewable>(world: &World) -> Ref<'_, E> {
    world.iter().next().unwrap()
}

sgl! {
    script feed() {
        for pet in Pet {
            for (meal, rank) in [('a', 3), ('b', 1), ('c', 2)] {
                pet.meals <- meal by rank + u8::from(pet.is_tame());
            }
        }
    }

    update eat() for Pet {
        self.tame();
        world.emit(String::from_iter(&self.meals));
    }
}

#[test]
fn a_group_takes_options_methods_keys_and_cfg() {
    let mut world = World::new();
    world.spawn(Cat { r#type: 0 });
    world.spawn(Dog { r#type: 4 });
    assert_eq!(world.tick((feed(), eat())).events::<String>(), ["bc", "bc"]);
    assert!(first::<Pet>(&world).is_tame());
    assert_eq!(world.columns::<Dog>().r#type, [5]);
    assert!(first::<Anything>(&world) == first::<Dog>(&world));
}
