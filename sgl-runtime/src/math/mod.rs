//! Elementary functions that give the same bits everywhere, and run in SIMD lanes.
//!
//! `f32::sin` and its like call the platform's library, so their results differ between platforms
//! and a loop that calls them is not vectorised. These use only arithmetic that IEEE 754 defines to
//! the last bit, and have no branches. Their results will not change in any later release, apart
//! from the sign and payload of a NaN.
//!
//! Each takes `f32` or `f64`. Errors are in units in the last place (ULP) of the result. Zeros,
//! infinities and NaN give what the standard library's methods give.

mod double;
mod exponential;
mod format;
mod trigonometry;

pub(crate) use self::format::Format;

/// `f32` or `f64`. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`sgl::math` takes `f32` or `f64`, and not `{Self}`",
    label = "convert a number with `as f32`, or apply the function to each part of a vector"
)]
pub trait Float: Format {}

#[diagnostic::do_not_recommend]
impl Float for f32 {}
#[diagnostic::do_not_recommend]
impl Float for f64 {}

/// The sine of an angle in radians.
///
/// It is within 3 ULP for angles up to a million. Beyond that, the error is what moving the angle by
/// a few parts in 10¹⁶ would cause. The result never leaves `-1.0..=1.0`.
#[inline(always)]
pub fn sin<T: Float>(angle: T) -> T {
    trigonometry::sin(angle)
}

/// The cosine of an angle in radians, with the error of [`sin`].
#[inline(always)]
pub fn cos<T: Float>(angle: T) -> T {
    trigonometry::cos(angle)
}

/// The angle from the positive x axis to the point `(x, y)`, from -π to π, within 3 ULP.
#[inline(always)]
pub fn atan2<T: Float>(y: T, x: T) -> T {
    trigonometry::atan2(y, x)
}

/// e to the power of `x`, within 2 ULP.
#[inline(always)]
pub fn exp<T: Float>(x: T) -> T {
    exponential::exp(x, T::ZERO, T::EXP)
}

/// The natural logarithm, within 2 ULP.
#[inline(always)]
pub fn ln<T: Float>(x: T) -> T {
    exponential::ln(x, T::LN)
}

/// `base` to the power of `exponent`, within 2 ULP. A negative base needs a whole exponent.
#[inline(always)]
pub fn powf<T: Float>(base: T, exponent: T) -> T {
    exponential::powf(base, exponent)
}

/// One over the square root, within 2 ULP.
#[inline(always)]
pub fn rsqrt<T: Float>(x: T) -> T {
    // Processors disagree on their estimate instructions. Newton's method from an integer guess
    // takes more time than this once it handles zero, infinity and subnormal numbers.
    T::ONE / x.root()
}
