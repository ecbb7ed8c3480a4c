//! In lanes, NaN stands for a float key that was not sent and an infinity for none held. Keys that
//! really have those values must still count as they do in a plain loop.

use sgl::{Strategy, sgl};

use crate::support::{Rng, assert_same, by_id, model, only_loop, tick_by, world_of};

#[sgl::entity]
struct Bid {
    number: u32,
    lot: u32,
    first: f32,
    second: f32,
}

type Winners = [Option<u32>; 2];

sgl! {
    script judge() for Bid {
        accum least with argmin, most with argmax over b in Bid {
            if b.lot ^ self.lot < 2 {
                least <- b.number by b.first;
                most <- b.number by b.first;
                if b.number % 3 != self.number % 3 {
                    least <- b.number by b.second;
                    most <- b.number by b.second;
                }
            }
        }
        let winners: Winners = [least, most];
        world.emit(winners);
    }
}

#[test]
fn infinities_nans_and_ties_win_as_in_a_plain_loop() {
    const KEYS: [f32; 6] = [f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 0.0, -0.0, 1.0];
    for seed in 0..18 {
        let (rng, keys) = (
            &mut Rng::new(seed),
            &KEYS[seed as usize % 3..][..1 + seed as usize / 5],
        );
        let world = world_of((0..100).map(|number| Bid {
            number,
            lot: rng.int(0, 80) as u32,
            first: rng.pick(keys),
            second: rng.pick(&KEYS),
        }));
        let all = by_id::<Bid>(&world);
        let expected = Vec::from_iter(all.iter().map(|bid| {
            [-1.0, 1.0].map(|sign| {
                let mut best: Option<(f32, u32)> = None;
                for other in all.iter().filter(|it| it.lot ^ bid.lot < 2) {
                    let sends = 1 + usize::from(other.number % 3 != bid.number % 3);
                    for key in [other.first * sign, other.second * sign]
                        .into_iter()
                        .take(sends)
                    {
                        if !key.is_nan() && best.is_none_or(|(held, _)| key > held) {
                            best = Some((key, other.number));
                        }
                    }
                }
                best.map(|(_, number)| number)
            })
        }));
        let outcome = tick_by(&world, Some(Strategy::Scan), judge());
        assert!(only_loop(&outcome).vectorised);
        assert_same(
            outcome.events::<Winners>(),
            &expected,
            &format!("seed {seed}"),
        );
    }
}

/// Each row is `test_name: type = [keys];`. The keys include the extremes, and some that differ only beyond an `f32`.
macro_rules! wide_keys {
    ($($name:ident: $ty:ty = $keys:expr;)*) => {$(
        #[test]
        fn $name() {
            #[sgl::entity]
            struct Offer {
                number: u32,
                lot: u32,
                key: $ty,
            }

            sgl! {
                script pick() for Offer {
                    accum least with argmin, most with argmax over o in Offer {
                        if o.lot ^ self.lot < 2 {
                            least <- o.number by o.key;
                            most <- o.number by o.key;
                        }
                    }
                    accum best with largest(2) over o in Offer {
                        if o.lot ^ self.lot < 2 {
                            best <- o.number by o.key;
                        }
                    }
                    world.emit((least, most, best));
                }
            }
            let rng = &mut Rng::new(3);
            let world = world_of((0..300).map(|number| Offer {
                number,
                lot: rng.below(200) as u32,
                key: rng.pick(&$keys),
            }));
            let all = by_id::<Offer>(&world);
            let expected = Vec::from_iter(all.iter().map(|offer| {
                let rivals = all.iter().filter(|it| it.lot ^ offer.lot < 2);
                let sent = || Vec::from_iter(rivals.clone().map(|it| (it.number, it.key)));
                (model::argmin(sent()), model::argmax(sent()), model::largest(2)(sent()))
            }));
            let outcome = tick_by(&world, Some(Strategy::Scan), pick());
            assert!(outcome.plan().loops().iter().all(|it| it.vectorised));
            assert_same(outcome.events(), &expected, "in lanes");
        }
    )*};
}

wide_keys! {
    doubles: f64 = [f64::INFINITY, f64::NEG_INFINITY, f64::NAN, 0.0, -0.0, 1.0, 1.0 + 1e-12, 1e300, -1e-300];
    signed: i64 = [i64::MIN, i64::MIN + 1, -1, 0, 1 << 32, i64::MAX - 1, i64::MAX];
    unsigned: u64 = [0, 1, 1 << 63, (1 << 63) + 1, u64::MAX];
    sizes: usize = [0, 1, usize::MAX / 2, usize::MAX / 2 + 1, usize::MAX];
}
