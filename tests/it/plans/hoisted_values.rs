//! Lanes work out what a body reads of one entity once for that entity, and not for each pair.

use std::cell::Cell;
use std::ops::Index;

use sgl::glam::Vec2;
use sgl::{Ref, Step, Strategy, World, sgl};

use crate::support::{
    Rng, assert_panics, assert_same, by_id, forced_then_free, on_threads, only_loop, tick_by,
    world_of,
};

const COUNT: usize = 400;
const SIGHT: f32 = 3.0;
const MASSES: [u32; 3] = [2, 3, 7];
const NAMES: [&str; 3] = ["imp", "troll", "dragon"];

#[derive(Clone, Copy, PartialEq, Debug)]
enum Kind {
    Imp,
    Troll,
    Dragon,
}

/// It is not `Copy`, and so fits no lane.
struct Stats {
    name: String,
    mass: u32,
    reach: f32,
}

thread_local! {
    static CALLS: Cell<usize> = const { Cell::new(0) };
}

impl Kind {
    fn mass(self) -> u32 {
        CALLS.set(CALLS.get() + 1);
        MASSES[self as usize]
    }

    fn stats(self) -> Stats {
        Stats {
            name: NAMES[self as usize].into(),
            mass: self.mass(),
            reach: 0.5 + self as u8 as f32 * 0.5,
        }
    }
}

#[sgl::entity]
struct Unit {
    pos: Vec2,
    kind: Kind,
    level: u8,
    bag: Vec<u32>,
    /// The length of `bag`.
    items: usize,
    #[effect(sum)]
    load: u32,
}

#[sgl::methods]
impl Unit {
    fn weight(&self) -> u32 {
        self.kind.mass() + self.bag.iter().sum::<u32>()
    }
}

fn crowd() -> World {
    let mut rng = Rng::new(5);
    world_of((0..COUNT).map(|at| Unit {
        pos: rng.point(22.0),
        kind: rng.pick(&[Kind::Imp, Kind::Troll, Kind::Dragon]),
        level: rng.below(4) as u8,
        bag: vec![at as u32; at % 3],
        items: at % 3,
    }))
}

type View<'a> = Ref<'a, Unit>;

fn is_near(me: View<'_>, u: View<'_>) -> bool {
    me.pos.distance(u.pos) < SIGHT
}

/// Checks that lanes give each asker the sum of `value` over the pairs. Returns the most calls of
/// `Kind::mass` in a tick.
#[track_caller]
fn check_pairs<S: Step>(
    step: impl Fn() -> S + Sync,
    value: impl Fn(View<'_>, View<'_>) -> u32,
) -> usize {
    let world = crowd();
    let all = by_id::<Unit>(&world);
    let sums = Vec::from_iter(
        all.iter()
            .map(|&me| all.iter().map(|&u| value(me, u)).sum::<u32>()),
    );
    assert!(sums.iter().any(|&sum| sum > 0));
    let calls = forced_then_free(&[Strategy::Prune]).map(|strategy| {
        on_threads(1, || {
            let outcome = tick_by(&world, strategy, step());
            assert!(
                outcome.plan().to_string().contains("in lanes"),
                "{}",
                outcome.plan()
            );
            assert_same(outcome.events(), &sums, &format!("under {strategy:?}"));
            CALLS.get()
        })
    });
    calls.max().unwrap()
}

/// The same over the pairs that are near.
#[track_caller]
fn check<S: Step>(step: impl Fn() -> S + Sync, value: impl Fn(View<'_>, View<'_>) -> u32) -> usize {
    check_pairs(step, |me, u| if is_near(me, u) { value(me, u) } else { 0 })
}

/// An asker has over 20 neighbours, and lanes would otherwise call for each of them.
#[track_caller]
fn assert_hoisted(calls: usize) {
    assert!((1..6 * COUNT).contains(&calls), "{calls} calls");
}

/// A script that totals `$body` over the pairs that are near.
macro_rules! near {
    ($name:ident($($parameter:ident: $type:ty),*) |$me:ident, $u:ident, $total:ident| { $($body:tt)* }) => {
        sgl! {
            script $name($($parameter: $type),*) for Unit {
                accum $total: u32 with sum over $u in Unit {
                    if $me.pos.distance($u.pos) < SIGHT {
                        $($body)*
                    }
                }
                world.emit($total);
            }
        }
    };
}

#[test]
fn calls_and_lookups_are_made_once_for_each_entity() {
    near!(look(scale: u8) |self, u, total| {
        total <- u.kind.mass() * self.weight() + MASSES[u.kind as usize] * scale.pow(2) as u32;
    });
    let model = |me: View<'_>, u: View<'_>| u.kind.mass() * (me.weight() + 9);
    assert_hoisted(check(|| look(3), model));
}

#[test]
fn the_fields_of_a_struct_are_held_where_the_struct_cannot_be() {
    near!(look() |self, u, total| {
        let stats = u.kind.stats();
        let Stats { mass, .. } = self.kind.stats();
        let letters = stats.name.to_uppercase().as_str().len() as u32;
        if stats.reach > 0.7 || self.level == 0 {
            total <- stats.mass * mass + letters;
        }
    });
    assert_hoisted(check(look, |me, u| {
        let stats = u.kind.stats();
        let passes = stats.reach > 0.7 || me.level == 0;
        u32::from(passes) * (stats.mass * me.kind.mass() + stats.name.len() as u32)
    }));
}

#[test]
fn an_askers_value_may_read_its_locals() {
    sgl! {
        script look() for Unit {
            let boost = u32::from(self.level) + 1;
            accum total: u32 with sum over u in Unit {
                if self.pos.distance(u.pos) < SIGHT {
                    total <- self.kind.mass().saturating_pow(boost) + u32::from(u.level);
                }
            }
            world.emit(total);
        }
    }
    let boosted = |me: View<'_>| me.kind.mass().pow(u32::from(me.level) + 1);
    assert_hoisted(check(look, |me, u| boosted(me) + u32::from(u.level)));
}

#[test]
fn the_blocks_functions_are_looked_into() {
    sgl! {
        fn impact(a: Ref<Unit>, b: Ref<Unit>, gap: f32, _unused: f32) -> u32 {
            let masses = a.kind.mass() * b.kind.mass();
            if gap < 1.0 { masses * 2 } else { masses }
        }

        fn bonus(attacker: Kind, defender: Kind) -> u32 {
            match (attacker, defender) {
                (Kind::Imp, Kind::Dragon) => 100,
                (Kind::Troll, Kind::Imp | Kind::Troll) => 10,
                _ => 0,
            }
        }

        script look() for Unit {
            accum total: u32 with sum over u in Unit {
                let gap = self.pos.distance(u.pos);
                let half = gap / 2.0;
                if gap < SIGHT {
                    total <- impact(self, u, gap, half) + bonus(self.kind, u.kind);
                    if matches!((self.kind, u.kind), (Kind::Imp, _) | (_, Kind::Troll) if gap < 2.0)
                    {
                        total <- 1000;
                    }
                }
            }
            world.emit(total);
        }
    }
    let model = |me: View<'_>, u: View<'_>| {
        let gap = me.pos.distance(u.pos);
        let is_paired = (me.kind == Kind::Imp || u.kind == Kind::Troll) && gap < 2.0;
        impact(me, u, gap, 0.0) + bonus(me.kind, u.kind) + 1000 * u32::from(is_paired)
    };
    assert_hoisted(check(look, model));
}

#[test]
fn a_function_whose_body_would_change_as_a_copy_is_called() {
    sgl! {
        fn damage(kind: Kind, level: u8) -> u32 {
            match level {
                0 => 0,
                _ => {
                    let mass = kind.mass();
                    mass * u32::from(level)
                }
            }
        }

        fn if_low(kind: Kind, level: u8) -> u32 {
            let mask = !1;
            if mask > 0 && level & mask == 0 {
                kind.mass()
            } else {
                0
            }
        }

        fn if_heavy(kind: Kind, level: u8) -> u32 {
            if let Some(rest) = kind.mass().checked_sub(3) {
                rest * u32::from(level)
            } else {
                0
            }
        }

        fn is_match(stats: Stats, level: u8) -> bool {
            stats.mass > 2 && stats.reach > 0.7 && level > 1
        }

        script look() for Unit {
            accum total: u32 with sum over u in Unit {
                if self.pos.distance(u.pos) < SIGHT {
                    total <- damage(u.kind, self.level) + 100 * damage(self.kind, u.level);
                    total <- if_low(u.kind, self.level) + if_heavy(u.kind, self.level);
                    let stats = Stats {
                        name: String::new(),
                        mass: u.level.into(),
                        reach: u.pos.x,
                    };
                    if is_match(stats, self.level) {
                        total <- u.kind.mass();
                    }
                }
            }
            world.emit(total);
        }
    }
    check(look, |me, u| {
        let damages = damage(u.kind, me.level) + 100 * damage(me.kind, u.level);
        let is_match = u.level > 2 && u.pos.x > 0.7 && me.level > 1;
        damages
            + if_low(u.kind, me.level)
            + if_heavy(u.kind, me.level)
            + u32::from(is_match) * u.kind.mass()
    });
}

#[test]
fn a_hoisted_let_never_uncovers_the_variable_that_it_hid() {
    sgl! {
        fn scaled(by: Ref<Unit>, amount: u32) -> u32 {
            u32::from(by.level) * amount
        }

        action total_for(me: Ref<Unit>) {
            accum total: u32 with sum over u in Unit {
                if me.pos.distance(u.pos) < SIGHT {
                    let amount = u32::from(u.level);
                    let amount = amount.pow(2);
                    total <- scaled(me, amount);
                }
            }
            world.emit(total);
        }

        script by_action() for Unit {
            do total_for(self);
        }

        script by_tuple() for Unit {
            accum found: Vec<u32> with collect over u in Unit {
                let size = u32::from(u.level);
                let size = size.pow(2) + 1;
                let is_round = size.is_power_of_two();
                let (is_round, is_near) = (is_round, self.pos.distance(u.pos) < SIGHT);
                if is_round && is_near && u.kind.mass() > u32::from(self.level) {
                    found <- 1;
                }
            }
            world.emit(found.len() as u32);
        }
    }
    check(by_action, |me, u| u32::from(me.level * u.level * u.level));
    check(by_tuple, |me, u| {
        u32::from(u.level < 2 && u.kind.mass() > u32::from(me.level))
    });
}

#[test]
fn lanes_that_test_or_that_send_to_the_element_hoist_too() {
    sgl! {
        script touch() for Unit {
            for u in Unit {
                let Some(stats) = u.bag.first().map(|_| u.kind.stats()) else {
                    continue;
                };
                if self.pos.distance(u.pos) < (stats.reach + self.kind.stats().reach) * 0.1 {
                    world.emit((self.id(), u.id()));
                }
            }
        }

        script lean() for Unit {
            for u in Unit {
                if self.pos.distance(u.pos) < SIGHT {
                    u.load <- self.weight() * u.kind.mass();
                }
            }
        }

        update report() for Unit {
            world.emit(self.load);
        }
    }
    assert_hoisted(check(
        || (lean(), report()),
        |me, u| u.weight() * me.kind.mass(),
    ));

    let world = crowd();
    let all = by_id::<Unit>(&world);
    let reach = |it: &View<'_>| it.kind.stats().reach;
    let laden = all.iter().filter(|u| !u.bag.is_empty());
    let pairs = all
        .iter()
        .flat_map(|me| laden.clone().map(move |u| (me, u)));
    let touching = pairs.filter(|(me, u)| me.pos.distance(u.pos) < (reach(u) + reach(me)) * 0.1);
    let expected = Vec::from_iter(touching.map(|(me, u)| (me.id(), u.id())));
    on_threads(1, || {
        let outcome = tick_by(&world, Some(Strategy::Scan), touch());
        assert_same(outcome.events(), &expected, "in a scan");
        assert_hoisted(CALLS.get());
    });
}

#[test]
fn conditions_on_one_entity_still_guard() {
    fn share(level: u8) -> u32 {
        120 / u32::from(level)
    }
    near!(look() |self, u, total| {
        total <- if u.level > 0 { share(u.level) * u.kind.mass() } else { 1 };
        let is_rich = self.level != 0 && share(self.level) > 50;
        if let Some(&first) = u.bag.first() {
            total <- first.count_ones() + u32::from(is_rich);
        }
        match u.level {
            0 => {}
            level if share(level) > 100 => total <- share(level),
            _ => total <- share(u.level - 1),
        }
        let Some(level) = std::num::NonZeroU8::new(self.level) else {
            continue;
        };
        total <- share(level.get()) + u32::from(u.level);
    });
    assert_hoisted(check(look, |me, u| {
        let first = if u.level > 0 {
            share(u.level) * u.kind.mass()
        } else {
            1
        };
        let is_rich = u32::from((1..=2).contains(&me.level));
        let second = u.bag.first().map_or(0, |it| it.count_ones() + is_rich);
        let third = [0, 120, 120, 60][usize::from(u.level)];
        let last = if me.level > 0 {
            share(me.level) + u32::from(u.level)
        } else {
            0
        };
        first + second + third + last
    }));
}

#[test]
fn types_still_follow_from_the_code_around() {
    fn shifted(level: u8, by: u8) -> u32 {
        u32::from(level + by)
    }
    near!(look() |self, u, total| {
        let by = 130;
        total <- u.level.into();
        total <- u.bag.iter().map(|it| it % 5).sum();
        total <- shifted(u.level, by) * self.kind.mass();
        // As a `u8`, it loses its top bit.
        total <- (by << self.level.min(u.level)) as u32;
    });
    assert_hoisted(check(look, |me, u| {
        let own = u32::from(u.level) + u.bag.iter().map(|it| it % 5).sum::<u32>();
        own + shifted(u.level, 130) * me.kind.mass() + u32::from(130_u8 << me.level.min(u.level))
    }));
}

#[test]
fn what_no_lane_can_hold_leaves_the_body_as_written() {
    struct Names;
    impl Index<Kind> for Names {
        type Output = str;
        fn index(&self, kind: Kind) -> &str {
            NAMES[kind as usize]
        }
    }
    #[repr(C, packed)]
    struct Packed(u8, u32);
    fn packed(level: u8) -> Packed {
        Packed(level, 4)
    }
    fn gap(a: Stats, b: Stats) -> u32 {
        a.mass.abs_diff(b.mass)
    }
    near!(look() |self, u, total| {
        let name = u.kind.stats().name;
        total <- gap(self.kind.stats(), u.kind.stats()) + packed(u.level).1 * u32::from(packed(self.level).0);
        total <- u.bag.iter().filter(|&&it| it % 4 == u32::from(self.level)).count() as u32;
        total <- u32::from(name.to_uppercase().as_str() < NAMES[self.kind as usize]);
        total <- u32::from(Names[u.kind] < Names[self.kind]);
    });
    check(look, |me, u| {
        let matching = u.bag.iter().filter(|&&it| it % 4 == u32::from(me.level));
        let is_before = NAMES[u.kind as usize] < NAMES[me.kind as usize];
        gap(me.kind.stats(), u.kind.stats())
            + 4 * u32::from(me.level)
            + matching.count() as u32
            + 1
            + u32::from(is_before)
    });
}

#[test]
fn a_pick_may_keep_a_reference_into_a_table() {
    static ROWS: [[u32; 2]; 3] = [[1; 2]; 3];
    sgl! {
        script look() for Unit {
            accum most with max over u in Unit {
                if self.pos.distance(u.pos) < SIGHT {
                    most <- &MASSES[u.kind as usize];
                    most <- ROWS[u.kind as usize]
                        .get(usize::from(self.level))
                        .unwrap_or(&0);
                }
            }
            world.emit(*most.unwrap());
        }
    }
    let world = crowd();
    let all = by_id::<Unit>(&world);
    let most = |me| {
        all.iter()
            .filter(|&&u| is_near(me, u))
            .map(|u| u.kind.mass())
            .max()
    };
    let expected = Vec::from_iter(all.iter().flat_map(|&me| most(me)));
    assert_same(
        tick_by(&world, None, look()).events(),
        &expected,
        "as planned",
    );
}

#[test]
fn a_reference_into_a_table_stays_one() {
    static TABLE: [(u32, u32); 3] = [(1, 2), (3, 4), (5, 6)];
    fn row(kind: Kind) -> &'static (u32, u32) {
        &TABLE[kind as usize]
    }
    fn is_same(a: &'static u32, b: &'static u32) -> u32 {
        std::ptr::eq(a, b).into()
    }
    near!(look() |self, u, total| {
        let own = row(self.kind);
        total <- is_same(&TABLE[u.kind as usize].0, &own.0) + is_same(&row(u.kind).1, &own.1);
    });
    check(look, |me, u| 2 * u32::from(me.kind == u.kind));
}

#[test]
#[deny(deprecated, unreachable_code, unfulfilled_lint_expectations)]
fn no_copy_raises_a_lint_that_the_body_does_not() {
    #[deprecated]
    fn old(level: u8) -> u32 {
        level.into()
    }
    fn fail(kind: Kind) -> ! {
        panic!("{kind:?}")
    }
    near!(allowed() |self, u, total| {
        #[expect(deprecated)]
        let level = old(u.level);
        total <- level * u32::from(self.level);
    });
    near!(diverging() |self, u, total| {
        total <- if u.pos.x + self.pos.x < 0.0 { fail(u.kind) } else { u.kind.mass() };
    });
    check(allowed, |me, u| u32::from(me.level * u.level));
    check(diverging, |_, u| u.kind.mass());
}

/// It counts as a call of `Kind::mass` if it is not guarded.
fn below(level: u8) -> u32 {
    CALLS.set(CALLS.get() + usize::from(level == 0));
    level.saturating_sub(1).into()
}

#[test]
fn a_condition_on_both_that_reads_the_same_field_still_guards() {
    near!(look() |self, u, total| {
        if u.level > self.level {
            total <- below(u.level) * u32::from(self.level);
        }
        if self.level > 0 && self.level == u.level || self.level > 2 {
            total <- below(self.level) + u32::from(u.level);
        }
    });
    let unguarded = check(look, |me, u| {
        let first = (u.level > me.level).then(|| below(u.level) * u32::from(me.level));
        let passes = me.level > 0 && me.level == u.level || me.level > 2;
        first.unwrap_or(0)
            + if passes {
                below(me.level) + u32::from(u.level)
            } else {
                0
            }
    });
    assert_eq!(unguarded, 0);
}

#[test]
fn what_few_pairs_need_is_left_to_them() {
    sgl! {
        script look(reach: f32) for Unit {
            let scale = self.pos.x;
            accum total: f32 with sum over u in Unit {
                if u != self && self.pos.distance(u.pos) < reach {
                    total <- (u.kind.mass() as f32).sin() * scale;
                }
            }
            world.emit(total != 0.0);
        }
    }
    let world = crowd();
    let all = by_id::<Unit>(&world);
    for (reach, calls) in [(0.2, 1..COUNT / 4), (SIGHT, COUNT..COUNT + 1)] {
        let touches = |me: &View<'_>| {
            all.iter()
                .any(|u| u != me && me.pos.distance(u.pos) < reach)
        };
        on_threads(1, || {
            let outcome = tick_by(&world, Some(Strategy::Prune), look(reach));
            assert_same(
                outcome.events(),
                &Vec::from_iter(all.iter().map(touches)),
                "when pruned",
            );
            assert!(only_loop(&outcome).vectorised);
            assert!(calls.contains(&CALLS.get()), "{} calls", CALLS.get());
        });
    }
}

#[test]
fn a_panic_that_only_a_hoist_reaches_does_not_end_the_tick() {
    fn first(bag: &[u32]) -> u32 {
        CALLS.set(CALLS.get() + usize::from(bag.is_empty()));
        *bag.first().expect("the bag is empty")
    }
    near!(look(margin: usize) |self, u, total| {
        if u.items + margin > self.items {
            total <- first(u.bag) + u32::from(self.level);
        }
    });
    let total = |me: View<'_>, u: View<'_>| match u.items > me.items {
        true => first(u.bag) + u32::from(me.level),
        false => 0,
    };
    assert_eq!(check(|| look(0), total), 1);
    assert_panics(&["the bag is empty"], || tick_by(&crowd(), None, look(1)));
}
