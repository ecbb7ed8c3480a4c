//! Turns a body into tokens that parse as Rust. The user's own tokens keep their spans.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::{Block, Expr};

use super::{Body, Kind, statements};
use crate::errors::Errors;
use crate::names;

/// Deeper brackets are refused, before they can exhaust the compiler's stack.
const MOST_NESTING: usize = 64;

pub struct Rewriter<'a> {
    pub(super) kind: Kind,
    pub(super) errors: &'a mut Errors,
    /// The span of the first `self`, whose hygiene all of them take.
    pub(super) asker: Option<Span>,
    pub(super) mentioned: Vec<String>,
    pub(super) draws: u64,
    depth: usize,
    is_too_deep: bool,
}

/// Where tokens stand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Code,
    /// A macro's arguments, which have `self` and `world` but no statements of ours.
    Macro,
}

pub(super) fn is_punct(token: Option<&TokenTree>, character: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == character)
}

/// Whether `tokens` start with the two characters of one operator.
pub(super) fn starts_with_operator(tokens: &[TokenTree], [first, second]: [char; 2]) -> bool {
    matches!(tokens.first(), Some(TokenTree::Punct(punct)) if punct.as_char() == first && punct.spacing() == proc_macro2::Spacing::Joint)
        && is_punct(tokens.get(1), second)
}

pub(super) fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

pub(super) fn is_group(token: Option<&TokenTree>, delimiter: Delimiter) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
}

/// Whether what comes after `before` is a field, a method or a later part of a path.
pub(super) fn continues_a_name(before: &[TokenTree]) -> bool {
    let ends_with =
        |operator| before.len() >= 2 && starts_with_operator(&before[before.len() - 2..], operator);
    (is_punct(before.last(), '.') && !ends_with(['.', '.'])) || ends_with([':', ':'])
}

pub(super) fn group(
    delimiter: Delimiter,
    tokens: impl IntoIterator<Item = TokenTree>,
    span: Span,
) -> TokenTree {
    let mut group = Group::new(delimiter, tokens.into_iter().collect());
    group.set_span(span);
    group.into()
}

impl<'a> Rewriter<'a> {
    pub fn new(kind: Kind, errors: &'a mut Errors) -> Self {
        Self {
            kind,
            errors,
            asker: None,
            mentioned: Vec::new(),
            draws: 0,
            depth: 0,
            is_too_deep: false,
        }
    }

    pub fn body(mut self, braces: &Group) -> Option<Body> {
        let before = self.errors.count();
        let tokens = TokenStream::from(self.group(braces, Place::Code));
        let parsed = syn::parse2::<Block>(tokens);
        // After an error of ours, syn would only trip over the same tokens.
        let block = if self.errors.count() > before {
            parsed.ok()?
        } else {
            self.errors.keep(parsed)?
        };
        let asker = Ident::new(names::SELF, self.asker.unwrap_or_else(Span::mixed_site));
        Some(Body {
            block,
            asker,
            mentioned: self.mentioned,
        })
    }

    fn group(&mut self, original: &Group, place: Place) -> TokenTree {
        if self.depth == MOST_NESTING {
            if !std::mem::replace(&mut self.is_too_deep, true) {
                self.errors.at(original.span(), format!("brackets are nested more than {MOST_NESTING} deep here; move the inner part into a function or an action"));
            }
            return group(original.delimiter(), [], original.span());
        }
        self.depth += 1;
        let mut tokens = self.words(&original.stream().into_iter().collect::<Vec<_>>(), place);
        self.depth -= 1;
        if place == Place::Code {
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
                    self.world(word, rest, &mut output)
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
                    if is_macro_call(before) {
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

fn is_macro_call(before: &[TokenTree]) -> bool {
    match before {
        [.., TokenTree::Ident(name), bang] => {
            is_punct(Some(bang), '!') && !statements::expects_operand(name) && name != "by"
        }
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
