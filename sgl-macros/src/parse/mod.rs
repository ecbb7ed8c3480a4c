//! Reads the items of an `sgl!`. A broken item is reported and never takes the others with it.

mod accum;
mod header;
mod limits;
mod mend;
mod rewrite;
mod statements;
pub mod tokens;
mod world;

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Block, PatType, Path, Token, Type, Visibility};

use self::rewrite::Rewriter;
use self::tokens::{body_of, is_punct, is_word};
use crate::errors::{Errors, Hole};
use crate::names::Runtime;

pub struct Program {
    pub runtime: Runtime,
    pub items: Vec<Item>,
    /// What stands for the items that are not ours or have no signature, so that their uses compile.
    pub strays: TokenStream,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Script,
    /// A script without `self`.
    LoneScript,
    Update,
    Action,
}

pub struct Item {
    pub attributes: Vec<Attribute>,
    pub vis: Visibility,
    pub kind: Kind,
    pub name: Ident,
    pub params: Punctuated<PatType, Token![,]>,
    pub entities: Vec<Type>,
    /// `None` if nothing could be made of it.
    pub body: Option<Body>,
    /// Its first error. The body then has holes, and is only there to be checked.
    pub flaw: Option<Hole>,
}

/// A body as plain Rust, with markers for the new statements: see [`crate::syntax`].
pub struct Body {
    pub block: Block,
    /// What `self` has become.
    pub asker: Ident,
    /// In an update, the names that follow `self.`.
    pub mentioned: Vec<String>,
}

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
    let runtime = Runtime::new(runtime);
    let (mut items, mut strays) = (Vec::new(), TokenStream::new());
    let mut rest = &tokens[..];
    while !rest.is_empty() {
        let (tokens, after) = rest.split_at(item_length(rest));
        rest = after;
        match item(tokens, &runtime, errors) {
            Ok(item) => items.push(item),
            Err(stray) => strays.extend(stray),
        }
    }
    Program {
        runtime,
        items,
        strays,
    }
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

fn item(whole: &[TokenTree], runtime: &Runtime, errors: &mut Errors) -> Result<Item, TokenStream> {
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
            item.body = Rewriter::new(item.kind, errors).body(&braces);
        }
        _ => {}
    }
    item.flaw = errors.after(before);
    Ok(item)
}
