//! `sin`, `cos` and `atan2`.

use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, PI};

use super::format::{Format, limited, polynomial};

#[inline(always)]
pub fn sin<T: Format>(angle: T) -> T {
    shifted_sine(angle.magnitude(), 0.0).times_sign_of(angle)
}

#[inline(always)]
pub fn cos<T: Format>(angle: T) -> T {
    shifted_sine(angle.magnitude(), 0.5)
}

/// The sine of `angle + shift * π`. The nearest multiple of π is taken off in `f64`.
#[inline(always)]
fn shifted_sine<T: Format>(angle: T, shift: f64) -> T {
    let half_turns = angle.to_wide() * FRAC_1_PI;
    let rounded = if shift == 0.0 {
        half_turns
    } else {
        half_turns + shift
    } + f64::ROUNDER;
    let (multiple, mut rest) = (rounded - f64::ROUNDER - shift, angle.to_wide());
    for term in T::PI_TERMS {
        rest -= multiple * term;
    }
    let sine = odd_series(T::narrow(rest), T::SIN);
    limited(sine, T::ONE).times_parity_of(rounded.to_bits() as u32)
}

#[inline(always)]
fn odd_series<T: Format>(x: T, series: &[T]) -> T {
    x + x * (x * x * polynomial(x * x, series))
}

#[inline(always)]
pub fn atan2<T: Format>(y: T, x: T) -> T {
    let (up, across) = (y.magnitude(), x.magnitude());
    let is_steep = up > across;
    let (short, long) = if is_steep { (across, up) } else { (up, across) };
    // Two zeros, or two infinities, have no quotient.
    let if_equal = if long == T::ZERO { T::ZERO } else { T::ONE };
    let slope = if short == long {
        if_equal
    } else {
        short / long
    };
    let angle = odd_series(slope, T::ATAN);
    let angle = if is_steep {
        T::narrow(FRAC_PI_2) - angle
    } else {
        angle
    };
    let angle = if x.has_minus_sign() {
        T::narrow(PI) - angle
    } else {
        angle
    };
    angle.times_sign_of(y)
}
