//! Numbers with more digits than an `f64`, as the sum of two.

#[derive(Clone, Copy)]
pub struct Double {
    pub high: f64,
    pub low: f64,
}

/// Two numbers of about half the digits, whose products are exact or nearly so.
#[inline(always)]
fn halves(value: f64) -> [f64; 2] {
    let high = f64::from_bits(value.to_bits() & (u64::MAX << 27));
    [high, value - high]
}

impl Double {
    /// `large + small` with what rounding loses. `large` is zero, or at least as large as `small`.
    #[inline(always)]
    pub fn sum(large: f64, small: f64) -> Self {
        let high = large + small;
        Self {
            high,
            low: small - (high - large),
        }
    }

    /// `a * b` with what rounding loses.
    #[inline(always)]
    pub fn product(a: f64, b: f64) -> Self {
        let (high, [a0, a1], [b0, b1]) = (a * b, halves(a), halves(b));
        Self {
            high,
            low: a0 * b0 - high + a0 * b1 + a1 * b0 + a1 * b1,
        }
    }

    #[inline(always)]
    pub fn quotient(dividend: f64, divisor: Self) -> Self {
        let reciprocal = 1.0 / divisor.high;
        let high = dividend * reciprocal;
        let back = Self::product(high, divisor.high);
        let remainder = dividend - back.high - back.low - high * divisor.low;
        Self {
            high,
            low: remainder * reciprocal,
        }
    }

    /// For a number that is zero, or at least as large as `small`.
    #[inline(always)]
    pub fn plus(self, small: Self) -> Self {
        let Self { high, low } = Self::sum(self.high, small.high);
        Self::sum(high, low + (self.low + small.low))
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let Self { high, low } = Self::product(self.high, other.high);
        Self {
            high,
            low: low + (self.high * other.low + self.low * other.high),
        }
    }
}
