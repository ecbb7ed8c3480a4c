//! Branches and `||`s: cases that confine the same coordinates share an index, and others get one each.

use sgl::glam::{Vec2, Vec3};
use sgl::{Id, Ref, Step, Strategy, World, sgl};

use crate::support::plain_loop::passing_tags;
use crate::support::{
    Rng, assert_same, by_id, forced_then_free, model, on_threads, only_loop, tick_by, world_of,
};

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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Guild(u32);

#[derive(Clone, Copy)]
enum Errand {
    Rest,
    Visit(u32),
}

#[sgl::entity]
struct Person {
    guild: Guild,
    patron: Option<Guild>,
    street: String,
    errand: Errand,
    limit: Option<f32>,
    pos: Vec2,
    place: Place,
    household: u32,
    team: u8,
    leader: Option<Id<Person>>,
    is_famous: bool,
    tag: u32,
}

#[sgl::methods]
impl Person {
    fn sees(&self, other: Ref<Person>) -> bool {
        self.pos.distance(other.pos) < 6.0
    }

    fn gap_in_teams(&self, other: Ref<Person>) -> u8 {
        self.team.abs_diff(other.team)
    }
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
            guild: Guild(rng.below(2000) as u32),
            patron: (!rng.one_in(3)).then(|| Guild(rng.below(2000) as u32)),
            street: rng.below(1500).to_string(),
            errand: if rng.one_in(4) {
                Errand::Rest
            } else {
                Errand::Visit(rng.below(2500) as u32)
            },
            limit: (!rng.one_in(150)).then_some(2.0 + (tag % 5) as f32),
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
    keys_of_any_type => self.pos.distance(u.pos) < 4.0 || u.guild == self.guild || u.street == self.street;
    an_optional_key => self.pos.distance(u.pos) < 4.0 || u.patron == Some(self.guild);
    after_several_bands { let gap = self.pos.distance(u.pos); }
        => gap < 2.0 || (gap >= 2.0 && (gap < 6.0 || (gap >= 6.0 && u.leader == Some(self.id()))));
    a_key_in_a_guard => matches!(u.errand, Errand::Visit(house) if house == self.household);
    a_guard_as_one_case => matches!(u.errand, Errand::Visit(house) if house == self.household) || self.pos.distance(u.pos) < 3.0;
    a_skip_within_a_branch {
        if let Some(limit) = self.limit {
            let gap = self.pos.distance(u.pos);
            if gap > limit {
                continue;
            }
        } else if u.team == 0 {
            continue;
        }
    } => u != self;
    a_tuple_of_tests => matches!((self.pos.distance(u.pos) < 5.0, u.team == self.team), (true, false));
    two_keys_on_one_axis => u.guild == self.guild || u.guild == Guild(self.household);
    a_method_under_an_equality => self.sees(u) && self.gap_in_teams(u) == 1;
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
fn a_test_that_is_sent_to_any_or_all_is_a_condition() {
    sgl! {
        script list() for Person {
            if self.tag >= ASKERS {
                return;
            }
            accum is_watched with any, is_safe with all over u in Person {
                is_watched <- u != self && self.pos.distance(u.pos) < 2.0;
                is_safe <- u.team == self.team || !(0.0..3.0).contains(&self.pos.distance(u.pos));
            }
            world.emit(vec![u32::from(is_watched), u32::from(is_safe)]);
        }
    }
    let model = |world: &World| {
        let watchers = lists!(world, |self, u| {} => u != self && self.pos.distance(u.pos) < 2.0);
        let foes =
            lists!(world, |self, u| {} => u.team != self.team && self.pos.distance(u.pos) < 3.0);
        let both = watchers.into_iter().zip(foes);
        both.map(|(watchers, foes)| {
            vec![u32::from(!watchers.is_empty()), u32::from(foes.is_empty())]
        })
        .collect()
    };
    assert!(check(list, model) < 0.05);
}

#[test]
fn a_test_of_the_element_that_is_sent_to_any_can_be_precombined() {
    sgl! {
        script check(least: u32) for Person {
            accum has_elder: bool with any over u in Person {
                if u.team == self.team {
                    let household = u.household;
                    has_elder <- household > least;
                }
            }
            world.emit(has_elder);
        }
    }
    let world = town(1);
    for (least, expected) in [(2400, true), (2500, false)] {
        let outcome = tick_by(&world, None, check(least));
        assert_same(outcome.events(), &[expected; COUNT as usize], "as planned");
        assert!(only_loop(&outcome).visited <= 2 * u64::from(COUNT));
    }
}

#[test]
fn a_key_may_be_coerced_on_one_side() {
    sgl! {
        fn lives_in(person: Ref<Person>, street: &str) -> bool {
            person.street == street
        }

        script list() for Person {
            if self.tag >= ASKERS {
                return;
            }
            #[indexed(key)]
            accum tags: Vec<u32> with collect over u in Person {
                if lives_in(u, self.street) {
                    tags <- u.tag;
                }
            }
            world.emit(tags);
        }
    }
    let model = |world: &World| lists!(world, |self, u| {} => u.street == self.street);
    assert!(check(list, model) < 0.05);
}

#[test]
fn keys_of_two_types_are_not_compared_by_their_hashes() {
    #[derive(PartialEq, Eq, Hash)]
    struct Rival(u32);

    impl PartialEq<Guild> for Rival {
        fn eq(&self, guild: &Guild) -> bool {
            self.0 == guild.0 + 1
        }
    }
    share_visited!(|self, u| => Rival(self.guild.0) == u.guild || self.pos.distance(u.pos) < 2.0);
}

#[test]
fn a_search_knows_the_point_that_it_passes_to_a_function() {
    sgl! {
        fn miss(point: Vec2, from: Vec2, way: Vec2) -> f32 {
            let part = ((point - from).dot(way) / way.length_squared()).clamp(0.0, 1.0);
            point.distance(from + way * part)
        }

        script list() for Person {
            if self.tag >= ASKERS {
                return;
            }
            accum hit with argmin over u in Person {
                if u != self && miss(u.pos, self.pos, Vec2::new(8.0, 3.0)) < 1.0 {
                    hit <- u.tag by self.pos.distance(u.pos);
                }
            }
            world.emit(Vec::from_iter(hit.into_iter().chain([self.tag])));
        }
    }
    let model = |world: &World| {
        let all = by_id::<Person>(world);
        let hits = lists!(world, |self, u| {} => u != self && miss(u.pos, self.pos, Vec2::new(8.0, 3.0)) < 1.0);
        let first_hit = |(tags, me): (Vec<u32>, &Ref<'_, Person>)| {
            let sent = tags
                .into_iter()
                .map(|tag| (tag, me.pos.distance(all[tag as usize].pos)));
            Vec::from_iter(model::argmin(sent.collect()).into_iter().chain([me.tag]))
        };
        hits.into_iter().zip(&all).map(first_hit).collect()
    };
    assert!(check(list, model) < 0.05);
}

#[test]
fn the_variables_of_a_guard_hide_nothing_after_it() {
    share_visited!(|self, u| { let number = u.tag; }
        => matches!(u.errand, Errand::Visit(number) if number > self.household) && number.abs_diff(self.tag) < 3);
}

#[test]
fn a_key_is_compared_as_what_it_is_coerced_to() {
    #[derive(PartialEq, Eq, Hash)]
    struct Sign {
        text: String,
        colour: u32,
    }

    impl std::ops::Deref for Sign {
        type Target = str;

        fn deref(&self) -> &str {
            &self.text
        }
    }

    #[sgl::entity]
    struct Shop {
        sign: &'static Sign,
        x: u32,
    }

    sgl! {
        fn is_same(a: &str, b: &std::primitive::str) -> bool {
            a == b
        }

        script count() for Shop {
            accum alike: u32 with sum over s in Shop {
                if is_same(s.sign, self.sign) {
                    alike <- 1;
                }
            }
            accum either: u32 with sum over s in Shop {
                let (own, other): (&str, &str) = (self.sign, s.sign);
                if own == other || s.x == self.x {
                    either <- 1;
                }
            }
            world.emit([alike, either]);
        }
    }
    let world = world_of((0..4000).map(|x| {
        let text = (x / 4).to_string();
        let sign = Box::leak(Box::new(Sign { text, colour: x }));
        Shop { sign, x }
    }));
    assert_same(
        tick_by(&world, None, count()).events(),
        &[[4_u32; 2]; 4000],
        "as planned",
    );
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
