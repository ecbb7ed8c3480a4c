//! The types that a pick can compare as one 32-bit word.

use std::mem;

/// A type without lifetimes, and its place among the words.
trait Narrow: Copy {
    fn to_word(self) -> i32;
    fn from_word(word: i32) -> Self;
}

#[inline(always)]
fn is<O, N: Narrow>() -> bool {
    size_of::<O>() == size_of::<N>() && typeid::of::<O>() == typeid::of::<N>()
}

/// `value` itself, if both types are `N`.
#[inline(always)]
fn same<N: Narrow, A: Copy, B>(value: A) -> Option<B> {
    // SAFETY: the ids only leave out lifetimes, and a `Narrow` type has none.
    (is::<A, N>() && is::<B, N>()).then(|| unsafe { mem::transmute_copy(&value) })
}

#[inline(always)]
pub(super) fn is_float<O>() -> bool {
    is::<O, f32>()
}

/// The nearest `f32` to the order that `word` stands for.
#[inline(always)]
pub(super) fn to_f32<O>(word: i32) -> Option<f32> {
    match from_word::<O>(word) {
        None => None,
        Some(_) if is_float::<O>() => Some(f32::from_word(word)),
        Some(_) if is::<O, u32>() => Some(u32::from_word(word) as f32),
        Some(_) => Some(word as f32),
    }
}

macro_rules! narrow_types {
    ($($ty:ty: |$value:pat_param| $to:expr, |$word:pat_param| $from:expr;)*) => {
        $(impl Narrow for $ty {
            #[inline(always)]
            fn to_word(self) -> i32 {
                let $value = self;
                $to
            }
            #[inline(always)]
            fn from_word($word: i32) -> Self {
                $from
            }
        })*

        #[inline(always)]
        pub fn is_narrow<O>() -> bool {
            $(is::<O, $ty>())||*
        }

        /// The bits of an `f32`. Any other word compares as its order does.
        #[inline(always)]
        pub(super) fn to_word<O: Copy>(order: O) -> Option<i32> {
            $(if let Some(order) = same::<$ty, O, $ty>(order) {
                return Some(order.to_word());
            })*
            None
        }

        #[inline(always)]
        pub(super) fn from_word<O>(word: i32) -> Option<O> {
            $(if let Some(order) = same::<$ty, $ty, O>(Narrow::from_word(word)) {
                return Some(order);
            })*
            None
        }
    };
}

// Words are signed, as AVX2 compares only such integers.
narrow_types! {
    f32: |value| value.to_bits().cast_signed(), |word| Self::from_bits(word.cast_unsigned());
    i32: |value| value, |word| word;
    u32: |value| value.cast_signed() ^ i32::MIN, |word| (word ^ i32::MIN).cast_unsigned();
    i16: |value| value.into(), |word| word as Self;
    u16: |value| value.into(), |word| word as Self;
    i8: |value| value.into(), |word| word as Self;
    u8: |value| value.into(), |word| word as Self;
    bool: |value| value.into(), |word| word != 0;
    (): |()| 0, |_| ();
}
