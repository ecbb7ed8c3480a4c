//! The items of a block.

use proc_macro2::{Ident, TokenStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, PatType, Token, Type, Visibility};

use super::{Assumption, Behaviour, Block, Pattern};
use crate::errors::Hole;
use crate::names::Runtime;

pub struct Program {
    pub runtime: Runtime,
    pub items: Vec<Item>,
    /// The `fn` items that a plan may see through.
    pub functions: Vec<Function>,
    /// The `fn` items as written, and stand-ins that keep the uses of a broken item compiling.
    pub plain_rust: TokenStream,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Script,
    /// A script without `self`.
    LoneScript,
    Update,
    Action,
    Transaction,
}

pub struct Item {
    pub attributes: Vec<Attribute>,
    pub vis: Visibility,
    pub kind: Kind,
    pub name: Ident,
    pub params: Punctuated<PatType, Token![,]>,
    pub entities: Vec<Type>,
    /// If the script is one.
    pub behaviour: Option<Behaviour>,
    /// `None` if it could not be parsed at all.
    pub body: Option<Body>,
    /// Its first error. The body then has holes, and is only emitted to be type-checked.
    pub flaw: Option<Hole>,
}

pub struct Body {
    /// One for each of the item's `params`.
    pub params: Vec<Pattern>,
    pub block: Block,
    /// The local that `self` has become.
    pub asker: Ident,
    /// In an update, the names that follow `self.`.
    pub mentioned: Vec<String>,
    /// What the resolution of its names rests on.
    pub assumptions: Vec<Assumption>,
}

/// A plain function in the block. Its locals have a hygiene that no script's locals share.
pub struct Function {
    pub name: Ident,
    pub params: Vec<Pattern>,
    pub result: Type,
    pub body: Block,
    /// Whether there is an `allow` or an `expect` on it, or any attribute in it.
    pub has_lint_levels: bool,
}
