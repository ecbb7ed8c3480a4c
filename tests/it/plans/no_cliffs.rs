//! Ordinary data that could fool the planner, or make an indexed loop quadratic.

use sgl::glam::Vec2;
use sgl::{Outcome, Strategy, World, sgl};

use crate::support::{
    Rng, UP_TO_AGGREGATE, UP_TO_NEAREST, assert_events, by_id, only_loop, tick_by, world_of,
};

#[sgl::entity]
struct Unit {
    pos: Vec2,
    number: u32,
    target: Option<u32>,
    guild: u32,
    gold: i64,
}

sgl! {
    script attackers() for Unit {
        for u in Unit {
            if u.target == Some(self.number) {
                world.emit((self.number, u.number));
            }
        }
    }

    script rival_gold() for Unit {
        accum gold: i64 with sum, first with first over u in Unit {
            if u.guild != self.guild {
                gold <- u.gold;
                first <- u.number;
            }
        }
        world.emit((gold, first));
    }

    script nearest_rival() for Unit {
        accum rival with argmin over u in Unit {
            if u.number % 6 == 0 && u.guild != self.guild {
                rival <- u.number by self.pos.distance(u.pos);
            }
        }
        world.emit(rival);
    }

    script nearest_rivals() for Unit {
        // Its own `k` keeps it out of lanes.
        accum rivals with smallest(2 - self.number as usize % 2) over u in Unit {
            if u.number % 6 == 0 && u.guild != self.guild {
                rivals <- u.number by self.pos.distance(u.pos);
            }
        }
        world.emit(rivals.first().copied());
    }
}

/// One in ten has a target. `guild` is given a position in the unit square.
fn units(count: u32, guild: impl Fn(Vec2, &mut Rng) -> u32) -> World {
    let rng = &mut Rng::new(count.into());
    world_of((0..count).map(|number| {
        let pos = rng.point(1.0);
        Unit {
            pos,
            number,
            target: rng.one_in(10).then(|| rng.below(count as usize) as u32),
            guild: guild(pos, rng),
            gold: rng.bits() as i64 >> 16,
        }
    }))
}

fn one_of_fifty(_: Vec2, rng: &mut Rng) -> u32 {
    rng.below(50) as u32
}

fn territory(pos: Vec2, _: &mut Rng) -> u32 {
    (pos.x * 6.0) as u32 * 6 + (pos.y * 6.0) as u32
}

#[track_caller]
fn assert_work_per_asker(outcome: &Outcome, most: u64) {
    let report = only_loop(outcome);
    assert!(report.visited <= most * report.runs, "{}", outcome.plan());
}

#[test]
fn a_common_key_that_nobody_looks_for_does_not_cause_a_scan() {
    let world = units(3000, one_of_fifty);
    let outcome = tick_by(&world, None, attackers());
    assert_work_per_asker(&outcome, 2);
    let pairs = world
        .iter::<Unit>()
        .filter_map(|u| Some((u.target?, u.number)));
    let mut expected: Vec<_> = pairs.collect();
    expected.sort_unstable();
    assert_eq!(outcome.events::<(u32, u32)>(), expected);
}

#[test]
fn a_total_over_all_other_labels_is_not_quadratic() {
    assert_work_per_asker(
        &tick_by(&units(10_000, one_of_fifty), None, rival_gold()),
        100,
    );

    let world = units(700, one_of_fifty);
    let all = by_id::<Unit>(&world);
    let total = |guild| {
        let mut rivals = all.iter().filter(|u| u.guild != guild);
        let gold: i64 = rivals.clone().map(|u| u.gold).sum();
        (gold, rivals.next().map(|u| u.number))
    };
    let expected: Vec<_> = all.iter().map(|me| total(me.guild)).collect();
    assert_events(&world, UP_TO_AGGREGATE, rival_gold, &expected);
}

#[test]
fn a_nearest_search_skips_the_territory_of_its_own_label() {
    // Without that, the work is over 200, and grows with the territories.
    let large = units(60_000, territory);
    for (outcome, in_lanes) in [
        (tick_by(&large, None, nearest_rival()), true),
        (tick_by(&large, None, nearest_rivals()), false),
    ] {
        assert_eq!(only_loop(&outcome).vectorised, in_lanes);
        assert_work_per_asker(&outcome, 175);
    }

    let world = units(2000, territory);
    let all = by_id::<Unit>(&world);
    let nearest = all.iter().map(|me| {
        let rivals = all
            .iter()
            .filter(|u| u.number % 6 == 0 && u.guild != me.guild);
        let by_distance = rivals.map(|u| (me.pos.distance(u.pos).to_bits(), u.number));
        by_distance.min().map(|(_, number)| number)
    });
    let expected: Vec<_> = nearest.collect();
    assert_events(&world, &UP_TO_NEAREST[2..], nearest_rival, &expected);
    assert_events(&world, &UP_TO_NEAREST[2..], nearest_rivals, &expected);
}

#[test]
fn totals_of_any_size_stay_in_lanes() {
    sgl! {
        script totals() for Unit {
            accum
                a: i64 with sum,
                b: u64 with saturating_sum,
                c: i32 with saturating_sum,
                d: u32 with saturating_sum
            over u in Unit {
                if u.number.abs_diff(self.number) <= 20 && (u.number ^ self.number) % 3 != 0 {
                    a <- u.gold << 10;
                    b <- (u.gold << 16) as u64 >> 4;
                    c <- u.gold as i32;
                    d <- u.gold as u32 >> 4;
                }
            }
            world.emit((a, b, c, d));
        }
    }
    let world = units(2000, one_of_fifty);
    let outcome = tick_by(&world, Some(Strategy::Prune), totals());
    // A tile has 56 candidates. An asker whose lane overflowed would visit its own 41 again.
    assert!(only_loop(&outcome).vectorised);
    assert_work_per_asker(&outcome, 70);

    let all = by_id::<Unit>(&world);
    let totals = all.iter().map(|me| {
        let near = all
            .iter()
            .filter(|u| u.number.abs_diff(me.number) <= 20 && (u.number ^ me.number) % 3 != 0);
        let sum = |part: fn(i64) -> i128| near.clone().map(|u| part(u.gold)).sum::<i128>();
        (
            sum(|gold| (gold << 10).into()) as i64,
            sum(|gold| ((gold << 16) as u64 >> 4).into()).min(u64::MAX.into()) as u64,
            sum(|gold| (gold as i32).into()).clamp(i32::MIN.into(), i32::MAX.into()) as i32,
            sum(|gold| (gold as u32 >> 4).into()).min(u32::MAX.into()) as u32,
        )
    });
    assert_eq!(
        outcome.events::<(i64, u64, i32, u32)>(),
        totals.collect::<Vec<_>>()
    );
}

#[test]
fn a_stack_with_a_range_condition_is_not_searched_whole() {
    sgl! {
        script nearest_poorer() for Unit {
            accum poorer with argmin over u in Unit {
                if u.gold < self.gold {
                    poorer <- u.number by self.pos.distance(u.pos);
                }
            }
            world.emit(poorer);
        }
    }
    let orders: [fn(u32) -> i64; 2] = [|at| -i64::from(at), |at| (at * 7919 % 3001).into()];
    for gold in orders {
        let mut world = units(3000, |_, _| 0);
        for unit in world.iter_mut::<Unit>() {
            (*unit.pos, *unit.gold) = (Vec2::ONE, gold(*unit.number));
        }
        let first_poorer = |me| (0..3000).find(|&other| gold(other) < gold(me));
        let outcome = world.tick(nearest_poorer());
        assert_eq!(
            outcome.events::<Option<u32>>(),
            Vec::from_iter((0..3000).map(first_poorer))
        );
        assert!(
            only_loop(&outcome).visited < 3000 * 100,
            "{}",
            outcome.plan()
        );
    }
}

#[test]
fn an_id_is_found_inside_an_option() {
    #[sgl::entity]
    struct Part {
        parent: Option<sgl::Id<Part>>,
    }
    sgl! {
        script children() for Part {
            accum count: u32 with sum over part in Part {
                if part.parent.is_some_and(|id| id == self.id()) {
                    count <- 1;
                }
            }
            world.emit(count);
        }

        script strangers() for Part {
            accum count: u32 with sum over part in Part {
                if part.parent.is_some_and(|id| id != self.id()) {
                    count <- 1;
                }
            }
            world.emit(count);
        }
    }
    // A full binary tree.
    let (mut world, mut ids) = (World::new(), Vec::new());
    for at in 0..1023_usize {
        let parent = at.checked_sub(1).map(|at| ids[at / 2]);
        ids.push(world.spawn(Part { parent }));
    }
    let expected = (0..1023).map(|at| if at < 511 { 2 } else { 0 });
    let outcome = world.tick(children());
    assert_eq!(outcome.events::<u32>(), Vec::from_iter(expected.clone()));
    assert!(
        only_loop(&outcome).visited < 1023 * 60,
        "{}",
        outcome.plan()
    );
    world.force_strategy(Some(Strategy::Prune));
    let others = Vec::from_iter(expected.map(|own| 1022 - own));
    assert_eq!(world.tick(strangers()).events::<u32>(), others);
}
