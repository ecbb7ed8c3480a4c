//! The types that a pick can compare as one word, of 32 bits or of 64.

use std::mem;
use std::ops::BitOr;

/// The bits of a float, or a number that compares as its order does. It is signed, as AVX2 compares only such integers.
pub(super) trait Word: Copy + Ord + From<i8> {
    const MIN: Self;
    const MAX: Self;
    /// The float of its width.
    type Float: Copy + PartialOrd + From<f32>;
    /// A rank of its width, so that one comparison picks both.
    type Rank: Copy + Ord + From<u32> + Into<i64> + BitOr<Output = Self::Rank>;

    fn float(self) -> Self::Float;
    fn of_float(float: Self::Float) -> Self;

    fn fits<O>() -> bool;
    fn is_float<O>() -> bool;
    /// These three give `None` unless `O` fits.
    fn of<O: Copy>(order: O) -> Option<Self>;
    fn order<O>(self) -> Option<O>;
    fn nearest_f32<O>(self) -> Option<f32>;
}

#[inline(always)]
pub fn fits_a_word<O>() -> bool {
    i32::fits::<O>() || i64::fits::<O>()
}

/// A type without lifetimes.
trait Listed: Copy {}

#[inline(always)]
fn is<O, L: Listed>() -> bool {
    size_of::<O>() == size_of::<L>() && typeid::of::<O>() == typeid::of::<L>()
}

/// `value` itself, if both types are `L`.
#[inline(always)]
fn same<L: Listed, A: Copy, B>(value: A) -> Option<B> {
    // SAFETY: the ids only leave out lifetimes, and a `Listed` type has none.
    (is::<A, L>() && is::<B, L>()).then(|| unsafe { mem::transmute_copy(&value) })
}

/// Each row has a type, the way to its word, the way back, and the way to an `f32`.
macro_rules! words {
    ($($word:ty, $float:ty, $rank:ty {
        $($ty:ty: |$value:pat_param| $to:expr, |$bits:pat_param| $from:expr, |$key:pat_param| $rounded:expr;)*
    })*) => {$(
        $(impl Listed for $ty {})*

        impl Word for $word {
            const MIN: Self = Self::MIN;
            const MAX: Self = Self::MAX;
            type Float = $float;
            type Rank = $rank;

            #[inline(always)]
            fn float(self) -> $float {
                <$float>::from_bits(self.cast_unsigned())
            }

            #[inline(always)]
            fn of_float(float: $float) -> Self {
                float.to_bits().cast_signed()
            }

            #[inline(always)]
            fn fits<O>() -> bool {
                $(is::<O, $ty>())||*
            }

            #[inline(always)]
            fn is_float<O>() -> bool {
                is::<O, $float>()
            }

            #[inline(always)]
            fn of<O: Copy>(order: O) -> Option<Self> {
                $(if let Some($value) = same::<$ty, O, $ty>(order) {
                    return Some($to);
                })*
                None
            }

            #[inline(always)]
            fn order<O>(self) -> Option<O> {
                $(if is::<O, $ty>() {
                    let $bits = self;
                    return same::<$ty, $ty, O>($from);
                })*
                None
            }

            #[inline(always)]
            fn nearest_f32<O>(self) -> Option<f32> {
                $(if is::<O, $ty>() {
                    let $key = self.order::<$ty>()?;
                    return Some($rounded);
                })*
                None
            }
        }
    )*};
}

words! {
    i32, f32, u32 {
        f32: |it| Self::of_float(it), |it| it.float(), |it| it;
        i32: |it| it, |it| it, |it| it as f32;
        u32: |it| it.cast_signed() ^ Self::MIN, |it| (it ^ Self::MIN).cast_unsigned(), |it| it as f32;
        i16: |it| it.into(), |it| it as i16, |it| it.into();
        u16: |it| it.into(), |it| it as u16, |it| it.into();
        i8: |it| it.into(), |it| it as i8, |it| it.into();
        u8: |it| it.into(), |it| it as u8, |it| it.into();
        bool: |it| it.into(), |it| it != 0, |it| it.into();
        (): |()| 0, |_| (), |()| 0.0;
    }
    i64, f64, i64 {
        f64: |it| Self::of_float(it), |it| it.float(), |it| it as f32;
        i64: |it| it, |it| it, |it| it as f32;
        u64: |it| it.cast_signed() ^ Self::MIN, |it| (it ^ Self::MIN).cast_unsigned(), |it| it as f32;
        isize: |it| it as Self, |it| it as isize, |it| it as f32;
        usize: |it| it as Self ^ Self::MIN, |it| (it ^ Self::MIN) as usize, |it| it as f32;
    }
}
