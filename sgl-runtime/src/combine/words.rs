//! Exact sums of integers, in lanes that are 32 bits wide.

/// An `i64` as two words.
#[derive(Clone, Copy)]
pub struct Words {
    low: u32,
    high: u32,
}

impl Words {
    #[inline(always)]
    pub const fn of(value: i64) -> Self {
        Self {
            low: value as u32,
            high: (value >> 32) as u32,
        }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let low = self.low.wrapping_add(other.low);
        let carry = u32::from(low < other.low);
        let high = self.high.wrapping_add(other.high).wrapping_add(carry);
        Self { low, high }
    }

    #[inline]
    fn value(self) -> i64 {
        i64::from(self.high) << 32 | i64::from(self.low)
    }
}

/// A wide total, and the form in which a lane adds up values of half its width.
pub trait WordSum: Sized {
    type Lane;
    fn to_words(self) -> Self::Lane;
    /// `None` if `sends` values are too many for a lane.
    fn from_words(lane: Self::Lane, sends: u64) -> Option<Self>;
}

/// The low bytes of this many values add up to less than 2³².
const MOST_SENDS: u64 = 1 << 24;

impl WordSum for i64 {
    /// The low word of the sum, and the sum of the values without their low bytes. When the values
    /// are small constants, as in counting, the second is zero and costs nothing.
    type Lane = (u32, Words);

    #[inline(always)]
    fn to_words(self) -> Self::Lane {
        (self as u32, Words::of(self >> 8))
    }

    #[inline]
    fn from_words((low, upper): Self::Lane, sends: u64) -> Option<Self> {
        (sends <= MOST_SENDS).then(|| {
            let upper = upper.value() << 8;
            upper + Self::from(low.wrapping_sub(upper as u32))
        })
    }
}

impl WordSum for i128 {
    /// The sums of the values' low words and of their high words.
    type Lane = (<i64 as WordSum>::Lane, Words);

    #[inline(always)]
    fn to_words(self) -> Self::Lane {
        let low = i64::from(self as u32);
        (low.to_words(), Words::of((self >> 32) as i64))
    }

    #[inline]
    fn from_words((low, high): Self::Lane, sends: u64) -> Option<Self> {
        Some(Self::from(i64::from_words(low, sends)?) + (Self::from(high.value()) << 32))
    }
}
