//! Spells a wait as a call, so that syn parses it, and reads it back.
//!
//! | Written | Parsed as |
//! |---|---|
//! | `wait count as Name` | `__sgl_wait(count, Name)` |
//! | `wait until condition` | `__sgl_wait_until(condition)` |

use proc_macro2::{Delimiter, Ident, Span, TokenTree};
use quote::quote_spanned;
use syn::Expr;

use crate::errors::Errors;
use crate::tokens::{body_of, continues_a_name, is_punct, is_word, starts_with_operator};

const COUNT: &str = "__sgl_wait";
const UNTIL: &str = "__sgl_wait_until";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waits {
    Allowed,
    Refused,
}

pub(super) enum Length {
    Runs(Expr),
    Until(Expr),
}

pub(super) struct Written {
    pub keyword: Span,
    pub length: Length,
    pub name: Option<Ident>,
}

/// Rewrites one level of tokens, whose groups are already done.
pub fn mark(tokens: &[TokenTree], waits: Waits, errors: &mut Errors) -> Vec<TokenTree> {
    let mut output = Vec::with_capacity(tokens.len());
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let (before, rest) = (&tokens[..at], &tokens[at + 1..]);
        at += 1;
        let operand = is_word(Some(token), "wait").then(|| operand(before, rest, waits));
        let Some(operand) = operand.flatten() else {
            output.push(token.clone());
            continue;
        };
        at += operand.len();
        match waits {
            Waits::Allowed => output.extend(call(token.span(), operand, errors)),
            Waits::Refused => output.push(errors.on(token, "only a behaviour can wait, as it has a field to keep its progress in; move the wait into one, such as `behaviour fight() for Boss in plan: Fight { .. }`").token()),
        }
    }
    output
}

fn ends_with_arrow(tokens: &[TokenTree]) -> bool {
    tokens.len() >= 2 && starts_with_operator(&tokens[tokens.len() - 2..], ['=', '>'])
}

/// What follows a `wait` up to the end of its statement, or `None` if the word is an ordinary name.
fn operand<'a>(
    before: &[TokenTree],
    rest: &'a [TokenTree],
    waits: Waits,
) -> Option<&'a [TokenTree]> {
    let is_arm = ends_with_arrow(before);
    let is_end =
        |token: &TokenTree| is_punct(Some(token), ';') || (is_arm && is_punct(Some(token), ','));
    let end = rest.iter().position(is_end);
    let operand = &rest[..end.unwrap_or(rest.len())];
    let starts_statement = match before {
        [] => true,
        [.., hash, TokenTree::Group(_)] if is_punct(Some(hash), '#') => true,
        [.., last] => is_arm || is_punct(Some(last), ';') || body_of(last).is_some(),
    };
    // Only these two cannot follow a variable anywhere.
    let is_plain_wait = match operand.first() {
        Some(TokenTree::Literal(_)) => true,
        Some(TokenTree::Ident(word)) => {
            let infixes = ["as", "by", "else", "if", "in", "over", "with"];
            starts_statement && !infixes.iter().any(|infix| word == infix)
        }
        _ => false,
    };
    // The rest could be an expression, but would be useless as a statement of a behaviour.
    let is_statement = match operand.first() {
        Some(TokenTree::Group(group)) => group.delimiter() != Delimiter::Bracket,
        Some(TokenTree::Punct(punct)) => {
            punct.as_char() == '*' && is_punct(rest.get(operand.len()), ';')
        }
        _ => is_punct(rest.get(operand.len()), ';'),
    };
    let is_pattern = (2..=operand.len()).any(|end| ends_with_arrow(&operand[..end]));
    let is_wait = is_plain_wait || (waits == Waits::Allowed && starts_statement && is_statement);
    (is_wait && !is_pattern && !continues_a_name(before)).then_some(operand)
}

fn call(span: Span, operand: &[TokenTree], errors: &mut Errors) -> proc_macro2::TokenStream {
    let (mut operand, mut name) = (operand, None);
    if let [value @ .., keyword, last] = operand
        && is_word(Some(keyword), "as")
        && let Ok(ident) = syn::parse2::<Ident>(last.clone().into())
    {
        let text = ident.to_string();
        if text.starts_with(char::is_uppercase) {
            (operand, name) = (value, Some(ident));
        } else if matches!(value, [TokenTree::Literal(_)]) && text != "u32" {
            errors.on(last, format!("a wait's name is a variant of an enum, so it starts with a capital; rename `{text}`"));
            operand = value;
        }
    }
    // A variable may have that name too.
    let is_until = is_word(operand.first(), "until")
        && !is_word(operand.get(1), "as")
        && operand.get(1).is_some_and(|next| match next {
            TokenTree::Punct(punct) => "!*&:<".contains(punct.as_char()),
            _ => true,
        });
    let marker = Ident::new(if is_until { UNTIL } else { COUNT }, span);
    let mut value = operand[usize::from(is_until)..].to_vec();
    if value.is_empty() || is_word(value.first(), "while") || is_word(value.first(), "for") {
        let message = "a wait needs a number of runs or a condition; write `wait 1;` or `wait until self.health < 10.0;`";
        value = vec![errors.at(span, message).token()];
    }
    quote_spanned!(span=> #marker(#(#value)*, #name))
}

fn marker(expr: &Expr) -> Option<&Ident> {
    let Expr::Call(call) = expr else { return None };
    let Expr::Path(callee) = &*call.func else {
        return None;
    };
    (callee.path.get_ident()).filter(|name| *name == COUNT || *name == UNTIL)
}

pub(super) fn is_wait(expr: &Expr) -> bool {
    marker(expr).is_some()
}

pub(super) fn read(expr: &Expr) -> Option<Written> {
    let (marker, Expr::Call(call)) = (marker(expr)?, expr) else {
        return None;
    };
    let value = call.args.first()?.clone();
    let name = match call.args.iter().nth(1) {
        Some(Expr::Path(name)) => name.path.get_ident().cloned(),
        _ => None,
    };
    Some(Written {
        keyword: marker.span(),
        length: if marker == UNTIL {
            Length::Until(value)
        } else {
            Length::Runs(value)
        },
        name,
    })
}
