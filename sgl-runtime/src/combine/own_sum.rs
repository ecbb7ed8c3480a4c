//! `sum` of a type that sgl knows nothing about, by its own `+`.

use std::ops::Add;

use super::numbers::Monoid;

/// What `sum` asks of such a type.
pub trait Adds: Copy + Default + Add<Output = Self> + Send + Sync + 'static {}

impl<T: Copy + Default + Add<Output = T> + Send + Sync + 'static> Adds for T {}

/// The sum of some values, or of none. `Default` cannot stand for none, as it is not a constant.
#[derive(Clone, Copy)]
pub struct Subtotal<T>(pub Option<T>);

impl<T: Adds> Monoid for Subtotal<T> {
    const NEUTRAL: Self = Self(None);

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self(match (self.0, other.0) {
            (Some(a), Some(b)) => Some(a + b),
            (a, b) => a.or(b),
        })
    }
}

impl<T: Adds> Subtotal<T> {
    #[inline]
    pub fn finish(self) -> T {
        self.0.map_or_else(T::default, |sum| T::default() + sum)
    }
}
