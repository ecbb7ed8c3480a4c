//! Branches and `||`s: cases that confine the same coordinates share an index, and others get one each.

use sgl::glam::{Vec2, Vec3};
use sgl::{Id, Step, Strategy, World, sgl};

use crate::support::plain_loop::passing_tags;
use crate::support::{Rng, assert_same, forced_then_free, on_threads, only_loop, tick_by};

/// A scan in lanes is quicker for a few thousand. Only the first of them ask, which keeps the plain loop short.
const COUNT: u32 = 10_000;
const ASKERS: u32 = 300;
const SIDE: f32 = 400.0;

#[derive(Clone, Copy)]
struct Place(Vec3);

impl Place {
    fn flat(self) -> Vec2 {
        Vec2::new(self.0.x, self.0.z)
    }
}

#[sgl::entity]
struct Person {
    pos: Vec2,
    place: Place,
    household: u32,
    team: u8,
    leader: Option<Id<Person>>,
    is_famous: bool,
    tag: u32,
}

fn town(seed: u64) -> World {
    let (mut rng, mut world, mut ids) = (Rng::new(seed), World::new(), Vec::new());
    for tag in 0..COUNT {
        let pos = if rng.one_in(2000) {
            Vec2::NAN
        } else {
            rng.point(SIDE)
        };
        let leader = (tag > 0 && !rng.one_in(8)).then(|| rng.pick(&ids));
        ids.push(world.spawn(Person {
            pos,
            place: Place(Vec3::new(pos.x, 1.0, pos.y)),
            household: rng.below(2500) as u32,
            team: rng.below(3) as u8,
            leader,
            is_famous: rng.one_in(2000),
            tag,
        }));
    }
    world
}

/// What a plain loop finds for each asker.
macro_rules! lists {
    ($world:expr, |$me:ident, $u:ident| { $($before:tt)* } => $condition:expr) => {{
        let mut all = passing_tags!($world, Person, |$me, $u| [
            if $me.tag >= ASKERS {
                return Vec::new();
            }
        ] { $($before)* } => $condition);
        all.truncate(ASKERS as usize);
        all
    }};
}

/// Checks the lists on one thread and on three, and returns the greatest share of the pairs that was visited.
#[track_caller]
fn check<S: Step>(step: impl Fn() -> S + Sync, model: impl Fn(&World) -> Vec<Vec<u32>>) -> f64 {
    let mut most = 0;
    for (strategy, threads) in forced_then_free(&[Strategy::Prune]).zip([1, 3]) {
        let world = town(threads as u64);
        let expected = model(&world);
        assert!(expected.iter().any(|tags| tags.len() > 1));
        let outcome = on_threads(threads, || tick_by(&world, strategy, step()));
        assert_same(outcome.events(), &expected, &format!("under {strategy:?}"));
        most = most.max(only_loop(&outcome).visited);
    }
    most as f64 / f64::from(ASKERS * COUNT)
}

/// The share of the pairs that a loop with this condition visits, once its lists have been checked.
macro_rules! share_visited {
    (|$me:ident, $u:ident| $({ $($before:tt)* })? => $condition:expr) => {{
        sgl! {
            script list() for Person {
                if self.tag >= ASKERS {
                    return;
                }
                accum tags: Vec<u32> with collect over $u in Person {
                    $($($before)*)?
                    if $condition {
                        tags <- $u.tag;
                    }
                }
                world.emit(tags);
            }
        }
        check(list, |world| lists!(world, |$me, $u| { $($($before)*)? } => $condition))
    }};
}

/// Each row is `test_name { statements } => condition;`.
macro_rules! indexed {
    (|$me:ident, $u:ident| $($name:ident $({ $($before:tt)* })? => $condition:expr;)*) => {$(
        #[test]
        fn $name() {
            let share = share_visited!(|$me, $u| $({ $($before)* })? => $condition);
            assert!(share < 0.05, "{share}");
        }
    )*};
}

indexed! { |self, u|
    near_or_related => u != self && (self.pos.distance(u.pos) < 4.0 || u.household == self.household);
    a_cross => (u.pos.x - self.pos.x).abs() < 0.1 || (u.pos.y - self.pos.y).abs() < 0.1;
    by_skipping {
        if u.team == self.team || (u.household != self.household && (u.pos - self.pos).abs().cmpge(Vec2::splat(4.0)).any()) {
            continue;
        }
    } => !u.pos.is_nan() && u.tag % 5 > 0;
    either_end_of_a_link => Some(u.id()) == self.leader || u.leader == Some(self.id()) || u.tag == self.tag;
    with_a_case_that_confines_nothing => self.pos.distance(u.pos) < 3.0 || u.household == self.household || u.is_famous;
    cases_within_cases => (u.team == 0 && (u.household == self.household || self.pos.distance(u.pos) < 2.0))
        || self.pos.distance(u.pos) < 4.0;
    a_call_in_each_branch => (u.team > self.team && self.place.flat().distance(u.place.flat()) < 5.0)
        || (u.team == 1 && self.place.flat().distance(u.place.flat()) < 3.0);
}

#[test]
fn each_output_may_have_a_case_of_its_own() {
    sgl! {
        script list() for Person {
            if self.tag >= ASKERS {
                return;
            }
            accum near: Vec<u32> with collect, kin: u32 with sum over u in Person {
                if self.pos.distance(u.pos) < 4.0 {
                    near <- u.tag;
                }
                if u.household == self.household {
                    kin <- u.tag;
                }
            }
            world.emit([near, vec![kin]].concat());
        }
    }
    let model = |world: &World| {
        let near = lists!(world, |self, u| {} => self.pos.distance(u.pos) < 4.0);
        let kin = lists!(world, |self, u| {} => u.household == self.household);
        let both = near.into_iter().zip(kin);
        both.map(|(near, kin)| [near, vec![kin.iter().sum()]].concat())
            .collect()
    };
    assert!(check(list, model) < 0.05);
}

#[test]
fn two_nones_are_equal() {
    share_visited!(|self, u| => u.leader == self.leader || self.pos.distance(u.pos) < 2.0);
}

#[test]
fn a_call_stays_behind_a_condition_that_reads_the_same_field() {
    share_visited!(|self, u| => u.household == self.household
        || (u.team > self.team && self.pos.distance(u.pos) < f32::from(u.team).recip() * u.team.ilog2() as f32));
}

mod own_swizzle {
    use super::*;

    trait Misnamed {
        fn xz(self) -> Vec2;
    }

    impl Misnamed for Vec3 {
        fn xz(self) -> Vec2 {
            Vec2::new(self.x, self.y)
        }
    }

    #[test]
    fn a_method_that_is_only_named_like_a_swizzle_is_not_taken_for_one() {
        share_visited!(|self, u| => (u.place.0 - self.place.0).xz().length() < 0.5);
    }
}
