//! `exp`, `ln` and `powf`.

use std::f64::consts::LOG2_E;

use super::double::Double;
use super::format::{Format, limited, polynomial};

/// Shorter forms of [`Format::EXP`] and [`Format::LN`], for an `f32` power worked out in `f64`.
const SHORT_EXP: &[f64] = &[
    0.00019891080463998843,
    0.0013933730715792083,
    0.008333310844647862,
    0.04166646419740569,
    0.16666666681704215,
    0.500000001353873,
];
const SHORT_LN: &[f64] = &[
    0.23331614471843498,
    0.28550778633191964,
    0.4000012221181065,
    0.6666666655404201,
];
/// For an `f64` power, [`Format::LN`] as its constant term and a series for the rest.
const LONG_LN_START: Double = Double {
    high: 2.0 / 3.0,
    low: 3.700743415417188e-17,
};
const LONG_LN_REST: &[f64] = &[
    0.11724327060846747,
    0.11706126464563398,
    0.1333480879881234,
    0.1538459488700718,
    0.18181818336099848,
    0.22222222221652765,
    0.2857142857142937,
    0.4,
];

/// e to the power of `x + correction`, where the second is about a rounding error of the first.
#[inline(always)]
pub fn exp<T: Format>(x: T, correction: T, series: &[T]) -> T {
    let correction = if x.magnitude() < T::EXP_LIMIT {
        correction
    } else {
        T::ZERO
    };
    let x = limited(x, T::EXP_LIMIT);
    let doublings = x * T::narrow(LOG2_E) + T::ROUNDER - T::ROUNDER;
    let rest = x - doublings * T::LN_2_TERMS[0] - (doublings * T::LN_2_TERMS[1] - correction);
    let factor = T::ONE + (rest + rest * rest * polynomial(rest, series));
    // In two steps, since the whole power of two may be out of range when the result is not.
    let first = doublings * T::narrow(0.5) + T::ROUNDER;
    let second = doublings - (first - T::ROUNDER) + T::ROUNDER;
    factor * T::power_of_two(first) * T::power_of_two(second)
}

/// Writes a positive, finite `x` as `(1 + excess) * 2^exponent`, with the least excess.
#[inline(always)]
fn excess_and_exponent<T: Format>(x: T) -> (T, T) {
    let (scale, scale_exponent) = if x < T::LEAST_NORMAL {
        ((1_u64 << T::FRACTION_BITS) as f64, T::FRACTION_BITS.into())
    } else {
        (1.0, 0.0)
    };
    let (factor, exponent) = (x * T::narrow(scale)).factor_and_exponent();
    (factor - T::ONE, exponent - T::narrow(scale_exponent))
}

#[inline(always)]
fn is_positive_and_finite<T: Format>(x: T) -> bool {
    (x > T::ZERO) & (x < T::INFINITE)
}

/// The logarithm of any other number.
#[inline(always)]
fn special_ln<T: Format>(x: T) -> T {
    let unless_zero = if x < T::ZERO { T::narrow(f64::NAN) } else { x };
    if x == T::ZERO {
        -T::INFINITE
    } else {
        unless_zero
    }
}

#[inline(always)]
pub fn ln<T: Format>(x: T, series: &[T]) -> T {
    // ln(1 + excess) is 2 atanh(ratio). Its first term, 2 ratio, is `excess - ratio * excess`,
    // where the larger part has no rounding error.
    let (excess, exponent) = excess_and_exponent(x);
    let ratio = excess / (T::narrow(2.0) + excess);
    let later_terms = ratio * ratio * polynomial(ratio * ratio, series);
    let shortfall = ratio * (excess - later_terms) - exponent * T::LN_2_TERMS[1];
    let ln = exponent * T::LN_2_TERMS[0] + (excess - shortfall);
    if is_positive_and_finite(x) {
        ln
    } else {
        special_ln(x)
    }
}

/// A power multiplies the logarithm's error by up to 700, so this has ten more bits than an `f64`.
#[inline(always)]
fn long_ln(x: f64) -> Double {
    let (excess, exponent) = excess_and_exponent(x);
    let ratio = Double::quotient(excess, Double::sum(2.0, excess));
    let square = ratio.times(ratio);
    let series = LONG_LN_START.plus(Double {
        high: square.high * polynomial(square.high, LONG_LN_REST),
        low: 0.0,
    });
    let first_term = Double {
        high: 2.0 * ratio.high,
        low: 2.0 * ratio.low,
    };
    let doublings = Double {
        high: exponent * f64::LN_2_TERMS[0],
        low: exponent * f64::LN_2_TERMS[1],
    };
    doublings.plus(first_term.plus(ratio.times(square).times(series)))
}

/// For a base that is not negative.
#[inline(always)]
fn power<T: Format>(base: f64, exponent: f64) -> T {
    // A greater exponent changes no result, and an infinite one would give NaN with a base of 1.
    let exponent = limited(exponent, 1e30);
    if T::FRACTION_BITS < f64::FRACTION_BITS {
        return T::narrow(exp(exponent * ln(base, SHORT_LN), 0.0, SHORT_EXP));
    }
    let product = long_ln(base).times(Double {
        high: exponent,
        low: 0.0,
    });
    let high = if is_positive_and_finite(base) {
        product.high
    } else {
        exponent * special_ln(base)
    };
    T::narrow(exp(high, product.low, f64::EXP))
}

/// Infinity counts as whole. `x` is not negative.
#[inline(always)]
fn is_whole<T: Format>(x: T) -> bool {
    let all_whole = T::narrow((1_u64 << T::FRACTION_BITS) as f64);
    (x >= all_whole) | (x + all_whole - all_whole == x)
}

#[inline(always)]
pub fn powf<T: Format>(base: T, exponent: T) -> T {
    let power: T = power(base.magnitude().to_wide(), exponent.to_wide());
    let (size, half) = (exponent.magnitude(), T::narrow(0.5));
    let is_odd = is_whole(size) & !is_whole(size * half);
    let power = if is_odd {
        power.times_sign_of(base)
    } else {
        power
    };
    let is_complex = is_positive_and_finite(-base) & !is_whole(size);
    let power = if is_complex {
        T::narrow(f64::NAN)
    } else {
        power
    };
    if (exponent == T::ZERO) | (base == T::ONE) {
        T::ONE
    } else {
        power
    }
}
