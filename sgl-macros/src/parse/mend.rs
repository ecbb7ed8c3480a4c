//! Makes a body with syntax errors parse, losing no more than the statements that have them.

use proc_macro2::{Delimiter, Group, Ident, Spacing, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Block, Pat, Stmt, Token};

use super::location::is_whole_invocation;
use crate::errors::{Errors, NO_MEMBER};
use crate::names;
use crate::tokens::{continues_a_name, group, is_group, is_punct, is_word, starts_with_operator};

/// Puts [`names::MISSING`] after each `.` that has no name.
pub(super) fn dangling_dots(tokens: &[TokenTree]) -> Vec<TokenTree> {
    const STARTS_A_STATEMENT: [&str; 7] = ["let", "if", "for", "match", "self", "do", "return"];
    let mut output = Vec::with_capacity(tokens.len());
    for (at, token) in tokens.iter().enumerate() {
        output.push(token.clone());
        let is_dot = is_punct(Some(token), '.')
            && continues_a_name(&output)
            && !starts_with_operator(&tokens[at..], ['.', '.']);
        let has_name = match tokens.get(at + 1) {
            Some(TokenTree::Ident(name)) => !STARTS_A_STATEMENT.iter().any(|word| name == word),
            Some(TokenTree::Punct(punct)) => punct.as_char() == '$',
            Some(TokenTree::Literal(_)) => true,
            next => is_group(next, Delimiter::None),
        };
        if is_dot && !has_name {
            output.push(Ident::new(names::MISSING, token.span()).into());
        }
    }
    output
}

pub(super) fn block(braces: TokenTree, errors: &mut Errors) -> Option<Block> {
    if let Ok(block) = syn::parse2(braces.clone().into()) {
        return Some(block);
    }
    let TokenTree::Group(braces) = braces else {
        return None;
    };
    let mended = statements(&braces, errors);
    errors.keep(syn::parse2(mended.into())).ok()
}

/// Mends the blocks inside `token`. Other braces are left to the statement that they are in.
fn inside(token: TokenTree, before: Option<&TokenTree>, errors: &mut Errors) -> TokenTree {
    let TokenTree::Group(inner) = &token else {
        return token;
    };
    let tokens: Vec<_> = inner.stream().into_iter().collect();
    let has_arms = (0..tokens.len()).any(|at| starts_with_operator(&tokens[at..], ['=', '>']));
    let has_fields = starts_with_operator(&tokens, ['.', '.'])
        || matches!(&tokens[..], [TokenTree::Ident(_), TokenTree::Punct(next), ..]
            if next.as_char() == ',' || (next.as_char() == ':' && next.spacing() == Spacing::Alone))
        || (is_word(tokens.first(), "ref") || is_word(tokens.first(), "mut"));
    if is_punct(before, '!') && inner.delimiter() != Delimiter::Parenthesis {
        token
    } else if inner.delimiter() != Delimiter::Brace || has_arms || has_fields {
        group(inner.delimiter(), all_inside(&tokens, errors), inner.span())
    } else if syn::parse2::<Block>(token.clone().into()).is_ok() {
        token
    } else {
        statements(inner, errors)
    }
}

fn all_inside(tokens: &[TokenTree], errors: &mut Errors) -> Vec<TokenTree> {
    let before = |at: usize| tokens[..at].last();
    (0..tokens.len())
        .map(|at| inside(tokens[at].clone(), before(at), errors))
        .collect()
}

fn statements(braces: &Group, errors: &mut Errors) -> TokenTree {
    let tokens = all_inside(&braces.stream().into_iter().collect::<Vec<_>>(), errors);
    let mut output = TokenStream::new();
    // Piece by piece, so that what one statement leaves unparsed is not blamed on the others.
    for piece in pieces(&tokens) {
        let written: TokenStream = piece.iter().cloned().collect();
        let is_last = piece.as_ptr_range().end == tokens.as_ptr_range().end;
        let parsed = Block::parse_within.parse2(written.clone());
        let lacks_semicolon =
            matches!(parsed.as_deref(), Ok([.., last]) if !is_last && !stands_alone(last));
        match parsed {
            Ok(_) if !lacks_semicolon => output.extend(written),
            parsed => output.extend(broken(piece, parsed.err(), errors)),
        }
    }
    group(Delimiter::Brace, output, braces.span())
}

/// Cuts after each semicolon, and before each `let` that starts a statement.
fn pieces(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    tokens.chunk_by(|before, next| {
        let is_condition = is_word(Some(before), "if")
            || is_word(Some(before), "while")
            || is_punct(Some(before), '&')
            || is_group(Some(before), Delimiter::Bracket);
        !is_punct(Some(before), ';') && (is_condition || !is_word(Some(next), "let"))
    })
}

fn stands_alone(statement: &Stmt) -> bool {
    syn::parse2::<Block>(quote!({ #statement let _; })).is_ok()
}

/// The sound statements at the start of `piece`, and a stand-in for the rest.
fn broken(piece: &[TokenTree], error: Option<syn::Error>, errors: &mut Errors) -> TokenStream {
    let split = |input: ParseStream<'_>| {
        let mut sound = Vec::new();
        while let fork = input.fork()
            && let Ok(statement) = fork.parse::<Stmt>()
        {
            input.advance_to(&fork);
            sound.push(statement);
        }
        let fork = input.fork();
        let pattern = fork
            .parse::<Token![let]>()
            .and_then(|_| Pat::parse_single(&fork));
        Ok((sound, pattern.ok(), input.parse::<TokenStream>()?))
    };
    let written: TokenStream = piece.iter().cloned().collect();
    let (sound, pattern, rest) =
        split
            .parse2(written.clone())
            .unwrap_or((Vec::new(), None, written.clone()));

    let last = &piece[piece.len() - 1];
    let dangling_dot = piece
        .iter()
        .find(|token| is_word(Some(token), names::MISSING));
    let hole = match (dangling_dot, error) {
        (Some(dot), _) => errors.on(dot, NO_MEMBER),
        (None, Some(error)) if !is_whole_invocation(error.span()) => errors.add(error),
        (None, Some(_)) if Block::parse_within.parse2(quote!(#written;)).is_err() => {
            errors.on(last, "this statement is not finished")
        }
        _ => errors.on(last, "expected `;` after this"),
    };
    let marker = Ident::new(names::UNPARSED, last.span());
    let unparsed =
        crate::editor::is_asking().then(|| quote_spanned!(last.span()=> #marker! { #rest }));
    let pattern = pattern.iter();
    quote!(#(#sound)* #unparsed #(let #pattern = #hole;)* #hole;)
}
