//! A value is loaded by a later version of its type.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CString;
use std::fmt::{Debug, Display};
use std::str::FromStr;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::reload;
use crate::save::LoadError;

/// Declares types that can be saved, loaded and compared.
macro_rules! types {
    ($($item:item)*) => {$(#[derive(Debug, PartialEq, Serialize, Deserialize)] $item)*};
}

#[track_caller]
fn is_refused<New: DeserializeOwned + Debug>(old: impl Serialize, at: &str, because: &str) {
    let error = reload::<New>(&old).unwrap_err().loading("Unit");
    let LoadError::Mismatch { field, reason, .. } = error else {
        panic!("{error}");
    };
    assert_eq!(field, at);
    assert!(reason.contains(because), "{reason}");
}

types! {
    struct Stats { edge: f32, weight: f32 }
    enum Weapon { Fist, Sword(Stats), Bow { range: u16, arrows: u16 }, Net(u8, u8) }
    struct Gear<W> { weapons: Vec<Option<W>> }
}

const STATS: Stats = Stats {
    edge: 1.0,
    weight: 2.0,
};
const BOW: Weapon = Weapon::Bow {
    range: 3,
    arrows: 4,
};

fn gear<W>(weapons: impl IntoIterator<Item = W>) -> Gear<W> {
    let weapons = weapons.into_iter().map(Some).collect();
    Gear { weapons }
}

#[test]
fn fields_and_variants_may_be_reordered_added_and_aliased() {
    types! {
        struct NewStats { #[serde(default)] rust: u8, weight: f32, #[serde(alias = "edge")] keen: f32 }
        enum NewWeapon {
            Spear,
            Net(u8, u8, #[serde(default)] u8),
            #[serde(alias = "Bow")]
            Longbow { arrows: u16, range: u16 },
            Sword(NewStats),
            Fist { #[serde(default)] gloved: bool },
        }
    }
    let old = gear([Weapon::Fist, Weapon::Sword(STATS), BOW, Weapon::Net(5, 6)]);
    let (rust, weight, keen, arrows, range) = (0, 2.0, 1.0, 4, 3);
    let new = gear([
        NewWeapon::Fist { gloved: false },
        NewWeapon::Sword(NewStats { rust, weight, keen }),
        NewWeapon::Longbow { arrows, range },
        NewWeapon::Net(5, 6, 0),
    ]);
    assert_eq!(reload::<Gear<NewWeapon>>(&old).unwrap(), new);
}

#[test]
fn a_field_that_is_removed_renamed_retyped_or_added_without_a_default_is_named() {
    types! {
        enum Sword<S> { Sword(S) }
        struct Removed { weight: f32 }
        struct Renamed { #[serde(default)] keen: f32, weight: f32 }
        struct Retyped { edge: bool, weight: f32 }
        struct Added { edge: f32, weight: f32, rust: u8 }
    }
    let old = gear([Weapon::Sword(STATS)]);
    let edge = "weapons.Sword.edge";
    is_refused::<Gear<Sword<Removed>>>(&old, edge, "the save holds this field");
    is_refused::<Gear<Sword<Renamed>>>(&old, edge, r#"#[serde(alias = "edge")]"#);
    is_refused::<Gear<Sword<Retyped>>>(&old, edge, "saved as `f32`, but its type is now `bool`");
    is_refused::<Gear<Sword<Added>>>(&old, "weapons.Sword.rust", "#[serde(default)]");
}

#[test]
fn a_changed_variant_is_named() {
    types! {
        enum New { Fist(u8), Bow { range: u16 }, Sword, Net(u8, char) }
        enum Peaceful { Fist }
    }
    is_refused::<New>(Weapon::Fist, "Fist", "saved with no data");
    is_refused::<New>(BOW, "Bow.arrows", "the save holds this field");
    is_refused::<New>(Weapon::Sword(STATS), "Sword", "saved with data");
    is_refused::<New>(Weapon::Net(1, 2), "Net", "now `char`");
    is_refused::<Peaceful>(BOW, "Bow", "the save holds this variant");
}

#[test]
fn no_type_is_read_as_another() {
    types! {
        struct Meters(f32);
        struct Seconds(f32);
    }
    macro_rules! all_pairs {
        ($($type:ty = $value:expr,)*) => {
            let saves = [$(super::encode(&{ let value: $type = $value; value }).unwrap()),*];
            let mut loads = [$(saves.each_ref().map(|it| super::decode::<$type>(it).is_ok())),*];
            for (index, loads) in loads.iter_mut().enumerate() {
                assert!(std::mem::take(&mut loads[index]), "type {index}");
                assert!(!loads.contains(&true), "type {index} read another: {loads:?}");
            }
        };
    }
    all_pairs! {
        bool = true, u8 = 1, char = 'F', String = "Fist".into(), () = (),
        Option<f32> = Some(1.0), Option<bool> = Some(true), Vec<f32> = vec![1.0; 2], Vec<char> = vec!['a'],
        [f32; 2] = [1.0; 2], [f32; 3] = [1.0; 3], glam::Vec2 = glam::Vec2::ONE,
        glam::Vec4 = glam::Vec4::W, glam::Quat = glam::Quat::IDENTITY, Meters = Meters(1.0),
        Seconds = Seconds(1.0), Stats = STATS, Weapon = Weapon::Fist,
        BTreeMap<String, f32> = [("edge".into(), 1.0), ("weight".into(), 2.0)].into(),
    }
}

#[test]
fn a_number_loads_into_just_the_types_that_hold_it_exactly() {
    // Decimal text is the model: a float prints every digit when it is asked for enough.
    fn digits(number: impl Display) -> String {
        let text = format!("{number:.1100}");
        match text.split_once('.') {
            Some((whole, part)) if part.bytes().all(|digit| digit == b'0') => whole.to_owned(),
            Some(_) => text.trim_end_matches('0').to_owned(),
            None => text,
        }
    }
    fn check<New: DeserializeOwned + FromStr + Display>(old: impl Serialize, text: &str) -> bool {
        let expected = text
            .parse::<New>()
            .ok()
            .map(digits)
            .filter(|new| new == text);
        let loaded = reload::<New>(&old).ok().map(digits);
        assert_eq!(loaded, expected, "{text} as {}", type_name::<New>());
        loaded.is_some()
    }
    macro_rules! pairs {
        ($text:ident, $outcomes:ident, [$($old:ty)*] $all:tt) => {$(
            if let Ok(old) = $text.parse::<$old>() {
                pairs!(old, $outcomes, to $all);
            }
        )*};
        ($old:ident, $outcomes:ident, to [$($new:ty)*]) => {
            let text = digits($old);
            $($outcomes[usize::from(check::<$new>($old, &text))] += 1;)*
        };
    }
    let powers = [7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 127].map(|bit| 1_u128 << bit);
    let near = powers
        .into_iter()
        .flat_map(|power| [power - 1, power, power + 1]);
    let whole = near
        .chain([u128::MAX])
        .flat_map(|n| [format!("{n}"), format!("-{n}")]);
    let others = [
        "0", "0.5", "0.1", "-2.25", "1e-40", "1e39", "inf", "-inf", "NaN",
    ];
    let mut outcomes = [0; 2];
    for text in whole.chain(others.map(String::from)) {
        pairs!(text, outcomes, [u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64]
            [u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64]);
    }
    assert!(outcomes.iter().all(|&count| count > 1_000), "{outcomes:?}");
    assert_eq!(reload::<u8>(&-0.0).unwrap(), 0);
    is_refused::<u8>(
        300,
        "",
        "saved as `i32`, but its type is now `u8`, which cannot hold 300",
    );
}

#[test]
fn bytes_load_as_a_list_or_an_array_and_back() {
    assert_eq!(reload::<Vec<u8>>(&c"abc").unwrap(), b"abc");
    assert_eq!(reload::<[u8; 3]>(&c"abc").unwrap(), *b"abc");
    assert!(reload::<[u8; 2]>(&c"abc").is_err() && reload::<[u8; 4]>(&c"abc").is_err());
    assert_eq!(*reload::<CString>(&b"abc".to_vec()).unwrap(), *c"abc");
}

#[test]
fn types_that_serde_does_not_tell_apart_may_be_swapped() {
    let set: BTreeSet<Box<u64>> = reload(&vec![1_usize, 2]).unwrap();
    assert_eq!(set, [Box::new(1), Box::new(2)].into());
}

#[test]
fn a_field_can_be_dropped_on_purpose() {
    #[derive(Deserialize)]
    struct New {
        #[serde(default, rename = "weapons")]
        _dropped: IgnoredAny,
    }
    let old = (gear([Weapon::Fist, Weapon::Sword(STATS), BOW]), 7_u8);
    assert_eq!(reload::<(New, u8)>(&old).unwrap().1, 7);
}
