//! `save`, `load`, `checksum` and `diff` of whole worlds.

mod checksum;
mod damage;
mod diff;
mod format;
mod memory_limit;
mod read_back;
mod types;
mod versions;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sgl::glam::Vec2;
use sgl::{Id, SaveError, Strategy, World, sgl};

#[sgl::entity]
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Unit {
    name: String,
    pos: Vec2,
    health: f32,
    order: Order,
    pack: BTreeMap<char, usize>,

    #[effect(sum)]
    damage: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Order {
    #[default]
    Idle,
    Attack(Id<Unit>),
    Patrol {
        route: Vec<Vec2>,
        laps: Option<i16>,
    },
}

#[sgl::entity]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Arrow {
    pos: Vec2,
    flight: f64,
}

type All = (Unit, Arrow);

sgl! {
    script shoot() for Unit {
        if world.random::<f32>() < 0.3 {
            let spread = Vec2::new(world.random_range(-9.0..9.0), world.random_range(-9.0..9.0));
            world.spawn(Arrow {
                pos: self.pos + spread,
                flight: world.random(),
            });
        }
    }

    script land() for Arrow {
        for unit in Unit {
            if self.pos.distance(unit.pos) < 3.0 {
                unit.damage <- self.flight as f32;
            }
        }
    }

    update fall() for Arrow {
        self.flight -= 0.3;
        if self.flight < 0.0 {
            world.despawn(self.id());
        }
    }

    update suffer() for Unit {
        self.health -= self.damage;
        if self.health < 0.0 {
            world.despawn(self.id());
            world.spawn(recruit(world.random()));
        }
    }
}

fn recruit(number: u8) -> Unit {
    let pos = Vec2::new((number % 5).into(), (number % 7).into()) * 3.1;
    Unit {
        name: format!("no. {number}"),
        pos,
        health: 2.0,
        order: match (number % 3, Id::from_bits(number.into())) {
            (0, Some(enemy)) => Order::Attack(enemy),
            (1, _) => Order::Patrol {
                route: vec![pos, -pos],
                laps: Some(-i16::from(number)),
            },
            _ => Order::Idle,
        },
        pack: [('é', number.into())].into(),
    }
}

fn play(world: &mut World, ticks: u32) {
    for _ in 0..ticks {
        world.tick((shoot(), land(), fall(), suffer()));
    }
}

fn skirmish(units: u8) -> World {
    let mut world = World::with_seed(11);
    for number in 0..units {
        world.spawn(recruit(number));
    }
    play(&mut world, 30);
    assert!(world.len::<Arrow>() > 0);
    world
}

fn reloaded(world: &World) -> World {
    World::load::<All>(&world.save::<All>().unwrap()).unwrap()
}

fn rows<E: sgl::Entity>(world: &World) -> Vec<(Id<E>, E)> {
    world
        .iter::<E>()
        .map(|row| (row.id(), row.cloned()))
        .collect()
}

#[track_caller]
fn assert_same(a: &World, b: &World) {
    assert_eq!(a.ticks(), b.ticks());
    assert_eq!(rows::<Unit>(a), rows::<Unit>(b));
    assert_eq!(rows::<Arrow>(a), rows::<Arrow>(b));
}

#[test]
fn a_loaded_world_goes_on_as_the_saved_one_does() {
    let mut world = skirmish(60);
    world.despawn(world.ids::<Unit>()[3]);
    let mut loaded = reloaded(&world);
    assert_same(&world, &loaded);

    let veterans = world.ids::<Unit>().to_vec();
    play(&mut world, 50);
    play(&mut loaded, 50);
    assert_same(&world, &loaded);
    assert!(world.ids::<Unit>().iter().any(|id| !veterans.contains(id)));
}

#[test]
fn after_many_despawns_the_same_ids_come_and_stale_ones_stay_stale() {
    for survivors in [0, 1, 10] {
        let mut world = World::new();
        let ids: Vec<_> = (0..5_000).map(|_| world.spawn(Unit::default())).collect();
        let alive = |index: usize| index % 400 == 7 && index / 400 < survivors;
        for (_, &id) in ids.iter().enumerate().filter(|&(index, _)| !alive(index)) {
            world.despawn(id);
        }
        let mut loaded = reloaded(&world);
        for _ in 0..100 {
            assert_eq!(loaded.spawn(Unit::default()), world.spawn(Unit::default()));
        }
        for (index, &id) in ids.iter().enumerate() {
            assert_eq!(loaded.contains(id), alive(index));
        }
        assert_same(&world, &loaded);
    }
}

#[test]
fn floats_keep_their_bits() {
    let signalling = (
        f32::from_bits(0x7f80_0001),
        f64::from_bits(0xfff0 << 48 | 5),
    );
    let floats = [
        (-0.0, -0.0),
        (f32::from_bits(1), f64::from_bits(1)),
        (f32::INFINITY, f64::NEG_INFINITY),
        (0.1 + 0.2, 0.1 + 0.2),
        (-f32::NAN, f64::NAN),
        signalling,
    ];
    let mut world = World::new();
    for (x, flight) in floats {
        let pos = Vec2::splat(x);
        world.spawn(Arrow { pos, flight });
    }
    let loaded = rows::<Arrow>(&reloaded(&world));
    assert_eq!(loaded.len(), floats.len());
    for ((_, arrow), (x, flight)) in loaded.iter().zip(floats) {
        assert_eq!(arrow.pos.y.to_bits(), x.to_bits());
        assert_eq!(arrow.flight.to_bits(), flight.to_bits());
    }
}

#[test]
fn a_forced_strategy_is_kept() {
    sgl! {
        script look() for Unit {
            accum crowd: u32 with sum over other in Unit {
                if self.pos.distance(other.pos) < 3.0 {
                    crowd <- 1;
                }
            }
            accum nearest with argmin over arrow in Arrow {
                nearest <- arrow.id() by self.pos.distance(arrow.pos);
            }
            world.emit((crowd, nearest));
        }
    }
    for (strategy, applies_to) in [
        (Strategy::Scan, 0),
        (Strategy::Prune, 0),
        (Strategy::Aggregate, 0),
        (Strategy::Nearest, 1),
    ] {
        let mut world = skirmish(20);
        world.force_strategy(Some(strategy));
        let outcome = reloaded(&world).query(look());
        assert_eq!(outcome.plan().loops()[applies_to].strategy, strategy);
    }
}

#[test]
fn a_world_that_a_panic_left_half_changed_is_refused_until_it_is_restored() {
    sgl! {
        update crash() for Unit {
            self.health = 0.0;
            assert!(self.health > 0.0, "on purpose");
        }
    }
    let snapshot = skirmish(20);
    let mut world = snapshot.clone();
    let tick = std::panic::AssertUnwindSafe(|| world.tick(crash()));
    assert!(std::panic::catch_unwind(tick).is_err());
    assert_eq!(world.save::<All>(), Err(SaveError::Poisoned));
    assert_eq!(world.checksum::<All>(), Err(SaveError::Poisoned));
    world.clone_from(&snapshot);
    assert_same(&reloaded(&world), &snapshot);
}
