//! Which parts of a value lanes should hold as 64-bit words.

use std::mem::offset_of;

/// A bit for each eight bytes of a value. If it is set they are one word, and otherwise two. An
/// `f64` in two words has to be pieced together, and two `f32`s in one may keep the compiler from
/// vectorising.
#[derive(Clone, Copy)]
pub struct WideWords(u64);

impl WideWords {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    /// For a type whose fields are not known.
    pub const fn by_alignment<T>() -> Self {
        if align_of::<T>() >= 8 {
            Self::ALL
        } else {
            Self::NONE
        }
    }

    /// Those of `(A, B)`, given those of each.
    pub const fn of_pair<A, B>(a: Self, b: Self) -> Self {
        Self(a.at::<A>(offset_of!((A, B), 0)) | b.at::<B>(offset_of!((A, B), 1)))
    }

    const fn at<T>(self, offset: usize) -> u64 {
        (self.0 & !u64::MAX.unbounded_shl(size_of::<T>() as u32 / 8))
            .unbounded_shl(offset as u32 / 8)
    }

    /// Whether the eight bytes from `offset` are one word.
    #[inline(always)]
    pub const fn has(self, offset: usize) -> bool {
        self.0.unbounded_shr(offset as u32 / 8) & 1 == 1
    }

    #[inline(always)]
    pub const fn is_none(self) -> bool {
        self.0 == 0
    }

    /// Whether all of a `T` is wide.
    #[inline(always)]
    pub const fn covers<T>(self) -> bool {
        self.at::<T>(0) == Self::ALL.at::<T>(0)
    }
}
