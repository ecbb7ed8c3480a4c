//! A space that wraps around at its edges.

use std::fmt::Debug;

/// A wrapping space of a given size, over `Vec2`, `Vec3`, `DVec2`, `DVec3`, `IVec2` or `IVec3`.
///
/// Loops that compare its distances with a radius are indexed like any other ball.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Torus<V> {
    pub(crate) size: V,
}

impl<V: Wraps> Torus<V> {
    /// A space that runs from zero up to `size` on each axis.
    ///
    /// # Panics
    /// If a component of `size` is not positive and finite.
    #[inline]
    #[track_caller]
    pub fn new(size: V) -> Self {
        assert!(
            size.is_size(),
            "a torus needs a positive, finite size, not {size:?}"
        );
        Self { size }
    }

    /// The size that the torus was made with.
    #[inline]
    pub fn size(self) -> V {
        self.size
    }

    /// The same point inside `[0, size)`. A coordinate that is not finite becomes NaN.
    #[inline(always)]
    pub fn wrap(self, point: V) -> V {
        point.wrapped(self.size)
    }

    /// The shortest way from `from` to `to`.
    #[inline(always)]
    pub fn offset(self, from: V, to: V) -> V {
        self.wrap(from).way_to(self.wrap(to), self.size)
    }

    /// The squared length of [`offset`](Self::offset). For integer vectors it saturates at
    /// `i32::MAX`, which a distance of 46,341 reaches.
    #[inline(always)]
    pub fn distance_squared(self, a: V, b: V) -> V::Scalar {
        self.offset(a, b).square()
    }

    /// The length of [`offset`](Self::offset), for float vectors.
    #[inline(always)]
    pub fn distance(self, a: V, b: V) -> V::Scalar
    where
        V: HasLength,
    {
        self.offset(a, b).norm()
    }
}

#[diagnostic::on_unimplemented(
    message = "a torus cannot be made over `{Self}`",
    label = "use `Vec2`, `Vec3`, `DVec2`, `DVec3`, `IVec2` or `IVec3`"
)]
pub trait Wraps: Copy + Debug {
    type Scalar;
    fn is_size(self) -> bool;
    fn wrapped(self, size: Self) -> Self;
    /// Both points are already wrapped.
    fn way_to(self, to: Self, size: Self) -> Self;
    fn square(self) -> Self::Scalar;
}

#[diagnostic::on_unimplemented(
    message = "distances between `{Self}`s are not whole numbers",
    label = "use `distance_squared`"
)]
pub trait HasLength: Wraps {
    fn norm(self) -> Self::Scalar;
}

/// The sum of the squares, or `i32::MAX` if that is less.
#[inline(always)]
pub(crate) fn saturating_square<const N: usize>(parts: [i32; N]) -> i32 {
    const MOST: u32 = i32::MAX as u32;
    // No intermediate value needs more than 32 bits, so this stays in narrow SIMD lanes.
    let mut sum = 0;
    for part in parts {
        let part = part.unsigned_abs().min(const { MOST.isqrt() + 1 });
        sum = (sum + (part * part).min(MOST)).min(MOST);
    }
    sum as i32
}

/// One axis of a torus.
pub(crate) trait Circle: Copy {
    fn is_size(self) -> bool;
    fn wrapped(self, size: Self) -> Self;
    fn way_to(self, to: Self, size: Self) -> Self;
}

macro_rules! floats {
    ($($ty:ty),*) => {$(
        impl Circle for $ty {
            #[inline]
            fn is_size(self) -> bool {
                self > 0.0 && self.is_finite()
            }

            // `%` is a library call, which would keep a loop out of SIMD lanes.
            #[inline(always)]
            fn wrapped(self, size: Self) -> Self {
                if (self >= 0.0) & (self < size) {
                    return self;
                }
                let rest = self - (self / size).floor() * size;
                let rest = if rest < 0.0 { rest + size } else { rest };
                // Rounding can land on or past an edge, and both edges are zero.
                if (rest < 0.0) | (rest >= size) { 0.0 } else { rest }
            }

            #[inline(always)]
            fn way_to(self, to: Self, size: Self) -> Self {
                let (way, half) = (to - self, size * 0.5);
                if way > half { way - size } else if way < -half { way + size } else { way }
            }
        }
    )*};
}
floats!(f32, f64);

impl Circle for i32 {
    #[inline]
    fn is_size(self) -> bool {
        self > 0
    }

    #[inline(always)]
    fn wrapped(self, size: Self) -> Self {
        if (0..size).contains(&self) {
            self
        } else {
            self.rem_euclid(size)
        }
    }

    #[inline(always)]
    fn way_to(self, to: Self, size: Self) -> Self {
        let (way, half) = (to - self, size / 2);
        if way > half {
            way - size
        } else if way < -half {
            way + size
        } else {
            way
        }
    }
}
