//! What `diff` says about two worlds.

use serde::{Deserialize, Serialize};
use sgl::glam::Vec2;
use sgl::{Id, SaveError, Strategy, World};

use super::{All, Arrow, Order, Unit, play, recruit, skirmish};

/// The lines for a world of three units against a copy that `change` has changed.
fn lines(change: impl FnOnce(&mut World, [Id<Unit>; 3])) -> Vec<String> {
    let mut ours = World::new();
    let ids = [3, 4, 5].map(|number| {
        let route = [1.0, 2.0, 3.0].map(Vec2::splat).to_vec();
        let (pos, order) = (
            Vec2::ZERO,
            Order::Patrol {
                route,
                laps: Some(2),
            },
        );
        ours.spawn(Unit {
            pos,
            order,
            ..recruit(number)
        })
    });
    let mut theirs = ours.clone();
    change(&mut theirs, ids);
    let differences = ours.diff::<All>(&theirs).unwrap();
    assert_eq!(
        differences.is_empty(),
        ours.checksum::<All>() == theirs.checksum::<All>()
    );
    differences.iter().map(ToString::to_string).collect()
}

#[test]
fn a_difference_has_the_type_the_id_the_path_and_both_values() {
    let found = lines(|world, [first, second, third]| {
        let unit = world.get_mut(first).unwrap();
        (unit.pos.x, *unit.health) = (0.5, f32::NAN);
        unit.pack.insert('k', 1);
        let unit = world.get_mut(second).unwrap();
        unit.pos.x = -0.0;
        if let Order::Patrol { route, laps } = unit.order {
            route.insert(1, Vec2::X);
            *laps = Some(3);
        }
        let unit = world.get_mut(third).unwrap();
        *unit.order = Order::Attack(first);
        unit.name.push('\n');
    });
    let expected = [
        "Unit#1.pos: Vec2(0.0, 0.0) vs Vec2(0.5, 0.0)",
        "Unit#1.health: 2.0 vs NaN",
        "Unit#1.pack['k']: nothing vs 1",
        "Unit#2.order.Patrol.route[1]: nothing vs Vec2(1.0, 0.0)",
        "Unit#2.order.Patrol.laps: 2 vs 3",
        r#"Unit#3.name: "no. 5" vs "no. 5\n""#,
        "Unit#3.order: Patrol { route: [Vec2(1.0, 1.0), Vec2(2.0, 2.0), Vec2(3.0, 3.0)], \
         laps: Some(2) } vs Attack(Unit(1))",
    ];
    assert_eq!(found, expected);
}

#[test]
fn what_a_checksum_takes_as_equal_is_no_difference() {
    let found = lines(|world, [first, ..]| world.get_mut(first).unwrap().pos.y = -0.0);
    assert_eq!(found, [""; 0]);
}

#[test]
fn the_worlds_own_state_and_one_sided_entities_are_reported() {
    let found = lines(|world, _| {
        world.tick(());
        world.force_strategy(Some(Strategy::Scan));
        let (pos, flight) = (Vec2::X, 0.25);
        world.spawn(Arrow { pos, flight });
    });
    let expected = [
        "the world's ticks: 0 vs 1",
        "the world's forced strategy: None vs Some(Scan)",
        "Arrow's next id: 1 vs 2",
        "Arrow#1: nothing vs { pos: Vec2(1.0, 0.0), flight: 0.25 }",
    ];
    assert_eq!(found, expected);
    let found = lines(|world, [first, ..]| drop(world.despawn(first)));
    assert!(
        matches!(&found[..], [only] if only.starts_with("Unit#1: {") && only.ends_with("vs nothing"))
    );
}

#[test]
fn rows_in_another_order_are_explained() {
    let worlds = [[0, 1], [1, 0]].map(|order| {
        let mut world = World::new();
        let ids = [0; 4].map(|number| world.spawn(recruit(number)));
        for at in order {
            world.despawn(ids[at]);
        }
        world
    });
    let found = worlds[0].diff::<All>(&worlds[1]).unwrap();
    assert_eq!(found.len(), 1);
    assert!(
        found[0]
            .to_string()
            .starts_with("Unit's row 0: #4 vs #3 (the same entities")
    );
}

#[test]
fn a_set_in_another_order_is_explained() {
    // Serde writes a set as it writes a list, and a list's order can be chosen.
    #[sgl::entity]
    #[derive(Serialize, Deserialize)]
    struct Guild {
        ranks: Vec<Vec<u8>>,
    }
    let [ours, theirs] = [[1, 2, 3], [3, 1, 2]].map(|members| {
        let mut world = World::new();
        let ranks = vec![vec![9], members.to_vec()];
        world.spawn(Guild { ranks });
        world
    });
    let found = ours.diff::<(Guild,)>(&theirs).unwrap();
    assert_eq!(found.len(), 1);
    let line = found[0].to_string();
    assert!(
        line.starts_with("Guild#1.ranks[1]: [1, 2, 3] vs [3, 1, 2] ("),
        "{line}"
    );
    assert!(line.contains("`HashSet`") && line.contains("`BTreeSet`"));
    assert!(matches!(
        ours.diff::<All>(&theirs),
        Err(SaveError::UnlistedType { .. })
    ));
}

#[test]
fn it_mirrors_when_the_worlds_change_places() {
    let ours = skirmish(20);
    let mut theirs = ours.clone();
    play(&mut theirs, 2);
    let forward = ours.diff::<All>(&theirs).unwrap();
    let backward = theirs.diff::<All>(&ours).unwrap();
    assert!(forward.len() > 10 && forward.len() == backward.len());
    for (a, b) in forward.into_iter().zip(backward) {
        assert_eq!((a.entity, a.id, a.path), (b.entity, b.id, b.path));
        assert_eq!((a.ours, a.theirs), (b.theirs, b.ours));
    }
}
