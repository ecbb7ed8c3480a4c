//! A loop's conditions as the macro writes them down. It knows no types, so these are only spellings.

use super::Type;
use crate::storage::FieldSet;

/// The position of a term in its list. A term only refers to earlier ones.
pub type TermId = usize;

pub struct Formula {
    pub terms: &'static [Term],
    /// Holds for every pair that has an output.
    pub condition: TermId,
    /// The key of a nearest search, or its first part.
    pub key: Option<BestKey>,
    /// The fields that the element's inputs, filters and keys read, if they read nothing else.
    pub element_fields: FieldSet,
}

/// The term of a search's key, and which of its values win.
#[derive(Clone, Copy)]
pub enum BestKey {
    Least(TermId),
    Greatest(TermId),
}

pub enum Term {
    /// An input, by its slot.
    Element(usize),
    Asker(usize),
    /// In a method: an argument, with `self` first.
    Parameter(usize),
    /// In a method: one of its [`Field`](super::Field)s.
    Field(usize),
    /// A literal without a suffix. It takes the type of what it is combined with.
    Number(f64),
    Bool(bool),
    Unknown,
    Negate(TermId),
    Not(TermId),
    /// `*`, or a coercion that may be one.
    Deref(TermId),
    Binary(Operator, TermId, TermId),
    Cast(TermId, Type),
    /// `.x` or `.0`
    Member(TermId, &'static str),
    /// The receiver comes first.
    Method(&'static str, &'static [TermId], Guarded),
    /// The function comes first, as an input.
    Call(&'static [TermId]),
    /// A condition, and the values if it holds and if not.
    Select(TermId, TermId, TermId),
    Tuple(&'static [TermId]),
    /// An `Option`: whether it is `Some`, and of what.
    Optional(TermId, TermId),
    IsSome(TermId),
    Payload(TermId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftRight,
    /// `&&` and `||`, whose operands are `bool`s whatever else is known of them.
    And,
    Or,
    BitAnd,
    BitOr,
    Less,
    AtMost,
    Equal,
}

/// For each operand of a call, whether a condition on the way may guard what is read of it. Such a
/// read is only done early if it cannot panic.
#[derive(Clone, Copy)]
pub struct Guarded(pub &'static [bool]);
