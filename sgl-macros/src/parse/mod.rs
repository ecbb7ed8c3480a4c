//! Reads the items of an `sgl!`. A broken item is reported and never takes the others with it.

mod rewrite;
mod statements;
mod world;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Block, PatType, Path, Token, Type, Visibility, token};

use self::rewrite::Rewriter;
use crate::errors::{Errors, suggestion};
use crate::names::Runtime;

pub struct Program {
    pub runtime: Runtime,
    pub items: Vec<Item>,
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
    /// `None` once it is known to have errors.
    pub body: Option<Body>,
}

/// A body as plain Rust, with markers for the new statements: see [`crate::syntax`].
pub struct Body {
    pub block: Block,
    /// What `self` has become.
    pub asker: Ident,
    /// In an update, the names that follow `self.`.
    pub mentioned: Vec<String>,
}

const KEYWORDS: [&str; 3] = ["script", "update", "action"];

pub fn program(input: TokenStream, errors: &mut Errors) -> Program {
    let mut tokens: Vec<TokenTree> = input.into_iter().collect();
    let mut runtime = None;
    if let [
        TokenTree::Punct(hash),
        TokenTree::Punct(bang),
        TokenTree::Group(option),
        ..,
    ] = &tokens[..]
        && (hash.as_char(), bang.as_char()) == ('#', '!')
    {
        runtime = errors.keep(crate_option.parse2(option.stream()));
        tokens.drain(..3);
    }
    let items = tokens
        .split_inclusive(|token| body_of(token).is_some())
        .filter_map(|tokens| item(tokens, errors));
    Program {
        items: items.collect(),
        runtime: Runtime::new(runtime),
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

/// The braces that `token` is, also when a `macro_rules!` has wrapped them.
fn body_of(token: &TokenTree) -> Option<Group> {
    let TokenTree::Group(group) = token else {
        return None;
    };
    match (
        group.delimiter(),
        &group.stream().into_iter().take(2).collect::<Vec<_>>()[..],
    ) {
        (Delimiter::Brace, _) => Some(group.clone()),
        (Delimiter::None, [only]) => body_of(only),
        _ => None,
    }
}

fn item(tokens: &[TokenTree], errors: &mut Errors) -> Option<Item> {
    let (last, header) = tokens.split_last()?;
    let Some(braces) = body_of(last) else {
        let error = item_header
            .parse2(tokens.iter().cloned().collect())
            .err()
            .filter(|_| tokens.len() > 1);
        errors.add(error.unwrap_or_else(|| {
            syn::Error::new(
                last.span(),
                "expected an item with a body, such as `script name() for Entity { .. }`",
            )
        }));
        return None;
    };
    if header.is_empty() {
        errors.at(
            braces.span(),
            "expected `script`, `update` or `action` before this block",
        );
        return None;
    }
    let mut item = errors.keep(item_header.parse2(header.iter().cloned().collect()))?;
    let before = errors.count();
    if item.kind == Kind::Update && item.entities.is_empty() {
        errors.at(item.name.span(), "an update changes one entity at a time, so it needs a type; add `for Entity` after the parameters");
    } else if item.kind == Kind::Action && !item.entities.is_empty() {
        errors.on(&item.entities[0], "an action has no `self`, so it takes no `for`; pass the entity as a parameter, as in `who: Ref<'_, Unit>`");
    } else {
        item.body = Rewriter::new(item.kind, errors).body(&braces);
    }
    if errors.count() > before {
        item.body = None;
    }
    Some(item)
}

fn item_header(input: ParseStream<'_>) -> syn::Result<Item> {
    let attributes = input.call(Attribute::parse_outer)?;
    let vis = input.parse()?;
    let keyword = input.call(Ident::parse_any).map_err(|error| {
        syn::Error::new(error.span(), "expected `script`, `update` or `action`")
    })?;
    if !KEYWORDS.iter().any(|known| keyword == known) {
        let hint = match keyword.to_string().as_str() {
            "fn" | "struct" | "enum" | "const" | "use" | "impl" | "static" => {
                "move other items outside it".to_owned()
            }
            written => suggestion(written, &KEYWORDS),
        };
        return Err(syn::Error::new(
            keyword.span(),
            format!("`sgl!` holds scripts, updates and actions, not `{keyword}`; {hint}"),
        ));
    }
    let name: Ident = input.parse()?;
    if !input.peek(token::Paren) {
        return Err(syn::Error::new(
            name.span(),
            format!("`{name}` needs a list of parameters, even an empty one; write `{name}()`"),
        ));
    }
    let inside;
    syn::parenthesized!(inside in input);
    let params = inside.parse_terminated(param, Token![,])?;
    let entities = match input.parse::<Option<Token![for]>>()? {
        None => Vec::new(),
        Some(for_token) => entity_list(input.parse()?, for_token.span)?,
    };
    if input.peek(Token![->]) {
        return Err(input.error(format!("`{name}` cannot return a value; send it to an effect, or hand it to the host with `world.emit`")));
    }
    let kind = match keyword.to_string().as_str() {
        "update" => Kind::Update,
        "action" => Kind::Action,
        _ if entities.is_empty() => Kind::LoneScript,
        _ => Kind::Script,
    };
    Ok(Item {
        attributes,
        vis,
        kind,
        name,
        params,
        entities,
        body: None,
    })
}

fn param(input: ParseStream<'_>) -> syn::Result<PatType> {
    match input.parse()? {
        syn::FnArg::Typed(param) => Ok(param),
        syn::FnArg::Receiver(receiver) => Err(syn::Error::new_spanned(
            receiver,
            "`self` is not a parameter here; it comes from `for Entity` after the parameters",
        )),
    }
}

fn entity_list(ty: Type, for_span: Span) -> syn::Result<Vec<Type>> {
    match ty {
        Type::Group(group) => entity_list(*group.elem, for_span),
        Type::Paren(paren) => entity_list(*paren.elem, for_span),
        Type::Tuple(tuple) if tuple.elems.is_empty() => Err(syn::Error::new(
            for_span,
            "`for` needs at least one entity type",
        )),
        Type::Tuple(tuple) => Ok(tuple.elems.into_iter().collect()),
        ty => Ok(vec![ty]),
    }
}
