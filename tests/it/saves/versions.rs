//! A later version of the game loads an earlier one's save.

use serde::{Deserialize, Serialize};
use sgl::glam::Vec2;
use sgl::{Id, LoadError, LoadOptions, World};

use super::{All, Arrow, Unit, recruit, rows, skirmish};

#[test]
fn the_games_version_is_read_without_its_types_and_is_not_state() {
    let world = skirmish(9);
    for version in [0, 1, u32::MAX] {
        let file = world.save_with_version::<All>(version).unwrap();
        assert_eq!(World::saved_version(&file), Ok(version));
        assert_eq!(
            World::load::<All>(&file).unwrap().diff::<All>(&world),
            Ok(vec![])
        );
        assert_eq!(World::saved_version(&file[..40]), Err(LoadError::CutShort));
    }
}

#[test]
fn removed_fields_load_once_they_are_named_as_the_error_shows() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Task {
        Idle,
        Attack(Id<Soldier>),
        Patrol { laps: Option<f32> },
    }
    #[sgl::entity(name = "Unit")]
    #[derive(Serialize, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Soldier {
        pos: Vec2,
        health: f64,
        order: Task,
    }

    let mut world = World::new();
    for number in 3..6 {
        world.spawn(recruit(number));
    }
    let file = world.save::<All>().unwrap();
    let mut options = LoadOptions::new();
    for (owner, field) in [
        ("Soldier", "name"),
        ("Soldier", "pack"),
        ("Task::Patrol", "route"),
    ] {
        let elsewhere = options.clone().drop_field("Task", field);
        let error = elsewhere.load::<(Soldier,)>(&file).unwrap_err().to_string();
        let line = format!(r#"`LoadOptions::new().drop_field("{owner}", "{field}")`"#);
        assert!(error.ends_with(&line), "{error}");
        options = options.drop_field(owner, field);
    }
    // A field that the type has is read, whether or not it is named.
    let loaded = options
        .drop_field("Soldier", "pos")
        .load::<(Soldier,)>(&file)
        .unwrap();
    let soldiers = loaded.columns::<Soldier>();
    assert_eq!(soldiers.pos, world.columns::<Unit>().pos);
    assert_eq!(soldiers.health, [2.0; 3]);
    let (attack, laps) = (Task::Attack(Id::from_bits(3).unwrap()), Some(-4.0));
    assert_eq!(soldiers.order, [attack, Task::Patrol { laps }, Task::Idle]);
}

#[test]
fn a_removed_type_loads_once_it_is_named_as_the_error_shows() {
    let world = skirmish(20);
    let file = world.save::<All>().unwrap();
    let error = World::load::<(Unit,)>(&file).unwrap_err();
    assert!(matches!(&error, LoadError::UnlistedType { entity, .. } if entity == "Arrow"));
    assert!(
        error
            .to_string()
            .ends_with(r#"`LoadOptions::new().drop_entity("Arrow")`"#)
    );

    let options = LoadOptions::new().drop_entity("Arrow");
    let loaded = options.load::<(Unit,)>(&file).unwrap();
    assert_eq!(rows::<Unit>(&loaded), rows::<Unit>(&world));
    assert!(loaded.save::<(Unit,)>().is_ok());
}

#[test]
fn a_removed_type_needs_no_naming_if_neither_an_entity_nor_an_id_is_left() {
    #[sgl::entity]
    #[derive(Serialize, Deserialize)]
    struct Quiver {
        last_shot: Option<Id<Arrow>>,
    }

    let mut world = World::new();
    let (pos, flight) = (Vec2::ZERO, 0.0);
    let arrow = world.spawn(Arrow { pos, flight });
    world.despawn(arrow);
    let quiver = world.spawn(Quiver { last_shot: None });
    let without_arrows =
        |world: &World| World::load::<(Quiver,)>(&world.save::<(Quiver, Arrow)>().unwrap());
    assert_eq!(without_arrows(&world).unwrap().ids(), [quiver]);

    *world.get_mut(quiver).unwrap().last_shot = Some(arrow);
    assert!(matches!(
        without_arrows(&world),
        Err(LoadError::UnlistedType { .. })
    ));
}
