//! Spells an accum-loop as a `for` with a marker in it.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::{accumulator, markers};
use crate::errors::{Errors, Hole, closest};
use crate::tokens::{body_of, expects_operand, is_group, is_punct, is_word};

const FORM: &str =
    "an accum-loop looks like `accum total with sum over u in Unit { total <- u.gold; }`";

/// A variable is never followed by a name. A misspelt `accum` is known by its `with`.
pub(super) fn starts(token: &TokenTree, rest: &[TokenTree]) -> bool {
    let TokenTree::Ident(word) = token else {
        return false;
    };
    let has_name = matches!(rest.first(), Some(TokenTree::Ident(name)) if !expects_operand(name) && name != "by")
        || is_group(rest.first(), Delimiter::None);
    let is_slip = || {
        let word = word.to_string();
        (word.starts_with("acc") || closest(&word, &["accum"]).is_some())
            && (is_word(rest.get(1), "with") || is_punct(rest.get(1), ':'))
    };
    has_name && (word == "accum" || is_slip())
}

/// Whether `token` is a block, also when a `macro_rules!` has wrapped it.
fn is_block(token: Option<&TokenTree>) -> bool {
    token.and_then(body_of).is_some()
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

fn is_end(token: &TokenTree) -> bool {
    is_punct(Some(token), ';') || is_block(Some(token))
}

/// Returns how many tokens of `rest` it has used.
pub(super) fn rewrite(
    keyword: &TokenTree,
    rest: &[TokenTree],
    output: &mut Vec<TokenTree>,
    errors: &mut Errors,
) -> usize {
    if !is_word(Some(keyword), "accum") {
        errors.on(
            keyword,
            format!("there is no keyword `{keyword}`; did you mean `accum`?"),
        );
    }
    let (tokens, used) = match errors.keep(find_parts(keyword, rest)) {
        Ok((header_end, first_at)) => {
            let second = second_block(rest, first_at + 1);
            let (header, source) = (&rest[..header_end], &rest[header_end + 1..first_at]);
            let (span, first) = (keyword.span(), body_of(&rest[first_at]));
            let marker = Ident::new(markers::ACCUM, span);
            (
                quote_spanned!(span=> for #(#source)* { #marker! { #(#header)* } #first #second }),
                first_at + if second.is_some() { 3 } else { 1 },
            )
        }
        Err(hole) => stand_in(rest, &hole),
    };
    output.extend(tokens);
    used
}

fn second_block(rest: &[TokenTree], at: usize) -> Option<proc_macro2::Group> {
    body_of(rest.get(at + 1).filter(|_| is_word(rest.get(at), "in"))?)
}

/// Where `over` and the first block are.
fn find_parts(keyword: &TokenTree, rest: &[TokenTree]) -> syn::Result<(usize, usize)> {
    let expected = |after: &TokenTree, what: &str| {
        syn::Error::new(after.span(), format!("expected {what}; {FORM}"))
    };
    // `over` may also be an accumulator's name.
    let is_over =
        |at: usize| is_word(rest.get(at), "over") && at > 0 && !is_punct(rest.get(at - 1), ',');
    let header_end = (0..rest.len())
        .find(|&at| is_over(at) || is_end(&rest[at]))
        .unwrap_or(rest.len());
    let header = &rest[..header_end];
    let last = header.last().unwrap_or(keyword);
    accumulator::parse_all(header.iter().cloned().collect(), last.span())?;
    if !is_over(header_end) {
        return Err(expected(last, "`over` after this"));
    }
    let in_at = (header_end..rest.len())
        .take_while(|&at| !is_punct(rest.get(at), ';'))
        .find(|&at| is_word(rest.get(at), "in"))
        .ok_or_else(|| expected(&rest[header_end], "a name and `in` after `over`"))?;
    let source_length = find_body(&rest[in_at + 1..])
        .ok_or_else(|| expected(&rest[in_at], "a source and a block after `in`"))?;
    Ok((header_end, in_at + 1 + source_length))
}

/// Declares a broken loop's names, for the code that reads them.
fn stand_in(rest: &[TokenTree], hole: &Hole) -> (TokenStream, usize) {
    let end = rest.iter().position(is_end).map_or(rest.len(), |at| at + 1);
    let names = (0..end).filter_map(|at| {
        let is_declared = is_word(rest.get(at + 1), "with") || is_punct(rest.get(at + 1), ':');
        let is_name = at == 0 || (is_punct(rest.get(at - 1), ',') && is_declared);
        syn::parse2::<Ident>(rest[at].clone().into())
            .ok()
            .filter(|_| is_name)
    });
    let second = second_block(rest, end);
    let used = end + if second.is_some() { 2 } else { 0 };
    (quote!(#(let #names = #hole;)* #second), used)
}
