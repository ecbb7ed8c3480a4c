//! Variables, the patterns that declare them, and the names that refer to them.

use std::rc::Rc;

use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{Pat, Type};

use super::Accumulator;
use crate::tokens::has_inferred_part;

/// Unique within one `sgl!` block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub u32);

pub struct Variable {
    pub id: VariableId,
    pub ident: Ident,
    pub origin: Origin,
    /// How many loops are around its declaration. A loop's element is inside that loop.
    pub depth: usize,
}

/// What declares a variable.
pub enum Origin {
    Parameter,
    /// A loop's pattern.
    Element,
    /// An accumulator, inside its loop.
    Accumulator(Box<Accumulator>),
    /// An accumulator, after its loop.
    Result,
    /// A `let` that gives a closure a name, and no type.
    Closure {
        parameters: usize,
    },
    /// Any other pattern.
    Local,
}

/// One identifier, used as a value.
#[derive(Clone)]
pub struct Name {
    pub ident: Ident,
    pub meaning: Meaning,
    /// Whether an opaque macro ran as a statement since it was declared. A procedural macro can
    /// bind a name that it was never given.
    pub follows_macro: bool,
}

#[derive(Clone)]
pub enum Meaning {
    Variable(Rc<Variable>),
    /// `self`
    Asker,
    World(WorldPart),
    /// A function, constant or other item.
    Item,
    /// Only the compiler can tell: a macro or a `cfg` may or may not have bound it.
    Unknown,
}

/// The local that stands for `world` in one kind of call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorldPart {
    /// `get`, `single` and `ticks`, and in a transaction all calls but draws
    Reader,
    /// `spawn`, `despawn` and `emit`, and a request
    Output,
    /// `random` and `random_range`
    Draws,
}

impl Name {
    pub fn variable(&self) -> Option<&Rc<Variable>> {
        match &self.meaning {
            Meaning::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn origin(&self) -> Option<&Origin> {
        self.variable().map(|variable| &variable.origin)
    }

    /// Whether a macro or a `cfg` may have given it another meaning.
    pub fn is_obscured(&self) -> bool {
        self.follows_macro || matches!(self.meaning, Meaning::Unknown)
    }

    pub fn is_asker(&self) -> bool {
        matches!(self.meaning, Meaning::Asker)
    }

    pub fn is_world(&self, part: WorldPart) -> bool {
        matches!(self.meaning, Meaning::World(used) if used == part)
    }
}

#[derive(Clone)]
pub struct Pattern {
    pub syntax: Pat,
    pub variables: Vec<Rc<Variable>>,
    /// Names in it that may be variables or constants, as they are capitalised or inside a macro.
    pub doubtful: Vec<Ident>,
}

impl Pattern {
    /// Its variable, if it is just a name that takes the whole value, with or without a type.
    pub fn as_variable(&self) -> Option<&Rc<Variable>> {
        let untyped = match &self.syntax {
            Pat::Type(typed) => &*typed.pat,
            other => other,
        };
        let is_plain =
            matches!(untyped, Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none());
        self.variables.first().filter(|_| is_plain)
    }

    pub fn idents(&self) -> impl Iterator<Item = &Ident> + Clone {
        self.variables.iter().map(|variable| &variable.ident)
    }

    /// Its written type, if that is spelt as a `Ref`.
    pub fn view_type(&self) -> Option<&Type> {
        let Pat::Type(typed) = &self.syntax else {
            return None;
        };
        let is_view = matches!(&*typed.ty, Type::Path(it) if it.path.segments.last().is_some_and(|last| last.ident == "Ref"));
        is_view.then_some(&typed.ty)
    }

    /// Whether it has a written type, with no part left to be inferred.
    pub fn has_whole_type(&self) -> bool {
        matches!(&self.syntax, Pat::Type(typed) if !has_inferred_part(&typed.ty))
    }

    pub fn has_macros(&self) -> bool {
        self.has_part(|it| matches!(it, Pat::Macro(_)))
    }

    pub fn has_alternatives(&self) -> bool {
        self.has_part(|it| matches!(it, Pat::Or(_)))
    }

    pub fn has_mutable_variables(&self) -> bool {
        self.has_part(|it| matches!(it, Pat::Ident(name) if name.mutability.is_some()))
    }

    fn has_part(&self, test: fn(&Pat) -> bool) -> bool {
        struct Search(fn(&Pat) -> bool, bool);
        impl VisitMut for Search {
            fn visit_pat_mut(&mut self, part: &mut Pat) {
                self.1 |= self.0(part);
                visit_mut::visit_pat_mut(self, part);
            }
        }
        let mut search = Search(test, false);
        search.visit_pat_mut(&mut self.syntax.clone());
        search.1
    }

    pub fn declares(&self, name: &Name) -> bool {
        name.variable()
            .is_some_and(|used| self.variables.iter().any(|own| own.id == used.id))
    }
}

/// Whether two identifiers that are spelt alike name one variable. Macro hygiene decides that, and
/// a procedural macro cannot ask it, so generated code has the compiler confirm each assumption.
pub struct Assumption {
    pub declared: Ident,
    pub used: Ident,
    pub is_same: bool,
}
