//! Whatever saves, loads, and as itself.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use sgl::{Entity, Id, SaveError, World};

use super::{Arrow, Unit, rows};

/// Declares types that can be saved, loaded and compared.
macro_rules! values {
    ($($item:item)*) => {$(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $item)*};
}

macro_rules! entity {
    ($item:item) => {
        #[sgl::entity]
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        $item
    };
}

fn through_a_save<E>(entities: impl IntoIterator<Item = E>) -> Result<Vec<E>, SaveError>
where
    E: Entity + Serialize + DeserializeOwned,
{
    let mut world = World::new();
    for entity in entities {
        world.spawn(entity);
    }
    let loaded = World::load::<(E,)>(&world.save::<(E,)>()?).unwrap();
    Ok(rows(&loaded).into_iter().map(|(_, row)| row).collect())
}

#[track_caller]
fn is_refused<E: Debug>(result: Result<E, SaveError>, at: &str, because: &str) {
    let Err(SaveError::Unloadable { field, reason, .. }) = result else {
        panic!("{result:?}");
    };
    assert_eq!(field, at);
    assert!(reason.contains(because), "{reason}");
}

#[test]
fn a_field_that_is_written_but_not_read_is_passed_over() {
    values! {
        #[serde(tag = "kind", deny_unknown_fields)]
        struct Lamp { oil: u8 }
        enum Seen {
            Never,
            At {
                #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
                trail: Vec<u8>,
                hour: u8,
            },
        }
    }
    entity! {
        struct Scout {
            #[serde(skip_deserializing)]
            steps: u32,
            lamp: Lamp,
            seen: Seen,
        }
    }
    let scouts = |steps, trail| {
        [Seen::Never, Seen::At { trail, hour: 4 }].map(|seen| {
            let lamp = Lamp { oil: 7 };
            Scout { steps, lamp, seen }
        })
    };
    assert_eq!(
        through_a_save(scouts(9, vec![1])).unwrap(),
        scouts(0, vec![])
    );
}

#[test]
fn bytes_come_back_into_a_vec() {
    fn as_bytes<S: Serializer>(pixels: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(pixels)
    }
    entity! {
        struct Decal {
            #[serde(serialize_with = "as_bytes")]
            pixels: Vec<u8>,
        }
    }
    let decals = || [vec![], vec![0, 200]].map(|pixels| Decal { pixels });
    assert_eq!(through_a_save(decals()).unwrap(), decals());
}

#[test]
fn a_value_that_serde_cannot_read_is_refused() {
    values! {
        struct Vault { coins: i128 }
        enum Door { Shut, #[serde(skip_deserializing)] Ajar }
    }
    entity! { struct Bank { #[serde(flatten)] vault: Vault } }
    entity! { struct House { door: Door } }
    entity! { struct Shed { #[serde(skip_serializing)] tools: u8 } }

    let vault = Vault { coins: 1 };
    let error = through_a_save([Bank { vault }]).unwrap_err().to_string();
    let start = "cannot save field `coins` of `Bank`: it would not load again: ";
    assert!(error.starts_with(start), "{error}");
    let houses = [Door::Shut, Door::Ajar].map(|door| House { door });
    is_refused(
        through_a_save(houses),
        "door.Ajar",
        "writes this variant, but does not read it",
    );
    is_refused(
        through_a_save([Shed { tools: 1 }]),
        "tools",
        "does not write it",
    );
}

#[test]
fn a_value_that_would_come_back_as_another_variant_is_refused() {
    values! {
        #[serde(untagged)]
        enum Mark {
            Unit(Id<Unit>),
            Arrow(Id<Arrow>),
            Spot { x: f32 },
            Area { x: f32, radius: f32 },
            Exact { x: f64 },
        }
    }
    entity! { struct Pin { marks: Vec<Mark> } }
    let pin = |mark| {
        let marks = vec![Mark::Spot { x: 1.0 }, mark];
        [Pin { marks }]
    };

    let unit = Mark::Unit(Id::from_bits(3).unwrap());
    assert_eq!(through_a_save(pin(unit.clone())).unwrap(), pin(unit));
    let arrow = Mark::Arrow(Id::from_bits(3).unwrap());
    is_refused(
        through_a_save(pin(arrow)),
        "marks",
        "as `Arrow`, and would come back as `Unit`",
    );
    let (x, radius) = (0.5, 2.0);
    is_refused(
        through_a_save(pin(Mark::Area { x, radius })),
        "marks.radius",
        "would be lost",
    );
    is_refused(
        through_a_save(pin(Mark::Exact { x: 0.1 })),
        "marks.x",
        "come back as `f32`",
    );
}

#[test]
fn a_new_order_or_a_reset_cache_is_no_reason_to_refuse() {
    values! {
        #[serde(untagged)]
        #[derive(Eq, Hash)]
        enum Tag { Number(u8), Word(String) }
        struct Labels { tags: HashSet<Tag>, counts: HashMap<String, u8> }
    }
    entity! {
        struct Crate {
            #[serde(flatten)]
            labels: Labels,
            #[serde(skip_deserializing)]
            cache: HashMap<String, u8>,
        }
    }
    let counts: HashMap<_, _> = (0..20).map(|n| (format!("{n}"), n)).collect();
    let tags = (0..20)
        .flat_map(|n| [Tag::Number(n), Tag::Word(format!("{n}"))])
        .collect();
    let labels = Labels {
        tags,
        counts: counts.clone(),
    };
    let loaded = through_a_save([Crate {
        labels: labels.clone(),
        cache: counts,
    }])
    .unwrap();
    assert_eq!(
        loaded,
        [Crate {
            labels,
            cache: HashMap::new()
        }]
    );
}
