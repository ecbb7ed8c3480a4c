//! The types that are known to borrow nothing.
//!
//! Generic code cannot ask whether a type is `'static`, but it can ask whether it is on this list.

use crate::id::Id;
use crate::torus::Torus;

/// A type that is known to borrow nothing.
pub trait Plain: Copy + Send + Sync + 'static {
    /// Some value, for a place that has to hold one. For `bool` it is `false`, which generated code relies on.
    const ANY: Self;
}

macro_rules! plain {
    ($($any:expr => $($ty:ty),*;)*) => {$($(
        impl Plain for $ty {
            const ANY: Self = $any;
        }
    )*)*};
}

plain! {
    () => ();
    false => bool;
    ' ' => char;
    0.0 => f32, f64;
    0 => i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize;
}

impl<E: 'static> Plain for Id<E> {
    const ANY: Self = Self::from_bits(1).unwrap();
}

impl<V: Plain> Plain for Torus<V> {
    const ANY: Self = Self { size: V::ANY };
}

impl<T: Plain> Plain for Option<T> {
    const ANY: Self = None;
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    const ANY: Self = [T::ANY; N];
}

impl<A: Plain, B: Plain> Plain for (A, B) {
    const ANY: Self = (A::ANY, B::ANY);
}

impl<A: Plain, B: Plain, C: Plain> Plain for (A, B, C) {
    const ANY: Self = (A::ANY, B::ANY, C::ANY);
}
