//! Counted work from 10,000 to 100,000 entities.

use sgl::glam::Vec2;
use sgl::{Step, Strategy, World, sgl};

use crate::support::{Rng, only_loop, tick_by, world_of};

#[sgl::entity]
struct Soldier {
    pos: Vec2,
    player: u8,
    squad: u32,
}

sgl! {
    script crowding() for Soldier {
        accum n: u32 with sum over u in Soldier {
            if self.pos.distance_squared(u.pos) < 2.0 {
                n <- 1;
            }
        }
        assert!(n > 0);
    }

    script squad_size() for Soldier {
        accum n: u32 with sum over u in Soldier {
            if u.squad == self.squad {
                n <- 1;
            }
        }
        assert_eq!(n, 4);
    }

    script nearest_enemy() for Soldier {
        accum enemy with argmin over u in Soldier {
            if u.player != self.player {
                enemy <- u.player by self.pos.distance_squared(u.pos);
            }
        }
        assert_eq!(enemy, Some(1 - self.player));
    }

    script enemies_in_view(half: f32) for Soldier {
        accum n: u32 with sum over u in Soldier {
            if u.player != self.player && (u.pos - self.pos).abs().max_element() < half {
                n <- 1;
            }
        }
        assert!(n > 0);
    }
}

fn side(size: u32) -> f32 {
    (size as f32).sqrt()
}

/// One soldier to a unit of area, with the second army moved by `apart` times the side.
fn armies(size: u32, apart: f32) -> World {
    let rng = &mut Rng::new(1);
    world_of((0..size).map(|n| Soldier {
        pos: rng.point(side(size)) + (n % 2) as f32 * apart * side(size),
        player: (n % 2) as u8,
        squad: n % (size / 4),
    }))
}

#[track_caller]
fn assert_grows_at_most<S: Step>(
    times: u64,
    apart: f32,
    forced: Option<Strategy>,
    step: impl Fn(u32) -> S,
) {
    let [small, large] = [10_000, 100_000].map(|size| {
        let outcome = tick_by(&armies(size, apart), forced, step(size));
        let report = only_loop(&outcome);
        assert_ne!(report.strategy, Strategy::Scan);
        assert!(
            report.runs == u64::from(size) && report.visited >= report.runs / 16,
            "{}",
            outcome.plan()
        );
        report.visited
    });
    println!(
        "{small} then {large}: {:.1} times",
        large as f64 / small as f64
    );
    assert!(large <= small * times, "{small} then {large}");
}

#[test]
fn a_ball_at_constant_density() {
    assert_grows_at_most(15, 0.0, None, |_| crowding());
}

#[test]
fn a_key_join() {
    assert_grows_at_most(15, 0.0, None, |_| squad_size());
}

#[test]
fn the_nearest_enemy_with_armies_mixed() {
    assert_grows_at_most(15, 0.0, None, |_| nearest_enemy());
}

#[test]
fn the_nearest_enemy_with_armies_in_opposite_corners() {
    assert_grows_at_most(15, 3.0, None, |_| nearest_enemy());
}

#[test]
fn an_aggregate_over_a_twentieth_of_the_map() {
    assert_grows_at_most(35, 0.0, Some(Strategy::Aggregate), |size| {
        enemies_in_view(side(size) * 0.05_f32.sqrt() / 2.0)
    });
}
