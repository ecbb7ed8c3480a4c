//! Operands as `f64`s, with what is left of their types.

use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

use super::geometry::{DIMS, Position};
use crate::torus::{Torus, Wraps};

/// The arithmetic that the user's condition is computed in.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Number {
    F32,
    F64,
    Integer,
    /// Sums are exact, and a product is rounded to a multiple of the unit.
    Fixed {
        fraction_bits: u8,
    },
}

impl Number {
    /// The distance between neighbouring values, if that is the same everywhere.
    #[inline(always)]
    pub(crate) const fn unit(self) -> Option<f64> {
        match self {
            Self::F32 | Self::F64 => None,
            Self::Integer => Some(1.0),
            Self::Fixed { fraction_bits } => Some(
                1.0 / (1_u128 << (fraction_bits / 2)) as f64
                    / (1_u128 << fraction_bits.div_ceil(2)) as f64,
            ),
        }
    }

    /// More than the error that rounded squares and a rounded root add to a distance.
    #[inline(always)]
    pub(super) fn truncation(self) -> f64 {
        match (self, self.unit()) {
            (Self::Fixed { .. }, Some(unit)) => 3.0 * unit.sqrt(),
            _ => 0.0,
        }
    }

    /// Whether comparing it with `bound` is known to compare their exact values.
    #[inline(always)]
    pub(super) fn compares_with(self, bound: Self) -> bool {
        self == bound || matches!((self, bound), (Self::Fixed { .. }, Self::Integer))
    }

    /// More than the relative error of a distance, in the user's arithmetic and ours together.
    #[inline]
    pub(super) fn rounding(self) -> f64 {
        if self == Self::F32 {
            8.0 * f64::from(f32::EPSILON)
        } else {
            32.0 * f64::EPSILON
        }
    }

    /// Squares of distances from `1 / largest()` to `largest()` neither underflow nor overflow.
    #[inline]
    pub(super) fn largest(self) -> f64 {
        if self == Self::F32 { 1e18 } else { 1e150 }
    }

    /// Whether `f64` holds the coordinate exactly, and can square differences of its size.
    #[inline]
    pub(super) fn is_indexable(self, coordinate: f64) -> bool {
        coordinate.abs()
            < self
                .unit()
                .map_or(1e150, |unit| (1_u64 << 52) as f64 * unit)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Form {
    /// A type whose operators and methods could mean anything.
    Unknown,
    Scalar,
    Vector,
    Torus,
    /// Its parts are its least and its greatest member.
    Range,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Kind {
    pub(super) number: Number,
    pub(super) form: Form,
    pub(super) dims: usize,
}

impl Kind {
    pub const UNKNOWN: Self = Self::new(Number::F64, Form::Unknown, 0);

    pub const fn new(number: Number, form: Form, dims: usize) -> Self {
        Self { number, form, dims }
    }

    #[inline]
    pub(super) fn is_point(self) -> bool {
        matches!(self.form, Form::Scalar | Form::Vector)
    }

    #[inline]
    pub(super) fn is_scalar(self, number: Number) -> bool {
        self.form == Form::Scalar && self.number == number
    }
}

#[derive(Clone, Copy)]
pub struct Value {
    pub(super) kind: Kind,
    pub(super) parts: Position,
}

impl Value {
    pub const UNKNOWN: Self = Self {
        kind: Kind::UNKNOWN,
        parts: [0.0; DIMS],
    };

    #[inline(always)]
    pub fn new<S: Scalar>(kind: Kind, scalars: &[S]) -> Self {
        let part = |at: usize| scalars.get(at).map_or(0.0, |scalar| scalar.to_f64());
        Self {
            kind,
            parts: [part(0), part(1), part(2)],
        }
    }

    #[inline]
    pub fn negated(mut self) -> Self {
        self.parts[0] = -self.parts[0];
        self
    }

    /// A scalar's value, and infinity for anything else.
    #[inline]
    pub fn or_infinity(self) -> f64 {
        if self.kind.form == Form::Scalar {
            self.parts[0]
        } else {
            f64::INFINITY
        }
    }
}

/// A type whose operators and methods are known.
pub trait Measurable {
    type Scalar;
    const KIND: Kind;
    fn measure(&self) -> Value;
}

pub trait Scalar: Copy {
    const NUMBER: Number;
    fn to_f64(self) -> f64;
}

macro_rules! scalars {
    ($($number:ident: $($ty:ty),*;)*) => {$($(
        impl Scalar for $ty {
            const NUMBER: Number = Number::$number;
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }

        impl Measurable for $ty {
            type Scalar = Self;
            const KIND: Kind = Kind::new(Number::$number, Form::Scalar, 1);
            #[inline(always)]
            fn measure(&self) -> Value {
                Value::new(Self::KIND, &[*self])
            }
        }
    )*)*};
}

scalars! {
    F32: f32;
    F64: f64;
    Integer: i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize;
}

pub trait Integer {
    /// What `abs_diff` gives.
    type Unsigned;
}

macro_rules! integers {
    ($($signed:ty: $unsigned:ty),*) => {$(
        impl Integer for $signed {
            type Unsigned = $unsigned;
        }

        impl Integer for $unsigned {
            type Unsigned = Self;
        }
    )*};
}

integers!(i8: u8, i16: u16, i32: u32, i64: u64, i128: u128, isize: usize);

impl<T: Measurable> Measurable for &T {
    type Scalar = T::Scalar;
    const KIND: Kind = T::KIND;
    #[inline(always)]
    fn measure(&self) -> Value {
        T::measure(self)
    }
}

impl<V: Wraps + Measurable> Measurable for Torus<V> {
    type Scalar = <V as Measurable>::Scalar;
    const KIND: Kind = Kind::new(V::KIND.number, Form::Torus, V::KIND.dims);
    #[inline(always)]
    fn measure(&self) -> Value {
        Value {
            kind: Self::KIND,
            parts: self.size().measure().parts,
        }
    }
}

macro_rules! ranges {
    ($($range:ident: |$this:ident| $least:expr, $greatest:expr;)*) => {$(
        impl<S: Scalar> Measurable for $range<S> {
            type Scalar = S;
            const KIND: Kind = Kind::new(S::NUMBER, Form::Range, 1);
            #[inline(always)]
            fn measure(&self) -> Value {
                let $this = self;
                Value { kind: Self::KIND, parts: [$least, $greatest, 0.0] }
            }
        }
    )*};
}

ranges! {
    Range: |range| range.start.to_f64(), range.end.to_f64().next_down();
    RangeInclusive: |range| range.start().to_f64(), range.end().to_f64();
    RangeFrom: |range| range.start.to_f64(), f64::INFINITY;
    RangeTo: |range| f64::NEG_INFINITY, range.end.to_f64().next_down();
    RangeToInclusive: |range| f64::NEG_INFINITY, range.end.to_f64();
}

/// A tuple, which compares by its first part before the others.
pub trait Tuple {
    type First;
    fn first(&self) -> &Self::First;
}

macro_rules! tuples {
    ($($first:ident $($rest:ident)*)?) => {$(
        impl<$first, $($rest),*> Tuple for ($first, $($rest),*) {
            type First = $first;
            #[inline(always)]
            fn first(&self) -> &$first {
                &self.0
            }
        }
        tuples!($($rest)*);
    )?};
}

tuples!(A B C D E F G H I J K L);

#[inline(always)]
pub fn first_part<T: Tuple>(key: &T) -> &T::First {
    key.first()
}
