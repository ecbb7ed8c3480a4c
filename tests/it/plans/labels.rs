//! Loops that compare with `!=`: which values an index keeps apart, and what lanes then leave out.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use sgl::glam::Vec2;
use sgl::{Outcome, Ref, Step, Strategy, World, sgl};

use crate::support::{
    Rng, UP_TO_AGGREGATE, UP_TO_NEAREST, assert_events, by_id, only_loop, tick_by, world_of,
};

const SIDE: f32 = 40.0;

#[sgl::entity]
struct Unit {
    pos: Vec2,
    clan: u16,
    number: u32,
}

/// A lawful key whose values all have one hash.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Colliding(u16);

impl Hash for Colliding {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

static COMPARISONS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, Eq)]
struct Counted(u16);

impl PartialEq for Counted {
    fn eq(&self, other: &Self) -> bool {
        COMPARISONS.fetch_add(1, Ordering::Relaxed);
        self.0 == other.0
    }
}

impl Hash for Counted {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

sgl! {
    script strangers(range: f32) for Unit {
        accum total: u32 with sum over u in Unit {
            if u.clan != self.clan && (u.pos - self.pos).abs().max_element() < range {
                total <- u.number;
            }
        }
        world.emit(total);
    }

    script colliding_strangers(range: f32) for Unit {
        accum total: u32 with sum over u in Unit {
            let is_kin = Colliding(u.clan) == Colliding(self.clan);
            if !is_kin && (u.pos - self.pos).abs().max_element() < range {
                total <- u.number;
            }
        }
        world.emit(total);
    }

    script counted_strangers(range: f32) for Unit {
        accum total: u32 with sum over u in Unit {
            if Counted(u.clan) == Counted(self.clan) {
                continue;
            }
            if (u.pos - self.pos).abs().max_element() < range {
                total <- u.number;
            }
        }
        world.emit(total);
    }

    script all_strangers() for Unit {
        accum total: u32 with sum over u in Unit {
            if u.clan != self.clan {
                total <- u.number;
            }
        }
        world.emit(total);
    }

    script everyone(range: f32) for Unit {
        accum total: u32 with sum over u in Unit {
            if (u.pos - self.pos).abs().max_element() < range {
                total <- u.number;
            }
        }
        world.emit(total);
    }

    script nearest_stranger() for Unit {
        accum nearest with argmin over u in Unit {
            if u.clan != self.clan {
                nearest <- u.number by self.pos.distance_squared(u.pos);
            }
        }
        world.emit(nearest);
    }
}

#[derive(Clone, Copy)]
enum Clans {
    Mixed(u16),
    /// This many along each side of the map.
    InSquares(u16),
}

fn army(size: u32, clans: Clans) -> World {
    let rng = &mut Rng::new(size.into());
    world_of((0..size).map(|number| {
        let pos = rng.point(SIDE);
        let clan = match clans {
            Clans::Mixed(count) => rng.below(count.into()) as u16,
            Clans::InSquares(along) => {
                let square = (pos / SIDE * f32::from(along)).as_u16vec2();
                square.x * along + square.y
            }
        };
        Unit { pos, clan, number }
    }))
}

fn others<'a>(all: &[Ref<'a, Unit>], own: Ref<'_, Unit>) -> impl Iterator<Item = Ref<'a, Unit>> {
    all.iter().copied().filter(move |it| it.clan != own.clan)
}

fn totals(world: &World, range: f32) -> Vec<u32> {
    let all = by_id::<Unit>(world);
    let total = |&own: &Ref<'_, Unit>| {
        let near = others(&all, own).filter(|it| (it.pos - own.pos).abs().max_element() < range);
        near.map(|it| it.number).sum()
    };
    all.iter().map(total).collect()
}

#[track_caller]
fn in_lanes(world: &World, strategy: Option<Strategy>, step: impl Step) -> Outcome {
    let outcome = tick_by(world, strategy, step);
    assert!(only_loop(&outcome).vectorised, "{}", outcome.plan());
    outcome
}

fn visited(world: &World, strategy: Option<Strategy>, step: impl Step) -> u64 {
    only_loop(&in_lanes(world, strategy, step)).visited
}

#[test]
fn any_number_of_clans_gives_what_a_plain_loop_does() {
    use Clans::{InSquares, Mixed};
    for clans in [
        Mixed(1),
        Mixed(3),
        Mixed(7),
        Mixed(90),
        InSquares(2),
        InSquares(7),
    ] {
        let world = army(500, clans);
        for range in [2.0, 25.0] {
            let expected = totals(&world, range);
            assert_events(&world, UP_TO_AGGREGATE, || strangers(range), &expected);
            let colliding = || colliding_strangers(range);
            assert_events(&world, UP_TO_AGGREGATE, colliding, &expected);
        }
        let all = by_id::<Unit>(&world);
        let nearest = Vec::from_iter(all.iter().map(|&own| {
            let distance = |it: &Ref<'_, Unit>| own.pos.distance_squared(it.pos);
            let best = others(&all, own).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            best.map(|it| it.number)
        }));
        assert_events(&world, UP_TO_NEAREST, nearest_stranger, &nearest);
    }
}

#[test]
fn many_mixed_clans_cost_what_no_clans_do() {
    for count in [5, 12, 400] {
        let world = army(3000, Clans::Mixed(count));
        let least = visited(&world, None, everyone(1.5));
        assert!(visited(&world, None, strangers(1.5)) <= least * 11 / 10);
        assert!(visited(&world, None, nearest_stranger()) < 3000 * 150);
    }
}

#[test]
fn clans_with_land_of_their_own_do_not_look_at_themselves() {
    let (world, prune) = (army(6000, Clans::InSquares(2)), Some(Strategy::Prune));
    assert!(visited(&world, prune, strangers(1.5)) < visited(&world, prune, everyone(1.5)) / 3);
}

#[test]
fn mixed_clans_are_kept_apart_where_precombining_pays() {
    let world = army(4000, Clans::Mixed(5));
    let outcome = in_lanes(&world, None, strangers(16.0));
    assert_eq!(only_loop(&outcome).strategy, Strategy::Aggregate);
}

#[test]
fn whole_clans_are_precombined() {
    let world = army(2500, Clans::Mixed(40));
    let outcome = tick_by(&world, None, all_strangers());
    assert_eq!(outcome.events::<u32>(), totals(&world, f32::INFINITY));
    assert!(
        only_loop(&outcome).visited < 2500 * 50,
        "{}",
        outcome.plan()
    );
}

#[test]
fn clans_with_land_of_their_own_search_in_lanes() {
    let world = army(4000, Clans::InSquares(3));
    assert!(visited(&world, None, nearest_stranger()) < 4000 * 200);
}

#[test]
fn a_sweep_tests_the_units_at_nan_for_each_asker() {
    let mut world = army(6000, Clans::Mixed(2));
    for pos in world.columns_mut::<Unit>().pos.iter_mut().step_by(100) {
        pos.y = f32::NAN;
    }
    let outcome = tick_by(&world, Some(Strategy::Aggregate), strangers(12.0));
    assert_eq!(outcome.events::<u32>(), totals(&world, 12.0));
    let plan = outcome.plan().to_string();
    assert!(plan.contains("by a sweep"), "{plan}");
}

#[test]
fn lanes_do_not_compare_again_what_the_index_has() {
    let mut world = army(1000, Clans::Mixed(2));
    let comparisons_per_pair = |world: &World| {
        COMPARISONS.store(0, Ordering::Relaxed);
        let outcome = in_lanes(world, Some(Strategy::Prune), counted_strangers(5.0));
        assert_eq!(outcome.events::<u32>(), totals(world, 5.0));
        COMPARISONS.load(Ordering::Relaxed) as f64 / only_loop(&outcome).visited as f64
    };
    let can_skip = cfg!(debug_assertions) || sgl::__private::simd_level() == "avx2";
    assert_eq!(comparisons_per_pair(&world) < 0.2, can_skip);
    // Every asker tests an element that the index cannot place, whatever its clan.
    world.columns_mut::<Unit>().pos[0].x = f32::NAN;
    assert!(comparisons_per_pair(&world) > 0.5);
}
