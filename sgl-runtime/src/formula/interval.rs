//! Interval arithmetic that allows for rounding, infinities, NaN and integers that wrap.
//!
//! A *forward* operation bounds its result, given its operands. A *backward* one bounds an operand,
//! given the *target* that the result has to lie in. Nothing here branches, so it all vectorises.

use super::Arithmetic;
use crate::shape::{greater, lesser};

const INFINITY: f64 = f64::INFINITY;

/// The numbers from `low` to `high`. A `bool` is 0 or 1.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
    /// Whether it also holds NaN. A target that does rules nothing out.
    pub has_nan: bool,
}

/// How far a computed result may be from the exact one.
#[derive(Clone, Copy)]
pub struct Rounding {
    /// Several roundings, which covers sums that glam groups in another way, and our own error.
    pub(super) relative: f64,
    /// Covers underflow.
    pub(super) absolute: f64,
    /// The greatest finite number.
    pub(super) greatest: f64,
}

impl Arithmetic {
    /// For an integer, that of the `f64` which stands for it.
    pub(super) fn rounding(self) -> Rounding {
        match self {
            Self::F32 => Rounding {
                relative: 4.0 * f64::from(f32::EPSILON),
                absolute: f32::MIN_POSITIVE.into(),
                greatest: f32::MAX.into(),
            },
            _ => Rounding {
                relative: 4.0 * f64::EPSILON,
                absolute: 1e-300,
                greatest: f64::MAX,
            },
        }
    }

    /// All of its values.
    pub(crate) fn range(self) -> Interval {
        match self {
            Self::F32 | Self::F64 => Interval::ANY,
            Self::Signed(bits) => {
                let greatest = i128::MAX >> (128 - bits);
                Interval::new((-greatest - 1) as f64, greatest as f64)
            }
            Self::Unsigned(bits) => Interval::new(0.0, (u128::MAX >> (128 - bits)) as f64),
        }
    }
}

#[inline(always)]
fn pick<T>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}

impl Interval {
    const NUMBERS: Self = Self::new(-INFINITY, INFINITY);
    /// Every number, and NaN.
    pub const ANY: Self = Self::NUMBERS.or_nan(true);
    pub const EMPTY: Self = Self::new(INFINITY, -INFINITY);

    #[inline(always)]
    pub const fn new(low: f64, high: f64) -> Self {
        Self {
            low,
            high,
            has_nan: false,
        }
    }

    #[inline(always)]
    pub fn of(value: f64) -> Self {
        Self::new(greater(value, -INFINITY), lesser(value, INFINITY)).or_nan(value.is_nan())
    }

    #[inline(always)]
    pub const fn or_nan(self, has_nan: bool) -> Self {
        Self {
            has_nan: self.has_nan | has_nan,
            ..self
        }
    }

    /// `self` if `condition` holds, and otherwise `other`.
    #[inline(always)]
    fn if_else(self, condition: bool, other: Self) -> Self {
        Self {
            low: pick(condition, self.low, other.low),
            high: pick(condition, self.high, other.high),
            has_nan: pick(condition, self.has_nan, other.has_nan),
        }
    }

    #[inline(always)]
    fn truth(can_hold: bool, can_fail: bool) -> Self {
        Self::new(pick(can_fail, 0.0, 1.0), pick(can_hold, 1.0, 0.0))
    }

    #[inline(always)]
    pub fn can_hold(self) -> bool {
        self.high > 0.0
    }

    #[inline(always)]
    fn can_fail(self) -> bool {
        self.low < 1.0
    }

    #[inline(always)]
    fn has_zero(self) -> bool {
        (self.low <= 0.0) & (self.high >= 0.0)
    }

    #[inline(always)]
    fn magnitude(self) -> f64 {
        greater(-self.low, self.high)
    }

    #[inline(always)]
    fn is_unbounded(self) -> bool {
        self.magnitude() == INFINITY
    }

    #[inline(always)]
    fn touches(self, other: Self) -> bool {
        (self.low <= other.high) & (other.low <= self.high)
    }

    #[inline(always)]
    fn covers(self, other: Self) -> bool {
        (self.low <= other.low) & (other.high <= self.high)
    }

    #[inline(always)]
    pub fn hull(self, other: Self) -> Self {
        Self::new(lesser(self.low, other.low), greater(self.high, other.high))
            .or_nan(self.has_nan | other.has_nan)
    }

    /// The hull of it and one value. A NaN leaves its ends as they are.
    #[inline(always)]
    pub fn with(self, value: f64) -> Self {
        Self::new(lesser(value, self.low), greater(value, self.high))
            .or_nan(self.has_nan | value.is_nan())
    }

    /// The same for several values.
    #[inline(always)]
    pub fn with_all(mut self, values: &[f64]) -> Self {
        for &value in values {
            (self.low, self.high) = (lesser(value, self.low), greater(value, self.high));
        }
        self.or_nan(values.iter().fold(false, |any, value| any | value.is_nan()))
    }

    /// A value that only the lowest few of it are below.
    pub fn near_low_end(self) -> f64 {
        let span = self.high - self.low;
        self.low + if span.is_finite() { span / 256.0 } else { 1.0 }
    }

    #[inline(always)]
    pub fn meet(self, other: Self) -> Self {
        Self::new(greater(self.low, other.low), lesser(self.high, other.high))
    }

    /// The exact values that may round into it. An end that came out as NaN becomes infinite.
    #[inline(always)]
    pub fn widened(self, by: Rounding) -> Self {
        let low = lesser(by.greatest, self.low);
        let high = greater(-by.greatest, self.high);
        Self {
            low: greater(low - (low.abs() * by.relative + by.absolute), -INFINITY),
            high: lesser(high + (high.abs() * by.relative + by.absolute), INFINITY),
            ..self
        }
    }

    /// What its exact values may round to. Rounding keeps the sign, and may overflow.
    #[inline(always)]
    pub fn rounded(self, by: Rounding) -> Self {
        let Self { low, high, .. } = self.widened(by);
        let low = pick(low < -by.greatest, -INFINITY, low);
        let high = pick(high > by.greatest, INFINITY, high);
        Self {
            low: pick(self.low >= 0.0, greater(low, 0.0), low),
            high: pick(self.high <= 0.0, lesser(high, 0.0), high),
            ..self
        }
    }

    #[inline(always)]
    fn whole(self) -> Self {
        Self {
            low: self.low.ceil(),
            high: self.high.floor(),
            ..self
        }
    }

    #[inline(always)]
    fn of_corners([a, b, c, d]: [f64; 4]) -> Self {
        let is_known = !(a.is_nan() | b.is_nan() | c.is_nan() | d.is_nan());
        let low = lesser(lesser(a, b), lesser(c, d));
        Self::new(low, greater(greater(a, b), greater(c, d))).if_else(is_known, Self::NUMBERS)
    }
}

/// Forward operations. They give exact results, which the caller rounds.
impl Interval {
    #[inline(always)]
    pub fn negated(self) -> Self {
        Self::new(-self.high, -self.low).or_nan(self.has_nan)
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let cancels = self.is_unbounded() & other.is_unbounded();
        Self::new(self.low + other.low, self.high + other.high)
            .or_nan(self.has_nan | other.has_nan | cancels)
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let (Self { low, high, .. }, a, b) = (self, other.low, other.high);
        let is_undefined =
            (self.is_unbounded() & other.has_zero()) | (self.has_zero() & other.is_unbounded());
        Self::of_corners([low * a, low * b, high * a, high * b])
            .or_nan(self.has_nan | other.has_nan | is_undefined)
    }

    #[inline(always)]
    pub fn over(self, other: Self) -> Self {
        let (Self { low, high, .. }, a, b) = (self, other.low, other.high);
        let is_undefined =
            (self.has_zero() & other.has_zero()) | (self.is_unbounded() & other.is_unbounded());
        Self::of_corners([low / a, low / b, high / a, high / b])
            .if_else(!other.has_zero(), Self::NUMBERS)
            .or_nan(self.has_nan | other.has_nan | is_undefined)
    }

    /// Integer division, rounded either way. It panics on zero, so that is no case.
    #[inline(always)]
    pub fn quotient(self, other: Self) -> Self {
        let (exact, most) = (self.over(other), self.magnitude());
        Self::new(exact.low.floor(), exact.high.ceil()).meet(Self::new(-most, most))
    }

    /// Those of its values that are a remainder of `dividend`. A float's is NaN if the dividend is
    /// infinite or the modulus is zero.
    #[inline(always)]
    pub fn as_remainder(self, dividend: Self, modulus: Self, by: Rounding) -> Self {
        let some = self.meet(dividend.before_remainder(self, modulus, by));
        let is_undefined = dividend.is_unbounded() | modulus.has_zero();
        (some.if_else(some.low <= some.high, self))
            .or_nan(self.has_nan | dividend.has_nan | modulus.has_nan | is_undefined)
    }

    #[inline(always)]
    pub fn absolute(self) -> Self {
        let low = greater(greater(self.low, -self.high), 0.0);
        Self::new(low, self.magnitude()).or_nan(self.has_nan)
    }

    #[inline(always)]
    pub fn squared(self) -> Self {
        let Self { low, high, has_nan } = self.absolute();
        Self::new(low * low, high * high).or_nan(has_nan)
    }

    #[inline(always)]
    pub fn root(self) -> Self {
        Self::new(
            greater(self.low, 0.0).sqrt(),
            greater(self.high, 0.0).sqrt(),
        )
        .or_nan(self.has_nan | (self.low < 0.0))
    }

    /// The lesser of two. With a NaN, implementations give either that or the other operand.
    #[inline(always)]
    pub fn least(self, other: Self) -> Self {
        let high = lesser(self.high, other.high);
        let high = pick(self.has_nan, other.high, high);
        let high = pick(other.has_nan, greater(self.high, high), high);
        Self::new(lesser(self.low, other.low), high).or_nan(self.has_nan | other.has_nan)
    }

    /// Rounded to a whole number, from which it then differs by one of `rest`.
    #[inline(always)]
    pub fn to_whole(self, rest: Self) -> Self {
        Self::new(self.low - rest.high, self.high - rest.low)
            .whole()
            .or_nan(self.has_nan)
    }

    /// Clamped to `range`, with NaN as zero.
    #[inline(always)]
    pub fn saturated(self, range: Self) -> Self {
        let clamp = |end| lesser(greater(end, range.low), range.high);
        let clamped = Self::new(clamp(self.low), clamp(self.high));
        (clamped.hull(Self::new(0.0, 0.0))).if_else(self.has_nan, clamped)
    }

    /// As an integer that wraps if it leaves `range`.
    #[inline(always)]
    pub fn wrapped(self, range: Self) -> Self {
        let whole = Self::new(self.low, self.high).whole();
        whole.if_else(range.covers(whole), range)
    }

    #[inline(always)]
    pub fn is_less(self, other: Self) -> Self {
        let has_nan = self.has_nan | other.has_nan;
        Self::truth(self.low < other.high, (self.high >= other.low) | has_nan)
    }

    #[inline(always)]
    pub fn is_at_most(self, other: Self) -> Self {
        let has_nan = self.has_nan | other.has_nan;
        Self::truth(self.low <= other.high, (self.high > other.low) | has_nan)
    }

    #[inline(always)]
    pub fn is_equal(self, other: Self) -> Self {
        let both = self.hull(other);
        Self::truth(self.touches(other), (both.low < both.high) | both.has_nan)
    }

    #[inline(always)]
    pub fn inverted(self) -> Self {
        Self::truth(self.can_fail(), self.can_hold())
    }

    #[inline(always)]
    pub fn select(self, yes: Self, no: Self) -> Self {
        yes.given(self).hull(no.given(self.inverted()))
    }

    /// Empty unless `condition` can hold.
    #[inline(always)]
    pub fn given(self, condition: Self) -> Self {
        self.if_else(condition.can_hold(), Self::EMPTY)
    }
}

/// Backward operations, on a target that the caller has widened.
impl Interval {
    /// `operand` as the next target. Only a target's own NaN lifts the limits.
    #[inline(always)]
    pub fn leads_to(self, operand: Self) -> Self {
        Self::new(operand.low, operand.high).or_nan(self.has_nan)
    }

    /// Whether a value in `values` may meet this target.
    #[inline(always)]
    pub fn admits(self, values: Self) -> Self {
        Self::truth(self.has_nan | self.touches(values), true)
    }

    /// What an input's coordinate has to lie in.
    #[inline(always)]
    pub fn limits(self) -> Self {
        let some = self.if_else(self.low <= self.high, Self::EMPTY);
        Self::NUMBERS.if_else(self.has_nan, some)
    }

    /// The integers in it, unless the `exact` result may leave `range` and wrap.
    #[inline(always)]
    pub fn before_wrapping(self, exact: Self, range: Self) -> Self {
        (self.whole()).if_else(range.covers(exact.whole()), Self::ANY)
    }

    /// The sum of two products before they were rounded to `first` and `second`.
    #[inline(always)]
    pub fn before_sum(self, first: Self, second: Self, by: Rounding) -> Self {
        let doubt = (first.magnitude() + second.magnitude()) * by.relative + by.absolute;
        self.leads_to(self.plus(Self::new(-doubt, doubt)))
    }

    #[inline(always)]
    pub fn before_absolute(self) -> Self {
        self.leads_to(Self::new(-self.high, self.high))
    }

    #[inline(always)]
    pub fn before_square(self) -> Self {
        let root = self.high.abs().sqrt().copysign(self.high);
        self.leads_to(Self::new(-root, root))
    }

    #[inline(always)]
    pub fn before_root(self) -> Self {
        let low = pick(self.low > 0.0, self.low * self.low, -INFINITY);
        self.leads_to(Self::new(low, self.high * self.high.abs()))
    }

    #[inline(always)]
    pub fn before_whole(self, rest: Self) -> Self {
        self.leads_to(self.whole().plus(rest))
    }

    #[inline(always)]
    pub fn before_saturating(self, range: Self) -> Self {
        let low = pick(self.low <= range.low, -INFINITY, self.low);
        Self::new(low, pick(self.high >= range.high, INFINITY, self.high)).or_nan(self.has_nan)
    }

    /// One factor of a product of integers. Unless that is zero, the other is at least 1 in size.
    #[inline(always)]
    pub fn before_product(self, other: Self) -> Self {
        let (quotient, most) = (self.over(other), self.magnitude());
        self.leads_to(quotient.if_else(self.has_zero(), quotient.meet(Self::new(-most, most))))
    }

    /// The dividend of an integer division.
    #[inline(always)]
    pub fn before_quotient(self, divisor: Self, by: Rounding) -> Self {
        let rest = divisor.magnitude() - 1.0;
        let product = self.times(divisor).widened(by);
        self.leads_to(product.plus(Self::new(-rest, rest)))
    }

    /// The least and the greatest of `values` that differ from this by a multiple of `modulus`.
    #[inline(always)]
    pub fn before_remainder(self, values: Self, modulus: Self, by: Rounding) -> Self {
        let size = modulus.absolute();
        let span = values.magnitude() + self.magnitude() + size.high;
        // Each turn adds the doubt about the modulus, and the product of the two is rounded.
        let doubt = span * (2.0 * by.relative + (size.high - size.low) / size.low) + by.absolute;
        let (low, high) = (self.low - doubt, self.high + doubt);
        let first = ((values.low - high) / size.low).ceil();
        let last = ((values.high - low) / size.low).floor();
        let found = Self::new(low + first * size.low, high + last * size.low);
        let found = found.if_else(first <= last, Self::EMPTY);
        self.leads_to(found.if_else(doubt < size.low, Self::NUMBERS))
    }
}
