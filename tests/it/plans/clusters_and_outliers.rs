//! Worlds in which the elements fill little of their bounds. The tests of the runtime's `index` module
//! show which index each kind gets.

use sgl::glam::Vec2;
use sgl::{Outcome, Step, Strategy, World, sgl};

use crate::support::{Rng, assert_same, by_id, only_loop, tick_by, world_of};

#[sgl::entity]
#[derive(Clone, Copy)]
struct Unit {
    pos: Vec2,
    number: u32,
}

#[sgl::entity]
struct Scout {
    pos: Vec2,
}

sgl! {
    script in_lanes() for Unit {
        accum near: u32 with sum over u in Unit {
            if self.pos.distance(u.pos) <= 1.0 {
                near <- u.number;
            }
        }
        world.emit(near);
    }

    /// A loop inside another has no lanes.
    script one_by_one() for Unit {
        for _ in 0..1 {
            accum near: u32 with sum over u in Unit {
                if self.pos.distance(u.pos) <= 1.0 {
                    near <- u.number;
                }
            }
            world.emit(near);
        }
    }

    script nearest() for Unit {
        accum nearest: Option<u32> with argmin over u in Unit {
            if u != self {
                nearest <- u.number by self.pos.distance_squared(u.pos);
            }
        }
        world.emit(nearest.unwrap());
    }

    script nearest_of_all() for Scout {
        accum nearest: Option<u32> with argmin over u in Unit {
            nearest <- u.number by self.pos.distance_squared(u.pos);
        }
        world.emit(nearest);
    }

    script in_wide_box() for Unit {
        accum near: u32 with sum over u in Unit {
            if (self.pos - u.pos).abs().max_element() < 20.01 {
                near <- u.number;
            }
        }
        world.emit(near);
    }
}

const UNITS: u32 = 3000;
/// Every so many askers are compared with a plain loop. That includes all outliers.
const CHECKED: usize = 20;

/// Three squares that are `gap` apart, and with `outliers` a few units far from all.
fn towns(gap: f32, outliers: bool) -> World {
    let rng = &mut Rng::new(gap as u64);
    world_of((0..UNITS).map(|number| {
        let pos = match outliers && number % 200 == 0 {
            true => rng.point(2e7) - 1e7,
            false => (rng.point(40.0) * 8.0).round() / 8.0 + (number % 3) as f32 * gap,
        };
        Unit { pos, number }
    }))
}

#[track_caller]
fn check(
    world: &World,
    strategy: Strategy,
    script: impl Step,
    model: impl Fn(&Unit, &[Unit]) -> u32,
) -> Outcome {
    let all = Vec::from_iter(by_id::<Unit>(world).iter().map(|it| it.cloned()));
    let expected = Vec::from_iter(all.iter().step_by(CHECKED).map(|it| model(it, &all)));
    let outcome = tick_by(world, Some(strategy), script);
    let actual = Vec::from_iter(outcome.events::<u32>().iter().copied().step_by(CHECKED));
    assert_same(&actual, &expected, &format!("{strategy:?}"));
    let report = only_loop(&outcome);
    assert!(report.visited < 250 * report.runs, "{}", outcome.plan());
    outcome
}

fn total(all: &[Unit], passes: impl Fn(&Unit) -> bool) -> u32 {
    all.iter().filter(|it| passes(it)).map(|it| it.number).sum()
}

#[test]
fn each_index_finds_what_a_plain_loop_does_in_little_work() {
    let in_ball = |me: &Unit, all: &[Unit]| total(all, |it| me.pos.distance(it.pos) <= 1.0);
    let closest = |me: &Unit, all: &[Unit]| {
        let others = all.iter().filter(|it| it.number != me.number);
        let gap = |it: &Unit| me.pos.distance_squared(it.pos);
        others
            .min_by(|a, b| gap(a).total_cmp(&gap(b)))
            .unwrap()
            .number
    };
    for (gap, outliers) in [
        (0.0, true),
        (300.0, false),
        (300.0, true),
        (50_000.0, false),
    ] {
        let world = &towns(gap, outliers);
        assert!(only_loop(&check(world, Strategy::Prune, in_lanes(), in_ball)).vectorised);
        assert!(!only_loop(&check(world, Strategy::Prune, one_by_one(), in_ball)).vectorised);
        check(world, Strategy::Nearest, nearest(), closest);
    }
}

#[test]
fn a_sweep_ranks_outliers_with_the_rest() {
    let in_box =
        |me: &Unit, all: &[Unit]| total(all, |it| (me.pos - it.pos).abs().max_element() < 20.01);
    let outcome = check(
        &towns(0.0, true),
        Strategy::Aggregate,
        in_wide_box(),
        in_box,
    );
    let plan = outcome.plan().to_string();
    assert!(plan.contains("by a sweep"), "{plan}");
}

#[test]
fn askers_of_another_type_still_make_tiles_of_neighbours() {
    let (mut world, rng) = (towns(0.0, true), &mut Rng::new(1));
    world.spawn(Scout {
        pos: Vec2::splat(1e7),
    });
    for _ in 0..UNITS {
        world.spawn(Scout {
            pos: rng.point(40.0),
        });
    }
    let outcome = tick_by(&world, Some(Strategy::Nearest), nearest_of_all());
    let report = only_loop(&outcome);
    assert!(
        report.vectorised && report.visited < 250 * report.runs,
        "{}",
        outcome.plan()
    );
}
