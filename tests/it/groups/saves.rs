//! A saved id outlives changes to its group.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sgl::{Id, World};

macro_rules! animals {
    ($($name:ident)*) => {$(
        #[sgl::entity]
        #[derive(Serialize, Deserialize)]
        struct $name {
            age: u8,
        }
    )*};
}
animals!(Ant Bee Cow Doe);

macro_rules! version {
    ($module:ident: $($member:ident)*) => {
        mod $module {
            use super::*;

            #[sgl::group($($member),*)]
            pub struct Animal {
                pub age: u8,
            }

            #[sgl::entity]
            #[derive(Serialize, Deserialize)]
            pub struct Farm {
                pub herd: BTreeSet<Id<Animal>>,
            }

            pub type Entities = (Ant, Bee, Cow, Doe, Farm);

            pub fn ages(world: &World) -> Vec<Option<u8>> {
                let herd = &world.columns::<Farm>().herd[0];
                herd.iter().map(|&id| Some(world.get(id)?.age)).collect()
            }
        }
    };
}
version!(old: Ant Bee Cow);
version!(reordered: Doe Cow Ant Bee);
version!(reduced: Doe Bee);

#[test]
fn an_id_follows_its_member_or_finds_nothing() {
    let mut world = World::new();
    world.spawn(Doe { age: 4 });
    let herd = BTreeSet::from([
        world.spawn(Ant { age: 1 }).upcast(),
        world.spawn(Bee { age: 2 }).upcast(),
        world.spawn(Cow { age: 3 }).upcast(),
    ]);
    world.spawn(old::Farm { herd });
    let bytes = world.save::<old::Entities>().unwrap();

    let same = World::load::<old::Entities>(&bytes).unwrap();
    assert_eq!(old::ages(&same), [Some(1), Some(2), Some(3)]);
    let checksum = |world: &World| world.checksum::<old::Entities>().unwrap();
    assert_eq!(checksum(&same), checksum(&world));

    let later = World::load::<reordered::Entities>(&bytes).unwrap();
    assert_eq!(reordered::ages(&later), [Some(3), Some(1), Some(2)]);

    let later = World::load::<reduced::Entities>(&bytes).unwrap();
    assert_eq!(reduced::ages(&later), [Some(2), None, None]);
    let again = later.save::<reduced::Entities>().unwrap();
    let again = World::load::<reduced::Entities>(&again).unwrap();
    let herd = |world: &World| world.columns::<reduced::Farm>().herd[0].clone();
    assert_eq!(herd(&again), herd(&later));
}

#[test]
fn other_formats_hold_the_member_by_name() {
    let id = World::new().spawn(Bee { age: 2 }).upcast::<old::Animal>();
    assert_eq!(serde_json::to_string(&id).unwrap(), r#""Bee#1""#);
    let read = serde_json::from_str::<Id<old::Animal>>;
    assert_eq!(read(r#""Bee#1""#).unwrap(), id);
    for broken in [r#""Bee""#, r#""Bee#x""#, r#""Bee#99999999999999999""#, "1"] {
        assert!(read(broken).unwrap_err().to_string().contains("Animal"));
    }
}
