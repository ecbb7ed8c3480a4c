//! Loops over types in a behaviour are planned like those of a script.

use sgl::glam::Vec2;
use sgl::{Outcome, Step, Strategy, World, sgl};

use crate::support::{Rng, UP_TO_AGGREGATE, assert_same, forced_then_free};

#[sgl::entity]
struct Scout {
    pos: Vec2,
    pace: u32,
    patrol: Patrol,
    widen: Widen,
}

sgl! {
    // A run that resumes at the wait passes the loop twice, with two radii.
    behaviour patrol() for Scout in patrol: Patrol {
        loop {
            let radius: f32 = 1.0 + (world.ticks() % 3) as f32;
            if (world.ticks() as u32 + self.pace).is_multiple_of(2) {
                wait 1;
            }
            #[indexed(ball)]
            accum near: u32 with sum over other in Scout {
                if other.pos.distance(self.pos) < radius {
                    near <- 1;
                }
            }
            world.emit(near);
        }
    }

    // The same for the laps of a `for`. Its bounds and `limit` look constant, but differ by asker.
    behaviour widen(first: u32) for Scout in widen: Widen {
        wait self.pace;
        let limit: f32 = first as f32 + 4.0;
        for radius in first..first + 3 {
            accum near: u32 with sum over other in Scout {
                if other.pos.x < limit + radius as f32
                    && other.pos.distance(self.pos) < radius as f32
                {
                    near <- 1;
                }
            }
            world.emit(near);
            if radius % 2 == self.pace % 2 {
                wait 1;
            }
        }
        for radius in 1..4 {
            accum near: u32 with sum over other in Scout {
                if other.pos.x < radius as f32 {
                    near <- 1;
                }
            }
            world.emit(near);
            if radius == self.pace {
                break;
            }
        }
    }
}

fn scouts(count: usize) -> World {
    let (mut world, rng) = (World::new(), &mut Rng::new(5));
    for _ in 0..count {
        world.spawn(Scout {
            pos: rng.point((count as f32).sqrt()),
            pace: rng.int(1, 3) as u32,
            patrol: Patrol::default(),
            widen: Widen::default(),
        });
    }
    world
}

fn count(world: &World, passes: impl Fn(Vec2) -> bool) -> u32 {
    let positions = world.columns::<Scout>().pos.iter();
    positions.filter(|&&pos| passes(pos)).count() as u32
}

/// Ticks under each strategy. `model` gives the events of one scout in one tick.
fn check<S: Step>(step: impl Fn(u32) -> S, model: impl Fn(&World, (Vec2, u32), u32) -> Vec<u32>) {
    for strategy in forced_then_free(UP_TO_AGGREGATE) {
        let mut world = scouts(150);
        world.force_strategy(strategy);
        for tick in 0..7 {
            let scouts = world.iter::<Scout>().map(|it| (it.pos, it.pace));
            let expected: Vec<_> = scouts.flat_map(|it| model(&world, it, tick)).collect();
            let outcome = world.tick(step(tick));
            assert_same(
                outcome.events(),
                &expected,
                &format!("tick {tick}, {strategy:?}"),
            );
            let mut ran = outcome.plan().loops().iter().map(|report| report.strategy);
            assert!(strategy.is_none_or(|forced| ran.all(|it| it == forced)));
        }
    }
}

#[test]
fn a_loop_that_a_run_passes_twice_has_each_result() {
    check(
        |_| patrol(),
        |world, (pos, pace), tick| {
            let near = |tick: u32| count(world, |it| it.distance(pos) < 1.0 + (tick % 3) as f32);
            match ((tick + pace) % 2, tick) {
                (0, _) => vec![],
                (_, 0) => vec![near(0)],
                _ => vec![near(tick - 1), near(tick)],
            }
        },
    );
}

#[test]
fn kept_locals_and_laps_are_never_taken_for_constants() {
    check(widen, |world, (pos, pace), tick| {
        let (first, mut now, mut events) = (pace, pace, Vec::new());
        for radius in first..first + 3 {
            let (limit, reach) = ((first + 4 + radius) as f32, radius as f32);
            events.push((
                now,
                count(world, |it| it.x < limit && it.distance(pos) < reach),
            ));
            now += u32::from(radius % 2 == pace % 2);
        }
        events.extend((1..=pace).map(|radius| (now, count(world, |it| it.x < radius as f32))));
        events.retain(|&(when, _)| when == tick);
        events.into_iter().map(|(_, near)| near).collect()
    });
}

#[test]
fn loops_stay_indexed_and_in_lanes() {
    let mut world = scouts(2000);
    let outcomes: [Outcome; 3] = std::array::from_fn(|_| world.tick(patrol()));
    for plan in outcomes.iter().map(Outcome::plan) {
        assert!(!plan.loops().is_empty());
        for report in plan.loops() {
            assert!(
                report.strategy != Strategy::Scan && report.vectorised,
                "{plan}"
            );
            assert!(report.visited < 2000 * 2000 / 20, "{plan}");
        }
    }
}
