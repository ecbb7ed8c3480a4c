//! Refuses input that is deep enough to exhaust the compiler's stack, before anything recurses on it.

use proc_macro2::{Delimiter, Spacing, TokenTree};

use crate::tokens::is_word;

const MOST_BRACKETS: usize = 64;
/// Each operator, call and `else` makes an expression's tree one level deeper.
const MOST_LINKS: usize = 400;

pub(super) fn check(tokens: &[TokenTree]) -> syn::Result<()> {
    within(tokens, 0, 0)
}

fn within(tokens: &[TokenTree], brackets: usize, outer_links: usize) -> syn::Result<()> {
    let mut links = outer_links;
    for (at, token) in tokens.iter().enumerate() {
        let next = tokens.get(at + 1);
        let is_word_of = |token, words: &[&str]| words.iter().any(|word| is_word(token, word));
        match token {
            TokenTree::Punct(punct) if [';', ','].contains(&punct.as_char()) => links = outer_links,
            // Attributes and doc comments do not nest.
            TokenTree::Punct(punct) if punct.as_char() == '#' => links = links.saturating_sub(1),
            TokenTree::Punct(punct) => {
                let repeats = "!-*&<|?".contains(punct.as_char());
                links += usize::from(punct.spacing() == Spacing::Alone || repeats);
            }
            TokenTree::Group(group) if brackets == MOST_BRACKETS => {
                let message = format!(
                    "brackets are nested more than {MOST_BRACKETS} deep here; move the inner part into a function or an action"
                );
                return Err(syn::Error::new(group.span_open(), message));
            }
            TokenTree::Group(group) => {
                let inside: Vec<_> = group.stream().into_iter().collect();
                within(&inside, brackets + 1, links)?;
                let ends_statement = group.delimiter() == Delimiter::Brace
                    && matches!(next, Some(TokenTree::Ident(_) | TokenTree::Literal(_)))
                    && !is_word_of(next, &["else", "as"]);
                links = if ends_statement {
                    outer_links
                } else {
                    links + 1
                };
            }
            _ => {
                let nests = ["as", "return", "break", "if", "match", "while", "for", "do"];
                links += usize::from(is_word_of(Some(token), &nests));
            }
        }
        if links > MOST_LINKS {
            let message = format!(
                "this expression chains more than {MOST_LINKS} operations; split it with `let`, or move a part into a function"
            );
            return Err(syn::Error::new(token.span(), message));
        }
    }
    Ok(())
}
