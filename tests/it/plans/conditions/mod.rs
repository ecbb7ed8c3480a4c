//! Every shape that an index answers, against the same condition run as a plain loop.
//!
//! `shapes!` and `nearest!` paste one condition into both a script and its model. Set `SGL_TEST_SEED`
//! to try other scenes.

// Negated comparisons are the point: NaN passes them.
#![allow(clippy::neg_cmp_op_on_partial_ord)]

use sgl::{Step, Strategy, World};

use crate::support::{
    SCAN_PRUNE, UP_TO_AGGREGATE, assert_same, forced_then_free, only_loop, tick_by,
};

/// Each row is `test_name(optional parameter) [shape] { statements } => condition;`.
macro_rules! shapes {
    ($space:ident, |$me:ident, $u:ident| $(
        $name:ident $(($param:ident: $ty:ty = $value:expr))? $([$shape:ident])?
        $({ $($before:tt)* })? $(=> $condition:expr)?;
    )*) => {$(
        #[test]
        fn $name() {
            use crate::plans::conditions::coordinate_types::$space::*;

            sgl::sgl! {
                script summarise($($param: $ty)?) for Body {
                    #[indexed $(($shape))?]
                    accum count: u32 with sum, total: u32 with sum over $u in Body {
                        $($($before)*)?
                        $(if $condition)? {
                            count <- 1;
                            total <- $u.tag;
                        }
                    }
                    world.emit((count, total));
                }

                script list($($param: $ty)?) for Body {
                    accum tags: Vec<u32> with collect over $u in Body {
                        $($($before)*)?
                        $(if $condition)? {
                            tags <- $u.tag;
                        }
                    }
                    world.emit(tags);
                }
            }

            let model = |world: &sgl::World| {
                crate::support::plain_loop::passing_tags!(world, Body, |$me, $u| [$(let $param: $ty = $value;)?] { $($($before)*)? } $(=> $condition)?)
            };
            crate::plans::conditions::check_shape(&STAGES, &model, &|| Box::new(summarise($($value)?)), &|| Box::new(list($($value)?)));
        }
    )*};
}

/// Each row is `test_name(optional parameter) STRATEGIES { statements } if (condition) => key;`.
macro_rules! nearest {
    ($space:ident, |$me:ident, $u:ident| $(
        $name:ident $(($param:ident: $ty:ty = $value:expr))? $strategies:ident
        $({ $($before:tt)* })? $(if ($condition:expr))? => $key:expr;
    )*) => {$(
        #[test]
        fn $name() {
            use crate::plans::conditions::coordinate_types::$space::*;

            sgl::sgl! {
                script one($($param: $ty)?) for Body {
                    #[indexed(nearest)]
                    accum best with argmin over $u in Body {
                        $($($before)*)?
                        $(if $condition)? {
                            best <- $u.tag by $key;
                        }
                    }
                    world.emit(best);
                }

                script five($($param: $ty)?) for Body {
                    accum best with smallest(5) over $u in Body {
                        $($($before)*)?
                        $(if $condition)? {
                            best <- $u.tag by $key;
                        }
                    }
                    world.emit(best);
                }
            }

            trait Model: Sized {
                fn ranked(self, all: &[Self]) -> Vec<u32>;
            }
            impl Model for sgl::Ref<'_, Body> {
                fn ranked($me, all: &[Self]) -> Vec<u32> {
                    $(let $param: $ty = $value;)?
                    let mut sent = Vec::new();
                    for &$u in all {
                        $($($before)*)?
                        $(if $condition)? {
                            sent.push(($u.tag, $key));
                        }
                    }
                    crate::support::model::smallest(5)(sent)
                }
            }

            let model = |world: &sgl::World| {
                let all = crate::support::by_id::<Body>(world);
                all.iter().map(|asker| asker.ranked(&all)).collect()
            };
            let step = || Box::new((one($($value)?), five($($value)?))) as Box<dyn sgl::Step>;
            crate::plans::conditions::check_nearest(&STAGES, crate::support::$strategies, &model, &step);
        }
    )*};
}

mod arithmetic;
mod balls;
mod best_scores;
mod coordinate_types;
mod keys;
mod loop_positions;
mod near_misses;
mod nearest;
mod outputs_in_lanes;
mod ranges;
mod scenes;
mod simd_and_scalar;
mod torus;
mod totals;

pub struct Stage {
    name: String,
    world: World,
}

/// The tags that each asker should find, in order.
type Model<'a> = &'a dyn Fn(&World) -> Vec<Vec<u32>>;
type Script<'a> = &'a dyn Fn() -> Box<dyn Step>;

fn seed() -> u64 {
    std::env::var("SGL_TEST_SEED")
        .map_or(1, |seed| seed.parse().expect("SGL_TEST_SEED is a number"))
}

fn check_shape(stages: &[Stage], model: Model, summarise: Script, list: Script) {
    let mut matches = 0;
    for Stage { name, world } in stages {
        let lists = model(world);
        matches += lists.iter().map(Vec::len).sum::<usize>();
        let summaries: Vec<(u32, u32)> = lists
            .iter()
            .map(|tags| (tags.len() as u32, tags.iter().sum()))
            .collect();
        for strategy in forced_then_free(UP_TO_AGGREGATE) {
            let outcome = tick_by(world, strategy, summarise());
            assert_same(
                outcome.events(),
                &summaries,
                &format!("sums in `{name}` under {strategy:?}"),
            );
        }
        for &strategy in SCAN_PRUNE {
            let outcome = tick_by(world, Some(strategy), list());
            assert_same(
                outcome.events(),
                &lists,
                &format!("lists in `{name}` under {strategy:?}"),
            );
            if name == scenes::SPREAD && strategy == Strategy::Prune {
                let (visited, pairs) = (only_loop(&outcome).visited, lists.len().pow(2) as u64);
                assert!(
                    visited < pairs,
                    "the index saved nothing: {visited} of {pairs}"
                );
            }
        }
    }
    assert!(matches > 0, "nothing ever passed the condition");
}

fn check_nearest(stages: &[Stage], strategies: &[Strategy], model: Model, step: Script) {
    for Stage { name, world } in stages {
        let lists = model(world);
        let firsts: Vec<_> = lists.iter().map(|tags| tags.first().copied()).collect();
        for strategy in forced_then_free(strategies) {
            let outcome = tick_by(world, strategy, step());
            assert_same(
                outcome.events(),
                &firsts,
                &format!("argmin in `{name}` under {strategy:?}"),
            );
            assert_same(
                outcome.events(),
                &lists,
                &format!("smallest in `{name}` under {strategy:?}"),
            );
        }
    }
}
