//! Spells the new statements as Rust with markers, so that syn finds where they start and end.
//! [`crate::syntax`] reads them back.

use proc_macro2::{Delimiter, Ident, Span, TokenTree};
use quote::quote_spanned;

use super::rewrite::{continues_a_name, group, is_group, is_punct, is_word, starts_with_operator};
use crate::errors::Errors;
use crate::names;
use crate::syntax::Header;

/// Whether `word` is a keyword that an expression follows.
pub(super) fn expects_operand(word: &Ident) -> bool {
    [
        "if", "else", "match", "in", "return", "while", "break", "as", "let", "mut",
    ]
    .iter()
    .any(|keyword| word == keyword)
}

/// Rewrites one level of tokens, whose groups are already done.
pub(super) fn mark(tokens: &[TokenTree], errors: &mut Errors) -> Vec<TokenTree> {
    let mut output = Vec::with_capacity(tokens.len());
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let (before, rest, span) = (&tokens[..at], &tokens[at + 1..], token.span());
        at += 1;
        if is_arrow(tokens, at - 1) {
            let marker = Ident::new(names::SEND, span);
            output.extend(quote_spanned!(span=> = #marker =));
            at += 1;
            if let Some(by) = find_by(tokens, at) {
                let (value, span) = (tokens[at..by].iter().cloned(), tokens[by].span());
                let (value, marker) = (
                    group(Delimiter::None, value, span),
                    Ident::new(names::BY, span),
                );
                output.extend(quote_spanned!(span=> #value = #marker =));
                at = by + 1;
            }
        } else if is_word(Some(token), "do") {
            let marker = Ident::new(names::DO, span);
            output.extend(quote_spanned!(span=> #marker =));
        } else if is_word(Some(token), "accum") && !continues_a_name(before) && starts_header(rest)
        {
            at += accum(span, rest, &mut output, errors);
        } else {
            output.push(token.clone());
        }
    }
    output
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

/// The `by` of the send whose value starts at `from`. A variable may have that name too, but not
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

/// A variable called `accum` is never followed by a name.
fn starts_header(rest: &[TokenTree]) -> bool {
    matches!(rest.first(), Some(TokenTree::Ident(name)) if !expects_operand(name) && name != "by")
        || is_group(rest.first(), Delimiter::None)
}

/// Whether `token` is a block, also when a `macro_rules!` has wrapped it.
fn is_block(token: Option<&TokenTree>) -> bool {
    token.and_then(super::body_of).is_some()
}

/// The first block after `tokens[0]` that does not belong to an `if` or a `match`.
fn find_body(tokens: &[TokenTree]) -> Option<usize> {
    let mut owed = 0;
    for (at, token) in tokens
        .iter()
        .enumerate()
        .take_while(|(_, token)| !is_punct(Some(token), ';'))
    {
        let is_last_else = is_word(Some(token), "else") && !is_word(tokens.get(at + 1), "if");
        if is_word(Some(token), "if") || is_word(Some(token), "match") || is_last_else {
            owed += 1;
        } else if is_block(Some(token)) && owed > 0 {
            owed -= 1;
        } else if is_block(Some(token)) && at > 0 {
            return Some(at);
        }
    }
    None
}

/// Returns how many tokens of `rest` it has used.
fn accum(
    keyword: Span,
    rest: &[TokenTree],
    output: &mut Vec<TokenTree>,
    errors: &mut Errors,
) -> usize {
    const FORM: &str = "an accum-loop is `accum total with sum over u in Unit { total <- value; }`";
    let is_end = |token: &TokenTree| is_punct(Some(token), ';') || is_block(Some(token));
    let find = |from: usize, word: &str| {
        (from..rest.len())
            .find(|&at| is_word(rest.get(at), word) || is_punct(rest.get(at), ';'))
            .filter(|&at| !is_end(&rest[at]))
    };
    let mut give_up = |error: syn::Error| {
        errors.add(error);
        let end = rest
            .iter()
            .position(is_end)
            .map_or(rest.len(), |end| end + 1);
        if is_word(rest.get(end), "in") {
            rest.len().min(end + 2)
        } else {
            end
        }
    };
    // `over` may also be an accumulator's name.
    let is_keyword =
        |&at: &usize| is_word(rest.get(at), "over") && at > 0 && !is_punct(rest.get(at - 1), ',');
    let header_end = (0..rest.len())
        .find(|at| is_keyword(at) || is_end(&rest[*at]))
        .unwrap_or(rest.len());
    let header = &rest[..header_end];
    let last = header.last().map_or(keyword, TokenTree::span);
    if let Err(error) = Header::parse(header.iter().cloned().collect(), last) {
        return give_up(error);
    }
    if !is_keyword(&header_end) {
        return give_up(syn::Error::new(
            last,
            format!("expected `over` after this; {FORM}"),
        ));
    }
    let Some(in_at) = find(header_end, "in") else {
        return give_up(syn::Error::new(
            rest[header_end].span(),
            format!("expected a name and `in` after `over`; {FORM}"),
        ));
    };
    let Some(first_at) = find_body(&rest[in_at + 1..]).map(|at| in_at + 1 + at) else {
        return give_up(syn::Error::new(
            rest[in_at].span(),
            format!("expected a source and a block after `in`; {FORM}"),
        ));
    };
    let has_second = is_word(rest.get(first_at + 1), "in") && is_block(rest.get(first_at + 2));
    let blocks =
        [Some(first_at), has_second.then_some(first_at + 2)].map(|at| super::body_of(&rest[at?]));
    let (marker, source) = (
        Ident::new(names::ACCUM, keyword),
        &rest[header_end + 1..first_at],
    );
    let blocks = blocks.iter().flatten();
    output
        .extend(quote_spanned!(keyword=> for #(#source)* { #marker! { #(#header)* } #(#blocks)* }));
    first_at + if has_second { 3 } else { 1 }
}
