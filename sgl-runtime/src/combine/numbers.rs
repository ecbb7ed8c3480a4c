//! The arithmetic of sums: exact for integers, and narrow in lanes.

use super::WideWords;
use super::words::{WordSum, Words};
use crate::support::hint::seldom;

/// A type with an operation and its neutral value.
pub trait Monoid: Copy + Send + Sync + 'static {
    const NEUTRAL: Self;
    /// Joining this changes no bit of any value, so the compiler may leave the join out. For floats
    /// it is `-0.0`. Totals start at `+0.0` and so are never `-0.0`: to them the two are the same.
    const IDENTITY: Self = Self::NEUTRAL;
    const WIDE_WORDS: WideWords = WideWords::by_alignment::<Self>();
    /// How many numbers it is made of.
    const PARTS: u32 = 1;
    fn join(self, other: Self) -> Self;
}

macro_rules! monoids {
    ($($ty:ty: $neutral:expr $(=> $identity:expr)?, |$a:ident, $b:ident| $join:expr;)*) => {$(
        impl Monoid for $ty {
            const NEUTRAL: Self = $neutral;
            $(const IDENTITY: Self = $identity;)?
            #[inline(always)]
            fn join(self, $b: Self) -> Self {
                let $a = self;
                $join
            }
        }
    )*};
}

monoids! {
    f32: 0.0 => -0.0, |a, b| a + b;
    f64: 0.0 => -0.0, |a, b| a + b;
    u32: 0, |a, b| a.wrapping_add(b);
    u64: 0, |a, b| a.wrapping_add(b);
    // These hold sums of values at most half as wide, so billions of sends stay exact.
    i64: 0, |a, b| add_or_saturate(a, b);
    i128: 0, |a, b| a.wrapping_add(b);
    Factor<f32>: Factor(1.0), |a, b| Factor(a.0 * b.0);
    Factor<f64>: Factor(1.0), |a, b| Factor(a.0 * b.0);
    Bits: Bits(0), |a, b| Bits(a.0 | b.0);
    Words: Words::of(0), |a, b| a.plus(b);
}

/// Like `saturating_add`, but with a branch, which is quicker as long as nothing overflows.
#[inline(always)]
fn add_or_saturate(a: i64, b: i64) -> i64 {
    let (sum, overflows) = a.overflowing_add(b);
    if overflows {
        seldom();
        return if b < 0 { i64::MIN } else { i64::MAX };
    }
    sum
}

#[derive(Clone, Copy)]
pub struct Factor<T>(pub T);

#[derive(Clone, Copy)]
pub struct Bits(pub u32);

impl<A: Monoid, B: Monoid> Monoid for (A, B) {
    const NEUTRAL: Self = (A::NEUTRAL, B::NEUTRAL);
    const IDENTITY: Self = (A::IDENTITY, B::IDENTITY);
    const WIDE_WORDS: WideWords = WideWords::of_pair::<A, B>(A::WIDE_WORDS, B::WIDE_WORDS);
    const PARTS: u32 = A::PARTS + B::PARTS;
    #[inline(always)]
    fn join(self, other: Self) -> Self {
        (self.0.join(other.0), self.1.join(other.1))
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be summed",
    label = "`sum` takes a number, a glam vector, or a type that is `Copy + Default + Add`"
)]
pub trait Summable: Copy + Send + Sync + 'static {
    type Wide: Monoid;
    type Lane: Monoid;
    fn to_wide(self) -> Self::Wide;
    fn narrow(total: Self::Wide) -> Option<Self>;
    fn to_lane(self) -> Self::Lane;
    fn from_lane(lane: Self::Lane, sends: u64) -> Option<Self::Wide>;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no limit to saturate at",
    label = "`saturating_sum` takes an integer of up to 64 bits or a vector of them; use `sum` for floats"
)]
pub trait Saturates: Summable {
    fn saturate(total: Self::Wide) -> Self;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be averaged",
    label = "`avg` takes a float or a vector of floats"
)]
pub trait Averages: Summable {
    fn mean(total: Self::Wide, count: u64) -> Self;
}

macro_rules! floats {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Summable for $ty {
            type Wide = Self;
            type Lane = Self;
            #[inline(always)]
            fn to_wide(self) -> Self {
                self
            }
            #[inline]
            fn narrow(total: Self) -> Option<Self> {
                Some(total)
            }
            #[inline(always)]
            fn to_lane(self) -> Self {
                self
            }
            #[inline]
            fn from_lane(lane: Self, _: u64) -> Option<Self> {
                Some(lane)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Averages for $ty {
            #[inline]
            fn mean(total: Self, count: u64) -> Self {
                total / count as Self
            }
        }
    )*};
}
floats!(f32, f64);

macro_rules! integers {
    ($($wide:ty: $($ty:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl Summable for $ty {
            type Wide = $wide;
            type Lane = <$wide as WordSum>::Lane;
            #[inline(always)]
            fn to_wide(self) -> $wide {
                self as $wide
            }
            #[inline]
            fn narrow(total: $wide) -> Option<Self> {
                total.try_into().ok()
            }
            #[inline(always)]
            fn to_lane(self) -> Self::Lane {
                self.to_wide().to_words()
            }
            #[inline]
            fn from_lane(lane: Self::Lane, sends: u64) -> Option<$wide> {
                <$wide>::from_words(lane, sends)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Saturates for $ty {
            #[inline]
            fn saturate(total: $wide) -> Self {
                total.clamp(Self::MIN as $wide, Self::MAX as $wide) as Self
            }
        }
    )*)*};
}
integers! {
    i64: i8, i16, i32, u8, u16, u32;
    i128: i64, u64, isize, usize;
}

/// A vector's components, nested in pairs. Unlike an array, a pair is passed around as two
/// scalars, which keeps each component in lanes of its own.
#[derive(Clone, Copy)]
pub struct Parts<A, B>(pub A, pub B);

#[diagnostic::do_not_recommend]
impl<A: Summable, B: Summable> Summable for Parts<A, B> {
    type Wide = (A::Wide, B::Wide);
    type Lane = (A::Lane, B::Lane);
    #[inline(always)]
    fn to_wide(self) -> Self::Wide {
        (self.0.to_wide(), self.1.to_wide())
    }
    #[inline]
    fn narrow(total: Self::Wide) -> Option<Self> {
        Some(Self(A::narrow(total.0)?, B::narrow(total.1)?))
    }
    #[inline(always)]
    fn to_lane(self) -> Self::Lane {
        (self.0.to_lane(), self.1.to_lane())
    }
    #[inline]
    fn from_lane(lane: Self::Lane, sends: u64) -> Option<Self::Wide> {
        A::from_lane(lane.0, sends).zip(B::from_lane(lane.1, sends))
    }
}

#[diagnostic::do_not_recommend]
impl<A: Saturates, B: Saturates> Saturates for Parts<A, B> {
    #[inline]
    fn saturate(total: Self::Wide) -> Self {
        Self(A::saturate(total.0), B::saturate(total.1))
    }
}

#[diagnostic::do_not_recommend]
impl<A: Averages, B: Averages> Averages for Parts<A, B> {
    #[inline]
    fn mean(total: Self::Wide, count: u64) -> Self {
        Self(A::mean(total.0, count), B::mean(total.1, count))
    }
}
