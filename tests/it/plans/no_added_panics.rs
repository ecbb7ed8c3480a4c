//! No plan panics where the reference program would not.

use sgl::glam::{IVec2, Vec2};
use sgl::{Id, Step, Strategy, World, sgl};

use crate::support::{
    EVERY_STRATEGY, Rng, SCAN_PRUNE, UP_TO_AGGREGATE, UP_TO_NEAREST, assert_events, by_id, world_of,
};

#[sgl::entity]
struct Scout {
    pos: Vec2,
    camp: Option<Vec2>,
    /// Indexes `TABLE` only if it is small enough.
    slot: usize,
    leader: Option<Id<Scout>>,
    tag: u32,
}

const TABLE: [u32; 4] = [3, 1, 4, 1];

fn scouts() -> World {
    let rng = &mut Rng::new(4);
    let mut world = World::new();
    let mut last = None;
    for tag in 0..120 {
        let camp = (!rng.one_in(3)).then(|| rng.point(30.0));
        let leader = last.filter(|_| rng.one_in(2));
        last = Some(world.spawn(Scout {
            pos: rng.point(30.0),
            camp,
            slot: rng.below(8),
            leader,
            tag,
        }));
    }
    world
}

fn check(strategies: &[Strategy], step: &dyn Fn() -> Box<dyn Step>, model: fn(&World) -> Vec<u32>) {
    let mut world = scouts();
    let expected = model(&world);
    assert_events(&world, strategies, step, &expected);
    for &strategy in EVERY_STRATEGY {
        world.force_strategy(Some(strategy));
        assert_eq!(
            world.tick(step()).events::<u32>(),
            expected,
            "under {strategy:?}"
        );
    }
}

/// Each row is `test_name STRATEGIES { statements } if (condition) => value;`. It passes as well under
/// the strategies that it does not list, but they need not apply.
macro_rules! guarded {
    (|$me:ident, $u:ident| $($name:ident $strategies:ident $({ $($before:tt)* })? if ($($condition:tt)*) => $value:expr;)*) => {$(
        #[test]
        fn $name() {
            sgl! {
                script add_up() for Scout {
                    accum total: u32 with sum over $u in Scout {
                        $($($before)*)?
                        if $($condition)* {
                            total <- $value;
                        }
                    }
                    world.emit(total);
                }
            }
            trait Model: Sized {
                fn total(self, all: &[Self]) -> u32;
            }
            impl Model for sgl::Ref<'_, Scout> {
                fn total($me, all: &[Self]) -> u32 {
                    let mut total = 0;
                    for &$u in all {
                        $($($before)*)?
                        if $($condition)* {
                            total += $value;
                        }
                    }
                    total
                }
            }
            check($strategies, &|| Box::new(add_up()), |world| {
                let all = by_id::<Scout>(world);
                all.iter().map(|asker| asker.total(&all)).collect()
            });
        }
    )*};
}

const SCAN: &[Strategy] = &[Strategy::Scan];

guarded! { |self, u|
    filter_guards_a_point UP_TO_AGGREGATE if (u.camp.is_some() && self.pos.distance(u.camp.unwrap()) < 6.0) => u.tag;
    filter_guards_a_key UP_TO_AGGREGATE if (u.slot < 4 && TABLE[u.slot] == self.tag % 5) => u.tag;
    filter_guards_a_filter UP_TO_AGGREGATE if (u.slot < 4 && TABLE[u.slot] > 1 && u != self) => u.tag;
    filter_guards_a_value UP_TO_AGGREGATE if (u.slot < 4 && self.pos.distance(u.pos) < 9.0) => TABLE[u.slot];
    skip_guards_a_let UP_TO_AGGREGATE {
        if u.slot == 0 {
            continue;
        }
        let share = 100 / u.slot;
    } if (share >= self.slot * 5) => u.tag;
    asker_guards_its_point SCAN_PRUNE if (self.camp.is_some() && self.camp.unwrap().distance(u.pos) < 6.0) => u.tag;
    asker_guards_its_key SCAN_PRUNE { if self.slot >= 4 { continue; } } if (u.tag % 5 == TABLE[self.slot]) => u.tag;
    pattern_guards_a_point SCAN { let Some(_) = u.camp else { continue }; } if (self.pos.distance(u.camp.unwrap()) < 6.0) => u.tag;
    pattern_guards_the_asker SCAN if (let Some(_) = self.camp && self.camp.unwrap().distance(u.pos) < 6.0) => u.tag;
    match_guards_a_key SCAN {
        match u.slot {
            0..4 => {}
            _ => continue,
        }
    } if (TABLE[u.slot] == self.tag % 5) => u.tag;
    nested_skip_guards_a_key SCAN {
        if u.slot > 1 {
            let excess = u.slot - 2;
            if excess > 1 {
                continue;
            }
        }
    } if (TABLE[u.slot] == self.tag % 5) => u.tag;
    skip_in_a_let_guards_a_key SCAN {
        let bonus = if u.slot < 4 { 1 } else { continue };
    } if (TABLE[u.slot] == self.tag % 5) => u.tag + bonus;
    pair_guards_a_difference SCAN_PRUNE if (u.slot >= self.slot && u.slot - self.slot < 2) => u.tag;
    pair_guards_a_value SCAN_PRUNE if (u.slot > self.slot) => (u.slot - self.slot) as u32;
}

#[test]
fn a_guard_outside_the_loop_holds_for_the_whole_loop() {
    sgl! {
        script near_camp() for Scout {
            if self.camp.is_none() {
                return;
            }
            accum nearest with argmin over u in Scout {
                if u.leader.is_some() && world.get(u.leader).unwrap().camp.is_some() {
                    nearest <- u.tag
                        by self
                            .camp
                            .unwrap()
                            .distance(world.get(u.leader).unwrap().camp.unwrap());
                }
            }
            world.emit(nearest);
        }
    }
    let world = scouts();
    let all = by_id::<Scout>(&world);
    let camps: Vec<_> = all
        .iter()
        .filter_map(|u| Some((u.tag, world.get(u.leader?)?.camp?)))
        .collect();
    let nearest = |from: Vec2| {
        crate::support::model::argmin(
            camps
                .iter()
                .map(|&(tag, camp)| (tag, from.distance(camp)))
                .collect(),
        )
    };
    let expected: Vec<_> = all
        .iter()
        .filter_map(|asker| asker.camp)
        .map(nearest)
        .collect();
    assert_events(&world, UP_TO_NEAREST, near_camp, &expected);
}

#[test]
fn code_after_a_loop_never_sees_a_stand_in_result() {
    sgl! {
        script share() for Scout {
            accum near: u32 with sum, least with min over u in Scout {
                if self.pos.distance(u.pos) < 5.0 {
                    near <- 1;
                    least <- u.tag;
                }
            }
            let limit = 1000 / near + least.unwrap();
            accum below: u32 with sum over u in Scout {
                if u.tag < limit {
                    below <- 1;
                }
            }
            world.emit(1000 / below);
        }
    }
    let world = scouts();
    let all = by_id::<Scout>(&world);
    let expected = all.iter().map(|asker| {
        let near: Vec<_> = all
            .iter()
            .filter(|u| asker.pos.distance(u.pos) < 5.0)
            .map(|u| u.tag)
            .collect();
        1000 / (1000 / near.len() as u32 + near[0]).min(120)
    });
    assert_events(
        &world,
        UP_TO_AGGREGATE,
        share,
        &expected.collect::<Vec<_>>(),
    );
}

#[sgl::entity]
struct Post {
    cell: IVec2,
}

#[test]
fn the_corner_of_a_box_may_overflow_where_no_point_does() {
    sgl! {
        script within(from: IVec2, squared: i32) {
            accum n: u32 with sum over post in Post {
                if from.distance_squared(post.cell) <= squared {
                    n <- 1;
                }
            }
            world.emit(n);
        }

        script nearest(from: IVec2) {
            accum best with argmin over post in Post {
                best <- post.cell by from.distance_squared(post.cell);
            }
            world.emit(best);
        }
    }
    let world = world_of((0..100).flat_map(|n| {
        [IVec2::X, IVec2::NEG_Y].map(|axis| Post {
            cell: axis * (46_000 + n),
        })
    }));
    assert_events(
        &world,
        UP_TO_AGGREGATE,
        || within(IVec2::ZERO, 46_009 * 46_009),
        &[20_u32],
    );
    assert_events(
        &world,
        UP_TO_AGGREGATE,
        || within(IVec2::ZERO, i32::MAX),
        &[200_u32],
    );
    assert_events(
        &world,
        crate::support::SCAN_NEAREST,
        || nearest(IVec2::ZERO),
        &[Some(IVec2::X * 46_000)],
    );
}
