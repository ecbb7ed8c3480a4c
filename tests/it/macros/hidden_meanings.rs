//! Code that does not mean what its words suggest gives the naive loop's result under every plan.

use std::fmt::Debug;

use sgl::{Step, Strategy, World, sgl};

use crate::support::{EVERY_STRATEGY, assert_same, forced_then_free, only_loop, tick_by, world_of};

#[sgl::entity]
struct Unit {
    x: f32,
    health: u32,
    digits: usize,
}

const COUNT: u32 = 300;

fn units() -> World {
    world_of((0..COUNT).map(|i| Unit {
        x: (i % 30) as f32 * 0.1,
        health: i,
        digits: 1 + i as usize % 4,
    }))
}

/// Asks for each strategy in turn. The point is the result, whether or not the strategy applies.
#[track_caller]
fn check<T: PartialEq + Debug + Send + Sync + 'static>(
    step: impl Step + Copy,
    expected: impl Fn(u32) -> T,
) {
    let expected: Vec<T> = (0..COUNT).map(expected).collect();
    for strategy in forced_then_free(EVERY_STRATEGY) {
        let mut world = units();
        world.force_strategy(strategy);
        let outcome = world.tick(step);
        assert_same(outcome.events(), &expected, &format!("under {strategy:?}"));
    }
}

#[test]
fn a_macro_with_a_standard_name_may_bind_a_local() {
    macro_rules! dbg {
        ($name:ident = $value:expr) => {
            let $name = $value;
        };
    }
    sgl! {
        script look() for Unit {
            dbg!(name = format!("unit {}", self.health));
            accum seen with first over _ in Unit {
                seen <- name.as_str();
            }
            world.emit(seen.map(str::to_owned));
        }
    }
    check(look(), |asker| Some(format!("unit {asker}")));
}

#[test]
fn a_macro_may_hide_a_parameter_behind_a_value_of_the_asker() {
    macro_rules! bind {
        ($name:ident, $value:expr) => {
            let $name = $value;
        };
    }
    sgl! {
        script look(limit: u32) for Unit {
            bind!(limit, limit + self.health);
            accum count: u32 with sum over u in Unit {
                if u.health < limit {
                    count <- 1;
                }
            }
            world.emit(count);
        }
    }
    check(look(2), |asker| COUNT.min(asker + 2));
}

#[test]
fn a_format_string_may_read_a_local_as_a_width() {
    sgl! {
        script look() for Unit {
            let w = self.digits;
            accum label with first over u in Unit {
                label <- format!("{:0w$}", u.health);
            }
            world.emit(label);
        }
    }
    check(look(), |asker| Some("0".repeat(1 + asker as usize % 4)));
}

#[test]
fn each_asker_may_reduce_by_its_own_function() {
    sgl! {
        script look() for Unit {
            let pick: fn(u32, u32) -> u32 = if self.health % 2 == 0 {
                u32::min
            } else {
                u32::max
            };
            accum picked with reduce(pick) over u in Unit {
                picked <- u.health;
            }
            world.emit(picked);
        }
    }
    check(look(), |asker| Some(asker % 2 * (COUNT - 1)));
}

#[test]
fn a_later_line_may_settle_the_type_of_a_let() {
    sgl! {
        script floats() for Unit {
            accum count: u32 with sum, _push: f32 with sum over u in Unit {
                let r = 0.1;
                if (u.x as f64 - self.x as f64).abs() <= r as f64 {
                    count <- 1;
                    _push <- r * u.x;
                }
            }
            world.emit(count);
        }
        script integers() for Unit {
            accum total: u32 with sum over u in Unit {
                let mask = !0;
                if i64::from(u.health) <= mask as i64 {
                    total <- u.health & mask;
                }
            }
            world.emit(total);
        }
    }
    let x = |i: u32| f64::from((i % 30) as f32 * 0.1);
    let is_near = |a, b| (x(a) - x(b)).abs() <= f64::from(0.1_f32);
    check(floats(), |asker| {
        (0..COUNT).filter(|&other| is_near(asker, other)).count() as u32
    });
    check(integers(), |_| (0..COUNT).sum::<u32>());
    let outcome = tick_by(&units(), Some(Strategy::Prune), floats());
    assert!(only_loop(&outcome).visited < u64::from(COUNT * COUNT) / 2);
}

#[test]
fn a_constant_in_the_body_may_be_used_in_a_type() {
    const SIZE: u32 = 1;
    fn bucket<const N: u32>(value: u32) -> u32 {
        value % N
    }
    sgl! {
        script look() for Unit {
            accum count: u32 with sum over u in Unit {
                const SIZE: u32 = 7;
                if bucket::<SIZE>(u.health) > self.health % 3 {
                    count <- 1;
                }
            }
            world.emit(count * SIZE);
        }
    }
    check(look(), |asker| {
        (0..COUNT).filter(|other| other % 7 > asker % 3).count() as u32
    });
}

#[test]
fn a_value_may_borrow_from_a_parameter() {
    sgl! {
        script look(table: [u64; 5]) for Unit {
            accum most with max over u in Unit {
                most <- &table[u.digits];
            }
            world.emit(most.copied());
        }
    }
    check(look([9, 2, 7, 4, 1]), |_| Some(7_u64));
}

#[test]
fn two_variables_of_one_spelling_stay_apart() {
    macro_rules! script {
        ($theirs:ident) => {
            sgl! {
                script look() for Unit {
                    let $theirs = self.health;
                    let limit = 5;
                    accum count: u32 with sum over u in Unit {
                        if u.health < $theirs && u.health >= limit { count <- 1; }
                    }
                    world.emit(count);
                }
            }
        };
    }
    script!(limit);
    check(look(), |asker| asker.saturating_sub(5));
}
