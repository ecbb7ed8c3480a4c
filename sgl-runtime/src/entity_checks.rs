//! What `#[sgl::entity]` and `#[sgl::methods]` ask the compiler, and the errors that they have it give.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::combine::combinators::{OwnSum, Sum};
use crate::combine::{Adds, Summable};

/// Which traits `T` has. Each constant is the inherent one where `T` has the trait, and that of
/// [`Otherwise`] where it does not.
pub struct Has<T>(PhantomData<T>);

impl<T: Copy> Has<T> {
    pub const COPY: bool = true;
}

#[expect(
    drop_bounds,
    reason = "only a `Drop` of the type's own forbids moving its fields out"
)]
impl<T: Drop> Has<T> {
    pub const DROP: bool = true;
}

impl<T: Send + Sync> Has<T> {
    pub const SEND_AND_SYNC: bool = true;
}

impl<T: Summable> Has<T> {
    pub const KNOWN_SUM: bool = true;
}

impl<T: Adds> Has<T> {
    pub const ADD: bool = true;
}

pub trait Otherwise {
    const KNOWN_SUM: bool = false;
    const ADD: bool = false;
    const COPY: bool = false;
    const DROP: bool = false;
    const SEND_AND_SYNC: bool = false;
}

impl<T> Otherwise for Has<T> {}

/// An answer of [`Has`], as a type.
pub struct Verdict<const HOLDS: bool>;

/// What `sum` is, given whether the type has to be summed by its own `+`.
pub trait ChoosesSum {
    type Sum: Default;
}

impl ChoosesSum for Verdict<true> {
    type Sum = OwnSum;
}

impl ChoosesSum for Verdict<false> {
    type Sum = Sum;
}

/// `Send + Sync`. `Blame` is `()`, or else the fields that are not.
pub trait Shareable<Blame>: Send + Sync {}

impl<T: Send + Sync> Shareable<()> for T {}

#[diagnostic::on_unimplemented(
    message = "`{E}` cannot be an entity and implement `Drop`",
    label = "a world keeps each field in its own column, so it never holds a whole `{E}` to drop",
    note = "implement `Drop` for the type of a field, or act on `Outcome::despawned`"
)]
pub trait Splits<E> {}

#[diagnostic::do_not_recommend]
impl<E> Splits<E> for Verdict<true> {}

#[inline(always)]
pub fn can_be_split<E, V: Splits<E>>() {}

/// The marker of a field of `E` that may not be used in the way that is asked.
///
/// Expanded code calls `allow` on a field's marker. Here that needs a trait which the argument
/// lacks, and whose message names the fix. `Field` is a type with the field's name.
pub struct Refused<Use, E, Field>(PhantomData<fn(Use, E, Field)>);

impl<Use, E, Field> Refused<Use, E, Field> {
    pub const MARKER: Self = Self(PhantomData);
}

// Spelt out three times, since the compiler would quote a macro in each error.

pub enum Sending {}

#[diagnostic::on_unimplemented(
    message = "`{Field}` is state, and only an effect can be sent to",
    label = "state is read-only in scripts, so that they all see the same world",
    note = "give `{E}` a field with `#[effect(..)]`, send to that, and use it to change `{Field}` in an update"
)]
pub trait CanBeSentTo<E, Field> {
    type Never;
}

#[diagnostic::do_not_recommend]
impl<E, Field> CanBeSentTo<E, Field> for Infallible {
    type Never = Self;
}

impl<E, Field> Refused<Sending, E, Field> {
    pub fn allow<T: CanBeSentTo<E, Field>>(&self, _: T) -> T::Never {
        never_run()
    }
}

pub enum Reading {}

#[diagnostic::on_unimplemented(
    message = "`{Field}` is an effect, which is write-only during scripts and is read in an update",
    label = "it has no value until every script has run",
    note = "read it in an update for `{E}`; to use it in a script, keep it in a state field there, for the next tick"
)]
pub trait CanBeRead<E, Field> {
    type Never;
}

#[diagnostic::do_not_recommend]
impl<E, Field> CanBeRead<E, Field> for Infallible {
    type Never = Self;
}

impl<E, Field> Refused<Reading, E, Field> {
    pub fn allow<T: CanBeRead<E, Field>>(&self, _: T) -> T::Never {
        never_run()
    }
}

pub enum Assigning {}

#[diagnostic::on_unimplemented(
    message = "`{Field}` is an effect, which is read-only in an update",
    label = "every update sees the same combined value",
    note = "effects are cleared after each tick by themselves; for a changed value, use a `let`"
)]
pub trait CanBeAssigned<E, Field> {
    type Never;
}

#[diagnostic::do_not_recommend]
impl<E, Field> CanBeAssigned<E, Field> for Infallible {
    type Never = Self;
}

impl<E, Field> Refused<Assigning, E, Field> {
    pub fn allow<T: CanBeAssigned<E, Field>>(&self, _: T) -> T::Never {
        never_run()
    }
}

/// Nothing has this trait. It is the bound of each `&mut self` method on a `Ref`.
#[diagnostic::on_unimplemented(
    message = "this method takes `&mut self`, and a `Ref` of `{Self}` is read-only",
    label = "scripts change nothing, so that they all see the same world",
    note = "send an effect, and call the method in an update; the host calls it on `world.get_mut(id)`"
)]
pub trait CanBeChanged {}

/// Dereferences to `E` in name only, so that the compiler can point out a method of a plain `impl`.
pub struct NoWholeValue<E>(PhantomData<fn() -> E>);

impl<E> NoWholeValue<E> {
    pub const MARKER: Self = Self(PhantomData);
}

impl<E> Clone for NoWholeValue<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for NoWholeValue<E> {}

impl<E> Deref for NoWholeValue<E> {
    type Target = E;

    fn deref(&self) -> &E {
        // The condition needs `E`, so the compiler tests it only where this function is used.
        const {
            assert!(
                size_of::<E>() == usize::MAX,
                "a view holds no whole entity: put `#[sgl::methods]` on the impl, and call the method on the view itself"
            );
        }
        never_run()
    }
}

/// A value of any type, for code that is type-checked and never run.
pub fn never_run<T>() -> T {
    unreachable!("this code is only type-checked")
}
