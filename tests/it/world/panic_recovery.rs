//! What a panic leaves behind.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sgl::{Id, World, sgl};

use crate::support::{assert_panics, on_threads, world_of};

#[sgl::entity]
struct Tank {
    serial: u32,
    armour: i32,
    foe: Option<Id<Tank>>,
    #[effect(sum)]
    dents: i32,
    #[effect(collect)]
    shells: Vec<u32>,
    #[effect(min)]
    chill: Option<f32>,
}

#[sgl::entity]
struct Bunker {
    #[effect(sum)]
    dents: i32,
}

sgl! {
    script fire() for Tank {
        self.foe.dents <- 1;
        self.foe.shells <- self.serial;
        world.emit(self.serial);
        if self.serial == 1 {
            world.despawn(self.id());
            world.spawn(Tank {
                serial: world.random(),
                armour: 0,
                foe: None,
            });
        }
    }

    script jam(serial: u32) for Tank {
        assert!(self.serial != serial, "tank {serial} jammed");
    }

    update absorb() for Tank {
        self.armour -= self.dents + self.shells.len() as i32;
    }

    update absorb_dents() for Tank {
        self.armour -= self.dents;
    }

    update explode(serial: u32) for Tank {
        self.armour = 0;
        assert!(self.serial != serial, "tank {serial} exploded");
    }

    script dent(id: Option<Id<Tank>>, depth: i32) {
        id.dents <- depth;
    }

    script freeze(by: f32) for Tank {
        self.chill <- by;
    }

    update thaw(really: bool) for Tank {
        if really {
            assert!(self.chill.is_some());
        }
    }

    script dent_bunkers() {
        for bunker in Bunker {
            bunker.dents <- 1;
        }
    }

    update patch() for Bunker {
        world.emit(self.dents);
    }
}

fn tanks(count: u32) -> World {
    let mut world = World::new();
    let mut foe = None;
    for serial in 0..count {
        foe = Some(world.spawn(Tank {
            serial,
            armour: 100,
            foe,
        }));
    }
    world
}

fn state(world: &World) -> (u64, Vec<(Id<Tank>, u32, i32)>) {
    (
        world.ticks(),
        world
            .iter::<Tank>()
            .map(|tank| (tank.id(), tank.serial, tank.armour))
            .collect(),
    )
}

/// Checks that the world is, and goes on, as one in which `fail` never happened.
#[track_caller]
fn assert_leaves_no_trace(count: u32, words: &[&str], fail: impl FnOnce(&mut World)) {
    let (mut world, mut untouched) = (tanks(count), tanks(count));
    assert_panics(words, || fail(&mut world));
    assert_eq!(state(&world), state(&untouched));
    let [outcome, expected] =
        [&mut world, &mut untouched].map(|world| world.tick((fire(), absorb())));
    assert_eq!(outcome.events::<u32>(), expected.events::<u32>());
    assert_eq!(state(&world), state(&untouched));
}

#[test]
fn a_script_panic_reaches_the_caller_and_changes_nothing() {
    for (count, threads) in [(5, 1), (6000, 1), (6000, 3)] {
        on_threads(threads, || {
            assert_leaves_no_trace(count, &["jammed"], |world| {
                drop(world.tick((absorb(), fire(), jam(count - 2))))
            });
        });
    }
}

#[test]
fn a_lost_effect_is_named_and_changes_nothing() {
    for count in [5, 6000] {
        on_threads(3, || {
            assert_leaves_no_trace(count, &["shells", "Tank"], |world| {
                drop(world.tick((fire(), absorb_dents())))
            });
        });
    }
}

#[test]
fn an_effect_is_lost_even_if_its_value_is_that_of_nothing_sent() {
    assert_leaves_no_trace(3, &["dents", "Tank"], |world| {
        drop(world.tick(dent(Some(world.ids()[0]), 0)))
    });
    assert_leaves_no_trace(3, &["chill", "Tank"], |world| {
        drop(world.tick(freeze(f32::NAN)))
    });
}

#[test]
fn an_update_of_another_type_does_not_save_an_effect() {
    let mut world = tanks(2);
    world.spawn(Bunker {});
    assert_panics(&["dents", "Bunker"], || {
        world.tick((dent_bunkers(), absorb()))
    });
    assert_eq!(world.tick((dent_bunkers(), patch())).events::<i32>(), [1]);
}

#[test]
fn an_absent_update_does_not_save_an_effect() {
    assert_leaves_no_trace(2, &["chill"], |world| {
        drop(world.tick((freeze(1.0), Some(thaw(true)).filter(|_| false))))
    });
}

#[test]
fn nothing_is_lost_if_it_reached_no_one_or_an_update_mentions_it() {
    let mut world = tanks(2);
    let dead = world.ids::<Tank>()[0];
    world.despawn(dead);
    world.tick((dent(None, 1), dent(Some(dead), 1), dent_bunkers()));
    world.tick((freeze(1.0), thaw(false)));
    assert_eq!(world.ticks(), 2);
}

#[track_caller]
fn assert_refused(world: &mut World) {
    for _ in 0..2 {
        assert_panics(&["panic", "clone_from"], || world.tick(()));
    }
}

#[test]
fn an_update_panic_leaves_a_readable_world_that_refuses_to_tick() {
    for count in [5, 40_000] {
        let mut world = tanks(count);
        let snapshot = world.clone();
        assert_panics(&["exploded"], || {
            on_threads(3, || world.tick((fire(), absorb(), explode(3))))
        });
        assert_eq!(world.iter::<Tank>().count(), world.len::<Tank>());
        assert_eq!(world.get(snapshot.ids::<Tank>()[3]).unwrap().armour, 0);
        assert_refused(&mut world);
        assert_refused(&mut world.clone());

        world.clone_from(&snapshot);
        let mut expected = snapshot.clone();
        world.tick((fire(), absorb()));
        expected.tick((fire(), absorb()));
        assert_eq!(state(&world), state(&expected));
    }
}

#[test]
fn restoring_from_a_broken_world_copies_the_refusal() {
    let mut broken = tanks(5);
    assert_panics(&["exploded"], || broken.tick(explode(3)));
    let mut world = tanks(5);
    world.clone_from(&broken);
    assert_refused(&mut world);
}

/// Panics once, when it is next dropped or cloned after being armed.
#[derive(Default)]
struct Fuse(Arc<AtomicBool>);

impl Fuse {
    fn trip(&self) {
        assert!(!self.0.swap(false, Ordering::Relaxed), "the fuse blew");
    }
}

impl Clone for Fuse {
    fn clone(&self) -> Self {
        self.trip();
        Self(self.0.clone())
    }
}

impl Drop for Fuse {
    fn drop(&mut self) {
        self.trip();
    }
}

#[sgl::entity]
struct Mine {
    before: String,
    fuse: Fuse,
    after: String,
}

sgl! {
    script sweep() for Mine {
        world.despawn(self.id());
    }
}

fn mines(count: usize, armed: &Arc<AtomicBool>) -> World {
    world_of((0..count).map(|n| Mine {
        before: n.to_string(),
        fuse: Fuse(armed.clone()),
        after: n.to_string(),
    }))
}

#[track_caller]
fn assert_readable(world: &World) {
    let columns = world.columns::<Mine>();
    assert_eq!(
        [
            columns.before.len(),
            columns.fuse.len(),
            columns.after.len()
        ],
        [world.len::<Mine>(); 3]
    );
    for mine in world.iter::<Mine>() {
        assert!(!mine.before.is_empty() && !mine.after.is_empty());
        assert!(world.get(mine.id()) == Some(mine));
    }
}

#[test]
fn a_panic_in_drop_leaves_a_readable_world_that_refuses_to_tick() {
    let armed = Arc::default();
    let mut world = mines(4, &armed);
    armed.store(true, Ordering::Relaxed);
    assert_panics(&["the fuse blew"], || world.tick(sweep()));
    assert_readable(&world);
    assert_refused(&mut world);
}

#[test]
fn a_panic_in_clone_from_leaves_a_readable_world_until_it_is_restored() {
    for (count, snapshot_count) in [(2, 9), (9, 2), (0, 3)] {
        let armed = Arc::default();
        let (mut world, snapshot) = (mines(count, &Arc::default()), mines(snapshot_count, &armed));
        armed.store(true, Ordering::Relaxed);
        assert_panics(&["the fuse blew"], || world.clone_from(&snapshot));
        assert_readable(&world);
        assert_refused(&mut world);

        world.clone_from(&snapshot);
        assert_eq!(
            world.tick(sweep()).despawned::<Mine>().len(),
            snapshot_count
        );
    }
}
