//! The procedural macros of [sgl](https://docs.rs/sgl-lang). Depend on `sgl-lang`, not on this crate.
//!
//! `sgl!` is parsed into a [`tree`] by [`parse`], and goes through [`check`], [`analyse`] and [`expand`].
//! Errors come from parsing and checking, apart from an `#[indexed]` that is not met.

#![allow(rustdoc::private_intra_doc_links)]

mod analyse;
mod check;
mod combinator;
mod editor;
mod entity;
mod errors;
mod expand;
mod manifest;
mod methods;
mod names;
mod parse;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;

use proc_macro::TokenStream;

use crate::errors::Errors;

/// Splits a struct into state and effects.
///
/// It goes on a struct with named fields and no generics, above its derives. A field with
/// `#[effect(COMBINATOR)]` is an effect, and the rest are state. The struct that remains has the
/// state fields only: it is the value that `spawn` takes. A state field with `#[despawn_with]` holds
/// the id of an owner, without which the entity is despawned.
///
/// Options: `name = "..."` is the name in saves, and `crate = path` says where sgl is.
#[proc_macro_attribute]
pub fn entity(options: TokenStream, item: TokenStream) -> TokenStream {
    entity::expand(options.into(), item.into()).into()
}

/// Gives one name to several entity types that share fields.
///
/// It lists the members, and goes on a struct with the fields that each of them has. The struct's
/// name then stands for all of them: as the type of a script or an update, as a loop's source, and
/// in a `Ref` or an `Id`.
///
/// Options: `name = "..."` is the name in saves, and `crate = path` says where sgl is.
#[proc_macro_attribute]
pub fn group(members: TokenStream, item: TokenStream) -> TokenStream {
    entity::group::expand(members.into(), item.into()).into()
}

/// Lets the methods of an entity be called on its views too.
///
/// It goes on an `impl` in the module that defines the entity. A `&self` method can then be called
/// on a value, a `Ref`, a `Mut` and an update's `self`, and a `&mut self` method on all but a `Ref`.
/// A body may use `self` only as `self.field` or to call another method of the block.
///
/// Option: `crate = path` says where sgl is.
#[proc_macro_attribute]
pub fn methods(options: TokenStream, item: TokenStream) -> TokenStream {
    methods::expand(options.into(), item.into()).into()
}

/// Declares scripts, updates, actions, behaviours and transactions.
///
/// ```text
/// [pub] script NAME(PARAMS) for ENTITY { BODY }    runs once per entity
/// [pub] script NAME(PARAMS) { BODY }               runs once per tick, with no self
/// [pub] update NAME(PARAMS) for ENTITY { BODY }
/// [pub] behaviour NAME(PARAMS) for ENTITY in FIELD: ENUM { BODY }
/// [pub] action NAME(PARAMS) { BODY }               script code shared between scripts
/// [pub] transaction NAME(PARAMS) { BODY }          runs once per request, after the updates
/// [pub] fn NAME(PARAMS) -> TYPE { BODY }           a plain function that plans see through
/// ```
///
/// A script or an update becomes a function that returns a step for `World::tick`.
#[proc_macro]
pub fn sgl(input: TokenStream) -> TokenStream {
    expand_sgl(input.into()).into()
}

fn expand_sgl(input: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    let mut errors = Errors::default();
    let program = parse::program(input, &mut errors);
    let mut output = program.plain_rust;
    for mut item in program.items {
        check::item(&mut item, &program.runtime, &mut errors);
        output.extend(expand::item(item, &program.functions, &program.runtime));
    }
    // Last, so that an editor still finds the items.
    output.extend(errors.into_tokens());
    output
}
