//! Turns a body into tokens that parse as Rust. The user's own tokens keep their spans.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenTree};
use syn::Expr;

use super::behaviour::{self, waits, waits::Waits};
use super::build::Builder;
use super::scopes::Scopes;
use super::{limits, mend, statements};
use crate::errors::{Errors, Hole};
use crate::names::{self, Runtime};
use crate::tokens::{
    continues_a_name, group, is_group, is_punct, macro_before, starts_with_operator,
};
use crate::tree::{Body, Item, Kind};

pub struct Rewriter<'a> {
    pub(super) kind: Kind,
    waits: Waits,
    pub(super) errors: &'a mut Errors,
    /// The span of the first `self`, whose hygiene all of them take.
    pub(super) asker: Option<Span>,
    pub(super) mentioned: Vec<String>,
    pub(super) draws: u64,
    /// The error for a `self` where there is none, which is given once.
    pub(super) no_asker: Option<Hole>,
}

/// Where tokens stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Code,
    /// A macro's arguments, which have `self` and `world` but no statements of ours.
    Macro,
}

impl<'a> Rewriter<'a> {
    pub fn new(item: &Item, errors: &'a mut Errors) -> Self {
        Self {
            kind: item.kind,
            waits: match item.behaviour {
                Some(_) => Waits::Allowed,
                None => Waits::Refused,
            },
            errors,
            asker: None,
            mentioned: Vec::new(),
            draws: 0,
            no_asker: None,
        }
    }

    pub fn body(
        mut self,
        item: &mut Item,
        braces: &Group,
        scopes: &mut Scopes,
        runtime: &Runtime,
    ) -> Option<Body> {
        let limits = limits::check(&[braces.clone().into()]);
        self.errors.keep(limits).ok()?;
        let tokens = self.group(braces, Place::Code);
        let block = mend::block(tokens, self.errors)?;
        let asker = Ident::new(names::SELF, self.asker.unwrap_or_else(Span::mixed_site));
        let mut build = |block, errors: &mut Errors| {
            let params = item.params.iter().cloned().map(syn::Pat::Type).collect();
            let (params, block) = Builder::new(scopes, errors).body(params, block);
            Body {
                params,
                assumptions: std::mem::take(&mut scopes.assumptions),
                block,
                asker: asker.clone(),
                mentioned: self.mentioned.clone(),
            }
        };
        let Some(behaviour) = &mut item.behaviour else {
            return Some(build(block, self.errors));
        };
        let lowered = behaviour::lower(behaviour, (braces, block), &asker, runtime, self.errors);
        let whole = build(self.errors.keep(lowered.whole).ok()?, self.errors);
        // Any other error in it has been found in the whole.
        let mut machine = build(
            self.errors.keep(lowered.machine).ok()?,
            &mut Errors::default(),
        );
        behaviour::report_lost(&mut machine, self.errors);
        behaviour.machine = Some(machine);
        Some(whole)
    }

    pub(super) fn group(&mut self, original: &Group, place: Place) -> TokenTree {
        let mut tokens: Vec<_> = original.stream().into_iter().collect();
        if place == Place::Code || crate::editor::is_asking() {
            tokens = mend::dangling_dots(&tokens);
        }
        tokens = self.words(&tokens, place);
        if place == Place::Code {
            tokens = waits::mark(&tokens, self.waits, self.errors);
            tokens = statements::mark(&tokens, self.errors);
        }
        // The compiler forgets the invisible brackets around a `macro_rules!` argument.
        if original.delimiter() == Delimiter::None && needs_parentheses(&tokens) {
            return group(
                Delimiter::Parenthesis,
                tokens,
                names::generated_at(original.span()),
            );
        }
        group(original.delimiter(), tokens, original.span())
    }

    /// Rewrites `self`, `world` and the insides of groups.
    fn words(&mut self, tokens: &[TokenTree], place: Place) -> Vec<TokenTree> {
        let mut output = Vec::with_capacity(tokens.len());
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let (before, rest) = (&tokens[..at], &tokens[at + 1..]);
            let is_free = !continues_a_name(before) && !starts_with_operator(rest, [':', ':']);
            at += 1;
            match token {
                TokenTree::Ident(word) if word == "self" && is_free => {
                    at += self.asker(word, rest, &mut output)
                }
                TokenTree::Ident(word)
                    if word == "world" && is_free && !is_punct(rest.first(), ':') =>
                {
                    at += self.world(word, rest, place, &mut output)
                }
                // An item inside the body is plain Rust, with its own `self`.
                TokenTree::Ident(word) if place == Place::Code && starts_item(word, rest) => {
                    let end = rest.iter().position(|token| {
                        is_group(Some(token), Delimiter::Brace) || is_punct(Some(token), ';')
                    });
                    let end = end.map_or(tokens.len(), |end| at + end + 1);
                    output.extend_from_slice(&tokens[at - 1..end]);
                    at = end;
                }
                TokenTree::Group(inner) => output.push(self.group(
                    inner,
                    if macro_before(before).is_some() {
                        Place::Macro
                    } else {
                        place
                    },
                )),
                _ => output.push(token.clone()),
            }
        }
        output
    }
}

fn starts_item(word: &Ident, rest: &[TokenTree]) -> bool {
    match word.to_string().as_str() {
        "impl" | "trait" | "mod" | "struct" | "enum" | "use" => true,
        "fn" => matches!(rest.first(), Some(TokenTree::Ident(_))),
        _ => false,
    }
}

fn needs_parentheses(tokens: &[TokenTree]) -> bool {
    let is_loose = |expr| {
        matches!(
            expr,
            Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Reference(_) | Expr::Unary(_)
        )
    };
    tokens.len() > 1 && syn::parse2(tokens.iter().cloned().collect()).is_ok_and(is_loose)
}
