//! Files that earlier versions wrote. Never regenerate one: players have files just like it.

use std::collections::BTreeMap;
use std::ffi::CString;

use serde::{Deserialize, Serialize};
use sgl::glam::Vec3;
use sgl::{Id, Strategy, World};

use super::rows;

const VERSION_1: &[u8] = include_bytes!("version-1.sgl");
const VERSION_2: &[u8] = include_bytes!("version-2.sgl");

/// Holds a value of every type that the format knows.
#[sgl::entity(name = "specimen")]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Specimen {
    unsigned: (u8, u16, u32, u64, u128),
    signed: (i8, i16, i32, i64, i128),
    floats: (f32, f64, Vec3),
    text: (char, String, CString),
    nothing: ((), [u8; 0]),
    flags: BTreeMap<u8, bool>,
    moods: Vec<Mood>,
    friend: (Option<Id<Specimen>>,),
    haunt: (Id<Ghost>,),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Mood {
    Calm,
    Bored(u8),
    Torn(i8, i8),
    Cross { since: Option<u32> },
}

#[sgl::entity]
#[derive(Serialize, Deserialize)]
struct Ghost {}

type All = (Specimen, Ghost);

fn specimen(number: u8) -> Specimen {
    let since = Some(70_000);
    Specimen {
        unsigned: (number, 300, u32::MAX, u64::MAX, 1 << 100),
        signed: (-1, -300, i32::MIN, i64::MAX, -1 << 100),
        floats: (f32::INFINITY, 0.1 + 0.2, Vec3::new(1.0, 1e-40, -2.5)),
        text: ('ß', "héllo".into(), c"raw".into()),
        nothing: ((), []),
        flags: (0..number).map(|key| (key, key % 2 == 0)).collect(),
        moods: vec![
            Mood::Calm,
            Mood::Bored(9),
            Mood::Torn(1, -1),
            Mood::Cross { since },
        ],
        friend: (Id::from_bits(u64::from(number) - 1),),
        haunt: (Id::from_bits(1).unwrap(),),
    }
}

/// The world that the kept files hold.
fn original() -> World {
    let mut world = World::with_seed(0xfeed_5eed);
    world.force_strategy(Some(Strategy::Prune));
    let ids = [1, 2, 3, 4, 5].map(|number| world.spawn(specimen(number)));
    let ghost = world.spawn(Ghost {});
    world.despawn(ghost);
    for _ in 0..200 {
        world.tick(());
    }
    world.despawn(ids[4]);
    world.despawn(ids[1]);
    world
}

#[test]
fn version_1_loads() {
    is_the_original(VERSION_1);
    assert_eq!(World::saved_version(VERSION_1), Ok(0));
}

#[test]
fn version_2_loads() {
    is_the_original(VERSION_2);
    assert_eq!(World::saved_version(VERSION_2), Ok(300));
}

#[track_caller]
fn is_the_original(file: &[u8]) {
    let mut world = World::load::<All>(file).unwrap();
    let row = |number: u8| (Id::from_bits(number.into()).unwrap(), specimen(number));
    assert_eq!(rows::<Specimen>(&world), [1, 4, 3].map(row));
    assert_eq!(world.checksum::<All>(), original().checksum::<All>());
    assert_eq!(world.ticks(), 200);
    assert_eq!(world.spawn(specimen(1)).to_bits(), 6);
    assert_eq!(world.spawn(Ghost {}).to_bits(), 2);
}

/// If this fails, the format has changed: raise the version, keep the old reader, and add a file.
#[test]
fn the_kept_files_are_what_is_written() {
    assert_eq!(original().save::<All>().unwrap(), VERSION_1);
    assert_eq!(original().save_with_version::<All>(300).unwrap(), VERSION_2);
}
