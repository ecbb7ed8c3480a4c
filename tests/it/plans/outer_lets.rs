//! A closure, a copy of a field or a choice of variant in a `let` before a loop costs it no index and no lanes.

use sgl::glam::Vec2;
use sgl::{LoopReport, Ref, Step, Strategy, Torus, World, sgl};

use crate::support::{Rng, assert_same, by_id, forced_then_free, only_loop, tick_by, world_of};

const COUNT: usize = 600;
const SIGHT: f32 = 2.5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Hash, Debug)]
enum Team {
    Red,
    Blue,
}

impl Team {
    fn name(&self) -> &str {
        match self {
            Self::Red => "red",
            Self::Blue => "blue",
        }
    }

    fn hates(self, other: Self) -> bool {
        self != other
    }
}

#[sgl::entity]
struct Unit {
    pos: Vec2,
    team: Team,
    level: u32,
    name: String,
}

fn crowd() -> World {
    let mut rng = Rng::new(11);
    world_of((0..COUNT).map(|at| Unit {
        pos: rng.point(40.0),
        team: rng.pick(&[Team::Red, Team::Blue]),
        level: rng.below(9) as u32 + 1,
        name: at.to_string(),
    }))
}

/// Checks the events of `step` against `expected`, and returns the report of the planner's own choice.
#[track_caller]
fn check_events<T, S>(world: &World, step: impl Fn() -> S, expected: &[T]) -> LoopReport
where
    T: PartialEq + std::fmt::Debug + Send + Sync + 'static,
    S: Step,
{
    let reports = forced_then_free(&[Strategy::Scan]).map(|strategy| {
        let outcome = tick_by(world, strategy, step());
        assert_same(outcome.events(), expected, &format!("under {strategy:?}"));
        only_loop(&outcome).clone()
    });
    reports.last().unwrap()
}

/// Sums the levels of the elements that pass, in a script and in plain Rust, and gives the script's report.
macro_rules! levels {
    ($(#[$demand:meta])? |$me:ident, $u:ident| [$($before:tt)*] { $($inside:tt)* } => $passes:expr) => {{
        sgl! {
            script look() for Unit {
                $($before)*
                $(#[$demand])?
                accum total: u32 with sum over $u in Unit {
                    $($inside)*
                    if $passes {
                        total <- $u.level;
                    }
                }
                world.emit(total);
            }
        }
        trait Model: Sized {
            fn total(self, all: &[Self]) -> u32;
        }
        impl Model for Ref<'_, Unit> {
            fn total($me, all: &[Self]) -> u32 {
                $($before)*
                let mut total = 0;
                for &$u in all {
                    $($inside)*
                    total += if $passes { $u.level } else { 0 };
                }
                total
            }
        }
        let world = crowd();
        let all = by_id::<Unit>(&world);
        let expected = Vec::from_iter(all.iter().map(|asker| asker.total(&all)));
        assert!(expected.iter().any(|&total| total > 0));
        check_events(&world, look, &expected)
    }};
}

#[track_caller]
fn assert_indexed(report: LoopReport) {
    assert_ne!(report.strategy, Strategy::Scan);
    assert!(report.visited < (COUNT * COUNT / 5) as u64, "{report:?}");
}

#[test]
fn lanes_hold_a_copy_of_a_field_of_any_type() {
    assert_indexed(levels!(#[indexed(lanes)] |self, u| [
        let team = self.team;
        let (pos, _level) = (self.pos, self.level);
    ] {} => u.team == team && pos.distance(u.pos) < SIGHT));
    assert_indexed(levels!(#[indexed(lanes)] |self, u| [
        let team: Team = self.team;
        let pos = self.pos;
        let map = Torus::new(Vec2::splat(40.0));
    ] {
        let is_prey = matches!((team, u.team), (Team::Red, Team::Blue));
    } => map.distance(pos, u.pos) < SIGHT && (is_prey || team.hates(u.team))));
}

#[test]
fn lanes_hold_a_variant_that_the_askers_fields_choose() {
    assert_indexed(levels!(#[indexed(lanes)] |self, u| [
        let enemy = match self.team {
            Team::Red => Team::Blue,
            Team::Blue => Team::Red,
        };
        let ally = if self.team == Team::Red { Team::Red } else { Team::Blue };
    ] {} => self.pos.distance(u.pos) < SIGHT && (u.team == enemy || (u.team == ally && u.level > 4))));
}

#[test]
fn closures_are_looked_into() {
    assert_indexed(levels!(#[indexed(lanes)] |self, u| [
        let reach = SIGHT + self.level as f32 * 0.1;
        let gap = |to: Vec2| (to - self.pos).length();
        let is_target = |it: Ref<Unit>| {
            let is_near = gap(it.pos) < reach;
            it.team != self.team && is_near && it.name.len() > 1
        };
    ] {} => is_target(u)));
    assert_indexed(levels!(#[indexed(ball)] |self, u| [] {
        let within = |limit: f32| self.pos.distance(u.pos) < limit;
    } => within(SIGHT) && !within(1.0)));
    assert_indexed(levels!(#[indexed(lanes)] |self, u| [
        let sight = move |level: u32| -> f32 { if level > 3 { 2.0 } else { 1.0 } };
    ] {} => self.pos.distance(u.pos) < sight(self.level)));
}

#[test]
fn a_closure_reads_the_variables_that_it_was_written_under() {
    levels!(|self, u| [
        let reach = 1.0_f32 + self.level as f32;
        let is_near = |to: Vec2| to.distance(self.pos) < reach;
        let reach = reach * 0.25;
    ] {} => is_near(u.pos) && u.pos.x > reach);
    levels!(|self, u| [
        let u = self.pos;
        let is_near = |to: Vec2| to.distance(u) < SIGHT;
    ] {} => is_near(u.pos));
    levels!(|self, u| [
        let limit = |scale: f32| SIGHT * scale;
        let limit = |scale: f32| limit(scale) * 2.0;
    ] {} => self.pos.distance(u.pos) < limit(0.5));
    levels!(|self, u| [
        let is_near = |to: Vec2| to.distance(self.pos) < SIGHT;
    ] {
        const SIGHT: f32 = 1.0;
    } => is_near(u.pos) && u.pos.x > SIGHT);
    levels!(|self, u| [
        let is_near = |to: Option<Vec2>, from: Vec2| match to {
            Some(u) => u.distance(from) < SIGHT,
            None => false,
        };
    ] {} => is_near(Some(self.pos), u.pos));
}

#[test]
fn a_closure_that_cannot_be_repeated_runs_as_written() {
    // Its result is an `f32` only because of the call before the loop.
    levels!(|self, u| [
        let tenth = |is_on: bool| if is_on { 0.1 } else { 0.0 };
        let _: f32 = tenth(true);
    ] {} => self.pos.distance(u.pos) < SIGHT && tenth(u.level > 2) as f64 > 0.1);
    levels!(|self, u| [
        let name = self.name.clone();
        let is_longer = move |it: Ref<Unit>| it.name.len() >= name.len();
    ] {} => self.pos.distance(u.pos) < SIGHT && is_longer(u));
    levels!(|self, u| [
        let is_near = |to: Vec2| to.distance(self.pos) < SIGHT;
        let doubled = |level| level * 2;
    ] {} => Some(u.pos).is_some_and(is_near) && doubled(u.level) > 5_u32);
}

#[test]
fn a_closure_keeps_the_types_that_its_callers_and_its_own_lets_settle() {
    fn impossible() -> ! {
        unreachable!()
    }
    levels!(|self, u| [
        let is_near = |a: u32, b: u32| {
            let most = !0;
            a != most && most > 0 && a.abs_diff(b) < 2
        };
    ] {} => is_near(u.level, self.level));
    levels!(|self, u| [
        let tenth = |level: u32| if level > 99 { impossible() } else { 0.1 };
        let _: f32 = tenth(0);
    ] {} => self.pos.distance(u.pos) < SIGHT && tenth(u.level) as f64 > 0.1);
    levels!(|self, u| [] {
        let tenth = || 0.1;
    } => (u.pos.x - self.pos.x).abs() < tenth() * 20.0 && tenth() as f64 > 0.1);
}

#[test]
fn a_closure_that_holds_a_list_leaves_the_conditions_before_it_in_lanes() {
    assert_indexed(levels!(#[indexed(lanes)] |self, u| [
        let prices = Vec::from_iter((0..10).map(|it| it * self.level));
        let price = |level: u32| -> u32 { prices[level as usize] };
    ] {} => self.pos.distance(u.pos) < SIGHT && price(u.level) > 9));
}

#[test]
fn a_key_may_borrow_from_the_asker_or_from_a_copy_of_its_field() {
    sgl! {
        script through_a_call() for Unit {
            accum best: Option<u32> with argmin over u in Unit {
                if self.pos.distance(u.pos) < SIGHT {
                    best <- u.level by (self.team.name(), Some(&self.level), u.level);
                }
            }
            world.emit(best);
        }

        script through_a_copy() for Unit {
            let team = self.team;
            accum best: Option<u32> with argmin over u in Unit {
                if self.pos.distance(u.pos) < SIGHT {
                    let name = team.name();
                    best <- u.level by (name, &team, u.level);
                }
            }
            world.emit(best);
        }
    }
    let world = crowd();
    let all = by_id::<Unit>(&world);
    let lowest = |me: &Ref<'_, Unit>| {
        let near = all.iter().filter(|u| me.pos.distance(u.pos) < SIGHT);
        near.map(|u| u.level).min()
    };
    let expected = Vec::from_iter(all.iter().map(lowest));
    assert_indexed(check_events(&world, through_a_call, &expected));
    assert_indexed(check_events(&world, through_a_copy, &expected));
}
