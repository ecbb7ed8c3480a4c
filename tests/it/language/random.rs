//! What a draw depends on, and what it does not.

use std::collections::{BTreeMap, BTreeSet};

use sgl::{Id, Step, World, sgl};

use crate::support::{
    SCAN_PRUNE, UP_TO_AGGREGATE, assert_events, assert_panics, forced_then_free, on_threads,
};

#[sgl::entity]
struct Die {
    place: i32,
}

#[sgl::entity]
struct Coin {
    place: i32,
}

sgl! {
    script roll() for (Die, Coin) {
        world.emit(world.random::<u64>());
    }

    script other_roll() for Die {
        world.emit(world.random::<u64>());
    }

    script lone_roll() {
        world.emit(world.random::<u64>());
    }

    action toss() {
        world.emit(world.random::<u64>());
    }

    script everywhere() for Die {
        world.emit(world.random::<u64>());
        world.emit(world.random::<u64>());
        do toss();
        do toss();
        for _ in [0, 0] {
            world.emit(world.random::<u64>());
            for _ in 0..2 {
                world.emit(world.random::<u64>());
                do toss();
            }
        }
        for _u in (Die, Coin) {
            world.emit(world.random::<u64>());
        }
    }

    update shake(times: u32) for Die {
        for _ in 0..times {
            world.emit(world.random::<u64>());
        }
    }
}

fn dice(seed: u64, count: i32) -> World {
    let mut world = World::with_seed(seed);
    for place in 0..count {
        world.spawn(Die { place });
    }
    world
}

fn draws(world: &World, step: impl Step) -> Vec<u64> {
    world.clone().tick(step).events().to_vec()
}

#[test]
fn every_ingredient_changes_the_draw() {
    let mut all = Vec::new();
    for seed in 0..3 {
        let mut world = dice(seed, 3);
        world.spawn(Coin { place: 0 });
        for _ in 0..3 {
            let steps = (
                roll(),
                roll(),
                other_roll(),
                lone_roll(),
                lone_roll(),
                everywhere(),
                shake(3),
                shake(3),
            );
            all.extend_from_slice(world.tick(steps).events::<u64>());
        }
    }
    assert_eq!(all.len(), 9 * (4 + 4 + 3 + 2 + 3 * 18 + 18));
    assert_eq!(BTreeSet::from_iter(&all).len(), all.len());
}

#[test]
fn a_new_world_has_seed_zero() {
    assert_eq!(
        draws(&World::new(), lone_roll()),
        draws(&World::with_seed(0), lone_roll())
    );
    assert_eq!(
        draws(&World::default(), lone_roll()),
        draws(&World::with_seed(0), lone_roll())
    );
}

#[test]
fn other_steps_do_not_change_a_draw() {
    let world = dice(4, 5);
    let alone = [
        draws(&world, lone_roll()),
        draws(&world, other_roll()),
        draws(&world, roll()),
        draws(&world, shake(2)),
    ];
    assert_eq!(
        draws(
            &world,
            (shake(2), lone_roll(), vec![other_roll()], Some(roll()))
        ),
        alone.concat()
    );
}

#[test]
fn other_entities_rows_and_threads_do_not_change_a_draw() {
    let few = dice(4, 10);
    let mut many = dice(4, 20_000);
    many.despawn(few.ids::<Die>()[0]);
    for threads in [1, 3] {
        on_threads(threads, || {
            assert_eq!(
                draws(&many, other_roll())[..9],
                draws(&few, other_roll())[1..]
            );
            assert_eq!(draws(&many, shake(2))[..18], draws(&few, shake(2))[2..]);
        });
    }
}

#[test]
fn a_script_numbers_its_draws_by_place_and_an_update_by_count() {
    sgl! {
        script maybe(both: bool) for Die {
            if both {
                world.emit(world.random::<u64>());
            }
            world.emit(world.random::<u64>());
        }

        update maybe_later(both: bool) for Die {
            if both {
                world.emit(world.random::<u64>());
            }
            world.emit(world.random::<u64>());
        }
    }
    let world = dice(1, 1);
    assert_eq!(
        draws(&world, maybe(false))[0],
        draws(&world, maybe(true))[1]
    );
    assert_eq!(
        draws(&world, maybe_later(false))[0],
        draws(&world, maybe_later(true))[0]
    );
}

sgl! {
    script per_pair(reach: i32) for Die {
        for u in Die {
            if (u.place - self.place).abs() <= reach {
                world.emit(((self.id(), u.id()), world.random::<u32>()));
            }
        }
    }

    script total_per_asker(reach: i32) for Die {
        accum total: u32 with sum over u in Die {
            if (u.place - self.place).abs() <= reach && world.random::<f32>() < 0.5 {
                total <- world.random_range(0..1000_u32);
            }
        }
        world.emit(total);
    }

    script coin_per_pair() for Die {
        accum heads: u32 with sum over _u in Die {
            if world.random::<bool>() {
                heads <- 1;
            }
        }
        world.emit(heads);
    }
}

#[test]
fn a_draw_in_a_loop_follows_the_element_whatever_the_plan() {
    type Draw = ((Id<Die>, Id<Die>), u32);
    let mut world = dice(8, 100);
    let all = BTreeMap::from_iter(
        world
            .clone()
            .tick(per_pair(100))
            .events::<Draw>()
            .iter()
            .copied(),
    );
    world.despawn(world.ids::<Die>()[3]);
    let near = |&((a, b), _): &Draw| {
        world
            .get(a)
            .zip(world.get(b))
            .is_some_and(|(a, b)| (a.place - b.place).abs() <= 2)
    };
    let expected: Vec<Draw> = all.into_iter().filter(near).collect();
    assert_events(&world, SCAN_PRUNE, || per_pair(2), &expected);
}

#[test]
fn a_draw_is_never_taken_for_a_filter_or_a_precombined_value() {
    let results = forced_then_free(UP_TO_AGGREGATE).map(|strategy| {
        let mut world = dice(8, 100);
        world.force_strategy(strategy);
        world
            .tick((total_per_asker(20), coin_per_pair()))
            .events::<u32>()
            .to_vec()
    });
    let results: Vec<_> = results.collect();
    assert!(results.iter().all(|result| *result == results[0]));
    let heads = &results[0][100..];
    assert!(
        heads.iter().all(|heads| (25..75).contains(heads)) && BTreeSet::from_iter(heads).len() > 10
    );
}

#[test]
fn draws_fill_their_ranges_evenly() {
    sgl! {
        script buckets() for Die {
            let narrow = world.random_range(1.0..1.0_f32.next_up());
            assert_eq!(narrow, 1.0, "the end is excluded");
            assert_eq!(world.random_range(i64::MAX..=i64::MAX), i64::MAX);
            world.emit([
                (world.random::<f32>() * 4.0).floor() as i64,
                (world.random::<f64>() * 4.0).floor() as i64,
                i64::from(world.random::<u8>() % 4),
                (world.random::<i64>() >> 62) + 2,
                i64::from(world.random::<bool>()) * 2 + i64::from(world.random::<bool>()),
                world.random_range(-2..2) + 2,
                world.random_range(1..=4_usize) as i64 - 1,
                i64::from(world.random_range(i8::MIN..=i8::MAX) >> 6) + 2,
                (world.random_range(0..=u64::MAX) >> 62) as i64,
                (world.random_range(0..3_u64 << 62) / (3 << 60)) as i64,
                world.random_range(-2.0..2.0_f32).floor() as i64 + 2,
                (world.random_range(f64::MIN..f64::MAX) / f64::MAX * 2.0).floor() as i64 + 2,
            ]);
        }
    }
    let outcome = dice(0, 4000).tick(buckets());
    for draw in 0..12 {
        let count = |bucket| {
            outcome
                .events::<[i64; 12]>()
                .iter()
                .filter(|buckets| buckets[draw] == bucket)
                .count()
        };
        let counts = [0, 1, 2, 3].map(count);
        assert_eq!(
            counts.iter().sum::<usize>(),
            4000,
            "draw {draw} left its range"
        );
        assert!(
            counts.iter().all(|count| (880..1120).contains(count)),
            "draw {draw}: {counts:?}"
        );
    }
}

#[test]
fn an_empty_range_panics() {
    sgl! {
        script integer(end: i32) {
            world.emit(world.random_range(0..end));
        }

        script float(end: f32) {
            world.emit(world.random_range(0.0..end));
        }
    }
    assert_panics(&["range"], || World::new().tick(integer(0)));
    assert_panics(&["range"], || World::new().tick(float(-1.0)));
    assert_panics(&["range"], || World::new().tick(float(f32::NAN)));
}
