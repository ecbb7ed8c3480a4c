//! `sgl::math`: its errors, its special values, and the bits that it promises to keep.

use sgl::{math, sgl};

use crate::support::{Rng, only_loop, tick_by, world_of};

/// Each test runs for both types.
macro_rules! tests {
    ($float:ident, $bits:ident, $digests:expr) => {
        mod $float {
            use super::*;

            type Unary = fn($float) -> $float;
            type Binary = fn($float, $float) -> $float;

            /// With the standard library's `f64` function, and the stated error.
            const FUNCTIONS: [(&str, Binary, fn(f64, f64) -> f64, $bits); 7] = [
                ("sin", |x, _| math::sin(x), |x, _| x.sin(), 3),
                ("cos", |x, _| math::cos(x), |x, _| x.cos(), 3),
                ("atan2", math::atan2, f64::atan2, 3),
                ("exp", |x, _| math::exp(x), |x, _| x.exp(), 2),
                ("ln", |x, _| math::ln(x), |x, _| x.ln(), 2),
                ("powf", math::powf, f64::powf, 2),
                ("rsqrt", |x, _| math::rsqrt(x), |x, _| 1.0 / x.sqrt(), 2),
            ];

            const SPECIAL: [$float; 12] = [
                0.0,
                0.5,
                1.0,
                2.0,
                3.0,
                2.5,
                1e20,
                $float::from_bits(1),
                $float::MIN_POSITIVE,
                $float::MAX,
                $float::INFINITY,
                $float::NAN,
            ];

            /// Made with exact arithmetic only, so that they are the same on every platform.
            fn inputs() -> Vec<($float, $float)> {
                let special = || SPECIAL.into_iter().flat_map(|x| [x, -x]);
                let mut pairs: Vec<_> = special()
                    .flat_map(|x| special().map(move |y| (x, y)))
                    .collect();
                let rng = &mut Rng::new(1);
                let limit = f64::from($float::MAX_EXP) * 0.7;
                for turn in 0..3000 {
                    let mut any = || $float::from_bits(rng.bits() as $bits);
                    pairs.push((any(), any()));
                    pairs.push((any().abs(), rng.float(-1.1, 1.1) as $float));
                    for (x, y) in [(2.0, 2.0), (100.0, 10.0), (limit, limit), (1e6, 1e6)] {
                        pairs.push((rng.float(-x, x) as $float, rng.float(-y, y) as $float));
                    }
                    // Near the zeros of `sin` and `cos`, whole exponents, and the largest powers.
                    let right_angles = f64::from(turn) * std::f64::consts::FRAC_PI_2;
                    pairs.push((-right_angles as $float, rng.int(-9, 9) as $float));
                    pairs.push((
                        rng.float(0.7, 1.42) as $float,
                        (rng.float(-3.0, 3.0) * limit) as $float,
                    ));
                }
                pairs
            }

            #[test]
            fn errors_are_as_stated() {
                for (x, y) in inputs() {
                    for (name, ours, standard, most) in FUNCTIONS {
                        let (actual, expected) =
                            (ours(x, y), standard(x.into(), y.into()) as $float);
                        let is_right = if expected.is_nan() {
                            actual.is_nan()
                        } else if ["sin", "cos"].contains(&name) && x.abs() > 1e6 {
                            let allowed = x.abs() * 5e-16 + 2.0 * $float::EPSILON;
                            actual.abs() <= 1.0 && (actual - expected).abs() <= allowed
                        } else {
                            actual.to_bits().abs_diff(expected.to_bits()) <= most
                        };
                        assert!(
                            is_right,
                            "{name}({x:e}, {y:e}) is {actual:e}, not {expected:e}"
                        );
                    }
                }
            }

            #[test]
            fn plain_cases_are_exact() {
                let cases: [(Unary, $float, $float); 10] = [
                    (math::sin, -0.0, -0.0),
                    (math::sin, std::$float::consts::FRAC_PI_2, 1.0),
                    (math::cos, 0.0, 1.0),
                    (math::cos, std::$float::consts::PI, -1.0),
                    (math::exp, 0.0, 1.0),
                    (math::exp, $float::NEG_INFINITY, 0.0),
                    (math::ln, 1.0, 0.0),
                    (math::rsqrt, 4.0, 0.5),
                    (|x| math::powf(-2.0, x), 3.0, -8.0),
                    (|x| math::powf(0.0, x), 2.5, 0.0),
                ];
                for (at, (function, x, expected)) in cases.into_iter().enumerate() {
                    assert_eq!(function(x).to_bits(), expected.to_bits(), "case {at}");
                }
            }

            /// These digests must never change.
            #[test]
            fn bits_are_pinned() {
                let inputs = inputs();
                let digests = FUNCTIONS.map(|(_, ours, ..)| {
                    inputs.iter().fold(0, |digest: u64, &(x, y)| {
                        let result = ours(x, y);
                        let bits = if result.is_nan() { 1 } else { result.to_bits() };
                        Rng::new(digest ^ u64::from(bits)).bits()
                    })
                });
                assert_eq!(digests, $digests, "{digests:#x?}");
            }
        }
    };
}

tests!(
    f32,
    u32,
    [
        0x3c6b7ff83dc0ce4e,
        0x0de964d9f360c7cb,
        0x212dd1134d9114ff,
        0xd85cce459c99f549,
        0xcb60f9519084944a,
        0x9ac52841bbc83ee0,
        0xc26f6869f3090a2b
    ]
);
tests!(
    f64,
    u64,
    [
        0x98145ecec8d5d295,
        0x2d110020d1614906,
        0xe55fd6a85ceaf6c9,
        0x08e405dedc3aaac5,
        0x3b8f82e837accdeb,
        0x45b0c4194ffd482c,
        0xb00db553322777a9
    ]
);

#[sgl::entity]
struct Wave {
    x: f32,
}

#[inline(always)]
fn everything(a: f32, b: f32) -> f32 {
    let angle = math::atan2(math::sin(a), math::cos(b));
    math::powf(math::exp(angle), math::ln(a + b)) * math::rsqrt(b)
}

#[test]
fn lanes_give_the_bits_of_a_plain_call() {
    sgl! {
        script mix() for Wave {
            accum total: f32 with sum over w in Wave {
                total <- everything(self.x, w.x);
            }
            world.emit(total);
        }
    }
    let xs = || (1..100).map(|n| n as f32 * 0.37);
    let outcome = tick_by(&world_of(xs().map(|x| Wave { x })), None, mix());
    assert!(only_loop(&outcome).vectorised);
    let total = |a| xs().fold(0.0, |total, b| total + everything(a, b));
    assert_eq!(outcome.events::<f32>(), xs().map(total).collect::<Vec<_>>());
}
