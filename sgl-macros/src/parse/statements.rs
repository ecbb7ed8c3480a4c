//! Spells the new statements as Rust with markers, so that syn finds where they start and end.
//! [`super::markers`] reads them back.

use proc_macro2::{Delimiter, Ident, TokenTree};
use quote::{quote, quote_spanned};

use super::{accum, markers, requests};
use crate::errors::Errors;
use crate::tokens::{
    continues_a_name, expects_operand, group, is_punct, is_word, starts_with_operator,
};

/// Rewrites one level of tokens, whose groups are already done.
pub(super) fn mark(tokens: &[TokenTree], errors: &mut Errors) -> Vec<TokenTree> {
    let mut output = Vec::with_capacity(tokens.len());
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let (before, rest, span) = (&tokens[..at], &tokens[at + 1..], token.span());
        at += 1;
        if is_arrow(tokens, at - 1) {
            let (marker, dash) = (Ident::new(markers::SEND, span), &tokens[at]);
            output.extend(quote_spanned!(span=> = #marker));
            output.extend(quote_spanned!(dash.span()=> =));
            at += 1;
            if is_missing(tokens.get(at)) {
                let message =
                    "expected a value after `<-`; a send looks like `target.damage <- 10.0;`";
                output.push(errors.on(quote!(#token #dash), message).token());
            } else {
                let example = "a send with one looks like `nearest <- u.id() by distance;`";
                at = mark_key(tokens, at, example, &mut output, errors);
            }
        } else if requests::starts(tokens, at - 1) {
            let marker = Ident::new(markers::REQUEST, span);
            output.extend(quote_spanned!(span=> #marker =));
            let example = "a request with one looks like `request buy(self, shop) by distance;`";
            at = mark_key(tokens, at, example, &mut output, errors);
        } else if is_word(Some(token), "do") {
            let marker = Ident::new(markers::DO, span);
            output.extend(quote_spanned!(span=> #marker =));
        } else if !continues_a_name(before) && accum::starts(token, rest) {
            at += accum::rewrite(token, rest, &mut output, errors);
        } else {
            output.push(token.clone());
        }
    }
    output
}

/// Marks the `by` after the operand at `from`, if there is one. Returns where to go on.
fn mark_key(
    tokens: &[TokenTree],
    from: usize,
    example: &str,
    output: &mut Vec<TokenTree>,
    errors: &mut Errors,
) -> usize {
    let Some(by) = find_by(tokens, from) else {
        return from;
    };
    let span = tokens[by].span();
    let operand = group(Delimiter::None, tokens[from..by].iter().cloned(), span);
    let marker = Ident::new(markers::BY, span);
    output.extend(quote_spanned!(span=> #operand = #marker =));
    if is_missing(tokens.get(by + 1)) {
        let message = format!("expected a key after `by`; {example}");
        output.push(errors.at(span, message).token());
    }
    by + 1
}

fn is_missing(operand: Option<&TokenTree>) -> bool {
    operand.is_none() || is_punct(operand, ';') || is_punct(operand, ',')
}

fn is_arrow(tokens: &[TokenTree], at: usize) -> bool {
    let (before, rest) = tokens.split_at(at);
    if !starts_with_operator(rest, ['<', '-']) {
        return false;
    }
    // Not `<<-1`, `::<-1>` or `Type<-1>`.
    let is_type = matches!(before.last(), Some(TokenTree::Ident(name)) if name.to_string().starts_with(char::is_uppercase));
    let is_argument = matches!(rest.get(2), Some(TokenTree::Literal(_)))
        && (is_punct(rest.get(3), '>') || is_punct(rest.get(3), ','));
    !(is_punct(before.last(), '<') || is_punct(before.last(), ':') || (is_type && is_argument))
}

/// The `by` after the value or call that starts at `from`. A variable may have that name too, but not
/// straight after a whole expression.
fn find_by(tokens: &[TokenTree], from: usize) -> Option<usize> {
    let is_over = |&at: &usize| {
        is_punct(tokens.get(at), ';')
            || starts_with_operator(&tokens[at..], ['=', '>'])
            || is_arrow(tokens, at)
    };
    (from + 1..tokens.len())
        .take_while(|at| !is_over(at))
        .find(|&at| {
            let starts_operand = |token: &TokenTree| match token {
                TokenTree::Ident(word) => word != "as" && word != "by",
                other => matches!(other, TokenTree::Literal(_)),
            };
            is_word(tokens.get(at), "by")
                && match &tokens[at - 1] {
                    TokenTree::Ident(word) => !expects_operand(word),
                    TokenTree::Punct(punct) => {
                        punct.as_char() == '?' || tokens.get(at + 1).is_some_and(starts_operand)
                    }
                    TokenTree::Group(_) | TokenTree::Literal(_) => true,
                }
        })
}
