//! The numbers of the `fixed` crate sum exactly, and every index gives what a plain loop does.

#[allow(
    dead_code,
    unused_imports,
    unused_macros,
    reason = "the other tests use the rest"
)]
#[path = "it/support/mod.rs"]
mod support;

use sgl::__private::fixed::types::{I16F16, I28F4, I32F32, U8F8};
use sgl::{World, sgl};
use support::{
    Rng, SCAN_NEAREST, SCAN_PRUNE, UP_TO_AGGREGATE, assert_events, assert_panics, on_threads,
    world_of,
};

macro_rules! for_number {
    ($module:ident: $number:ty, $finest:expr) => {
        mod $module {
            use super::*;

            type Number = $number;

            #[sgl::entity]
            #[derive(Clone)]
            struct Mote {
                x: Number,
                y: Number,
                reach: Number,
                number: u32,
            }

            fn square(a: &Mote, b: &Mote) -> Number {
                (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)
            }

            sgl! {
                script in_box() for Mote {
                    #[indexed(range)]
                    accum total with sum over m in Mote {
                        if (m.x - self.x).abs() < self.reach && m.y >= self.y && m.y < 3 {
                            total <- m.x;
                        }
                    }
                    world.emit(total);
                }

                script in_ball() for Mote {
                    #[indexed(ball)]
                    accum total: Number with sum over m in Mote {
                        let (dx, dy) = (m.x - self.x, m.y - self.y);
                        if dx * dx + dy * dy <= self.reach * self.reach {
                            total <- m.y;
                        }
                    }
                    world.emit(total);
                }

                script touching() for Mote {
                    #[indexed(ball)]
                    accum count: u32 with sum over m in Mote {
                        let (dx, dy) = (m.x - self.x, m.y - self.y);
                        if (dx * dx + dy * dy).sqrt() < self.reach + m.reach {
                            count <- 1;
                        }
                    }
                    world.emit(count);
                }

                script nearest() for Mote {
                    #[indexed(nearest)]
                    accum best with argmin over m in Mote {
                        let (dx, dy) = (m.x - self.x, m.y - self.y);
                        if m != self {
                            best <- m.number by dx * dx + dy * dy;
                        }
                    }
                    world.emit(best);
                }
            }

            /// On a lattice, so that many pairs are exactly at a limit.
            fn motes(seed: u64, count: u32, step: Number) -> Vec<Mote> {
                let mut rng = Rng::new(seed);
                let mut number = |low, high| step * Number::from_num(rng.int(low, high));
                let mote = |at| Mote {
                    x: number(-20, 20),
                    y: number(-20, 20),
                    reach: number(0, 6),
                    number: at,
                };
                (0..count).map(mote).collect()
            }

            #[test]
            fn every_strategy_agrees_with_a_plain_loop() {
                // With the finest steps, squares round to few values or to zero.
                let steps = [Number::DELTA, $finest, Number::from_num(0.3), Number::ONE];
                for (seed, step) in (0..8).zip(steps.into_iter().cycle()) {
                    let motes = motes(seed, 150, step);
                    let world = world_of(motes.clone());
                    let sums = |test: fn(&Mote, &Mote) -> bool, value: fn(&Mote) -> Number| {
                        let sum = |a| motes.iter().filter(|m| test(a, m)).map(value).sum();
                        motes.iter().map(sum).collect::<Vec<Number>>()
                    };
                    let boxed = sums(
                        |a, m| (m.x - a.x).abs() < a.reach && m.y >= a.y && m.y < 3,
                        |m| m.x,
                    );
                    assert_events(&world, UP_TO_AGGREGATE, in_box, &boxed);
                    let round = sums(|a, m| square(a, m) <= a.reach * a.reach, |m| m.y);
                    assert_events(&world, UP_TO_AGGREGATE, in_ball, &round);
                    let counts = sums(
                        |a, m| square(a, m).sqrt() < a.reach + m.reach,
                        |_| Number::ONE,
                    );
                    let counts: Vec<u32> = counts.into_iter().map(Number::to_num).collect();
                    assert_events(&world, SCAN_PRUNE, touching, &counts);
                    let closest = motes.iter().map(|a| {
                        let others = motes.iter().filter(|m| m.number != a.number);
                        others.min_by_key(|m| square(a, m)).map(|m| m.number)
                    });
                    assert_events(&world, SCAN_NEAREST, nearest, &Vec::from_iter(closest));
                }
            }

            #[test]
            fn threads_change_no_bit() {
                let world = world_of(motes(9, 2500, Number::from_num(0.3)));
                let [one, three] = [1, 3].map(|threads| {
                    let outcome = on_threads(threads, || world.query(in_ball()));
                    outcome.events::<Number>().to_vec()
                });
                assert!(one.len() == 2500 && one == three);
            }
        }
    };
}

for_number!(coarse: I28F4, Number::from_bits(3));
for_number!(narrow: I16F16, Number::from_bits(50));
for_number!(wide: I32F32, Number::from_bits(20_000));

#[test]
fn a_total_is_exact_or_refused() {
    #[sgl::entity]
    struct Tank {
        #[effect(sum)]
        level: I16F16,
        #[effect(saturating_sum)]
        spill: U8F8,
    }
    sgl! {
        script pour(amounts: &[I16F16]) for Tank {
            for &amount in amounts {
                self.level <- amount;
                self.spill <- U8F8::from_num(100);
            }
        }

        update gauge() for Tank {
            world.emit((self.level, self.spill));
        }
    }
    let mut world = World::new();
    world.spawn(Tank {});
    let amounts = [I16F16::MAX, I16F16::DELTA, -I16F16::MAX];
    let outcome = world.tick((pour(&amounts), gauge()));
    assert_eq!(
        outcome.events::<(I16F16, U8F8)>(),
        [(I16F16::DELTA, U8F8::MAX)]
    );
    assert_panics(&["`level`", "does not fit"], || {
        world.tick((pour(&amounts[..2]), gauge()))
    });
}
