//! Reads the macro calls in a body.
//!
//! What a macro does cannot be seen. One that is called like a standard macro is expected to only
//! evaluate its arguments, and generated code has the compiler check whatever a plan rests on that.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::{Lit, LitStr, Macro, Pat, Token};

use super::build::Builder;
use crate::tokens::continues_a_name;
use crate::tree::{Block, Expr, MacroCall, MacroKind, Matches, Meaning, Origin, Stmt};

const STANDARD: [&str; 18] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "cfg",
    "dbg",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "eprint",
    "eprintln",
    "format",
    "panic",
    "print",
    "println",
    "todo",
    "unimplemented",
    "unreachable",
    "vec",
];

fn is_named(call: &Macro, names: &[&str]) -> bool {
    let last = call.path.segments.last();
    last.is_some_and(|last| names.iter().any(|name| last.ident == name))
}

impl Builder<'_> {
    pub(super) fn macro_call(&mut self, call: Macro) -> Expr {
        if !self.defines_macros
            && is_named(&call, &["matches"])
            && let Ok((value, pattern, guard)) = call.parse_body_with(matches_arguments)
        {
            let value = self.expr(value);
            return self.scoped(|this| {
                Expr::Matches(Box::new(Matches {
                    call: Macro {
                        tokens: TokenStream::new(),
                        ..call
                    },
                    value,
                    pattern: this.pattern(pattern),
                    guard: guard.map(|(keyword, guard)| (keyword, this.expr(guard))),
                }))
            });
        }
        let (kind, reads) = match self.standard_arguments(&call) {
            Some(arguments) => (MacroKind::Standard, self.evaluated(arguments)),
            None => (
                MacroKind::Opaque,
                self.names(identifiers_in(call.tokens.clone())),
            ),
        };
        Expr::Macro(Box::new(MacroCall {
            syntax: call,
            kind,
            reads,
        }))
    }

    /// A macro in the place of a statement, where it could bind names.
    pub(super) fn macro_statement(&mut self, statement: syn::StmtMacro) -> Stmt {
        let bindable = match self.standard_arguments(&statement.mac) {
            Some(arguments) if arguments.first().and_then(bindable_name).is_none() => None,
            Some(arguments) => Some(arguments.iter().filter_map(bindable_name).collect()),
            None => Some(identifiers_in(statement.mac.tokens.clone())),
        };
        let call = self.macro_call(statement.mac);
        let is_opaque = matches!(&call, Expr::Macro(call) if call.kind == MacroKind::Opaque);
        let written = Stmt::Expr(
            Self::attributed(statement.attrs, call),
            statement.semi_token,
        );
        let Some(bindable) = bindable else {
            // In a block of its own it binds nothing, whichever macro has that name.
            let brace = syn::token::Brace(proc_macro2::Span::mixed_site());
            let stmts = vec![written];
            return Stmt::Expr(Expr::Block(Block { brace, stmts }), None);
        };
        if is_opaque {
            self.scopes.note_opaque_macro();
        }
        bindable.into_iter().for_each(|name| self.may_rebind(name));
        written
    }

    fn may_rebind(&mut self, ident: Ident) {
        let name = self.scopes.resolve(ident);
        match name.meaning {
            Meaning::Asker | Meaning::World(_) => {}
            // Rebound or not, it is a variable from outside all later loops.
            Meaning::Variable(_) if self.scopes.depth == 0 => {
                self.scopes.declare(&name.ident, Origin::Local);
            }
            _ => self.scopes.declare_as(&name.ident, Meaning::Unknown),
        }
    }

    fn standard_arguments(&self, call: &Macro) -> Option<Vec<syn::Expr>> {
        let arguments = |input: ParseStream<'_>| {
            let mut arguments = Vec::new();
            while !input.is_empty() {
                arguments.push(input.parse()?);
                if !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
                    input.parse::<Token![,]>()?;
                }
            }
            Ok(arguments)
        };
        (!self.defines_macros && is_named(call, &STANDARD))
            .then(|| call.parse_body_with(arguments).ok())?
    }

    fn evaluated(&mut self, arguments: Vec<syn::Expr>) -> Vec<Expr> {
        let mut reads = Vec::new();
        for argument in arguments {
            match argument {
                syn::Expr::Lit(syn::ExprLit {
                    lit: Lit::Str(text),
                    ..
                }) => reads.extend(self.names(format_captures(&text))),
                syn::Expr::Assign(named) => reads.push(self.expr(*named.right)),
                other => reads.push(self.expr(other)),
            }
        }
        reads
    }

    fn names(&mut self, idents: Vec<Ident>) -> Vec<Expr> {
        let name = |ident| Expr::Name(self.scopes.resolve(ident));
        idents.into_iter().map(name).collect()
    }
}

type Guard = Option<(Token![if], syn::Expr)>;

fn matches_arguments(input: ParseStream<'_>) -> syn::Result<(syn::Expr, Pat, Guard)> {
    let value = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = match input.parse::<Option<Token![if]>>()? {
        Some(keyword) => Some((keyword, input.parse()?)),
        None => None,
    };
    input.parse::<Option<Token![,]>>()?;
    Ok((value, pattern, guard))
}

/// The `name` of an argument that is `name` or `name = value`.
fn bindable_name(argument: &syn::Expr) -> Option<Ident> {
    match argument {
        syn::Expr::Path(path) => path.path.get_ident().cloned(),
        syn::Expr::Assign(assign) => bindable_name(&assign.left),
        syn::Expr::Group(group) => bindable_name(&group.expr),
        _ => None,
    }
}

/// The identifiers among `tokens` that could be variables, with those that a format string names.
pub(super) fn identifiers_in(tokens: TokenStream) -> Vec<Ident> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut idents = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Ident(ident) if !continues_a_name(&tokens[..at]) => {
                idents.extend(syn::parse2::<Ident>(token.clone().into()).map(|_| ident.clone()));
            }
            TokenTree::Group(group) => idents.extend(identifiers_in(group.stream())),
            TokenTree::Literal(literal) => {
                if let Lit::Str(text) = Lit::new(literal.clone()) {
                    idents.extend(format_captures(&text));
                }
            }
            _ => {}
        }
    }
    idents
}

/// The variables that `std::fmt` would capture: `{name}`, and a width or precision `name$`.
fn format_captures(format: &LitStr) -> Vec<Ident> {
    let text = format.value().replace("{{", "");
    let mut names = Vec::new();
    for hole in text.split('{').skip(1) {
        let hole = hole.split('}').next().unwrap_or_default();
        let (argument, spec) = hole.split_once(':').unwrap_or((hole, ""));
        names.push(argument.trim());
        for before_dollar in spec.rsplit('$').skip(1) {
            let is_outside = |letter: char| !letter.is_alphanumeric() && letter != '_';
            let count = before_dollar.rsplit(is_outside).next().unwrap_or_default();
            // The flag that pads with zeros stands right before the width.
            names.push(count.trim_start_matches('0'));
        }
    }
    let is_word = |name: &&str| (name.chars()).all(|it| it.is_alphanumeric() || it == '_');
    let ident = |name| {
        let mut ident: Ident = syn::parse_str(name).ok()?;
        ident.set_span(format.span());
        Some(ident)
    };
    names
        .into_iter()
        .filter(is_word)
        .filter_map(ident)
        .collect()
}
