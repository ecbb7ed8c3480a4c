//! What generated code uses to get one clear error for a mistake. None of it does any work.

use std::marker::PhantomData;

use crate::combine::Combinator;
use crate::storage::Viewable;

/// The marker of a field that may be used in the way that is asked.
pub struct Allowed;

impl Allowed {
    #[inline(always)]
    pub fn allow<T>(&self, passed_on: T) -> T {
        passed_on
    }
}

/// `T`, behind a constant that checks it. If the constant does not compile, the compiler reports
/// that once and is silent wherever this type is used.
pub struct Checked<const IS_SOUND: bool, T>(PhantomData<T>);

pub trait Passed {
    type Type;
}

impl<T> Passed for Checked<true, T> {
    type Type = T;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an entity's state",
    label = "state must be `Clone + Send + Sync`, as a world is copied for snapshots and shared between threads",
    note = "derive `Clone` for a type of your own, and use `Arc` in place of `Rc`"
)]
pub trait State {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Send + Sync> State for T {}

pub const fn is_state<T: State>() -> bool {
    true
}

pub const fn is_entity<E: Viewable>() -> bool {
    true
}

pub const fn fits<T, C: Combinator<T>>() -> bool {
    true
}

/// An effect's combinator and type.
pub trait Declared {
    type Type;
    type Combinator;
    type Fold;
    fn start(combinator: Self::Combinator) -> Self::Fold;
}

impl<T, C: Combinator<T>> Declared for Checked<true, (C, T)> {
    type Type = T;
    type Combinator = C;
    type Fold = C::Fold;

    #[inline(always)]
    fn start(combinator: C) -> C::Fold {
        combinator.start()
    }
}
