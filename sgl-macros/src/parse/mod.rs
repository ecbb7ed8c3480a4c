//! Parses an `sgl!` block into its [`crate::tree`]. A broken item is reported and never takes the others with it.

mod accum;
mod accumulator;
mod behaviour;
mod build;
mod function;
mod header;
mod limits;
mod location;
mod macros;
mod markers;
mod mend;
mod requests;
mod rewrite;
mod scopes;
mod statements;
mod world;

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Path, Token};

pub use self::function::lone_function;
use self::rewrite::Rewriter;
use self::scopes::Scopes;
use crate::errors::Errors;
use crate::names::Runtime;
use crate::tokens::{body_of, is_punct, is_word};
use crate::tree::{Item, Program};

pub fn program(input: TokenStream, errors: &mut Errors) -> Program {
    let mut tokens: Vec<TokenTree> = input.into_iter().collect();
    let mut runtime = None;
    if let [hash, bang, TokenTree::Group(option), ..] = &tokens[..]
        && is_punct(Some(hash), '#')
        && is_punct(Some(bang), '!')
    {
        runtime = errors.keep(crate_option.parse2(option.stream())).ok();
        tokens.drain(..3);
    }
    let mut program = Program {
        runtime: Runtime::new(runtime),
        items: Vec::new(),
        functions: Vec::new(),
        plain_rust: TokenStream::new(),
    };
    let (mut rest, scopes) = (&tokens[..], &mut Scopes::default());
    while !rest.is_empty() {
        let (tokens, after) = rest.split_at(item_length(rest));
        rest = after;
        if function::is_function(tokens) {
            let (written, function) = function::parse(tokens, scopes, errors);
            program.plain_rust.extend(written);
            program.functions.extend(function);
            continue;
        }
        match item(tokens, &program.runtime, scopes, errors) {
            Ok(item) => program.items.push(item),
            Err(stand_in) => program.plain_rust.extend(stand_in),
        }
    }
    program
}

fn crate_option(input: ParseStream<'_>) -> syn::Result<Path> {
    if !input.peek(Token![crate]) {
        return Err(input.error("the only option of `sgl!` is `#![crate = path]`"));
    }
    input.parse::<Token![crate]>()?;
    input.parse::<Token![=]>()?;
    input.parse()
}

/// An item ends with its body or a semicolon, or else where the next one plainly starts.
fn item_length(tokens: &[TokenTree]) -> usize {
    let mut has_keyword = false;
    for (at, token) in tokens.iter().enumerate() {
        let next = tokens.get(at + 1);
        if is_punct(Some(token), ';') || (body_of(token).is_some() && !is_punct(next, ';')) {
            return at + 1;
        }
        let is_keyword = header::KEYWORDS
            .iter()
            .any(|word| is_word(Some(token), word))
            && matches!(next, Some(TokenTree::Ident(name)) if name != "for");
        if has_keyword && (is_keyword || is_word(Some(token), "pub") || is_punct(Some(token), '#'))
        {
            return at;
        }
        has_keyword |= is_keyword;
    }
    tokens.len()
}

fn item(
    whole: &[TokenTree],
    runtime: &Runtime,
    scopes: &mut Scopes,
    errors: &mut Errors,
) -> Result<Item, TokenStream> {
    let before = errors.count();
    let (tokens, semicolon) = match whole {
        [tokens @ .., last] if is_punct(Some(last), ';') && !tokens.is_empty() => {
            (tokens, Some(last))
        }
        _ => (whole, None),
    };
    let braces = tokens.last().and_then(body_of);
    let header = &tokens[..tokens.len() - usize::from(braces.is_some())];
    if let Err(error) = limits::check(header) {
        errors.add(error);
        return Err(TokenStream::new());
    }
    let mut item = header::parse(header, whole, runtime, errors)?;
    let has_sound_header = errors.count() == before;
    match (braces, semicolon) {
        (None, _) if has_sound_header => {
            let message = format!("`{}` has no body; add `{{ .. }}` after this", item.name);
            errors.on(header.last(), message);
        }
        (Some(_), Some(semicolon)) => {
            errors.on(semicolon, "an item ends with its body; remove this `;`");
        }
        (Some(braces), None) if header::suits_a_body(&item) => {
            item.body = Rewriter::new(&item, errors).body(&mut item, &braces, scopes, runtime);
        }
        _ => {}
    }
    item.flaw = errors.after(before);
    Ok(item)
}
