//! The list of types, and types that have changed since the save.

use serde::{Deserialize, Serialize, Serializer};
use sgl::glam::Vec2;
use sgl::{Id, LoadError, SaveError, World};

use super::{All, Arrow, Unit, assert_same, rows, skirmish};

#[test]
fn a_type_that_is_left_out_of_a_save_is_named_even_when_none_is_alive() {
    let mut world = skirmish(20);
    for id in world.ids::<Arrow>().to_vec() {
        world.despawn(id);
    }
    let error = world.save::<(Unit,)>().unwrap_err();
    assert!(matches!(
        error,
        SaveError::UnlistedType {
            entity: "Arrow",
            ..
        }
    ));
    assert!(error.to_string().contains("`Arrow`"));
    assert_eq!(world.checksum::<(Unit,)>(), Err(error));
}

#[test]
fn lists_nest_and_may_hold_types_that_the_save_lacks() {
    #[sgl::entity]
    #[derive(Serialize, Deserialize)]
    struct Flag {}

    let world = skirmish(20);
    let mut loaded =
        World::load::<((Flag, Arrow), (Unit,))>(&world.save::<All>().unwrap()).unwrap();
    assert_same(&loaded, &world);

    let flag = loaded.spawn(Flag {});
    let loaded = World::load::<(All, Flag)>(&loaded.save::<(All, Flag)>().unwrap()).unwrap();
    assert_eq!(loaded.ids::<Flag>(), [flag]);
}

#[test]
fn a_renamed_struct_with_reordered_and_added_fields_loads() {
    #[sgl::entity(name = "Arrow")]
    #[derive(Serialize, Deserialize)]
    struct Bolt {
        #[serde(default)]
        burning: bool,
        flight: f64,
        pos: Vec2,
    }

    let world = skirmish(20);
    let loaded = World::load::<(Unit, Bolt)>(&world.save::<All>().unwrap()).unwrap();
    assert_eq!(loaded.len::<Bolt>(), world.len::<Arrow>());
    for ((id, bolt), (old_id, arrow)) in rows::<Bolt>(&loaded).iter().zip(rows::<Arrow>(&world)) {
        assert_eq!(id.to_bits(), old_id.to_bits());
        assert_eq!((bolt.pos, bolt.flight), (arrow.pos, arrow.flight));
        assert!(!bolt.burning);
    }

    // The name is all that a save knows, so two types cannot share one.
    let error = world.save::<(Unit, Arrow, Bolt)>().unwrap_err();
    assert!(matches!(
        error,
        SaveError::DuplicateName {
            entity: "Arrow",
            ..
        }
    ));
    let error = World::load::<(Unit, Arrow, Bolt)>(&world.save::<All>().unwrap()).unwrap_err();
    assert!(matches!(
        error,
        LoadError::DuplicateName {
            entity: "Arrow",
            ..
        }
    ));
    let error = world.save::<(Unit, Bolt)>().unwrap_err();
    assert!(matches!(
        error,
        SaveError::UnlistedType {
            entity: "Arrow",
            ..
        }
    ));
}

#[test]
fn a_field_that_cannot_be_matched_is_named_with_its_type() {
    #[sgl::entity(name = "Arrow")]
    #[derive(Serialize, Deserialize)]
    struct Narrowed {
        pos: Vec2,
        flight: f32,
    }
    #[sgl::entity(name = "Arrow")]
    #[derive(Serialize, Deserialize)]
    struct Grounded {
        pos: Vec2,
    }

    let file = skirmish(20).save::<All>().unwrap();
    let error = World::load::<(Unit, Narrowed)>(&file).unwrap_err();
    let start = "cannot load field `flight` of `Arrow`: it was saved as `f64`, but its type is now \
                 `f32`, which cannot hold 0.";
    assert!(error.to_string().starts_with(start), "{error}");
    let error = World::load::<(Unit, Grounded)>(&file).unwrap_err();
    assert!(
        matches!(error, LoadError::Mismatch { entity: "Arrow", field, .. } if field == "flight")
    );
}

#[test]
fn an_id_does_not_load_as_an_id_of_another_type() {
    #[sgl::entity(name = "Marker")]
    #[derive(Serialize, Deserialize)]
    struct Before {
        on: Id<Unit>,
    }
    #[sgl::entity(name = "Marker")]
    #[derive(Serialize, Deserialize)]
    struct After {
        on: Id<Arrow>,
    }

    let mut world = World::new();
    let on = world.spawn(Unit::default());
    world.spawn(Before { on });
    let file = world.save::<(Unit, Before)>().unwrap();
    assert_eq!(
        World::load::<(Unit, After)>(&file).unwrap_err().to_string(),
        "cannot load field `on` of `Marker`: it was saved as `Unit`, but its type is now `Arrow`"
    );
}

#[test]
fn in_other_formats_an_id_is_its_bits() {
    let id = Id::<Unit>::from_bits(42).unwrap();
    assert_eq!(serde_json::to_string(&id).unwrap(), "42");
    assert_eq!(serde_json::from_str::<Id<Unit>>("42").unwrap(), id);
    assert!(serde_json::from_str::<Id<Unit>>("0").is_err());
}

#[test]
fn a_value_that_refuses_to_be_saved_is_named() {
    fn refuse<S: Serializer>(_: &u8, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom("it is still open"))
    }
    #[sgl::entity]
    #[derive(Serialize, Deserialize)]
    struct Radio {
        #[serde(serialize_with = "refuse")]
        channel: u8,
    }

    let mut world = World::new();
    world.spawn(Radio { channel: 1 });
    let error = world.save::<(Radio,)>().unwrap_err();
    assert_eq!(
        error.to_string(),
        "cannot save field `channel` of `Radio`: it is still open"
    );
    assert_eq!(world.checksum::<(Radio,)>(), Err(error));
}
