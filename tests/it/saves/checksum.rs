//! The checksum is equal for equal worlds, and differs for others.

use std::collections::{BTreeSet, HashMap};

use proptest::prelude::{Just, Strategy as Values, any, prop, prop_oneof};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde::{Deserialize, Serialize, Serializer};
use sgl::glam::{Quat, Vec2, Vec3A, Vec4};
use sgl::{Entity, EntityList, Id, Strategy, World};

use super::{All, Arrow, Unit, fall, reloaded, skirmish};

fn checksum(world: &World) -> u64 {
    world.checksum::<All>().unwrap()
}

fn with_arrow(mut world: World, x: f32, flight: f64) -> World {
    let pos = Vec2::new(x, 0.0);
    world.spawn(Arrow { pos, flight });
    world
}

#[test]
fn it_survives_a_clone_and_a_save() {
    let world = skirmish(20);
    assert_eq!(checksum(&world.clone()), checksum(&world));
    assert_eq!(checksum(&reloaded(&world)), checksum(&world));
}

#[test]
fn the_order_in_which_types_are_listed_or_first_spawned_does_not_matter() {
    let mut units_first = World::new();
    units_first.spawn(Unit::default());
    let units_first = with_arrow(units_first, 1.0, 1.0);
    let mut arrows_first = with_arrow(World::new(), 1.0, 1.0);
    arrows_first.spawn(Unit::default());
    assert_eq!(
        units_first.checksum::<(Unit, Arrow)>().unwrap(),
        arrows_first.checksum::<(Arrow, Unit)>().unwrap()
    );
    assert_eq!(
        units_first.save::<(Arrow, Unit)>().unwrap(),
        arrows_first.save::<(Unit, Arrow)>().unwrap()
    );
}

#[test]
fn a_type_that_was_touched_or_rewound_but_never_spawned_does_not_count() {
    let mut plain = World::new();
    plain.tick(());
    let expected = plain.checksum::<()>().unwrap();

    let mut touched = World::new();
    touched.columns_mut::<Unit>();
    touched.tick(fall());
    let mut rewound = skirmish(20);
    rewound.clone_from(&plain);
    for world in [touched, rewound] {
        assert_eq!(world.checksum::<()>(), Ok(expected));
        assert_eq!(world.checksum::<All>(), Ok(expected));
    }
}

#[test]
fn all_nans_are_alike() {
    let quiet = with_arrow(World::new(), f32::NAN, f64::NAN);
    let odd = with_arrow(World::new(), f32::from_bits(0xff80_0001), -f64::NAN);
    assert_eq!(checksum(&quiet), checksum(&odd));
    assert_ne!(quiet.save::<All>(), odd.save::<All>());
}

#[test]
fn the_two_zeros_are_alike() {
    let plus = with_arrow(World::new(), 0.0, 0.0);
    let minus = with_arrow(World::new(), -0.0, -0.0);
    assert_eq!(checksum(&plus), checksum(&minus));
}

#[test]
fn maps_count_by_their_entries_and_not_by_their_order() {
    #[sgl::entity]
    #[derive(Serialize, Deserialize)]
    struct Market {
        fee: f32,
        prices: HashMap<u8, HashMap<String, f32>>,
    }
    let market = |fee, price: fn(u8, u8) -> u8| {
        let town = |town| {
            (0..9)
                .map(|ware| (format!("{ware}"), price(town, ware).into()))
                .collect()
        };
        let prices = (0..9).map(|key| (key, town(key))).collect();
        let mut world = World::new();
        world.spawn(Market { fee, prices });
        world.checksum::<(Market,)>().unwrap()
    };
    let usual = market(1.0, |town, ware| town * 9 + ware);
    assert_eq!(usual, market(1.0, |town, ware| town * 9 + ware));
    assert_ne!(usual, market(2.0, |town, ware| town * 9 + ware));
    assert_ne!(usual, market(1.0, |town, ware| town * 9 + (8 - ware)));
    assert_ne!(usual, market(1.0, |town, ware| (8 - town) * 9 + ware));
}

/// Tables of 700 rows have equal checksums exactly when the marked row has values of one class.
/// Each type is tried in a column of its own, and in an entity that has to be serialised whole.
macro_rules! columns_of {
    ($($test:ident: $type:ty = [$($class:expr),+];)*) => {$(
        #[test]
        fn $test() {
            #[sgl::entity]
            #[derive(Serialize, Deserialize)]
            struct ByColumn {
                value: $type,
            }
            #[sgl::entity]
            #[derive(Serialize, Deserialize)]
            struct ByRow {
                #[serde(serialize_with = "Serialize::serialize")]
                value: $type,
            }
            let classes: &[&[$type]] = &[$(&$class),+];
            tells_classes_apart(classes, |value| ByColumn { value });
            tells_classes_apart(classes, |value| ByRow { value });
        }
    )*};
}

fn tells_classes_apart<T: Copy, E: Entity + EntityList>(classes: &[&[T]], entity: fn(T) -> E) {
    let checksum = |marked, value| {
        let mut world = World::new();
        for row in 0..700 {
            world.spawn(entity(if row == marked { value } else { classes[0][0] }));
        }
        world.checksum::<E>().unwrap()
    };
    let unmarked = checksum(0, classes[0][0]);
    let mut seen = BTreeSet::from([unmarked]);
    for row in [0, 17, 511, 512, 699] {
        for (index, class) in classes.iter().enumerate() {
            let first = checksum(row, class[0]);
            assert!(
                class[1..]
                    .iter()
                    .all(|&value| checksum(row, value) == first)
            );
            assert_eq!(seen.insert(first), index > 0, "row {row}, class {index}");
        }
    }
}

const NAN: f32 = f32::NAN;

columns_of! {
    singles: f32 = [[0.0, -0.0], [NAN, -NAN], [1e-45], [-1e-45], [f32::INFINITY]];
    doubles: f64 = [[0.0, -0.0], [f64::NAN, -f64::NAN], [1.0], [-1.0], [1.0_f64.next_up()]];
    wide_integers: i128 = [[0], [1], [1 << 64], [i128::MIN]];
    options: Option<u8> = [[None], [Some(0)], [Some(1)]];
    optional_ids: Option<Id<Unit>> = [[None], [Id::from_bits(1)], [Id::from_bits(1 << 40)]];
    tuples: (bool, char, usize) = [[(false, 'a', 0)], [(true, 'a', 0)], [(false, 'b', 0)], [(false, 'a', 1)]];
    arrays: [[f32; 2]; 2] = [[[[0.0; 2]; 2], [[-0.0; 2]; 2]], [[[0.0; 2], [0.0, 1.0]]], [[[0.0; 2], [1.0, 0.0]]]];
    padded_vectors: Vec3A = [[Vec3A::ZERO, -Vec3A::ZERO, Vec3A::from_vec4(Vec4::W)], [Vec3A::X], [Vec3A::Z]];
    rotations: Quat = [[Quat::IDENTITY], [-Quat::IDENTITY], [Quat::NAN, -Quat::NAN]];
    enums: Result<f32, ()> = [[Ok(0.0), Ok(-0.0)], [Ok(1.0)], [Err(())]];
}

#[test]
fn a_table_is_hashed_by_column_and_covers_just_what_serde_writes() {
    #[derive(Default, Serialize, Deserialize)]
    struct NeverCloned;
    impl Clone for NeverCloned {
        fn clone(&self) -> Self {
            panic!("the entity was put together");
        }
    }
    #[sgl::entity]
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct ByColumn {
        #[serde(default, alias = "old")]
        witness: NeverCloned,
        #[serde(skip)]
        cache: u8,
        #[cfg(false)]
        absent: u8,
        count: u8,
    }
    fn parity<S: Serializer>(count: &u8, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(count % 2)
    }
    #[sgl::entity]
    #[derive(Serialize, Deserialize)]
    struct ByRow {
        #[cfg_attr(test, serde(serialize_with = "parity"))]
        count: u8,
    }

    let checksum = |cache, count, other_count| {
        let (mut world, witness) = (World::new(), NeverCloned);
        world.spawn(ByColumn {
            witness,
            cache,
            count,
        });
        world.spawn(ByRow { count: other_count });
        world.checksum::<(ByColumn, ByRow)>().unwrap()
    };
    assert_eq!(checksum(0, 0, 0), checksum(1, 0, 2));
    assert_ne!(checksum(0, 0, 0), checksum(0, 1, 0));
    assert_ne!(checksum(0, 0, 0), checksum(0, 0, 1));
}

/// Writes as its content alone, so values that differ only in names or nesting meet.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Loose {
    Unit,
    Byte(u8),
    Signed(i8),
    Single(f32),
    Double(f64),
    Text(String),
    Left { left: Box<Loose> },
    Right { right: Box<Loose> },
    Pair(Box<Loose>, Box<Loose>),
    List(Vec<Loose>),
    Map(std::collections::BTreeMap<bool, Loose>),
    Maybe(Option<Box<Loose>>),
    Either(Result<Box<Loose>, Box<Loose>>),
}

fn loose() -> impl Values<Value = Loose> {
    let leaf = prop_oneof![
        Just(Loose::Unit),
        (0..2_u8).prop_map(Loose::Byte),
        (0..2_i8).prop_map(Loose::Signed),
        (0..2_u8).prop_map(|n| Loose::Single(n.into())),
        (0..2_u8).prop_map(|n| Loose::Double(n.into())),
        (0..3_usize).prop_map(|len| Loose::Text("\0".repeat(len))),
    ];
    leaf.prop_recursive(3, 6, 2, |inner| {
        let boxed = || inner.clone().prop_map(Box::new);
        prop_oneof![
            boxed().prop_map(|left| Loose::Left { left }),
            boxed().prop_map(|right| Loose::Right { right }),
            (boxed(), boxed()).prop_map(|(a, b)| Loose::Pair(a, b)),
            prop::collection::vec(inner.clone(), 0..3).prop_map(Loose::List),
            prop::collection::btree_map(any::<bool>(), inner.clone(), 0..2).prop_map(Loose::Map),
            prop::option::of(boxed()).prop_map(Loose::Maybe),
            prop::result::maybe_ok(boxed(), boxed()).prop_map(Loose::Either),
        ]
    })
}

#[test]
fn checksums_agree_exactly_when_values_do() {
    #[sgl::entity]
    #[derive(Serialize, Deserialize)]
    struct Holder {
        value: Loose,
    }
    let (mut runner, values) = (TestRunner::deterministic(), loose());
    let (mut by_checksum, mut by_value) = (HashMap::new(), HashMap::new());
    for _ in 0..10_000 {
        let value = values.new_tree(&mut runner).unwrap().current();
        let text = format!("{value:?}");
        let mut world = World::new();
        world.spawn(Holder { value });
        let sum = world.checksum::<(Holder,)>().unwrap();
        assert_eq!(*by_value.entry(text.clone()).or_insert(sum), sum);
        assert_eq!(*by_checksum.entry(sum).or_insert(text.clone()), text);
    }
    assert!(
        (2_000..9_000).contains(&by_value.len()),
        "{}",
        by_value.len()
    );
}

#[test]
fn everything_that_bears_on_the_future_counts() {
    let base = || with_arrow(World::new(), 0.0, 1.0);
    let changed = |change: &dyn Fn(&mut World)| {
        let mut world = base();
        change(&mut world);
        world
    };
    let worlds = [
        base(),
        with_arrow(World::with_seed(1), 0.0, 1.0),
        with_arrow(World::new(), f32::from_bits(1), 1.0),
        with_arrow(World::new(), f32::INFINITY, 1.0),
        with_arrow(World::new(), f32::NAN, 1.0),
        with_arrow(World::new(), 0.0, 1.0_f64.next_up()),
        changed(&|world| drop(world.tick(()))),
        changed(&|world| world.force_strategy(Some(Strategy::Scan))),
        changed(&|world| world.force_strategy(Some(Strategy::Prune))),
        // The same rows, with other ids to come; then the same ids to come, with another row id.
        twin_without(1),
        twin_without(0),
    ];
    let checksums: BTreeSet<_> = worlds.iter().map(checksum).collect();
    assert_eq!(checksums.len(), worlds.len());
}

fn twin_without(row: usize) -> World {
    let mut world = with_arrow(with_arrow(World::new(), 0.0, 1.0), 0.0, 1.0);
    world.despawn(world.ids::<Arrow>()[row]);
    world
}
