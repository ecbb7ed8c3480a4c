//! Blocks, and the statements that sgl adds to Rust.

use std::collections::HashSet;
use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};
use syn::{Attribute, Label, Member, Path, Token, Type, token};

use super::{Expr, Name, Pattern, Variable, VariableId};
use crate::combinator::Combinator;

#[derive(Clone)]
pub struct Block {
    pub brace: token::Brace,
    pub stmts: Vec<Stmt>,
}

#[derive(Clone)]
pub enum Stmt {
    Let(Box<Let>),
    Item(Box<syn::Item>),
    Expr(Expr, Option<Token![;]>),
}

impl Stmt {
    pub fn is_item(&self) -> bool {
        matches!(self, Self::Item(_))
    }
}

#[derive(Clone)]
pub struct Let {
    pub attributes: Vec<Attribute>,
    pub keyword: Token![let],
    pub pattern: Pattern,
    pub value: Option<(Token![=], Expr)>,
    pub otherwise: Option<(Token![else], Expr)>,
    pub semicolon: Token![;],
}

/// `target <- value by key`
#[derive(Clone)]
pub struct Send {
    pub target: Target,
    pub arrow: Span,
    /// Tokens that cover both characters of the arrow, for errors.
    pub whole_arrow: TokenStream,
    pub value: Expr,
    pub key: Option<Key>,
}

#[derive(Clone)]
pub enum Target {
    Effect {
        entity: Expr,
        effect: Member,
    },
    Accumulator(Name),
    /// Anything else, which the checks refuse.
    Invalid(Expr),
}

#[derive(Clone)]
pub struct Key {
    pub by: Span,
    pub expr: Expr,
}

impl Send {
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        [&self.value]
            .into_iter()
            .chain(self.key.as_ref().map(|key| &key.expr))
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        [&mut self.value]
            .into_iter()
            .chain(self.key.as_mut().map(|key| &mut key.expr))
    }

    /// Whether it goes to an accumulator that picks by a key. Lanes only keep the winners' rows.
    pub fn only_key_decides(&self) -> bool {
        self.key.is_some()
            && self
                .accumulator()
                .is_some_and(|it| it.combinator.takes_key())
    }

    /// The declaration of the accumulator that it sends to.
    pub fn accumulator(&self) -> Option<&Accumulator> {
        match &self.target {
            Target::Accumulator(name) => match name.origin()? {
                super::Origin::Accumulator(accumulator) => Some(accumulator),
                _ => None,
            },
            _ => None,
        }
    }
}

/// `do call`
#[derive(Clone)]
pub struct Do {
    pub keyword: Span,
    pub call: Expr,
}

/// `name: Type with combinator`
#[derive(Clone)]
pub struct Accumulator {
    pub name: Ident,
    pub ty: Option<Type>,
    pub combinator: Combinator,
}

/// A for-each or an accum-loop.
#[derive(Clone)]
pub struct Loop {
    /// All but `#[indexed]`.
    pub attributes: Vec<Attribute>,
    pub requirements: Vec<Requirement>,
    pub label: Option<Label>,
    pub keyword: Span,
    /// The keywords of the later loops that have been made part of this one.
    pub fused_with: Vec<Span>,
    /// Whether it has been cut from a loop that was split. Its variables may then lack the code that read them.
    pub is_slice: bool,
    /// How many loops are around it.
    pub depth: usize,
    /// Empty for a for-each.
    pub accumulators: Vec<Accumulator>,
    /// The variable that each of `accumulators` is inside `body`.
    pub accumulator_variables: Vec<Rc<Variable>>,
    /// The `k` of each of `accumulators` that is a ranking.
    pub counts: Vec<Option<Expr>>,
    /// An accumulator that has the name of an earlier one.
    pub repeated_accumulator: Option<Ident>,
    pub pattern: Pattern,
    pub in_token: Token![in],
    pub source: Source,
    pub body: Block,
    /// The block after `in`.
    pub second: Option<Block>,
    pub sequel: Sequel,
    /// The `let`s before it that its analysis repeats at the top of its body.
    pub outer_lets: Vec<Let>,
    /// The variables of those, in the copy that has them.
    pub outer_variables: HashSet<VariableId>,
}

/// The runtime's type of this name explains it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sequel {
    Unknown,
    NextLoop,
    End,
}

#[derive(Clone)]
pub enum Source {
    Entities(Vec<Path>),
    Collection(Expr),
}

impl Loop {
    /// Whether `variable` is declared inside it, or is its element or one of its accumulators.
    pub fn declares(&self, variable: &Variable) -> bool {
        variable.depth > self.depth || self.outer_variables.contains(&variable.id)
    }

    /// Which of its own accumulators `name` is.
    pub fn accumulator_named(&self, name: &Name) -> Option<usize> {
        let used = name.variable()?;
        (self.accumulator_variables.iter()).position(|own| own.id == used.id)
    }

    pub fn demands_lanes(&self) -> bool {
        self.requirements
            .iter()
            .any(|it| it.demand == Demand::Lanes)
    }

    /// How many entity types it visits.
    pub fn entity_types(&self) -> usize {
        match &self.source {
            Source::Entities(types) => types.len(),
            Source::Collection(_) => 0,
        }
    }
}

/// `#[indexed]`, with or without an argument.
#[derive(Clone)]
pub struct Requirement {
    pub attribute: Attribute,
    pub demand: Demand,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    AnyIndex,
    Shape(ShapeKind),
    Lanes,
}

/// The shapes that `#[indexed]` can ask for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShapeKind {
    Key,
    Range,
    Ball,
    Nearest,
}

impl ShapeKind {
    pub const ALL: [Self; 4] = [Self::Key, Self::Range, Self::Ball, Self::Nearest];

    pub fn name(self) -> &'static str {
        match self {
            Self::Key => "key",
            Self::Range => "range",
            Self::Ball => "ball",
            Self::Nearest => "nearest",
        }
    }
}
