//! Lets a kernel compare a distance with a limit without taking a square root.
//!
//! A rounded root never falls as its square grows, so the squares that pass are those up to some
//! number, and comparing with that gives the same answer for every input. The macro sees
//! `a.distance(b) < limit` but no types. It calls a method on `&&RootTest(..)`, and the compiler
//! takes the first trait here for floats and their vectors of two or three, and the second for anything else.

use std::hint::select_unpredictable;
use std::ops::Sub;

use crate::math::{Float, Format};
use crate::shape::Side;
use crate::torus::HasLength;

/// A root, and the limit that it is compared with.
pub struct RootTest<'a, Root, Limit>(pub Root, pub &'a Limit);

/// `a.distance(b)`
pub struct DistanceOf<'a, A, B>(pub &'a A, pub &'a B);
/// `vector.length()`
pub struct LengthOf<'a, V>(pub &'a V);
/// `number.sqrt()`
pub struct SqrtOf<'a, T>(pub &'a T);

pub trait Root {
    type Scalar: Float;
    const MAY_BE_NEGATIVE: bool = false;
    fn square(&self) -> Self::Scalar;
}

impl<V: HasLength<Scalar: Float> + Sub<Output = V>> Root for DistanceOf<'_, V, V> {
    type Scalar = V::Scalar;
    #[inline(always)]
    fn square(&self) -> V::Scalar {
        (*self.0 - *self.1).square()
    }
}

impl<V: HasLength<Scalar: Float>> Root for LengthOf<'_, V> {
    type Scalar = V::Scalar;
    #[inline(always)]
    fn square(&self) -> V::Scalar {
        self.0.square()
    }
}

impl<T: Float> Root for SqrtOf<'_, T> {
    type Scalar = T;
    const MAY_BE_NEGATIVE: bool = true;
    #[inline(always)]
    fn square(&self) -> T {
        *self.0
    }
}

pub trait IsRoot {
    fn __sgl_holds(&self, side: Side, as_written: bool) -> bool;
}

impl<T: Float, R: Root<Scalar = T>> IsRoot for &RootTest<'_, R, T> {
    #[inline(always)]
    fn __sgl_holds(&self, side: Side, as_written: bool) -> bool {
        // Only an optimiser drops the root, and works out the squared limit once.
        if cfg!(debug_assertions) {
            return as_written;
        }
        holds(&self.0, side, *self.1)
    }
}

pub trait IsNoRoot {
    #[inline(always)]
    fn __sgl_holds(&self, _: Side, as_written: bool) -> bool {
        as_written
    }
}

impl<R, Limit> IsNoRoot for RootTest<'_, R, Limit> {}

/// Whether `root` is on that side of `limit`.
#[inline(always)]
fn holds<R: Root>(root: &R, side: Side, limit: R::Scalar) -> bool {
    let square = root.square();
    let has_root = !R::MAY_BE_NEGATIVE | (square >= <R::Scalar>::ZERO);
    has_root
        & match side {
            Side::Below => square < least_square(limit),
            Side::AtLeast => square >= least_square(limit),
            Side::AtMost => square <= greatest_square(limit),
            Side::Above => square > greatest_square(limit),
        }
}

/// The least square whose root is at least `limit`. Like the greatest, it is within one step of the
/// rounded product. A limit that is not positive serves as it is.
#[inline(always)]
fn least_square<T: Float>(limit: T) -> T {
    let [below, near, above] = (limit * limit).with_neighbours();
    let or_else = |square: T, other| select_unpredictable(square.root() >= limit, square, other);
    select_unpredictable(limit > T::ZERO, or_else(below, or_else(near, above)), limit)
}

/// The greatest square whose root is at most `limit`.
#[inline(always)]
fn greatest_square<T: Float>(limit: T) -> T {
    let [below, near, above] = (limit * limit).with_neighbours();
    let or_else = |square: T, other| select_unpredictable(square.root() <= limit, square, other);
    select_unpredictable(limit > T::ZERO, or_else(above, or_else(near, below)), limit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::hash;

    fn check<T: Float + std::fmt::Debug>(square: T, limit: T) {
        let root = square.root();
        for (side, expected) in [
            (Side::Below, root < limit),
            (Side::AtMost, root <= limit),
            (Side::AtLeast, root >= limit),
            (Side::Above, root > limit),
        ] {
            let found = holds(&SqrtOf(&square), side, limit);
            assert_eq!(found, expected, "{square:?} against {limit:?}");
        }
    }

    macro_rules! check_all {
        ($float:ident, $bits:ident) => {{
            let powers = (0..64).map(|at| (1.0 as $float).to_bits() + (at << ($bits::BITS - 12)));
            let extremes = [
                0.0,
                $float::MIN_POSITIVE,
                $float::MAX,
                $float::INFINITY,
                $float::NAN,
            ];
            let roots = [$float::from_bits(1), $float::MIN_POSITIVE, $float::MAX].map($float::sqrt);
            let special = extremes.into_iter().chain(roots).flat_map(|it| [it, -it]);
            let random = (0..20_000).map(|at| hash::mix(7, at) as $bits);
            let around = |bits: $bits| {
                (0..7).map(move |step| $float::from_bits(bits.wrapping_add(step).wrapping_sub(3)))
            };
            let edges = special.clone().map($float::to_bits).chain(powers);
            for limit in edges.flat_map(around).chain(random.map($float::from_bits)) {
                let squares = around((limit * limit).to_bits()).chain(special.clone());
                squares.for_each(|square| check(square, limit));
            }
        }};
    }

    #[test]
    fn a_square_passes_exactly_if_its_root_does() {
        check_all!(f32, u32);
        check_all!(f64, u64);
    }
}
