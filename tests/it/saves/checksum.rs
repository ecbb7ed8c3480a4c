//! The checksum is equal for equal worlds, and differs for others.

use std::collections::BTreeSet;

use sgl::glam::Vec2;
use sgl::{Strategy, World};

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
        with_arrow(World::new(), -0.0, 1.0),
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
