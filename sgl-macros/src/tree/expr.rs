//! Expressions. The kinds that no pass looks into share [`Expr::Other`].

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use syn::punctuated::Punctuated;
use syn::{
    AngleBracketedGenericArguments, Attribute, BinOp, Lit, Member, Token, Type, UnOp, token,
};

use super::{Block, Do, Loop, Name, Pattern, Send};
use crate::errors::Hole;

pub type Arguments = Punctuated<Expr, Token![,]>;

#[derive(Clone)]
pub enum Expr {
    Name(Name),
    Literal(Lit),
    Field(Box<Field>),
    MethodCall(Box<MethodCall>),
    Call(Box<Call>),
    Unary(UnOp, Box<Expr>),
    Binary(Box<Binary>),
    Assign(Box<Assign>),
    Cast(Box<Cast>),
    Reference(Box<Reference>),
    Group(Box<Group>),
    Tuple(token::Paren, Arguments),
    Block(Block),
    If(Box<If>),
    Test(Box<Test>),
    Match(Box<Match>),
    Matches(Box<Matches>),
    Closure(Box<Closure>),
    Continue(Box<syn::ExprContinue>),
    Macro(Box<MacroCall>),
    Send(Box<Send>),
    Do(Box<Do>),
    Loop(Box<Loop>),
    Attributed(Vec<Attribute>, Box<Expr>),
    /// An argument of an inlined function, coerced to the type of its parameter.
    Coerced(Box<Type>, Box<Expr>),
    Other(Box<Other>),
    Broken(Box<Broken>),
    /// Generated code.
    Verbatim(TokenStream),
}

#[derive(Clone)]
pub struct Field {
    pub base: Expr,
    /// Printed after `base`, to refuse the reading of an effect with a whole sentence.
    pub guard: TokenStream,
    pub dot: Token![.],
    pub member: Member,
}

#[derive(Clone)]
pub struct MethodCall {
    pub receiver: Expr,
    pub dot: Token![.],
    pub method: Ident,
    pub turbofish: Option<AngleBracketedGenericArguments>,
    pub paren: token::Paren,
    pub args: Arguments,
}

#[derive(Clone)]
pub struct Call {
    pub callee: Expr,
    pub paren: token::Paren,
    pub args: Arguments,
    /// For a function of the block, or a closure: its body, with the arguments in place of the parameters.
    pub inlined: Option<Expr>,
    /// Whether that body has the same types and raises the same lints, so that a kernel may run it.
    pub is_exact: bool,
}

#[derive(Clone)]
pub struct Binary {
    pub left: Expr,
    pub op: BinOp,
    pub right: Expr,
}

/// `place = value`, or a compound assignment such as `+=`.
#[derive(Clone)]
pub struct Assign {
    pub place: Expr,
    pub operator: TokenStream,
    pub is_compound: bool,
    pub value: Expr,
}

#[derive(Clone)]
pub struct Cast {
    pub value: Expr,
    pub keyword: Token![as],
    pub ty: Type,
}

#[derive(Clone)]
pub struct Reference {
    pub and: Token![&],
    pub mutability: Option<Token![mut]>,
    pub value: Expr,
}

/// Parentheses, or the invisible brackets around an argument of a `macro_rules!`.
#[derive(Clone)]
pub struct Group {
    pub delimiter: Delimiter,
    pub span: Span,
    pub inner: Expr,
}

#[derive(Clone)]
pub struct If {
    pub keyword: Token![if],
    pub condition: Expr,
    pub then: Block,
    pub otherwise: Option<(Token![else], Expr)>,
}

/// `let pattern = value`, in a condition.
#[derive(Clone)]
pub struct Test {
    pub keyword: Token![let],
    pub pattern: Pattern,
    pub eq: Token![=],
    pub value: Expr,
}

#[derive(Clone)]
pub struct Match {
    pub keyword: Token![match],
    pub value: Expr,
    pub brace: token::Brace,
    pub arms: Vec<Arm>,
}

#[derive(Clone)]
pub struct Arm {
    pub attributes: Vec<Attribute>,
    pub pattern: Pattern,
    pub guard: Option<(Token![if], Expr)>,
    pub arrow: Token![=>],
    pub body: Expr,
    pub comma: Option<Token![,]>,
}

/// `matches!(value, pattern if guard)`
#[derive(Clone)]
pub struct Matches {
    /// Its tokens are empty.
    pub call: syn::Macro,
    pub value: Expr,
    pub pattern: Pattern,
    pub guard: Option<(Token![if], Expr)>,
}

#[derive(Clone)]
pub struct Closure {
    /// Everything before the body.
    pub head: TokenStream,
    /// Whether that has `move`.
    pub moves: bool,
    pub params: Vec<Pattern>,
    pub result: Option<Type>,
    pub body: Expr,
}

/// A macro call. It is always printed as written.
#[derive(Clone)]
pub struct MacroCall {
    pub syntax: syn::Macro,
    pub kind: MacroKind,
    /// What it may evaluate. For an opaque macro, that is every identifier that it is given.
    pub reads: Vec<Expr>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MacroKind {
    /// It has the name of a standard macro such as `assert!`, and its arguments are expressions.
    Standard,
    /// It may bind names, or jump.
    Opaque,
}

/// Any other Rust expression.
#[derive(Clone)]
pub struct Other {
    /// Its direct subexpressions and blocks are empty.
    pub syntax: syn::Expr,
    /// Those subexpressions and blocks, in source order.
    pub parts: Vec<Expr>,
}

impl Other {
    /// Whether it only evaluates its parts, each once and in order.
    pub fn is_plain_value(&self) -> bool {
        use syn::Expr::{Array, Index, Path, Range, Repeat, Struct};
        matches!(
            self.syntax,
            Array(_) | Index(_) | Path(_) | Range(_) | Repeat(_) | Struct(_)
        )
    }
}

/// `table[index]`
pub struct Lookup<'a> {
    pub table: &'a Expr,
    pub index: &'a Expr,
}

/// An expression with a reported error, and the parts of it that can still be type-checked.
#[derive(Clone)]
pub struct Broken {
    pub parts: Vec<Expr>,
    pub hole: Hole,
}

impl Expr {
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::Verbatim(TokenStream::new()))
    }

    pub fn broken(parts: Vec<Self>, hole: Hole) -> Self {
        Self::Broken(Box::new(Broken { parts, hole }))
    }

    /// In generated parentheses.
    pub fn grouped(self) -> Self {
        Self::Group(Box::new(Group {
            delimiter: Delimiter::Parenthesis,
            span: Span::mixed_site(),
            inner: self,
        }))
    }

    /// Without the brackets and coercions around it.
    pub fn peel(&self) -> &Self {
        let mut expr = self;
        loop {
            match expr {
                Self::Group(group) => expr = &group.inner,
                Self::Coerced(_, inner) => expr = inner,
                _ => return expr,
            }
        }
    }

    pub fn as_name(&self) -> Option<&Name> {
        match self.peel() {
            Self::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn as_index(&self) -> Option<Lookup<'_>> {
        match self {
            Self::Other(other) => match (&other.syntax, &other.parts[..]) {
                (syn::Expr::Index(_), [table, index]) => Some(Lookup { table, index }),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn is_range(&self) -> bool {
        matches!(self.peel(), Self::Other(it) if matches!(it.syntax, syn::Expr::Range(_)))
    }

    /// Whether it has a `let` as a condition, at any depth.
    pub fn has_let(&self) -> bool {
        self.contains(|it| matches!(it, Self::Test(_)))
    }

    pub fn is_struct_literal(&self) -> bool {
        matches!(self, Self::Other(it) if matches!(it.syntax, syn::Expr::Struct(_)))
    }

    pub fn is_asker(&self) -> bool {
        self.as_name().is_some_and(Name::is_asker)
    }

    /// The `view` in `view.id()`.
    pub fn owner_of_id(&self) -> Option<&Self> {
        match self.peel() {
            Self::MethodCall(call) if call.method == "id" && call.args.is_empty() => {
                Some(&call.receiver)
            }
            _ => None,
        }
    }

    /// The `a` in `a.b.c`.
    pub fn root(&self) -> Option<&Name> {
        match self.peel() {
            Self::Field(field) => field.base.root(),
            other => other.as_name(),
        }
    }
}

impl Binary {
    pub fn is_comparison(&self) -> bool {
        use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
        matches!(self.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
    }

    pub fn is_logical(&self) -> bool {
        matches!(self.op, BinOp::And(_) | BinOp::Or(_))
    }
}

impl Matches {
    /// Its guard, unless that may be tried for several alternatives.
    pub fn lone_guard(&self) -> Option<&Expr> {
        let (_, guard) = self.guard.as_ref()?;
        (!self.pattern.has_alternatives()).then_some(guard)
    }

    pub fn is_of_several(&self) -> bool {
        matches!(self.value, Expr::Tuple(..))
    }
}

impl If {
    pub fn otherwise(&self) -> Option<&Expr> {
        self.otherwise.as_ref().map(|(_, otherwise)| otherwise)
    }
}
