use std::mem::discriminant;

use sgl::World;
use sgl::glam::Vec2;

use crate::sim::boss::Fight;
use crate::sim::trade::Ware;
use crate::sim::weapons::{self, Ammo};
use crate::sim::{
    self, Boss, Ending, Entities, Gem, Grunt, Input, Player, Shop, Shot, Tank, Turret,
};
use crate::{PLAYERS, autopilot};

fn play(world: &mut World, ticks: u32) -> u64 {
    for _ in 0..ticks {
        world.tick(sim::steps(&autopilot::inputs(world, PLAYERS)));
    }
    world.checksum::<Entities>().unwrap()
}

/// The map and the shops, with no horde.
fn arena(players: &[Vec2], gold: u32) -> World {
    let mut world = sim::setup(0, 0, 1);
    for (seat, &pos) in players.iter().enumerate() {
        world.spawn(Player {
            gold,
            ..Player::new(seat, pos)
        });
    }
    world
}

#[test]
fn a_rollback_or_a_reload_at_each_wait_of_the_boss_plays_on_alike() {
    let mut world = sim::setup(PLAYERS, 60, 1);
    let mut tried = Vec::new();
    while sim::ending(&world).is_none() {
        assert!(world.ticks() < 2000, "the fight does not end");
        world.tick(sim::steps(&autopilot::inputs(&world, PLAYERS)));
        let Some(plan) = world.columns::<Boss>().plan.first() else {
            continue;
        };
        if discriminant(plan) == discriminant(&Fight::default())
            || tried.contains(&discriminant(plan))
        {
            continue;
        }
        tried.push(discriminant(plan));
        let (snapshot, save) = (world.clone(), world.save::<Entities>().unwrap());
        let expected = play(&mut snapshot.clone(), 30);

        let mut reloaded = World::load::<Entities>(&save).unwrap();
        assert_eq!(play(&mut reloaded, 30), expected);

        // A wrong guess at the inputs, as a peer might make.
        world.tick(sim::steps(&[]));
        assert_ne!(play(&mut world, 29), expected);
        world.clone_from(&snapshot);
        assert_eq!(play(&mut world, 30), expected);
        world.clone_from(&snapshot);
    }
    assert_eq!(sim::ending(&world), Some(Ending::Victory));
    assert_eq!(tried.len(), 6);
}

#[test]
fn a_gem_goes_to_the_nearest_player_alone() {
    let mut world = arena(&[Vec2::X * 0.8, Vec2::X * -0.3, Vec2::Y * 0.5], 0);
    world.spawn(Gem::new(Vec2::ZERO));
    world.tick(sim::steps(&[]));
    assert_eq!(world.columns::<Player>().gold, [0, 1, 0]);
    assert_eq!(world.len::<Gem>(), 0);
}

#[test]
fn the_last_tank_has_one_buyer_and_goes_with_its_driver() {
    let mut world = arena(&[Vec2::ZERO; 2], 7);
    world.spawn(Shop {
        pos: Vec2::ZERO,
        ware: Ware::Tank,
        price: 5,
        stock: 1,
    });
    world.tick(sim::steps(
        &[Input {
            heading: Vec2::ZERO,
            buy: true,
        }; 2],
    ));
    let driver = world.single::<Tank>().driver;
    assert_eq!(world.get(driver).unwrap().gold, 2);
    assert_eq!(world.columns::<Player>().gold.iter().sum::<u32>(), 9);
    assert_eq!(world.len::<Turret>(), 4);

    *world.get_mut(driver).unwrap().health = -1.0;
    world.tick(sim::steps(&[]));
    assert_eq!((world.len::<Tank>(), world.len::<Turret>()), (0, 0));
}

#[test]
fn shots_hit_the_first_that_they_pass_once_and_their_statuses_stack() {
    let mut world = arena(&[], 0);
    // Listed from the furthest. No tick ends with a shot on the nearest of them.
    for x in [3.1, 3.0, 2.9, 1.5, 0.75] {
        world.spawn(Grunt {
            health: 9.0,
            ..Grunt::new(Vec2::new(x, 0.1), 0.0)
        });
    }
    for _ in 0..2 {
        world.spawn(Shot::new(Vec2::ZERO, Vec2::X, Ammo::Frost));
    }
    while world.len::<Shot>() > 0 {
        world.tick((weapons::strike(), weapons::fly(), sim::horde::suffer()));
    }
    assert_eq!(world.columns::<Grunt>().health, [9.0, 7.0, 7.0, 7.0, 7.0]);
    let chilled = world
        .iter::<Grunt>()
        .map(|grunt| grunt.statuses.chilled.round());
    assert!(chilled.eq([0.0, 4.0, 4.0, 4.0, 4.0]));
}
