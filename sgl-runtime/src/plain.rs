//! The types that are known to borrow nothing.
//!
//! Generic code cannot ask whether a type is `'static`, but it can ask whether it is on this list.

use crate::id::Id;
use crate::torus::Torus;

/// A type that is known to borrow nothing.
pub trait Plain: Copy + Send + Sync + 'static {}

macro_rules! plain {
    ($($ty:ty),*) => {$(impl Plain for $ty {})*};
}
plain!(
    (),
    bool,
    char,
    f32,
    f64,
    i8,
    i16,
    i32,
    i64,
    i128,
    isize,
    u8,
    u16,
    u32,
    u64,
    u128,
    usize
);
impl<E: 'static> Plain for Id<E> {}
impl<V: Plain> Plain for Torus<V> {}
impl<T: Plain> Plain for Option<T> {}
impl<T: Plain, const N: usize> Plain for [T; N] {}
impl<A: Plain, B: Plain> Plain for (A, B) {}
impl<A: Plain, B: Plain, C: Plain> Plain for (A, B, C) {}
