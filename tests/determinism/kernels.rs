//! Kernels against plain loops. Only an optimised build compiles them to vectors and drops their
//! roots, and this binary runs in those too, at every SIMD level.

use std::cmp::Reverse;
use std::fmt::Debug;

use sgl::glam::{DVec3, Vec2};
use sgl::{Ref, Step, Strategy, World, sgl};

use crate::rng::Rng;

const RANGE: f32 = 5.0;

#[sgl::entity]
struct Post {
    pos: Vec2,
    deep: DVec3,
    mile: Mile,
    team: u8,
    rank: Rank,
    score: u32,
}

#[derive(Clone, Copy)]
enum Rank {
    Scout,
    Guard,
    Captain,
}

/// It has glam's method, with another meaning.
#[derive(Clone, Copy)]
struct Mile(f32);

impl Mile {
    fn distance(self, other: Self) -> f32 {
        (self.0 - other.0).abs() * 2.0
    }
}

/// Many pairs are at a distance of 5, or a rounding step from it.
fn posts() -> World {
    let (rng, mut world) = (&mut Rng::new(3), World::new());
    for _ in 0..600 {
        let [x, y] = [(); 2].map(|()| rng.int(0, 24) as f32);
        let pos = Vec2::new(rng.pick(&[x.next_down(), x, x, x.next_up()]), y);
        world.spawn(Post {
            pos,
            deep: pos.as_dvec2().extend(rng.pick(&[0.0, 0.0, 4e-8, 3.0])),
            mile: Mile(x),
            team: rng.pick(&[0, 1, 255]),
            rank: rng.pick(&[Rank::Scout, Rank::Guard, Rank::Captain]),
            score: rng.pick(&[0, 1, 0x7fff_ffff, 0x8000_0000, 0x8000_7fff, u32::MAX]),
        });
    }
    world
}

/// `model` is given an asker and all posts, in order.
#[track_caller]
fn check<T, S>(step: impl Fn() -> S, model: impl Fn(Ref<'_, Post>, &[Ref<'_, Post>]) -> T)
where
    T: PartialEq + Debug + Send + Sync + 'static,
    S: Step,
{
    let world = posts();
    let all = Vec::from_iter(world.iter::<Post>());
    let expected = Vec::from_iter(all.iter().map(|&post| model(post, &all)));
    for strategy in [Strategy::Scan, Strategy::Prune] {
        let mut world = world.clone();
        world.force_strategy(Some(strategy));
        let outcome = world.tick(step());
        let report = &outcome.plan().loops()[0];
        assert_eq!((report.strategy, report.vectorised), (strategy, true));
        assert_eq!(outcome.events::<T>(), expected, "under {strategy:?}");
    }
}

#[test]
fn roots_compare_as_they_are_written() {
    sgl! {
        script count(limit: f32) for Post {
            accum
                below: u32 with sum,
                beyond: u32 with sum,
                deep: u32 with sum,
                by_hand: u32 with sum,
                own: u32 with sum
            over p in Post {
                let way = p.pos - self.pos;
                let length = way.length();
                if p.team != self.team && length <= RANGE {
                    if self.pos.distance(p.pos) < limit {
                        below <- 1;
                    }
                    if limit < length {
                        beyond <- 1;
                    }
                    if self.deep.distance(p.deep) >= 5.0 {
                        deep <- 1;
                    }
                    let rise = p.pos.x - self.pos.x;
                    if rise.sqrt() < limit {
                        by_hand <- 1;
                    }
                    if self.mile.distance(p.mile) < limit {
                        own <- 1;
                    }
                }
            }
            world.emit([below, beyond, deep, by_hand, own]);
        }
    }
    for limit in [RANGE, RANGE.next_down(), 2.0, 0.0, -1.0, f32::NAN] {
        check(
            || count(limit),
            |own, all| {
                let mut counts = [0_u32; 5];
                for other in all {
                    let length = own.pos.distance(other.pos);
                    let is_near = other.team != own.team && length <= RANGE;
                    let tests = [
                        length < limit,
                        limit < length,
                        own.deep.distance(other.deep) >= 5.0,
                        (other.pos.x - own.pos.x).sqrt() < limit,
                        own.mile.distance(other.mile) < limit,
                    ];
                    for (count, holds) in counts.iter_mut().zip(tests) {
                        *count += u32::from(is_near && holds);
                    }
                }
                counts
            },
        );
    }
}

#[test]
fn an_optimised_kernel_does_not_wait_for_the_root() {
    use sgl::__private::dispatch::*;
    use sgl::__private::{DistanceOf, RootTest, Side};

    // Each is told that the comparison as written fails, although it holds.
    let of_glam = RootTest(DistanceOf(&Vec2::ZERO, &Vec2::ONE), &RANGE);
    let holds = (&&of_glam).__sgl_holds(Side::Below, false);
    assert_eq!(holds, !cfg!(debug_assertions));
    let of_miles = RootTest(DistanceOf(&Mile(0.0), &Mile(1.0)), &RANGE);
    assert!(!of_miles.__sgl_holds(Side::Below, false));
}

#[test]
fn narrow_keys_pick_as_a_plain_loop_does() {
    macro_rules! by_keys {
        ($(|$score:ident| $key:expr;)*) => {$({
            sgl! {
                script pick() for Post {
                    accum least with argmin, most with argmax, one with first over p in Post {
                        if p.team == self.team && self.pos.distance_squared(p.pos) < 4.0 {
                            let $score = p.score;
                            least <- p.id() by $key;
                            most <- p.id() by $key;
                            if p != self {
                                let $score = !p.score;
                                most <- p.id() by $key;
                                one <- p.id();
                            }
                        }
                    }
                    world.emit([least, most, one]);
                }
            }
            check(pick, |own, all| {
                let key = |$score: u32| $key;
                let near = (all.iter())
                    .filter(|it| it.team == own.team && own.pos.distance_squared(it.pos) < 4.0);
                let best_of = |it: &&Ref<'_, Post>| match **it == own {
                    true => key(it.score),
                    false => key(it.score).max(key(!it.score)),
                };
                // Of equals, `max_by_key` keeps the last.
                [
                    near.clone().min_by_key(|it| key(it.score)),
                    near.clone().rev().max_by_key(best_of),
                    near.clone().find(|&&it| it != own),
                ]
                .map(|it| it.map(|it| it.id()))
            });
        })*};
    }
    by_keys! {
        |score| score;
        |score| score as i32;
        |score| score as u16;
        |score| score as i16;
        |score| score as u8;
        |score| score as i8;
        |score| score > 1;
    }
}

#[test]
fn a_match_on_fields_takes_the_arm_that_it_would_in_a_plain_loop() {
    macro_rules! by_arms {
        ($me:ident, $post:ident: $($value:expr;)*) => {$({
            sgl! {
                script weigh() for Post {
                    accum total: u32 with sum over $post in Post {
                        if $me.pos.distance_squared($post.pos) < 9.0 {
                            total <- $value;
                        }
                    }
                    world.emit(total);
                }
            }
            trait Model: Sized {
                fn weigh(self, all: &[Self]) -> u32;
            }
            impl Model for Ref<'_, Post> {
                fn weigh($me, all: &[Self]) -> u32 {
                    let mut total = 0;
                    for &$post in all.iter().filter(|it| $me.pos.distance_squared(it.pos) < 9.0) {
                        total += $value;
                    }
                    total
                }
            }
            check(weigh, |own, all| own.weigh(all));
        })*};
    }
    use Rank::{Captain, Scout};
    by_arms! { self, p:
        match p.rank { Rank::Scout => 1, Rank::Guard => 20, Rank::Captain => 300 };
        match self.rank { Scout | Captain => u32::from(p.team), Rank::Guard => 7 };
        match p.score { 0 => 5, 1..=0x8000_0000 if p.pos.x > self.pos.x => 60, 1 | 2 => 9, _ => 700 };
        match (self.rank, p.rank, p.team) {
            (Scout, Scout, _) | (Captain, _, 255) => 1,
            (_, Captain, 0) if p != self => 40,
            (Rank::Guard, _, _) => match p.team { 1 => continue, _ => 500 },
            _ => 6000,
        };
        match (p.team, self.team) { (0, ..) => 1, (team, 1) => u32::from(team), _ => 3 };
        match p.rank { Scout => 1, _ => 2 } * u32::from(p.team);
        std::cfg! { test } as u32 + u32::from(p.team);
        match p.rank { Scout if if p == self { 1 } else { 2 } > p.team => 1, _ => 20 };
        { const ODD: u8 = 1; match p.team { ODD => 1, _ => 30 } };
    }
}

#[test]
fn a_label_that_the_index_leaves_out_is_still_compared() {
    sgl! {
        script count() for Post {
            accum count: u32 with sum over p in Post {
                let (own, other) = (self.team, p.team);
                if other != own && other != self.score as u8 && self.pos.distance(p.pos) < RANGE {
                    count <- 1;
                }
            }
            world.emit(count);
        }
    }
    check(count, |own, all| {
        let near = all.iter().filter(|it| own.pos.distance(it.pos) < RANGE);
        let strangers = near.filter(|it| it.team != own.team && it.team != own.score as u8);
        strangers.count() as u32
    });
}

#[test]
fn hoisted_values_and_shortlists_are_those_of_a_plain_loop() {
    fn worth(rank: Rank) -> u32 {
        [1, 5, 20][rank as usize]
    }
    sgl! {
        script rank() for Post {
            accum best: Vec<u32> with largest(4) over p in Post {
                if p.score > 0 && self.pos.distance(p.pos) < RANGE {
                    best <- p.score by p.score.ilog2() * worth(self.rank) + worth(p.rank);
                }
            }
            world.emit(best);
        }
    }
    check(rank, |own, all| {
        let near = all
            .iter()
            .filter(|p| p.score > 0 && own.pos.distance(p.pos) < RANGE);
        let mut near = Vec::from_iter(near);
        near.sort_by_key(|p| Reverse(p.score.ilog2() * worth(own.rank) + worth(p.rank)));
        Vec::from_iter(near.iter().take(4).map(|p| p.score))
    });
}

#[test]
#[deny(unused)]
fn guards_and_nested_branches_send_what_they_do_as_written() {
    sgl! {
        script count() for Post {
            accum
                early: u32 with sum,
                nested: u32 with sum,
                chained: u32 with sum,
                late: u32 with sum
            over p in Post {
                if p == self || (self.pos.distance(p.pos) >= RANGE) || p.score == 1 {
                    continue;
                }
                if (p.team == 255 && p.pos == Vec2 { x: -1.0, y: 0.0 } || p.team == 7) {
                    continue;
                }
                if p.team == 255 && { p.score == 0 } {
                    early <- 1;
                    continue;
                }
                let rise = p.pos.y - self.pos.y;
                if (rise > 0.0) && (p.team != self.team && p.score > 1) {
                    nested <- 1;
                    if rise > 3.0 {
                        continue;
                    }
                    if let run = p.pos.x - self.pos.x
                        && run > 1.0
                    {
                        nested <- 100;
                    }
                } else if rise < -2.0 && p.team == 0 {
                    chained <- 1;
                }
                // Its branches have values, which must stay their last expressions.
                if rise == 0.0 {
                    if p.team == 0 {
                        chained <- 100;
                        1
                    } else {
                        2
                    }
                } else {
                    3
                };
                if rise < 1.0 {
                    if p.team == 1 {
                        continue;
                    }
                    late <- 1;
                    continue;
                } else {
                    late <- 100;
                    continue;
                }
            }
            world.emit([early, nested, chained, late]);
        }
    }
    check(count, |own, all| {
        let [mut early, mut nested, mut chained, mut late] = [0_u32; 4];
        let is_seen = |p: &&Ref<'_, Post>| **p != own && own.pos.distance(p.pos) < RANGE;
        for p in all.iter().filter(is_seen).filter(|p| p.score != 1) {
            if p.team == 255 && p.score == 0 {
                early += 1;
                continue;
            }
            let way = p.pos - own.pos;
            if way.y > 0.0 && p.team != own.team && p.score > 1 {
                nested += 1;
                if way.y > 3.0 {
                    continue;
                }
                nested += 100 * u32::from(way.x > 1.0);
            }
            chained += u32::from(way.y < -2.0 && p.team == 0);
            chained += 100 * u32::from(way.y == 0.0 && p.team == 0);
            late += if way.y < 1.0 {
                u32::from(p.team != 1)
            } else {
                100
            };
        }
        [early, nested, chained, late]
    });
}
