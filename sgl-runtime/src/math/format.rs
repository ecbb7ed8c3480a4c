//! What differs between `f32` and `f64`: the layout of their bits, and how long a series they need.
//!
//! Each series is a Chebyshev fit, with the highest power first. Changing a digit changes results.

use std::ops::{Add, Div, Mul, Neg, Sub};

pub trait Format:
    Copy
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + 'static
{
    const ZERO: Self;
    const ONE: Self;
    const INFINITE: Self;
    const LEAST_NORMAL: Self;
    const FRACTION_BITS: u32;
    /// Adding this rounds a small number to a whole one, which it leaves in the low bits.
    const ROUNDER: Self;

    /// Terms that add up to π. All but the last are short, so that their multiples are exact.
    const PI_TERMS: &[f64];
    /// The same for ln 2.
    const LN_2_TERMS: [Self; 2];
    /// Beyond this, e^x overflows and e^-x rounds to zero.
    const EXP_LIMIT: Self;

    /// `(sin(x) - x) / x³` in x², up to π/2.
    const SIN: &[Self];
    /// `(atan(x) - x) / x³` in x², up to 1.
    const ATAN: &[Self];
    /// `(e^x - 1 - x) / x²` in x, up to half of ln 2 either way.
    const EXP: &[Self];
    /// `(2 atanh(x) - 2x) / x³` in x², up to 3 - 2√2.
    const LN: &[Self];

    fn narrow(value: f64) -> Self;
    fn to_wide(self) -> f64;
    fn magnitude(self) -> Self;
    fn root(self) -> Self;
    /// The numbers before and after a positive one, and itself between them. Past an end is NaN.
    fn with_neighbours(self) -> [Self; 3];
    fn has_minus_sign(self) -> bool;
    /// Negates it if `sign` has a minus sign.
    fn times_sign_of(self, sign: Self) -> Self;
    /// Negates it if `number` is odd.
    fn times_parity_of(self, number: u32) -> Self;
    /// 2 to a power that is within the normal range, and has had [`Self::ROUNDER`] added.
    fn power_of_two(rounded: Self) -> Self;
    /// Splits a positive, normal number into a factor from √½ up to √2, and a power of two.
    fn factor_and_exponent(self) -> (Self, Self);
}

macro_rules! layout {
    ($float:ident, $bits:ident) => {
        const ZERO: Self = 0.0;
        const ONE: Self = 1.0;
        const INFINITE: Self = Self::INFINITY;
        const LEAST_NORMAL: Self = Self::MIN_POSITIVE;
        const FRACTION_BITS: u32 = Self::MANTISSA_DIGITS - 1;
        const ROUNDER: Self = (3_u64 << (Self::FRACTION_BITS - 1)) as Self;

        #[inline(always)]
        fn narrow(value: f64) -> Self {
            value as Self
        }

        #[inline(always)]
        fn to_wide(self) -> f64 {
            self.into()
        }

        #[inline(always)]
        fn magnitude(self) -> Self {
            self.abs()
        }

        #[inline(always)]
        fn root(self) -> Self {
            self.sqrt()
        }

        #[inline(always)]
        fn with_neighbours(self) -> [Self; 3] {
            let step = |by| Self::from_bits(self.to_bits().wrapping_add_signed(by));
            [step(-1), self, step(1)]
        }

        #[inline(always)]
        fn has_minus_sign(self) -> bool {
            self.is_sign_negative()
        }

        #[inline(always)]
        fn times_sign_of(self, sign: Self) -> Self {
            Self::from_bits(self.to_bits() ^ (sign.to_bits() & (1 << ($bits::BITS - 1))))
        }

        #[inline(always)]
        fn times_parity_of(self, number: u32) -> Self {
            Self::from_bits(self.to_bits() ^ ($bits::from(number) << ($bits::BITS - 1)))
        }

        #[inline(always)]
        fn power_of_two(rounded: Self) -> Self {
            let exponent = rounded.to_bits() << Self::FRACTION_BITS;
            Self::from_bits(exponent.wrapping_add(Self::ONE.to_bits()))
        }

        #[inline(always)]
        fn factor_and_exponent(self) -> (Self, Self) {
            let (least, one) = (
                std::$float::consts::FRAC_1_SQRT_2.to_bits(),
                Self::ONE.to_bits(),
            );
            // Factors from √2 up carry into the exponent.
            let shifted = self.to_bits().wrapping_add(one - least);
            let factor = Self::from_bits((shifted & ((1 << Self::FRACTION_BITS) - 1)) + least);
            // Few processors have a vector instruction that converts 64-bit integers.
            let biased = |bits: $bits| {
                Self::from_bits(Self::ROUNDER.to_bits() | bits >> Self::FRACTION_BITS)
            };
            (factor, biased(shifted) - biased(one))
        }
    };
}

impl Format for f32 {
    layout!(f32, u32);

    const PI_TERMS: &[f64] = &[3.141592502593994, 1.5099579909783765e-7];
    const LN_2_TERMS: [Self; 2] = [0.69314575, 1.4286068e-6];
    const EXP_LIMIT: Self = 105.0;

    // The first is a little above the fit, so that the sine reaches 1.
    const SIN: &[Self] = &[
        -2.37e-8,
        2.753646e-6,
        -1.9841087e-4,
        8.333333e-3,
        -1.6666667e-1,
    ];
    const ATAN: &[Self] = &[
        -2.3869972e-3,
        1.3507771e-2,
        -3.587154e-2,
        6.250169e-2,
        -8.65688e-2,
        1.10337645e-1,
        -1.4278568e-1,
        1.999974e-1,
        -3.333333e-1,
    ];
    const EXP: &[Self] = &[1.392625e-3, 8.363233e-3, 4.1666552e-2, 1.6666576e-1, 0.5];
    const LN: &[Self] = &[2.9580986e-1, 3.998876e-1, 6.6666687e-1];
}

impl Format for f64 {
    layout!(f64, u64);

    const PI_TERMS: &[f64] = &[
        3.141592502593994,
        1.5099578831723193e-7,
        1.078060505991553e-14,
        6.564007085747001e-22,
    ];
    const LN_2_TERMS: [Self; 2] = [0.6931471805592082, 7.371002565167799e-13];
    const EXP_LIMIT: Self = 746.0;

    const SIN: &[Self] = &[
        2.7314368769379893e-15,
        -7.643969663988074e-13,
        1.6058977292642743e-10,
        -2.505210761669045e-8,
        2.7557319219160833e-6,
        -0.00019841269841254966,
        0.008333333333333316,
        -0.16666666666666666,
    ];
    const ATAN: &[Self] = &[
        1.806195461861215e-5,
        -0.00019996189377901382,
        0.0010496035084968515,
        -0.0034958859739163094,
        0.008368931178450162,
        -0.015535152475414177,
        0.023696731580048622,
        -0.031277189066996385,
        0.03749486812535247,
        -0.04260356632601652,
        0.04737749579527779,
        -0.052579733342841106,
        0.05881506877793656,
        -0.06666564699289104,
        0.07692298971033217,
        -0.09090908590891934,
        0.11111111093490827,
        -0.14285714285384132,
        0.1999999999999753,
        -0.3333333333333333,
    ];
    const EXP: &[Self] = &[
        2.09147553258932e-9,
        2.5105312729622103e-8,
        2.755727347871858e-7,
        2.755725517000089e-6,
        2.480158732567746e-5,
        0.0001984126987500228,
        0.0013888888888883711,
        0.008333333333326084,
        0.04166666666666667,
        0.1666666666666667,
        0.5,
    ];
    const LN: &[Self] = &[
        0.14617807153417325,
        0.15331611722055008,
        0.1818289243253687,
        0.22222211089379496,
        0.28571428626253836,
        0.3999999999989889,
        0.666666666666667,
    ];
}

/// Horner's rule, without fused multiply-adds, which not every processor has.
#[inline(always)]
pub fn polynomial<T: Format>(x: T, series: &[T]) -> T {
    let mut sum = series[0];
    for &coefficient in &series[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

/// Limits `x` to `-limit..=limit`, and keeps a NaN.
#[inline(always)]
pub fn limited<T: Format>(x: T, limit: T) -> T {
    let x = if x > limit { limit } else { x };
    if x < -limit { -limit } else { x }
}
