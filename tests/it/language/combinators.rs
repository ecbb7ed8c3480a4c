//! Every combinator, as an effect and as an accumulator, against its sequential model.
//!
//! Floats that are added or multiplied are small dyadic numbers or not finite, so that any grouping gives
//! the same result and the comparison can be exact.

use std::collections::BTreeSet;

use sgl::glam::{DVec2, IVec2, UVec3, Vec2, Vec3, Vec3A, Vec4};
use sgl::{Id, Ref, World, sgl};

use crate::support::{
    Rng, SCAN_PRUNE, UP_TO_AGGREGATE, assert_events, assert_same, by_id, model, on_threads,
};

/// What one entity has to send.
#[derive(Clone, Copy)]
struct Sample {
    int: i32,
    byte: u8,
    wide: i64,
    /// Rarely not finite.
    float: f32,
    /// Has many ties and NaNs.
    key: f32,
    factor: f32,
    tag: u32,
}

impl Sample {
    fn draw(rng: &mut Rng) -> Self {
        let wild = rng.pick(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY]);
        Self {
            int: rng.int(-1000, 1000),
            byte: rng.below(60) as u8,
            wide: rng.bits() as i64,
            float: if rng.one_in(40) {
                wild
            } else {
                rng.int(-400, 400) as f32 / 4.0
            },
            key: if rng.one_in(4) {
                wild
            } else {
                rng.int(1, 4) as f32
            },
            factor: if rng.one_in(60) {
                wild
            } else {
                rng.pick(&[0.5, 1.0, -1.0, 2.0])
            },
            tag: rng.bits() as u32,
        }
    }
}

const SIGHT: f32 = 6.0;

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Each row is `name: Type, [combinator], value, optional key => model;`, with `$u` as the sender.
macro_rules! family {
    ($family:ident, $strategies:ident, |$u:ident| $(
        $name:ident: $ty:ty, [$($combinator:tt)*], $value:expr $(, $key:expr)? => $model:expr;
    )*) => {
        mod $family {
            use super::*;

            #[sgl::entity]
            struct Node {
                pos: Vec2,
                team: u8,
                target: Option<Id<Node>>,
                doomed: bool,
                sample: Sample,
                $(#[effect($($combinator)*)] $name: $ty,)*
            }

            #[derive(Debug, PartialEq)]
            struct Combined {
                $($name: $ty,)*
            }

            fn combine<'w>(senders: impl Iterator<Item = Ref<'w, Node>>) -> Combined {
                let senders: Vec<_> = senders.collect();
                Combined { $($name: $model(senders.iter().map(|&$u| ($value $(, $key)?)).collect::<Vec<_>>()),)* }
            }

            sgl! {
                script aim() for Node {
                    let $u = self;
                    $(self.target.$name <- $value $(by $key)?;)*
                }

                script spray() for Node {
                    let $u = self;
                    for other in Node {
                        if self.pos.distance(other.pos) < SIGHT {
                            $(other.$name <- $value $(by $key)?;)*
                        }
                    }
                }

                script gather() for Node {
                    accum $($name: $ty with $($combinator)*),* over $u in Node {
                        if $u != self && $u.team != 2 && self.pos.distance($u.pos) < SIGHT {
                            $($name <- $value $(by $key)?;)*
                        }
                    }
                    world.emit(Combined { $($name),* });
                }

                update report() for Node {
                    world.emit(Combined { $($name: Clone::clone(&self.$name)),* });
                }

                update reap() for Node {
                    if self.doomed {
                        world.despawn(self.id());
                    }
                }
            }

            /// The host and a tick have both despawned from it, so rows are shuffled and some targets are stale.
            fn world(seed: u64, size: usize) -> World {
                let rng = &mut Rng::new(seed);
                let side = rng.pick(&[8.0, 20.0, 60.0]);
                let mut world = World::new();
                let mut ids = Vec::new();
                for _ in 0..size {
                    let pos = if rng.one_in(30) { Vec2::NAN } else { rng.point(side).round() };
                    let (team, doomed) = (rng.below(3) as u8, rng.one_in(8));
                    ids.push(world.spawn(Node { pos, team, target: None, doomed, sample: Sample::draw(rng) }));
                }
                for node in world.iter_mut::<Node>() {
                    let popular = rng.below(size) + 1;
                    *node.target = (!rng.one_in(10)).then(|| rng.pick(&ids[..popular]));
                }
                crate::support::thin_out::<Node>(&mut world, rng);
                world.tick(reap());
                world
            }

            fn worlds() -> impl Iterator<Item = World> {
                (0..6).map(|seed| world(seed, [6, 40, 150][seed as usize % 3]))
            }

            #[test]
            fn as_accumulators() {
                for world in worlds() {
                    let all = by_id::<Node>(&world);
                    let expected = all.iter().map(|&me| {
                        combine(all.iter().copied().filter(|&u| u != me && u.team != 2 && me.pos.distance(u.pos) < SIGHT))
                    });
                    assert_events(&world, $strategies, gather, &expected.collect::<Vec<_>>());
                }
            }

            #[test]
            fn as_effects_of_two_scripts() {
                for world in worlds() {
                    let all = by_id::<Node>(&world);
                    let expected = all.iter().map(|me| {
                        let sprayed = all.iter().filter(|u| u.pos.distance(me.pos) < SIGHT);
                        let aimed = all.iter().filter(|u| u.target == Some(me.id()));
                        combine(sprayed.chain(aimed).copied())
                    });
                    assert_events(&world, SCAN_PRUNE, || (spray(), report(), aim()), &expected.collect::<Vec<_>>());
                }
            }

            #[test]
            fn as_effects_across_threads() {
                let world = world(7, 9000);
                let all = by_id::<Node>(&world);
                let mut senders = std::collections::BTreeMap::<_, Vec<_>>::new();
                for &u in &all {
                    senders.entry(u.target).or_default().push(u);
                }
                let combined = |me: &Ref<Node>| combine(senders.get(&Some(me.id())).into_iter().flatten().copied());
                let expected: Vec<_> = all.iter().map(combined).collect();
                let outcome = on_threads(3, || world.clone().tick((aim(), report())));
                assert_same(outcome.events(), &expected, "on three threads");
            }
        }
    };
}

family! { integer_sums, UP_TO_AGGREGATE, |u|
    small: u16, [sum], u16::from(u.team) => model::sum;
    signed: i32, [sum], u.sample.int => model::sum;
    wide: i64, [sum], u.sample.wide >> 10 => model::sum;
    size: usize, [sum], usize::from(u.sample.byte) => model::sum;
    vector: IVec2, [sum], IVec2::new(u.sample.int, 1) => model::sum;
    unsigned_vector: UVec3, [sum], UVec3::new(u.sample.byte.into(), 1, 0) => model::sum;
}

family! { saturating_sums, UP_TO_AGGREGATE, |u|
    byte: u8, [saturating_sum], u.sample.byte => model::clamped_sum(0, u8::MAX);
    signed_byte: i8, [saturating_sum], u.sample.wide as i8 => model::clamped_sum(i8::MIN, i8::MAX);
    signed: i32, [saturating_sum], u.sample.wide as i32 => model::clamped_sum(i32::MIN, i32::MAX);
    wide: i64, [saturating_sum], u.sample.wide => model::clamped_sum(i64::MIN, i64::MAX);
    unsigned_wide: u64, [saturating_sum], u.sample.wide as u64 / 8 => model::clamped_sum(0, u64::MAX);
    vector: IVec2, [saturating_sum], IVec2::new(u.sample.wide as i32, u.sample.int) => |sent: Vec<IVec2>| {
        let axis = |axis: usize| model::clamped_sum(i32::MIN, i32::MAX)(sent.iter().map(|v| v[axis]).collect());
        IVec2::new(axis(0), axis(1))
    };
}

family! { floats, UP_TO_AGGREGATE, |u|
    single: f32, [sum], u.sample.float => model::sum;
    double: f64, [sum], f64::from(u.sample.float) => model::sum;
    vector: Vec3, [sum], Vec3::new(u.sample.float, 1.0, u.sample.factor) => model::sum;
    aligned: Vec3A, [sum], Vec3A::splat(u.sample.float) => model::sum;
    scale: f32, [product], u.sample.factor => |sent: Vec<f32>| sent.iter().product();
    double_scale: f64, [product], f64::from(u.sample.factor) => |sent: Vec<f64>| sent.iter().product();
    mean: Option<f32>, [avg], u.sample.float => model::avg(f32::from);
    mean_vector: Option<DVec2>, [avg], DVec2::new(u.sample.float.into(), 2.0) => model::avg(f64::from);
    mean_colour: Option<Vec4>, [avg], Vec4::splat(u.sample.factor) => model::avg(f32::from);
}

family! { extremes, UP_TO_AGGREGATE, |u|
    least: Option<f32>, [min], u.sample.key => model::min;
    greatest: Option<f32>, [max], u.sample.key => model::max;
    least_int: Option<i32>, [min], u.sample.int => model::min;
    greatest_pair: Option<(u8, f32)>, [max], (u.team, u.sample.key) => model::max;
    some: bool, [any], u.sample.byte < 5 => |sent: Vec<bool>| sent.contains(&true);
    every: bool, [all], u.sample.byte > 5 => |sent: Vec<bool>| !sent.contains(&false);
    oldest: Option<Id<Node>>, [priority], u.target.unwrap_or(u.id()) => model::min;
    divisor: Option<u32>, [reduce(gcd)], u32::from(u.sample.byte) * 6 => |sent: Vec<u32>| sent.into_iter().reduce(gcd);
}

family! { choices, UP_TO_AGGREGATE, |u|
    earliest: Option<u32>, [first], u.sample.tag => |sent: Vec<u32>| sent.first().copied();
    weakest: Option<Id<Node>>, [argmin by f32], u.id(), u.sample.key => model::argmin;
    strongest: Option<u32>, [argmax by f32], u.sample.tag, u.sample.key => model::argmax;
    by_pair: Option<u32>, [argmin by (u8, f32)], u.sample.tag, (u.team, u.sample.key) => model::argmin;
}

family! { rankings, UP_TO_AGGREGATE, |u|
    bottom: Vec<u32>, [smallest(3) by f32], u.sample.tag, u.sample.key => model::smallest(3);
    top: Vec<String>, [largest(20) by u8], u.sample.int.to_string(), u.sample.byte / 8 => model::largest(20);
    none: Vec<u32>, [smallest(0) by u8], u.sample.tag, u.team => model::smallest(0);
    name: Option<String>, [first], u.sample.int.to_string() => |sent: Vec<String>| sent.first().cloned();
}

family! { collections, SCAN_PRUNE, |u|
    set: BTreeSet<u8>, [union], u.sample.byte => BTreeSet::from_iter;
    list: Vec<u32>, [collect], u.sample.tag => std::convert::identity;
}
