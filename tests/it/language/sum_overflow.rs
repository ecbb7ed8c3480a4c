//! Sums at the limits of their types.

use sgl::glam::{I8Vec2, IVec2, Vec2};
use sgl::{Id, World, sgl};

use crate::support::{
    Rng, UP_TO_AGGREGATE, assert_events, assert_panics, by_id, forced_then_free, tick_by, world_of,
};

macro_rules! exact_at_the_limits {
    ($($integer:ident)*) => {$(
        mod $integer {
            use super::*;

            #[sgl::entity]
            struct Account {
                #[effect(sum)]
                income: $integer,
            }

            sgl! {
                script pay(amounts: &[$integer]) for Account {
                    for amount in amounts {
                        self.income <- *amount;
                    }
                }

                update report() for Account {
                    world.emit(self.income);
                }

                script add_up(amounts: &[$integer]) {
                    accum takings: $integer with sum over amount in amounts {
                        takings <- *amount;
                    }
                    world.emit(takings);
                }
            }

            #[test]
            fn the_total_is_exact_or_panics() {
                let (min, max) = ($integer::MIN, $integer::MAX);
                let rng = &mut Rng::new(5);
                let mut world = world_of([Account {}]);
                let mut fitted = 0;
                for _ in 0..60 {
                    let choices = [min, min, max, max, max / 2, 1, 0, min / max];
                    let amounts: Vec<_> = (0..rng.int(1, 5)).map(|_| rng.pick(&choices)).collect();
                    if let Ok(total) = $integer::try_from(amounts.iter().map(|&amount| amount as i128).sum::<i128>()) {
                        assert_eq!(world.tick((add_up(&amounts), pay(&amounts), report())).events::<$integer>(), [total; 2]);
                        fitted += 1;
                    } else {
                        assert_panics(&["income"], || world.tick((pay(&amounts), report())));
                        assert_panics(&["takings"], || world.tick(add_up(&amounts)));
                    }
                }
                assert_eq!(world.ticks(), fitted);
                assert!((10..55).contains(&fitted));
            }
        }
    )*};
}
exact_at_the_limits!(u8 i16 i32 u32 i64 u64 isize);

#[sgl::entity]
struct Cell {
    pos: Vec2,
    amount: i32,
    weight: f32,
    #[effect(sum)]
    push: I8Vec2,
}

sgl! {
    script nudge(by: &[I8Vec2]) for Cell {
        for step in by {
            self.push <- *step;
        }
    }

    update pushed() for Cell {
        self.amount += 1;
        world.emit(self.push);
    }

    script total_nearby(sight: f32) for Cell {
        accum total: i32 with sum, both: IVec2 with sum over u in Cell {
            if self.pos.distance(u.pos) < sight {
                total <- u.amount;
                both <- IVec2::new(1, u.amount);
            }
        }
        world.emit((total, both.y));
    }

    script weigh_nearby(sight: f32) for Cell {
        accum total: f32 with sum, mean: Option<f32> with avg over u in Cell {
            if u != self && self.pos.distance(u.pos) < sight {
                total <- u.weight;
                mean <- u.weight;
            }
        }
        world.emit((self.id(), total, mean));
    }
}

#[test]
fn vectors_sum_by_component() {
    let mut world = world_of([Cell {
        pos: Vec2::ZERO,
        amount: 0,
        weight: 0.0,
    }]);
    let steps = [
        I8Vec2::new(127, -128),
        I8Vec2::new(1, -1),
        I8Vec2::new(-1, 1),
    ];
    assert_panics(&["push"], || world.tick((nudge(&steps[..2]), pushed())));
    assert_eq!(world.columns::<Cell>().amount, [0], "no update ran");
    assert_eq!(
        world.tick((nudge(&steps), pushed())).events::<I8Vec2>(),
        [steps[0]]
    );
}

#[test]
fn partial_sums_may_overflow_under_every_strategy() {
    // Each half overflows many times over by itself.
    let amounts = (0..200).map(|at| if at < 100 { i32::MAX } else { 1 - i32::MAX });
    let world = world_of(amounts.zip(0_u8..).map(|(amount, x)| Cell {
        pos: Vec2::X * f32::from(x),
        amount,
        weight: 0.0,
    }));
    assert_events(
        &world,
        UP_TO_AGGREGATE,
        || total_nearby(1000.0),
        &[(100, 100); 200],
    );
    for strategy in forced_then_free(UP_TO_AGGREGATE) {
        assert_panics(&["fit"], || tick_by(&world, strategy, total_nearby(20.0)));
    }
}

#[test]
fn a_group_whose_total_nobody_asks_for_may_overflow() {
    let world = world_of((0..200_u8).map(|x| Cell {
        pos: Vec2::X * f32::from(x),
        amount: i32::MAX,
        weight: 0.0,
    }));
    assert_events(
        &world,
        UP_TO_AGGREGATE,
        || total_nearby(0.5),
        &[(i32::MAX, i32::MAX); 200],
    );
}

#[test]
fn values_that_fail_the_condition_never_touch_a_float_sum() {
    let rng = &mut Rng::new(9);
    let mut world = World::new();
    for _ in 0..400 {
        let wild = rng.pick(&[1e30, f32::NAN, f32::INFINITY]);
        let weight = if rng.one_in(60) {
            wild
        } else {
            rng.float(0.0, 1.0) as f32
        };
        world.spawn(Cell {
            pos: rng.point(30.0),
            amount: 0,
            weight,
        });
    }
    let all = by_id::<Cell>(&world);
    let close = |actual: f32, exact: f64| {
        (f64::from(actual) - exact).abs() <= exact * 1e-5 || actual.to_string() == exact.to_string()
    };
    for strategy in forced_then_free(UP_TO_AGGREGATE) {
        let outcome = tick_by(&world, strategy, weigh_nearby(7.0));
        assert_eq!(
            outcome.events::<(Id<Cell>, f32, Option<f32>)>().len(),
            all.len()
        );
        for &(id, total, mean) in outcome.events::<(Id<Cell>, f32, Option<f32>)>() {
            let me = world.get(id).unwrap();
            let near = all
                .iter()
                .filter(|&&u| u != me && me.pos.distance(u.pos) < 7.0);
            let weights: Vec<f64> = near.map(|u| u.weight.into()).collect();
            let exact: f64 = weights.iter().sum();
            assert!(
                close(total, exact),
                "{total} for {exact} under {strategy:?}"
            );
            assert!(
                close(mean.unwrap(), exact / weights.len() as f64),
                "{mean:?} under {strategy:?}"
            );
        }
    }
}
