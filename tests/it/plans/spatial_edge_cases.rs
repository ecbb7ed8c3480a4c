//! Cases that have broken other spatial indexes.

use sgl::glam::{IVec2, Vec2};
use sgl::{Id, Strategy, Torus, World, sgl};

use crate::support::{
    EVERY_STRATEGY, Rng, SCAN_NEAREST, UP_TO_AGGREGATE, assert_events, forced_then_free, only_loop,
    tick_by, world_of,
};

#[sgl::entity]
struct Dot {
    pos: Vec2,
    radius: f32,
    serial: u32,
}

fn dots(positions: impl IntoIterator<Item = Vec2>) -> World {
    world_of(positions.into_iter().zip(0..).map(|(pos, serial)| Dot {
        pos,
        radius: 1.0,
        serial,
    }))
}

sgl! {
    script others_within(range: f32, every: u32) for Dot {
        if self.serial.is_multiple_of(every) {
            accum n: u32 with sum over u in Dot {
                if u != self && self.pos.distance(u.pos) < range {
                    n <- 1;
                }
            }
            world.emit(n);
        }
    }

    script others_not_beyond(range: f32) for Dot {
        accum n: u32 with sum over u in Dot {
            if u == self || self.pos.distance(u.pos) > range {
                continue;
            }
            n <- 1;
        }
        world.emit(n);
    }

    script six_nearest() for Dot {
        accum nearest with smallest(6) over u in Dot {
            if u != self && u.serial != 2 {
                nearest <- u.serial by self.pos.distance(u.pos);
            }
        }
        world.emit(nearest);
    }

    script nearest_to(at: Vec2) {
        accum nearest with argmin over u in Dot {
            nearest <- u.id() by at.distance_squared(u.pos);
        }
        world.emit(nearest);
    }

    script touching(range: f32) for Dot {
        accum widest with max over u in Dot {
            if self.pos.distance(u.pos) < range + u.radius {
                widest <- u.radius;
            }
        }
        world.emit(widest);
    }

    script others_around(torus: Torus<Vec2>, range: f32) for Dot {
        accum n: u32 with sum over u in Dot {
            if u != self && torus.distance(self.pos, u.pos) < range {
                n <- 1;
            }
        }
        world.emit(n);
    }
}

#[test]
fn a_thousand_on_one_point_each_see_the_others() {
    assert_events(
        &dots([Vec2::ONE; 1000]),
        UP_TO_AGGREGATE,
        || others_within(1.0, 1),
        &[999_u32; 1000],
    );
}

#[test]
fn two_on_one_point_see_each_other() {
    assert_events(
        &dots([Vec2::ONE; 2]),
        UP_TO_AGGREGATE,
        || others_within(1.0, 1),
        &[1_u32; 2],
    );
}

#[test]
fn a_long_line_and_far_clusters_match_a_scan() {
    let line = dots((0..100_000).map(|n| Vec2::new(n as f32, 0.0)));
    assert_events(
        &line,
        UP_TO_AGGREGATE,
        || others_within(2.5, 20_000),
        &[2_u32, 4, 4, 4, 4],
    );

    let clusters =
        dots((0..100_000).map(|n| Vec2::new((n % 2) as f32 * 1e9, (n / 2) as f32 / 65_536.0)));
    assert_events(
        &clusters,
        UP_TO_AGGREGATE,
        || others_within(1.0, 33_333),
        &[49_999_u32; 4],
    );
}

#[test]
fn the_nearest_of_a_pile_are_the_oldest_and_cost_little() {
    let outcome = tick_by(&dots([Vec2::ONE; 5000]), None, six_nearest());
    let oldest = |asker| {
        (0..)
            .filter(|&serial| serial != asker && serial != 2)
            .take(6)
            .collect::<Vec<u32>>()
    };
    assert_eq!(
        outcome.events::<Vec<u32>>(),
        Vec::from_iter((0..5000).map(oldest))
    );
    let report = only_loop(&outcome);
    assert_eq!(report.strategy, Strategy::Nearest);
    assert!(report.visited < 5000 * 200, "{}", outcome.plan());
    assert_events(
        &dots([Vec2::ONE; 50]),
        SCAN_NEAREST,
        six_nearest,
        &Vec::from_iter((0..50).map(oldest)),
    );
}

#[test]
fn non_finite_positions_follow_the_written_condition() {
    let world = dots([
        Vec2::ZERO,
        Vec2::NAN,
        Vec2::X,
        Vec2::INFINITY,
        Vec2::INFINITY,
        Vec2::splat(9.0),
    ]);
    assert_events(
        &world,
        UP_TO_AGGREGATE,
        || others_within(2.0, 1),
        &[1_u32, 0, 1, 0, 0, 0],
    );
    assert_events(
        &world,
        UP_TO_AGGREGATE,
        || others_not_beyond(2.0),
        &[2_u32, 5, 2, 2, 2, 1],
    );
}

#[test]
fn extreme_coordinates_and_radii_match_a_plain_loop() {
    let values = [0.0, 1.0, 1e30, -1e30, f32::MAX, f32::MIN];
    let positions: Vec<_> = values
        .iter()
        .flat_map(|&x| values.map(|y| Vec2::new(x, y)))
        .collect::<Vec<_>>()
        .repeat(2);
    let world = dots(positions.iter().copied());
    for range in [f32::INFINITY, f32::MAX, 1e30, 0.0, -1.0, f32::NAN] {
        let count = |keep: &dyn Fn(f32) -> bool| -> Vec<u32> {
            let others = |me: usize| {
                (0..72)
                    .filter(|&u| u != me && keep(positions[me].distance(positions[u])))
                    .count()
            };
            (0..72).map(|me| others(me) as u32).collect()
        };
        assert_events(
            &world,
            UP_TO_AGGREGATE,
            || others_within(range, 1),
            &count(&|d| d < range),
        );
        let beyond = |d| d > range;
        assert_events(
            &world,
            UP_TO_AGGREGATE,
            || others_not_beyond(range),
            &count(&|d| !beyond(d)),
        );
    }
}

#[test]
fn extreme_integers_match_a_plain_loop() {
    #[sgl::entity]
    struct Tile {
        cell: IVec2,
        stamp: u64,
    }
    sgl! {
        script above() for Tile {
            accum n: usize with sum over u in Tile {
                if u.cell.x >= self.cell.x && u.cell.y < self.cell.y && u.stamp > self.stamp {
                    n <- 1;
                }
            }
            world.emit(n);
        }
    }
    let rng = &mut Rng::new(1);
    let values = [i32::MIN, i32::MIN + 1, -1, 0, i32::MAX - 1, i32::MAX];
    let stamps = [
        0,
        1,
        1 << 53,
        (1 << 53) + 1,
        1 << 63,
        u64::MAX - 1,
        u64::MAX,
    ];
    let tiles: Vec<_> = (0..150)
        .map(|_| {
            (
                IVec2::new(rng.pick(&values), rng.pick(&values)),
                rng.pick(&stamps),
            )
        })
        .collect();
    let count = |me: &(IVec2, u64)| {
        tiles
            .iter()
            .filter(|u| u.0.x >= me.0.x && u.0.y < me.0.y && u.1 > me.1)
            .count()
    };
    let world = world_of(tiles.iter().map(|&(cell, stamp)| Tile { cell, stamp }));
    assert_events(
        &world,
        UP_TO_AGGREGATE,
        above,
        &Vec::from_iter(tiles.iter().map(count)),
    );
}

#[test]
fn a_loop_over_no_one_gives_the_value_for_nothing_sent() {
    sgl! {
        script survey(at: Vec2) {
            accum
                n: u32 with sum,
                scale with product,
                mean with avg,
                every with all,
                oldest with priority
            over u in Dot {
                if at.distance(u.pos) < 5.0 {
                    n <- 1;
                    scale <- u.radius;
                    mean <- u.pos;
                    every <- false;
                    oldest <- u.id();
                }
            }
            world.emit(format!("{n} {scale} {mean:?} {every} {oldest:?}"));
        }
    }
    let mut emptied = dots([Vec2::ZERO]);
    emptied.despawn(emptied.ids::<Dot>()[0]);
    for mut world in [World::new(), emptied] {
        for strategy in forced_then_free(EVERY_STRATEGY) {
            world.force_strategy(strategy);
            let outcome = world.tick((survey(Vec2::ZERO), nearest_to(Vec2::ZERO)));
            assert_eq!(outcome.events::<String>(), ["0 1 None true None"]);
            assert_eq!(outcome.events::<Option<Id<Dot>>>(), [None]);
        }
    }
}

#[test]
fn a_radius_of_half_a_torus_or_more_finds_each_neighbour_once() {
    let world = dots((0..100).map(|n| Vec2::new((n % 10) as f32, (n / 10) as f32)));
    let torus = Torus::new(Vec2::splat(10.0));
    for (range, neighbours) in [
        (5.0, 68_u32),
        (5.1, 82),
        (7.0, 98),
        (10.0, 99),
        (1000.0, 99),
    ] {
        assert_events(
            &world,
            UP_TO_AGGREGATE,
            || others_around(torus, range),
            &[neighbours; 100],
        );
    }
}

#[test]
fn a_neighbour_exactly_at_the_radius_is_out_with_less_and_in_with_at_most() {
    let world = dots([Vec2::ZERO, Vec2::new(3.0, 4.0)]);
    assert_events(
        &world,
        UP_TO_AGGREGATE,
        || others_within(5.0, 1),
        &[0_u32; 2],
    );
    assert_events(
        &world,
        UP_TO_AGGREGATE,
        || others_not_beyond(5.0),
        &[1_u32; 2],
    );
}

#[test]
fn one_giant_is_found_and_does_not_make_every_query_a_scan() {
    let rng = &mut Rng::new(2);
    let mut world = dots((0..4000).map(|_| rng.point(300.0)));
    let centre = Vec2::splat(150.0);
    let work =
        |world: &World| only_loop(&tick_by(world, Some(Strategy::Prune), touching(2.0))).visited;
    let without = work(&world);
    world.spawn(Dot {
        pos: centre,
        radius: 50.0,
        serial: 0,
    });

    let widest = |pos: &Vec2| {
        Some(if pos.distance(centre) < 52.0 {
            50.0
        } else {
            1.0_f32
        })
    };
    let expected = Vec::from_iter(world.columns::<Dot>().pos.iter().map(widest));
    assert_events(
        &world,
        &[Strategy::Prune, Strategy::Aggregate],
        || touching(2.0),
        &expected,
    );
    assert!(
        work(&world) < 2 * without && without < 4000 * 400,
        "{} against {without}",
        work(&world)
    );
}

#[test]
fn of_several_at_one_distance_the_oldest_is_nearest() {
    for size in [3, 40, 3000] {
        let ring = [
            Vec2::new(3.0, 4.0),
            Vec2::new(-5.0, 0.0),
            Vec2::new(4.0, -3.0),
            Vec2::splat(6.0),
        ];
        let mut world = dots((0..size).map(|n| ring[n % 4]));
        let ids = world.ids::<Dot>().to_vec();
        world.despawn(ids[0]);
        assert_events(
            &world,
            SCAN_NEAREST,
            || nearest_to(Vec2::ZERO),
            &[Some(ids[1])],
        );
    }
}

#[test]
fn an_index_is_never_stale() {
    for strategy in forced_then_free(EVERY_STRATEGY) {
        let mut world = dots((0..300).map(|n| Vec2::X * n as f32));
        world.force_strategy(strategy);
        let ids = world.ids::<Dot>().to_vec();
        let look = |world: &mut World| {
            let outcome = world.tick((others_within(1.5, 1), nearest_to(Vec2::X)));
            (
                outcome.events::<u32>()[0],
                outcome.events::<Option<Id<Dot>>>()[0].unwrap(),
            )
        };
        assert_eq!(look(&mut world), (1, ids[1]));
        world.despawn(ids[1]);
        assert_eq!(look(&mut world), (0, ids[0]));
        *world.get_mut(ids[200]).unwrap().pos = Vec2::X;
        assert_eq!(look(&mut world), (1, ids[200]));
        world.columns_mut::<Dot>().pos.fill(Vec2::ZERO);
        assert_eq!(look(&mut world), (298, ids[0]));
    }
}

#[test]
fn a_reach_whose_square_overflows_lets_everything_in() {
    #[sgl::entity]
    struct Star {
        pos: sgl::glam::Vec2,
        reach: f32,
    }
    sgl::sgl! {
        script count(r: f32) for Star {
            accum seen: u32 with sum over u in Star {
                if self.pos.distance_squared(u.pos) <= (r + self.pos.y + u.reach).powi(2) {
                    seen <- 1;
                }
            }
            world.emit(seen);
        }
    }
    let world = crate::support::world_of((0..40).map(|n| Star {
        pos: sgl::glam::Vec2::new(n as f32 * 1e21, 0.0),
        reach: 2e19,
    }));
    let strategies = crate::support::UP_TO_AGGREGATE;
    crate::support::assert_events(&world, strategies, || count(1.0), &[40_u32; 40]);
}
