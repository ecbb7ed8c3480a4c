//! Confirms by type that a spelling means what it looks like.
//!
//! Generated code declares an [`Operand`] per expression and reads the expression through it, which
//! tells the compiler its type. Afterwards it calls a method on `&&operand`. Of two traits with that
//! method, the compiler takes the first if the type fits, and that sets the operand's status.

use std::hash::Hash;
use std::marker::PhantomData;

use super::required::Truth;
use super::value::{Integer, Kind, Measurable, Value};
use crate::plain::Plain;
use crate::support::hash;

/// Covariant in `T`, so that each use may borrow from its own locals.
pub struct Operand<Status, T: ?Sized>(PhantomData<Status>, PhantomData<fn() -> *const T>);

#[derive(Clone, Copy)]
pub struct Confirmed;
#[derive(Clone, Copy)]
pub struct Unconfirmed;

impl<Status, T: ?Sized> Clone for Operand<Status, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Status, T: ?Sized> Copy for Operand<Status, T> {}

impl<Status, T: ?Sized> Operand<Status, T> {
    pub const NEW: Self = Self(PhantomData, PhantomData);

    #[inline(always)]
    pub fn confirm(self, _: Status) {}

    /// Gives a copied expression the type that the original has.
    pub fn expects(self, _: T)
    where
        T: Sized,
    {
    }

    #[inline(always)]
    pub fn kind(self) -> Kind
    where
        Status: Measures<T>,
    {
        Status::KIND
    }

    #[inline(always)]
    pub fn measure(self, value: &T) -> Value
    where
        Status: Measures<T>,
    {
        Status::measure(value)
    }

    #[inline(always)]
    pub fn hash(self, value: &T) -> Option<u64>
    where
        Status: Hashes<T>,
    {
        Status::hash(value)
    }

    /// `value`, which a kernel has computed from its copies, with the type that it has in the
    /// user's own loop. The two differ in lifetime if it borrows.
    #[inline(always)]
    pub fn keep<U>(self, value: T, _original: Operand<Status, U>) -> U
    where
        T: Sized,
        Status: Keeps<T, U>,
    {
        Status::keep(value)
    }

    #[inline(always)]
    pub fn is_confirmed(self) -> bool
    where
        Status: Truth,
    {
        Status::HOLDS
    }

    /// Compares with a value read through `other`, which has the same type if this is confirmed.
    #[inline(always)]
    pub fn equals<Other, U: ?Sized>(
        self,
        value: &T,
        _other: Operand<Other, U>,
        other_value: &U,
    ) -> bool
    where
        Status: Compares<T, U>,
    {
        Status::equals(value, other_value)
    }
}

pub trait Measures<T: ?Sized> {
    const KIND: Kind = Kind::UNKNOWN;
    #[inline(always)]
    fn measure(_: &T) -> Value {
        Value::UNKNOWN
    }
}

impl<T: ?Sized> Measures<T> for Unconfirmed {}

impl<T: Measurable> Measures<T> for Confirmed {
    const KIND: Kind = T::KIND;
    #[inline(always)]
    fn measure(value: &T) -> Value {
        value.measure()
    }
}

pub trait Hashes<T: ?Sized> {
    #[inline(always)]
    fn hash(_: &T) -> Option<u64> {
        None
    }
}

impl<T: ?Sized> Hashes<T> for Unconfirmed {}

impl<T: ?Sized + Hash> Hashes<T> for Confirmed {
    #[inline(always)]
    fn hash(value: &T) -> Option<u64> {
        Some(hash::of_key(value))
    }
}

pub trait Compares<T: ?Sized, U: ?Sized> {
    #[inline(always)]
    fn equals(_: &T, _: &U) -> bool {
        true
    }
}

impl<T: ?Sized, U: ?Sized> Compares<T, U> for Unconfirmed {}

impl<T: ?Sized + Eq> Compares<T, T> for Confirmed {
    #[inline(always)]
    fn equals(a: &T, b: &T) -> bool {
        a == b
    }
}

pub trait Keeps<T, U> {
    fn keep(value: T) -> U;
}

impl<T, U> Keeps<T, U> for Unconfirmed {
    fn keep(_: T) -> U {
        unreachable!("a kernel only runs if what it compares borrows nothing")
    }
}

impl<T: Plain> Keeps<T, T> for Confirmed {
    #[inline(always)]
    fn keep(value: T) -> T {
        value
    }
}

/// Two operands of one comparison.
pub struct Pair<A, B>(pub A, pub B);

macro_rules! dispatch {
    ($($name:ident::$method:ident -> $status:ident: [$($generics:tt)*] $receiver:ty;)*) => {$(
        pub trait $name {
            #[inline(always)]
            fn $method(&self) -> $status {
                $status
            }
        }

        impl<$($generics)*> $name for $receiver {}
    )*};
}

dispatch! {
    ConfirmMeasure::__sgl_measurable -> Confirmed: [S, T: Measurable] &Operand<S, T>;
    ConfirmNoMeasure::__sgl_measurable -> Unconfirmed: [S, T: ?Sized] Operand<S, T>;
    ConfirmPlain::__sgl_plain -> Confirmed: [S, T: Plain] &Operand<S, T>;
    ConfirmNoPlain::__sgl_plain -> Unconfirmed: [S, T] Operand<S, T>;
    ConfirmKey::__sgl_keys -> Confirmed: [A, B, T: ?Sized + Eq + Hash] &Pair<Operand<A, T>, Operand<B, T>>;
    ConfirmNoKey::__sgl_keys -> Unconfirmed: [A, B] Pair<A, B>;
    // A literal that is copied out of its comparison has no type. These infer it from the other operand.
    InferSame::__sgl_same -> Confirmed: [A, B, T: Measurable] &Pair<Operand<A, T>, Operand<B, T>>;
    InferScalar::__sgl_scalar -> Confirmed:
        [A, B, S, T: Measurable<Scalar = S>] &Pair<Operand<A, T>, Operand<B, S>>;
    InferUnsigned::__sgl_unsigned -> Confirmed:
        [A, B, U, T: Integer<Unsigned = U>] &Pair<Operand<A, T>, Operand<B, U>>;
}

pub trait InferNothing {
    #[inline(always)]
    fn __sgl_same(&self) {}
    #[inline(always)]
    fn __sgl_scalar(&self) {}
    #[inline(always)]
    fn __sgl_unsigned(&self) {}
}

impl<A, B> InferNothing for Pair<A, B> {}
