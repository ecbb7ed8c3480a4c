//! What generated code uses to have the compiler prove what the macro could only predict.
//!
//! Generated code calls a method on `&&` of a value. Of two traits with that method, the compiler
//! takes the first if the types fit, and the second if not.

use std::marker::PhantomData;

/// Why a loop scans if one of its proofs fails.
pub(crate) const UNPROVEN: &str = "its conditions read a variable that a macro hides, or one that threads cannot share; give that value a `let` of its own, with a type that is `Sync`";

/// Stands for a type.
pub struct Witness<T>(PhantomData<fn() -> T>);

impl<T> Clone for Witness<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Witness<T> {}

impl<T> Witness<T> {
    pub const NEW: Self = Self(PhantomData);

    #[inline(always)]
    pub fn of(_: &T) -> Self {
        Self::NEW
    }

    /// Learns the type of `value`.
    pub fn tag(self, value: T) -> T {
        value
    }
}

/// The type of a variable in a loop's body, and that of its copy in a replay. The copy lacks the
/// later lines that may settle the type.
pub struct Witnesses<A, B>(pub A, pub B);

pub trait Agree {
    fn __sgl_agree(&self) {}
}

impl<T> Agree for &Witnesses<Witness<T>, Witness<T>> {}

/// Two copies of a closure never have one type.
pub trait Differ {
    fn __sgl_agree(&self) {}
}

impl<A, B> Differ for Witnesses<A, B> {}

/// Code after a call that never returns is type-checked but not borrow-checked, so [`Witnesses`]
/// there may borrow from different locals. The compiler only learns afterwards, from
/// [`never_returns`], what this function returns, and so does not warn of unreachable code.
pub fn stop<T>() -> fn() -> T {
    || unreachable!("only called under `if false`")
}

pub fn never_returns(_: fn() -> !) {}

/// Threads can share some variables.
pub struct Shareable;
pub struct Unshareable;

pub trait IsSync {
    #[inline(always)]
    fn __sgl_shareability(&self) -> Shareable {
        Shareable
    }
}

impl<T: Sync> IsSync for &Witness<T> {}

pub trait IsNotSync {
    #[inline(always)]
    fn __sgl_shareability(&self) -> Unshareable {
        Unshareable
    }
}

impl<T> IsNotSync for Witness<T> {}

impl Shareable {
    #[inline(always)]
    pub fn holds(self) -> bool {
        true
    }

    /// `closure`, which captures those variables.
    #[inline(always)]
    pub fn pick<F, Stub>(self, closure: F, _: Stub) -> F {
        closure
    }
}

impl Unshareable {
    #[inline(always)]
    pub fn holds(self) -> bool {
        false
    }

    /// `stub`, which is `Sync` and is never called.
    #[inline(always)]
    pub fn pick<F, Stub>(self, _: F, stub: Stub) -> Stub {
        stub
    }
}

/// Runs one element's turn of a loop in a function of its own, which no jump can leave.
#[inline(always)]
pub fn run_once(turn: impl FnOnce()) {
    turn();
}
