//! `#[indexed]`: whether a loop's shapes were confirmed, worked out in types.

use super::operand::{Confirmed, Operand, Unconfirmed};

pub trait Truth {
    const HOLDS: bool;
    type And<Other: Truth>: Truth;
    type Or<Other: Truth>: Truth;
}

impl Truth for Confirmed {
    const HOLDS: bool = true;
    type And<Other: Truth> = Other;
    type Or<Other: Truth> = Self;
}

impl Truth for Unconfirmed {
    const HOLDS: bool = false;
    type And<Other: Truth> = Self;
    type Or<Other: Truth> = Other;
}

/// A formula over operands.
pub trait Needs {
    type Met: Truth;
}

pub struct Both<A, B>(pub A, pub B);
pub struct Either<A, B>(pub A, pub B);
pub struct Never;

impl<Status: Truth, T: ?Sized> Needs for Operand<Status, T> {
    type Met = Status;
}

impl Needs for Never {
    type Met = Unconfirmed;
}

impl<A: Needs, B: Needs> Needs for Both<A, B> {
    type Met = <A::Met as Truth>::And<B::Met>;
}

impl<A: Needs, B: Needs> Needs for Either<A, B> {
    type Met = <A::Met as Truth>::Or<B::Met>;
}

#[diagnostic::on_unimplemented(
    message = "this loop is marked `#[indexed]`, but the types in its conditions cannot be indexed, so it would scan",
    label = "the conditions look right, but an index cannot know what they mean for these types",
    note = "coordinates must be `f32`, `f64`, integers or glam vectors of them, and both sides of a key must have one `Eq + Hash` type"
)]
pub trait Indexable {}

#[diagnostic::do_not_recommend]
impl Indexable for Confirmed {}

#[inline(always)]
pub fn require<N: Needs<Met: Indexable>>(_: N) {}
