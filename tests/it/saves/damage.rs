//! Bytes that are not the save they should be.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use sgl::__private::inspect::Contents;
use sgl::{LoadError, World};

use super::{All, Arrow, Unit, skirmish};

const VERSION_AT: usize = 24;
const BODY_AT: usize = 28;

fn load(file: &[u8]) -> Result<World, LoadError> {
    World::load::<All>(file)
}

/// Makes the header agree with the rest again, as someone who crafts a save would.
fn resealed(mut file: Vec<u8>) -> Vec<u8> {
    let length = file.len() as u64;
    let checksum = xxhash_rust::xxh3::xxh3_64(&file[VERSION_AT..]);
    file[8..16].copy_from_slice(&length.to_le_bytes());
    file[16..24].copy_from_slice(&checksum.to_le_bytes());
    file
}

/// Loads `file`, and checks that the memory asked for, freed or not, is in proportion to it.
fn load_frugally(file: &[u8]) -> Result<World, LoadError> {
    let mut result = None;
    let bytes = allocation_counter::measure(|| result = Some(load(file))).bytes_total;
    assert!(bytes < 4_096 + 100 * file.len() as u64, "{bytes} bytes");
    result.unwrap()
}

#[test]
fn a_save_cut_short_at_any_byte_says_so() {
    let file = skirmish(6).save::<All>().unwrap();
    for length in 0..file.len() {
        assert_eq!(
            load_frugally(&file[..length]).err(),
            Some(LoadError::CutShort)
        );
    }
    assert!(LoadError::CutShort.to_string().contains("cut short"));
}

#[test]
fn a_save_with_any_bit_flipped_or_a_byte_appended_says_so() {
    let file = skirmish(6).save::<All>().unwrap();
    for bit in 0..file.len() * 8 {
        let mut flipped = file.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(load_frugally(&flipped).err(), Some(LoadError::Damaged));
    }
    assert_eq!(
        load(&[&file, &[0][..]].concat()).err(),
        Some(LoadError::Damaged)
    );
    assert!(LoadError::Damaged.to_string().contains("damaged"));
}

#[test]
fn a_newer_version_says_so() {
    let mut file = skirmish(6).save::<All>().unwrap();
    file[VERSION_AT] = 99;
    let error = load(&resealed(file)).unwrap_err();
    assert!(matches!(error, LoadError::NewerVersion { version: 99, .. }));
    assert!(error.to_string().contains("version 99, which is newer"));
}

#[test]
fn another_kind_of_file_says_so() {
    for file in [
        &b"{}"[..],
        b"\x89PNG\r\n\x1a\n",
        &[0; 100],
        include_bytes!("mod.rs"),
    ] {
        assert_eq!(load(file).err(), Some(LoadError::NotASave));
    }
    assert!(LoadError::NotASave.to_string().contains("not an sgl save"));
}

/// A save of two arrows, with `ids` in place of its next serial, row count and id steps.
fn with_ids(ids: &[u8]) -> Vec<u8> {
    let mut world = World::new();
    for _ in 0..2 {
        let pos = sgl::glam::Vec2::ZERO;
        world.spawn(Arrow { pos, flight: 0.0 });
    }
    let mut file = world.save::<All>().unwrap();
    let honest = b"Arrow\x03\x02\x02\x02";
    let at = file
        .windows(honest.len())
        .position(|it| it == honest)
        .unwrap();
    file.splice(at + "Arrow".len()..at + honest.len(), ids.iter().copied());
    resealed(file)
}

#[test]
fn ids_that_no_world_could_have_are_refused() {
    assert!(load(&with_ids(&[3, 2, 2, 2])).is_ok());
    let almost_out_of_ids = [&[0xff; 9][..], &[1, 2, 2, 2]].concat();
    for (fault, ids) in [
        ("twice the same", &[3, 2, 2, 0][..]),
        ("zero", &[3, 2, 0, 2]),
        ("not issued yet", &[2, 2, 2, 2]),
        ("fewer than rows", &[3, 1, 2]),
        ("more than rows", &[4, 3, 2, 2, 2]),
        ("billions", &[3, 0xff, 0xff, 0xff, 0xff, 0x0f, 2, 2]),
        ("about to overflow", &almost_out_of_ids),
    ] {
        let error = load_frugally(&with_ids(ids)).err();
        assert_eq!(error, Some(LoadError::Damaged), "{fault}");
    }
}

#[test]
fn ids_that_lie_far_apart_cost_no_memory() {
    // The next serial is 2^62, and the two arrows are number 1 and number 2^61 + 1.
    let two_to_the_62 = [&[0x80; 8][..], &[0x40]].concat();
    let file = with_ids(&[&two_to_the_62[..], &[2, 2], &two_to_the_62].concat());
    let mut world = load_frugally(&file).unwrap();
    let ids = world.ids::<Arrow>().to_vec();
    assert_eq!([ids[0].to_bits(), ids[1].to_bits()], [1, (1 << 61) + 1]);
    let arrow = world.despawn(ids[0]).unwrap();
    assert_eq!(world.spawn(arrow).to_bits(), 1 << 62);
    assert!(world.contains(ids[1]));
}

/// Each edit removes a few bytes and inserts others, among them the makings of huge numbers.
fn edits() -> impl Strategy<Value = Vec<(Index, usize, Vec<u8>)>> {
    let insertion = prop_oneof![
        4 => (0..40_u8).prop_map(|byte| vec![byte]),
        2 => prop::collection::vec(any::<u8>(), 0..4),
        1 => (1..10_usize).prop_map(|len| [vec![0xff; len], vec![1]].concat()),
    ];
    let removal = prop_oneof![4 => Just(1), 1 => 0..6_usize];
    prop::collection::vec((any::<Index>(), removal, insertion), 1..3)
}

#[test]
fn a_crafted_save_gives_an_error_or_a_sound_world() {
    let file = skirmish(6).save::<All>().unwrap();
    let outcomes = std::cell::RefCell::new([0; 3]);
    let mut runner = TestRunner::new(Config {
        cases: 5_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    });
    let result = runner.run(&edits(), |edits| {
        let mut file = file.clone();
        for (at, removal, insertion) in edits {
            let at = BODY_AT + at.index(file.len() - BODY_AT);
            file.splice(at..file.len().min(at + removal), insertion);
        }
        let file = resealed(file);
        let untyped = Contents::read(&file).map(|contents| contents.diff(&contents));
        let outcome = match load_frugally(&file) {
            Ok(mut world) => {
                prop_assert_eq!(untyped, Ok(Vec::new()));
                for &id in world.ids::<Unit>() {
                    prop_assert_eq!(world.get(id).map(|unit| unit.id()), Some(id));
                }
                let saved = world.save::<All>().unwrap();
                prop_assert_eq!(load(&saved).unwrap().save::<All>().unwrap(), saved);
                super::play(&mut world, 1);
                0
            }
            Err(LoadError::Mismatch { .. }) => 1,
            Err(_) => 2,
        };
        outcomes.borrow_mut()[outcome] += 1;
        Ok(())
    });
    result.unwrap();
    let outcomes = outcomes.into_inner();
    assert!(outcomes.iter().all(|&count| count > 200), "{outcomes:?}");
}
