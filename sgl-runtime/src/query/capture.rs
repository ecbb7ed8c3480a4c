//! The locals and parameters that a kernel reads.
//!
//! An asker's locals are kept from the survey until its tile runs, so they must not borrow. The
//! macro cannot see types; it calls a method on `&&Capture(&local)`, and the compiler takes the
//! first trait here if the type fits and the second if not. One misfit keeps the loop out of lanes.

use std::marker::PhantomData;

use crate::plain::Plain;

pub struct Capture<'a, T>(pub &'a T);
pub struct Fit<'a, T>(&'a T);
pub struct Misfit<'a, T>(PhantomData<&'a T>);

macro_rules! captures {
    ($($method:ident: $fits:ident if [$($bound:tt)*] else $misfits:ident;)*) => {$(
        pub trait $fits<'a, T> {
            fn $method(&self) -> Fit<'a, T>;
        }

        impl<'a, T: $($bound)*> $fits<'a, T> for &Capture<'a, T> {
            #[inline(always)]
            fn $method(&self) -> Fit<'a, T> {
                Fit(self.0)
            }
        }

        pub trait $misfits<'a, T> {
            #[inline(always)]
            fn $method(&self) -> Misfit<'a, T> {
                Misfit(PhantomData)
            }
        }

        impl<'a, T> $misfits<'a, T> for Capture<'a, T> {}
    )*};
}

captures! {
    __sgl_local: CapturePlain if [Plain] else CaptureNoPlain;
    // The same for all askers, so read once and never kept.
    __sgl_constant: CaptureCopy if [Copy + Send + Sync] else CaptureNoCopy;
}

/// A list of captures, as nested pairs that end in `()`.
pub trait Captured {
    /// What the kernel is written against. It reads a capture as `.0`.
    type Value;
    /// The same, or nothing if it does not fit.
    type Stored: Copy + Send + Sync;
    const FITS: bool;
    fn store(&self) -> Self::Stored;
    fn load(stored: Self::Stored) -> Self::Value;
}

impl Captured for () {
    type Value = ();
    type Stored = ();
    const FITS: bool = true;
    #[inline(always)]
    fn store(&self) {}
    #[inline(always)]
    fn load((): ()) {}
}

impl<T: Copy + Send + Sync> Captured for Fit<'_, T> {
    type Value = (T,);
    type Stored = T;
    const FITS: bool = true;
    #[inline(always)]
    fn store(&self) -> T {
        *self.0
    }
    #[inline(always)]
    fn load(stored: T) -> (T,) {
        (stored,)
    }
}

impl<'a, T> Captured for Misfit<'a, T> {
    /// A reference, so that what the body borrows from it lasts as long as in the user's own loop.
    type Value = &'a (T,);
    type Stored = ();
    const FITS: bool = false;
    fn store(&self) {}
    fn load((): ()) -> Self::Value {
        unreachable!("a kernel only runs if all its captures fit")
    }
}

/// A local that only the loop's other kernel reads. One survey saves the locals of both.
pub struct Unread<C>(pub C);

impl<C: Captured> Captured for Unread<C> {
    type Value = ();
    type Stored = C::Stored;
    const FITS: bool = true;
    #[inline(always)]
    fn store(&self) -> C::Stored {
        self.0.store()
    }
    #[inline(always)]
    fn load(_: C::Stored) {}
}

impl<A: Captured, B: Captured> Captured for (A, B) {
    type Value = (A::Value, B::Value);
    type Stored = (A::Stored, B::Stored);
    const FITS: bool = A::FITS && B::FITS;
    #[inline(always)]
    fn store(&self) -> Self::Stored {
        (self.0.store(), self.1.store())
    }
    #[inline(always)]
    fn load(stored: Self::Stored) -> Self::Value {
        (A::load(stored.0), B::load(stored.1))
    }
}

#[inline(always)]
pub fn stored<Captures: Captured>(captures: Captures) -> Captures::Stored {
    captures.store()
}

#[diagnostic::on_unimplemented(
    message = "this loop is marked `#[indexed(lanes)]`, but it reads a variable that lanes cannot hold",
    label = "a variable from outside this loop has such a type",
    note = "lanes hold numbers, `bool`s, ids, glam vectors, and options, arrays and small tuples of those; read what the loop needs into a `let` before it"
)]
pub trait AllFit {}

impl AllFit for () {}
impl<T> AllFit for Fit<'_, T> {}
impl<C> AllFit for Unread<C> {}
#[diagnostic::do_not_recommend]
impl<A: AllFit, B: AllFit> AllFit for (A, B) {}

#[inline(always)]
pub fn require_lanes<Captures: AllFit>(_: Captures) {}
