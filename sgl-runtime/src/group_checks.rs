//! What `#[sgl::group]` asks the compiler about its members, and the errors that it has it give.

use crate::storage::{Declaration, Effect, Entity};

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a member of a group, as it is not an entity",
    label = "a group lists entity types",
    note = "put `#[sgl::entity]` on the struct; in place of another group, list its members"
)]
pub trait Member {}

#[diagnostic::do_not_recommend]
impl<E: Entity> Member for E {}

pub const fn is_member<M: Member>() -> bool {
    true
}

const fn is_same(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let ([x, rest_a @ ..], [y, rest_b @ ..]) = (a, b)
        && *x == *y
    {
        (a, b) = (rest_a, rest_b);
    }
    a.is_empty() && b.is_empty()
}

const fn declaration<M: Entity>(field: &str) -> Option<&'static Declaration> {
    let mut declarations = M::__DECLARATIONS;
    while let [first, rest @ ..] = declarations {
        if is_same(first.field, field) {
            return Some(first);
        }
        declarations = rest;
    }
    None
}

pub const fn has_field<M: Entity>(field: &str) -> bool {
    declaration::<M>(field).is_some()
}

pub const fn has_declaration<M: Entity>(wanted: Declaration) -> bool {
    let Some(found) = declaration::<M>(wanted.field) else {
        return false;
    };
    match (found.combinator, wanted.combinator) {
        (Some(found), Some(wanted)) => is_same(found, wanted),
        (found, wanted) => found.is_none() && wanted.is_none(),
    }
}

/// `Field` is a type with the field's name.
#[diagnostic::on_unimplemented(
    message = "the field `{Field}` of `{M}` is a `{Self}`, but its group has a `{Wanted}`",
    label = "each member must have the group's fields, with the same types",
    note = "change one of the two types, or take `{M}` out of the group"
)]
pub trait HasGroupType<Wanted, M, Field> {}

#[diagnostic::do_not_recommend]
impl<T, M, Field> HasGroupType<T, M, Field> for T {}

pub fn has_group_type<Wanted, M, Field, T: HasGroupType<Wanted, M, Field>>(_: &[T]) {}

#[diagnostic::on_unimplemented(
    message = "the effect `{Field}` of `{M}` has another type than its group's, or another key or `k`",
    label = "each member must have the group's effects, with the same types and combinators",
    note = "declare it in the same way in both, or take `{M}` out of the group"
)]
pub trait HasGroupFold<Wanted, M, Field> {}

#[diagnostic::do_not_recommend]
impl<F, M, Field, const N: usize> HasGroupFold<F, M, Field> for Effect<M, F, N> {}

pub fn has_group_fold<Wanted, M, Field, E: HasGroupFold<Wanted, M, Field>>(_: E) {}
