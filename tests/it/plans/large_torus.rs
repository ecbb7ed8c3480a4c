//! An integer torus so large that squared distances saturate.

use sgl::glam::IVec2;
use sgl::{Torus, World, sgl};

use crate::support::{Rng, SCAN_NEAREST, UP_TO_AGGREGATE, assert_events, world_of};

const SIZE: i32 = 3_000_000;

#[sgl::entity]
#[derive(Clone, Copy)]
struct Beacon {
    number: usize,
    at: IVec2,
    range_squared: i32,
}

fn beacons() -> (Vec<Beacon>, World) {
    let rng = &mut Rng::new(5);
    let ranges = [0, 100, 2_000_000_000, i32::MAX - 1, i32::MAX];
    let beacons: Vec<_> = (0..900)
        .map(|number| Beacon {
            number,
            at: IVec2::from_array([(); 2].map(|()| rng.int(0, 2999) * 1000)),
            range_squared: ranges[number % ranges.len()],
        })
        .collect();
    let world = world_of(beacons.clone());
    (beacons, world)
}

fn square(a: &Beacon, b: &Beacon) -> i32 {
    let way = (a.at - b.at).abs();
    let exact = way.min(SIZE - way).as_i64vec2().length_squared();
    exact.try_into().unwrap_or(i32::MAX)
}

fn map() -> Torus<IVec2> {
    Torus::new(IVec2::splat(SIZE))
}

#[test]
fn a_ball_holds_what_the_saturated_square_says() {
    sgl! {
        script by_own_range(map: Torus<IVec2>) for Beacon {
            accum seen: usize with sum over b in Beacon {
                if map.distance_squared(self.at, b.at) <= self.range_squared {
                    seen <- 1;
                }
            }
            world.emit(seen);
        }

        script by_their_range(map: Torus<IVec2>) for Beacon {
            accum seen: usize with sum over b in Beacon {
                if map.distance_squared(self.at, b.at) <= b.range_squared {
                    seen <- 1;
                }
            }
            world.emit(seen);
        }
    }
    let (all, world) = beacons();
    let counts = |limit: fn(&Beacon, &Beacon) -> i32| -> Vec<usize> {
        let count = |a| all.iter().filter(|b| square(a, b) <= limit(a, b)).count();
        all.iter().map(count).collect()
    };
    let (own, theirs) = (
        counts(|a, _| a.range_squared),
        counts(|_, b| b.range_squared),
    );
    assert_events(&world, UP_TO_AGGREGATE, || by_own_range(map()), &own);
    assert_events(&world, UP_TO_AGGREGATE, || by_their_range(map()), &theirs);
}

#[test]
fn saturated_keys_tie_and_the_oldest_wins() {
    sgl! {
        script closest(map: Torus<IVec2>) for Beacon {
            accum closest with argmin over b in Beacon {
                if b != self {
                    closest <- b.number by map.distance_squared(self.at, b.at);
                }
            }
            world.emit(closest.unwrap());
        }
    }
    let (all, world) = beacons();
    let closest_to = |a: &Beacon| {
        let others = all.iter().filter(|b| b.number != a.number);
        others.min_by_key(|b| square(a, b)).unwrap().number
    };
    let expected: Vec<_> = all.iter().map(closest_to).collect();
    let ties = expected.iter().filter(|&&number| number == 0).count();
    assert!((100..800).contains(&ties), "{ties} have no near neighbour");
    assert_events(&world, SCAN_NEAREST, || closest(map()), &expected);
}
