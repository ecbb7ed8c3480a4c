//! What a kernel works out once for each entity, and then holds in its copy of that entity.
//!
//! Only a [`Plain`] value can be held, and the macro cannot see types. So it emits a kernel that
//! hoists beside the one as written, and the compiler drops that unless all of its values can be held.

use std::marker::PhantomData;
use std::ops::Deref;

use super::proofs::Witness;
use crate::plain::Plain;

/// Generated code calls a method on `&&Hoisted(&value)`.
pub struct Hoisted<'a, T: ?Sized>(pub &'a T);

/// A hoisted value. A kernel reads it as `.0`.
#[derive(Clone, Copy)]
pub struct Held<T: ?Sized>(pub T);

/// Stands in for one that cannot be held, so that its kernel still has the right types.
pub struct Unheld<T: ?Sized>(PhantomData<fn(&T)>);

impl<T: ?Sized> Clone for Unheld<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Unheld<T> {}

impl<T: ?Sized> Deref for Unheld<T> {
    type Target = Held<T>;

    fn deref(&self) -> &Held<T> {
        unreachable!("a kernel only hoists if all its values can be held")
    }
}

/// The verdicts on a hoisted value.
pub enum CanHold {}
pub enum CannotHold {}

pub trait HoldPlain<T> {
    fn __sgl_hold(&self, verdict: Witness<CanHold>) -> Held<T>;
}

impl<T: Plain> HoldPlain<T> for &Hoisted<'_, T> {
    #[inline(always)]
    fn __sgl_hold(&self, _: Witness<CanHold>) -> Held<T> {
        Held(*self.0)
    }
}

pub trait HoldNoPlain<T: ?Sized> {
    fn __sgl_hold(&self, _: Witness<CannotHold>) -> Unheld<T> {
        Unheld(PhantomData)
    }
}

impl<T: ?Sized> HoldNoPlain<T> for Hoisted<'_, T> {}

/// What an entity holds if it fails the conditions before a hoisted value. The kernel tests those too,
/// and so never uses it.
pub trait Blank {
    const BLANK: Self;
}

impl<T: Plain> Blank for Held<T> {
    const BLANK: Self = Self(T::ANY);
}

impl<T: ?Sized> Blank for Unheld<T> {
    const BLANK: Self = Self(PhantomData);
}

#[inline(always)]
pub fn or_blank<T: Blank>(value: Option<T>) -> T {
    value.unwrap_or(T::BLANK)
}

/// Gives `value` back, as `.0`. `show` only lets generated code name its type.
#[inline(always)]
pub fn shown<T>(value: T, _show: impl FnOnce(&T)) -> (T,) {
    (value,)
}

/// A function that returns, or one that never does.
pub trait Entrance {
    const CALL: Self;
}

impl Entrance for fn() {
    const CALL: Self = || {};
}

impl Entrance for fn() -> ! {
    const CALL: Self = || unreachable!("a kernel only hoists if all its values can be held");
}

/// Starts each closure of a kernel that hoists. If that is dropped, this never returns, and so the
/// rest is not borrow-checked: it may move or borrow a value that cannot be held.
#[inline(always)]
pub fn enter_hoisting<Result>(_: Witness<fn() -> Result>) -> Result
where
    fn() -> Result: Entrance,
{
    <fn() -> Result>::CALL()
}

/// The verdicts on all of a kernel's values, as nested pairs that end in `()`.
pub trait Verdicts {
    type Entrance;
    const ARE_ALL_HELD: bool;
}

impl Verdicts for () {
    type Entrance = fn();
    const ARE_ALL_HELD: bool = true;
}

impl<Rest: Verdicts> Verdicts for (Witness<CanHold>, Rest) {
    type Entrance = Rest::Entrance;
    const ARE_ALL_HELD: bool = Rest::ARE_ALL_HELD;
}

impl<Rest> Verdicts for (Witness<CannotHold>, Rest) {
    type Entrance = fn() -> !;
    const ARE_ALL_HELD: bool = false;
}

/// When a kernel works out its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hoisting {
    /// Behind no condition on both entities but `!=`.
    Needed,
    /// Before conditions that may rule out all pairs of an entity.
    Early,
}
