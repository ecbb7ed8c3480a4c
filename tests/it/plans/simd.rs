//! Loops that run in SIMD lanes give what one asker at a time would.

use sgl::glam::{IVec2, Vec2};
use sgl::{Outcome, Ref, Step, Strategy, World, sgl};

use crate::support::{
    Rng, SCAN_PRUNE, assert_panics, assert_same, by_id, model, thin_out, tick_by, world_of,
};

#[sgl::entity]
struct Boid {
    pos: Vec2,
    sight: f32,
    charge: f32,
    coins: i32,
    serial: u32,
}

fn flock(size: u32, coins: impl Fn(&mut Rng) -> i32) -> World {
    let rng = &mut Rng::new(size.into());
    let mut world = world_of((0..size).map(|serial| Boid {
        pos: if rng.one_in(50) {
            Vec2::NAN
        } else {
            (rng.point(20.0) * 4.0).round() / 4.0
        },
        sight: rng.pick(&[0.0, 3.0, 3.0, 5.0]),
        charge: if rng.one_in(50) {
            f32::NAN
        } else {
            rng.int(-4, 4) as f32
        },
        coins: coins(rng),
        serial,
    }));
    thin_out::<Boid>(&mut world, rng);
    world
}

#[track_caller]
fn tick_in_lanes(world: &World, strategy: Strategy, step: impl Step) -> Outcome {
    let outcome = tick_by(world, Some(strategy), step);
    assert!(
        outcome.plan().loops()[0].vectorised,
        "not in lanes:\n{}",
        outcome.plan()
    );
    outcome
}

/// Compares a script with a model, which gets an asker and the others in its sight.
#[track_caller]
fn check<T, S>(
    worlds: &[World],
    step: impl Fn() -> S,
    model: impl Fn(Ref<Boid>, Vec<Ref<Boid>>) -> Option<T>,
) where
    T: PartialEq + std::fmt::Debug + Send + Sync + 'static,
    S: Step,
{
    for world in worlds {
        let all = by_id::<Boid>(world);
        let seen = |me: Ref<Boid>| {
            all.iter()
                .copied()
                .filter(|u| u.id() != me.id() && me.pos.distance(u.pos) < me.sight)
                .collect()
        };
        let expected: Vec<T> = all.iter().filter_map(|&me| model(me, seen(me))).collect();
        for &strategy in SCAN_PRUNE {
            assert_same(
                tick_in_lanes(world, strategy, step()).events(),
                &expected,
                &format!("under {strategy:?}"),
            );
        }
    }
}

/// Sizes that leave the last tile partly empty.
fn flocks() -> [World; 2] {
    [211, 330].map(|size| flock(size, |rng| rng.int(-9, 9)))
}

#[test]
fn arithmetic_on_both_the_asker_and_the_element() {
    sgl! {
        script steer(scale: f32) for Boid {
            let charge = self.charge * scale;
            accum
                count: u32 with sum,
                force: Vec2 with sum,
                away: Option<Vec2> with avg,
                gap: Option<f32> with min,
                rich with any
            over u in Boid {
                let offset = u.pos - self.pos;
                if u != self && offset.length() < self.sight {
                    count <- 1;
                    force <- offset * (charge * u.charge);
                    gap <- u.charge - self.charge;
                    rich <- u.coins > self.coins + 10;
                    if offset.length_squared() < 2.0 {
                        away <- -offset;
                    } else {
                        count <- 100;
                    }
                }
            }
            world.emit((count, force, away, gap, rich));
        }
    }
    check(
        &flocks(),
        || steer(0.5),
        |me, seen| {
            let offsets = seen.iter().map(|u| u.pos - me.pos);
            let close: Vec<_> = offsets
                .filter(|offset| offset.length_squared() < 2.0)
                .map(|offset| -offset)
                .collect();
            Some((
                (seen.len() + 100 * (seen.len() - close.len())) as u32,
                model::sum(
                    seen.iter()
                        .map(|u| (u.pos - me.pos) * (me.charge * 0.5 * u.charge))
                        .collect(),
                ),
                model::avg(f32::from)(close),
                model::min(seen.iter().map(|u| u.charge - me.charge).collect()),
                seen.iter().any(|u| u.coins > me.coins + 10),
            ))
        },
    );
}

#[test]
fn ties_go_to_the_oldest() {
    sgl! {
        script envy() for Boid {
            accum richest with argmax, oldest with first over u in Boid {
                if u != self && self.pos.distance(u.pos) < self.sight {
                    richest <- u.serial by (u.coins - self.coins) / 4;
                    oldest <- u.serial + self.serial;
                }
            }
            world.emit((richest, oldest));
        }
    }
    check(&flocks(), envy, |me, seen| {
        let richest = model::argmax(
            seen.iter()
                .map(|u| (u.serial, (u.coins - me.coins) / 4))
                .collect(),
        );
        Some((richest, seen.first().map(|u| u.serial + me.serial)))
    });
}

#[test]
fn askers_that_skip_the_loop_take_no_part() {
    sgl! {
        script divide() for Boid {
            if self.coins != 0 {
                accum total: i32 with sum over u in Boid {
                    if u != self && self.pos.distance(u.pos) < self.sight {
                        total <- u.coins * 100 / self.coins;
                    }
                }
                world.emit(total);
            }
        }
    }
    check(&flocks(), divide, |me, seen| {
        (me.coins != 0).then(|| seen.iter().map(|u| u.coins * 100 / me.coins).sum::<i32>())
    });
}

#[test]
fn outputs_around_the_loops_happen_once_and_one_loop_feeds_the_next() {
    sgl! {
        script compare() for Boid {
            world.emit(self.serial);
            accum total: i32 with sum over u in Boid {
                if u != self && self.pos.distance(u.pos) < self.sight {
                    total <- u.coins - self.coins;
                }
            }
            world.spawn(self.cloned());
            accum above: usize with sum over u in Boid {
                if u != self
                    && self.pos.distance(u.pos) < self.sight
                    && u.coins * self.coins > total
                {
                    above <- 1;
                }
            }
            world.emit(above);
        }
    }
    let worlds = flocks();
    check(&worlds, compare, |me, seen| {
        let total: i32 = seen.iter().map(|u| u.coins - me.coins).sum();
        Some(seen.iter().filter(|u| u.coins * me.coins > total).count())
    });
    check(&worlds, compare, |me, _| Some(me.serial));
    assert_eq!(
        tick_in_lanes(&worlds[0], Strategy::Prune, compare())
            .spawned::<Boid>()
            .len(),
        worlds[0].len::<Boid>()
    );
}

sgl! {
    script hoard() for Boid {
        accum
            clamped: i32 with saturating_sum,
            bytes: u8 with saturating_sum,
            pair: IVec2 with saturating_sum
        over u in Boid {
            if u != self && self.pos.distance(u.pos) < self.sight {
                clamped <- u.coins;
                bytes <- (u.serial % 32) as u8;
                pair <- IVec2::new(1, u.coins);
            }
        }
        assert_eq!(pair.y, clamped);
        world.emit((clamped, bytes));
    }

    script tally() for Boid {
        accum wealth: i32 with sum over u in Boid {
            if u.serial < self.serial + 1000 {
                wealth <- u.coins;
            }
        }
        world.emit(wealth);
    }
}

#[test]
fn saturating_sums_clamp_the_exact_total() {
    let world = flock(300, |rng| {
        rng.pick(&[i32::MAX, i32::MIN, i32::MAX - 7, i32::MIN + 3, 1])
    });
    check(&[world], hoard, |_, seen| {
        let clamped =
            model::clamped_sum(i32::MIN, i32::MAX)(seen.iter().map(|u| u.coins).collect());
        Some((
            clamped,
            model::clamped_sum(0, u8::MAX)(seen.iter().map(|u| (u.serial % 32) as u8).collect()),
        ))
    });
}

#[test]
fn sums_are_exact_up_to_the_last_value_that_fits() {
    let mut world = flock(300, |_| 0);
    let coins = world.columns_mut::<Boid>().coins;
    coins[..101].fill(i32::MAX);
    coins[101..201].fill(-i32::MAX);
    for &strategy in SCAN_PRUNE {
        let outcome = tick_in_lanes(&world, strategy, tally());
        assert_eq!(outcome.events::<i32>(), vec![i32::MAX; world.len::<Boid>()]);
    }
    world.columns_mut::<Boid>().coins[201] = 1;
    for &strategy in SCAN_PRUNE {
        assert_panics(&["wealth"], || tick_by(&world, Some(strategy), tally()));
    }
}
