//! Lanes shortlist the elements for `smallest(k)` and `largest(k)` by keys that are rounded to `f32`.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use sgl::glam::Vec2;
use sgl::{Ref, Strategy, World, sgl};

use crate::support::{Rng, assert_same, by_id, model, only_loop, tick_by, world_of};

#[sgl::entity]
struct Bid {
    pos: Vec2,
    number: u32,
    float: f32,
    /// Neighbouring values are one `f32`.
    large: u32,
    signed: i16,
    wide: i64,
}

fn bids(count: u32, side: f32) -> World {
    const ODD: [f32; 5] = [f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 0.0, -0.0];
    let rng = &mut Rng::new(count.into());
    world_of((0..count).map(|number| Bid {
        pos: (rng.point(side) * 2.0).floor() / 2.0,
        number,
        float: match rng.one_in(3) {
            true => rng.pick(&ODD),
            false => rng.int(-40, 40) as f32,
        },
        large: rng.pick(&[0, 1 << 31, u32::MAX - 300]) + rng.int(0, 300) as u32,
        signed: rng.int(-300, 300) as i16,
        wide: (1 << 40) + i64::from(rng.int(0, 1 << 18)),
    }))
}

/// Each row is `test_name: combinator, strategy to force => condition, the key of each send;`.
macro_rules! rankings {
    (|$me:ident, $b:ident| $(
        $name:ident: $combinator:ident, $strategy:ident => $condition:expr, [$($key:expr),*];
    )*) => {$(
        #[test]
        fn $name() {
            sgl! {
                script rank(k: usize) for Bid {
                    accum best with $combinator(k) over $b in Bid {
                        let number = $b.number;
                        if $condition {
                            $(best <- number.to_string() by $key;)*
                        }
                    }
                    world.emit(best);
                }
            }
            trait Model: Sized {
                fn rank(self, all: &[Self]) -> Vec<u32>;
            }
            impl Model for Ref<'_, Bid> {
                fn rank($me, all: &[Self]) -> Vec<u32> {
                    let passing = all.iter().filter(|&&$b| $condition);
                    let sent = passing.flat_map(|$b| [$(($b.number, $key)),*]);
                    model::$combinator(usize::MAX)(sent.collect())
                }
            }
            let world = bids(400, 16.0);
            let all = by_id::<Bid>(&world);
            let ranked = Vec::from_iter(all.iter().map(|me| me.rank(&all)));
            for k in [0, 1, 5, 32, 33] {
                let first = |it: &Vec<u32>| Vec::from_iter(it.iter().take(k).map(u32::to_string));
                let outcome = tick_by(&world, Some(Strategy::$strategy), rank(k));
                let expected = Vec::from_iter(ranked.iter().map(first));
                assert_same(outcome.events(), &expected, &format!("with {k}"));
                assert!(only_loop(&outcome).vectorised || ![1, 5, 32].contains(&k), "{}", outcome.plan());
            }
        }
    )*};
}

rankings! { |self, b|
    by_odd_floats: smallest, Prune => self.pos.distance(b.pos) < 3.0, [b.float];
    by_odd_floats_twice: largest, Scan => self.pos.distance(b.pos) < 2.0, [b.float, -b.float];
    by_large_integers: largest, Prune => self.pos.distance(b.pos) < 4.0, [b.large];
    by_signed_integers: smallest, Scan => b != self, [b.signed ^ self.signed];
    by_so_few_values_that_lists_overflow: largest, Prune => self.pos.distance(b.pos) < 6.0, [b.signed > 0];
    by_a_key_that_lanes_cannot_rank: smallest, Prune => self.pos.distance(b.pos) < 3.0, [b.wide];
    by_a_key_of_another_type: smallest, Prune => self.pos.distance(b.pos) < 3.0, [Reverse(b.signed)];
    by_distance_on_a_lattice: smallest, Nearest => b != self, [self.pos.distance(b.pos)];
    by_distance_and_then_odd_floats: smallest, Nearest => b != self, [(self.pos.distance(b.pos), b.float)];
    by_a_score: largest, Nearest => b != self, [f64::from(b.signed) * 0.001 - f64::from(self.pos.distance(b.pos))];
    where_few_pass: smallest, Nearest => (b.number ^ self.number) % 50 == 1, [self.pos.distance(b.pos)];
}

#[test]
fn the_body_runs_only_for_the_best_of_a_long_scan_unless_all_tie() {
    static VALUES: AtomicUsize = AtomicUsize::new(0);
    fn counted(number: u32) -> u32 {
        VALUES.fetch_add(1, Ordering::Relaxed);
        number
    }
    sgl! {
        script rank(step: u32) for Bid {
            if self.number < 16 {
                accum best: Vec<u32> with largest(3) over b in Bid {
                    best <- counted(b.number) by b.number * step + self.number;
                }
                world.emit(best);
            }
        }
    }
    // In the first, each element beats all before it. In the second, they all tie.
    for (step, expected, values) in [(1, [4999, 4998, 4997], 3), (0, [0, 1, 2], 5000)] {
        let outcome = tick_by(&bids(5000, 1.0), Some(Strategy::Scan), rank(step));
        assert_eq!(outcome.events::<Vec<u32>>(), [expected; 16]);
        assert_eq!(VALUES.swap(0, Ordering::Relaxed), 16 * values);
    }
}
