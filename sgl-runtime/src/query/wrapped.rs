//! Lets a kernel wrap each point onto a torus once, when it is copied, and not for every pair.
//!
//! The macro sees `map.distance(self.pos, u.pos)` but not the type of `map`. It calls a method on
//! `&&Capture(&map)`, and the compiler takes the first trait here for a torus and the second if not.

use super::Capture;
use crate::torus::{HasLength, Torus, Wraps};

/// A torus that takes the points given to its measures to be wrapped already.
#[derive(Clone, Copy)]
pub struct Wrapped<V>(Torus<V>);

impl<V: Wraps> Wrapped<V> {
    #[inline(always)]
    pub fn wrap(self, point: V) -> V {
        self.0.wrap(point)
    }

    #[inline(always)]
    pub fn offset(self, from: V, to: V) -> V {
        from.way_to(to, self.0.size())
    }

    #[inline(always)]
    pub fn distance_squared(self, a: V, b: V) -> V::Scalar {
        self.offset(a, b).square()
    }

    #[inline(always)]
    pub fn distance(self, a: V, b: V) -> V::Scalar
    where
        V: HasLength,
    {
        self.offset(a, b).norm()
    }
}

#[derive(Clone, Copy)]
pub struct NoWrapping;

impl NoWrapping {
    #[inline(always)]
    pub fn wrap<P>(self, point: P) -> P {
        point
    }
}

pub trait IsTorus<V> {
    /// What prepares the points.
    fn __sgl_wrapper(&self) -> Wrapped<V>;

    /// What measures between them.
    #[inline(always)]
    fn __sgl_measurer(&self) -> Wrapped<V> {
        self.__sgl_wrapper()
    }
}

impl<V: Copy> IsTorus<V> for &Capture<'_, Torus<V>> {
    #[inline(always)]
    fn __sgl_wrapper(&self) -> Wrapped<V> {
        Wrapped(*self.0)
    }
}

pub trait IsNoTorus<'a, T> {
    #[inline(always)]
    fn __sgl_wrapper(&self) -> NoWrapping {
        NoWrapping
    }

    fn __sgl_measurer(&self) -> &'a T;
}

impl<'a, T> IsNoTorus<'a, T> for Capture<'a, T> {
    #[inline(always)]
    fn __sgl_measurer(&self) -> &'a T {
        self.0
    }
}
