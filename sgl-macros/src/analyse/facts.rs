//! What a piece of code uses and does.

use std::ops::BitOr;

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::{Attribute, Block, Expr, Item, Macro};

use crate::names;
use crate::parse::tokens::macro_before;
use crate::scopes::{Scopes, is_cfg, is_familiar, words_in};
use crate::syntax::{Do, Loop, Send, as_ident};
use crate::walk::{Origin, Walk};

/// What a name from outside a loop is to that loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A parameter of the step: the same for all askers, and alive for the whole tick.
    Parameter,
    /// A local that is the same for all askers.
    Constant,
    Varying,
    Unknown,
}

/// What a value may differ by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Depends {
    pub asker: bool,
    pub element: bool,
    /// On something that cannot be worked out anywhere but in its place.
    pub unknown: bool,
    /// Whether it reads a local of the script, from outside the loop.
    pub local: bool,
}

impl Depends {
    pub const NOTHING: Self = Self {
        asker: false,
        element: false,
        unknown: false,
        local: false,
    };
    pub const ASKER: Self = Self {
        asker: true,
        ..Self::NOTHING
    };
    pub const ELEMENT: Self = Self {
        element: true,
        ..Self::NOTHING
    };
    pub const BOTH: Self = Self {
        asker: true,
        element: true,
        ..Self::NOTHING
    };
    pub const UNKNOWN: Self = Self {
        unknown: true,
        ..Self::BOTH
    };

    pub fn is_mixed(self) -> bool {
        self.asker && self.element
    }

    pub fn is_free_of_asker(self) -> bool {
        !self.asker
    }

    pub fn is_of_element_alone(self) -> bool {
        self.element && !self.asker
    }

    /// Of a name that is not bound inside the loop.
    pub fn of_outer(name: &Ident, scopes: &Scopes<Role>) -> Self {
        match scopes.get(name) {
            _ if name == names::SELF => Self::ASKER,
            _ if name == names::CX || name == names::DRAWS => Self::UNKNOWN,
            Some(Role::Parameter) => Self::NOTHING,
            Some(Role::Constant) => Self {
                local: true,
                ..Self::NOTHING
            },
            Some(Role::Varying) => Self::ASKER,
            Some(Role::Unknown) => Self::UNKNOWN,
            None if scopes.has_lookalike(name) => Self::UNKNOWN,
            None => Self::NOTHING,
        }
    }
}

impl BitOr for Depends {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            asker: self.asker | other.asker,
            element: self.element | other.element,
            unknown: self.unknown | other.unknown,
            local: self.local | other.local,
        }
    }
}

#[derive(Default)]
pub struct Facts {
    /// The names that it reads and does not bind.
    pub free: Vec<Ident>,
    /// The accumulators from outside it that it sends to, once per send.
    pub accumulators: Vec<Ident>,
    /// Whether it sends to an effect, spawns, despawns, emits or has a `do`.
    pub has_effects: bool,
    /// Whether it may skip to the next element of the loop around it.
    pub may_continue: bool,
    pub has_loops: bool,
    /// Loops over types, and `do`s, which may hide some.
    pub has_inner_loops: bool,
    pub searches: u32,
    pub needs_draws: bool,
    pub has_strange_macros: bool,
    /// Whether `cfg` or an item may make a copy of some part mean something else.
    pub defies_copying: bool,
    scopes: Scopes<()>,
    depth: usize,
}

impl Facts {
    pub fn of(expr: &Expr) -> Self {
        let mut facts = Self::default();
        facts.expr(&mut expr.clone());
        facts
    }

    pub fn of_block(block: &Block) -> Self {
        let mut facts = Self::default();
        facts.block(&mut block.clone());
        facts
    }

    pub fn has_outputs(&self) -> bool {
        self.has_effects || !self.accumulators.is_empty()
    }

    /// Whether it is just a value, which can be worked out again somewhere else.
    pub fn is_pure(&self) -> bool {
        !(self.has_outputs()
            || self.may_continue
            || self.has_loops
            || self.has_strange_macros
            || self.defies_copying)
    }

    fn reads(&mut self, name: &Ident) {
        self.has_effects |= name == names::CX;
        self.needs_draws |= name == names::DRAWS;
        if self.scopes.get(name).is_none() {
            self.free.push(name.clone());
        }
    }
}

impl Walk for Facts {
    type Role = ();

    fn scopes(&mut self) -> &mut Scopes<()> {
        &mut self.scopes
    }

    fn role(&mut self, _: Origin<'_>) {}

    fn expr(&mut self, expr: &mut Expr) {
        if let Some(mut send) = Send::of(expr) {
            match send.accumulator() {
                // A name that a macro may have bound could still be the accumulator.
                Some(name) if self.scopes.get(name).is_none() || self.has_strange_macros => {
                    self.accumulators.push(name.clone())
                }
                Some(_) => {}
                None => self.has_effects = true,
            }
            if let Expr::Assign(assign) = expr {
                assign
                    .attrs
                    .iter()
                    .for_each(|attribute| self.attribute(attribute));
            }
            match &mut send.place {
                Expr::Path(path) => path
                    .attrs
                    .iter()
                    .for_each(|attribute| self.attribute(attribute)),
                place => self.expr(place),
            }
            return send.operands().for_each(|operand| self.expr(operand));
        }
        if let Some(mut action) = Do::of(expr) {
            (self.has_effects, self.has_inner_loops, self.needs_draws) = (true, true, true);
            self.searches += 1;
            return self.expr(&mut action.call);
        }
        match expr {
            Expr::Path(_) => as_ident(expr).into_iter().for_each(|name| self.reads(name)),
            Expr::Continue(_) => self.may_continue |= self.depth == 0,
            Expr::ForLoop(inner) => {
                let types = Loop::of(inner)
                    .entities()
                    .map_or(0, |types| types.len() as u32);
                (self.has_loops, self.has_inner_loops) = (true, self.has_inner_loops || types > 0);
                self.searches += types;
            }
            _ => {}
        }
        self.walk_expr(expr);
    }

    fn loop_body(&mut self, body: &mut Block) {
        self.depth += 1;
        self.block(body);
        self.depth -= 1;
    }

    fn macro_call(&mut self, call: &mut Macro) {
        let words = words_in(call.tokens.clone());
        let is_strange = !is_familiar(call) || has_macro_call(call.tokens.clone());
        self.has_strange_macros |= is_strange;
        self.may_continue |=
            self.depth == 0 && (is_strange || words.iter().any(|word| word == "continue"));
        words.iter().for_each(|word| self.reads(word));
    }

    fn item(&mut self, item: &mut Item) {
        self.defies_copying |= !matches!(item, Item::Const(constant) if constant.attrs.is_empty());
    }

    fn attribute(&mut self, attribute: &Attribute) {
        self.defies_copying |= is_cfg(attribute);
    }
}

/// Apart from `matches!`.
fn has_macro_call(tokens: TokenStream) -> bool {
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) => {
            macro_before(&tokens[..at]).is_some_and(|name| name != "matches")
                || has_macro_call(group.stream())
        }
        _ => false,
    })
}
