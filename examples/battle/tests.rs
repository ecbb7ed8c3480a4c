use sgl::glam::Vec2;
use sgl::{Id, World};

use crate::sim::{self, Army, Class, Loot, Unit};

fn recruit(class: Class, rank: u8, x: f32) -> Unit {
    let pos = Vec2::new(x, 0.0);
    Unit {
        army: Army::Blue,
        class,
        rank,
        pos,
        health: 10.0,
        gold: 0,
        order: None,
    }
}

fn all_gold(world: &World) -> u32 {
    let carried = world.columns::<Unit>().gold.iter();
    carried.chain(world.columns::<Loot>().gold).sum()
}

#[test]
fn it_ends_with_a_winner_and_no_gold_is_made_or_lost() {
    for seed in 0..3 {
        let mut world = sim::setup(60, seed);
        while sim::winner(&world).is_none() {
            assert!(world.ticks() < 2000, "seed {seed} has no winner");
            world.tick(sim::steps());
            assert_eq!(all_gold(&world), 60, "seed {seed}, tick {}", world.ticks());
        }
        assert!(
            world.iter::<Unit>().any(|unit| unit.gold > 1),
            "nobody plundered"
        );
    }
}

#[test]
fn loot_goes_to_one_of_its_claimants() {
    let mut world = World::new();
    for x in [0.5, -0.5, 0.0] {
        world.spawn(recruit(Class::Knight, 1, x));
    }
    world.spawn(Loot {
        pos: Vec2::ZERO,
        gold: 7,
        owner: None,
    });
    for _ in 0..4 {
        world.tick(sim::steps());
    }
    assert_eq!(world.columns::<Unit>().gold, [7, 0, 0]);
    assert_eq!(world.len::<Loot>(), 0);
}

#[test]
fn only_the_highest_aura_heals() {
    let health_beside = |ranks: &[u8]| {
        let mut world = World::new();
        let patient: Id<Unit> = world.spawn(recruit(Class::Knight, 1, 0.0));
        for &rank in ranks {
            world.spawn(recruit(Class::Healer, rank, 2.0));
        }
        world.tick(sim::steps());
        world.get(patient).unwrap().health
    };
    assert_eq!(health_beside(&[1, 3, 2, 3]), health_beside(&[3]));
    assert!(health_beside(&[3]) > health_beside(&[2]));
}
