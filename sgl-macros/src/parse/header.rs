//! Reads what stands before an item's body, and keeps as much of a broken one as its callers need.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, PatType, Token, Type, Visibility, token};

use super::{behaviour, limits};
use crate::errors::{Errors, closest, suggestion};
use crate::names::Runtime;
use crate::tree::{Item, Kind};

pub(super) const KEYWORDS: [&str; 6] = [
    "script",
    "update",
    "action",
    "transaction",
    "behaviour",
    "behavior",
];
const RUST_ITEMS: [&str; 9] = [
    "struct", "enum", "const", "use", "impl", "static", "type", "trait", "mod",
];

/// Up to an item's keyword, and the rest.
struct Opening {
    attributes: Vec<Attribute>,
    vis: Visibility,
    keyword: Ident,
    rest: TokenStream,
}

/// Fails with what should stand in for the `whole` item.
pub(super) fn parse(
    header: &[TokenTree],
    whole: &[TokenTree],
    runtime: &Runtime,
    errors: &mut Errors,
) -> Result<Item, TokenStream> {
    let Ok(opening) = opening.parse2(header.iter().cloned().collect()) else {
        let message = "expected `script`, `update`, `action` or `transaction`; an item looks like `script fight(range: f32) for Unit { .. }`";
        errors.on(header.last().or(whole.first()), message);
        return Err(TokenStream::new());
    };
    let (written, span) = (opening.keyword.to_string(), opening.keyword.span());
    let keyword = closest(&written, &KEYWORDS).filter(|_| !RUST_ITEMS.contains(&&*written));
    if keyword != Some(&written) {
        let hint = if RUST_ITEMS.contains(&&*written) {
            "move this outside it, where scripts can still use it".to_owned()
        } else {
            suggestion(&written, &KEYWORDS[..KEYWORDS.len() - 1])
        };
        let message = format!(
            "`sgl!` holds scripts, updates, actions, behaviours, transactions and functions, not `{written}`; {hint}"
        );
        errors.at(span, message);
    }
    let tokens = whole.iter().cloned().collect();
    if keyword.is_none()
        && limits::check(whole).is_ok()
        && let Ok(item) = syn::parse2::<syn::Item>(tokens)
    {
        return Err(item.into_token_stream());
    }
    let Opening {
        attributes, vis, ..
    } = opening;
    let name_and_rest = |input: ParseStream<'_>| Ok((input.parse::<Ident>()?, input.parse()?));
    let Ok((name, rest)) = name_and_rest.parse2(opening.rest) else {
        if keyword == Some(&written) {
            errors.at(span, format!("expected a name after `{written}`"));
        }
        return Err(TokenStream::new());
    };
    let (rest, behaviour) = match keyword {
        Some("behaviour" | "behavior") => {
            let (rest, behaviour) = behaviour::header(rest, &name);
            (rest, Some(behaviour))
        }
        _ => (rest, None),
    };
    let signature = match keyword {
        Some(_) => errors.keep((|input: ParseStream<'_>| signature(input, &name)).parse2(rest)),
        None => Err(errors
            .after(errors.count() - 1)
            .ok_or_else(TokenStream::new)?),
    };
    // The compiler lets any call of something with a broken type pass.
    let (params, entities) = signature.map_err(|hole| {
        let ty = hole.ty(runtime);
        quote!(#(#attributes)* #[allow(non_upper_case_globals)] #vis const #name: #ty = #hole;)
    })?;
    let behaviour = behaviour.map(|behaviour| errors.keep(behaviour));
    let kind = match (keyword, &entities[..]) {
        (_, []) if behaviour.is_some() => {
            if let Some(Ok(_)) = behaviour {
                errors.on(&name, format!("`{name}` needs a type, as each entity goes through a behaviour by itself; add one after the parameters, as in `for Boss`"));
            }
            Kind::Script
        }
        (Some("update"), []) => {
            errors.on(&name, format!("`{name}` needs a type, as an update changes one entity at a time; add one after the parameters, as in `for Unit`"));
            Kind::Update
        }
        (Some("action"), [entity, ..]) => {
            errors.on(entity, format!("`{name}` is an action, which has no `self` and so takes no `for`; pass the entity as a parameter, as in `who: Ref<'_, Unit>`"));
            Kind::Action
        }
        (Some("transaction"), entities) => {
            if let Some(entity) = entities.first() {
                errors.on(entity, format!("`{name}` is a transaction, which has no `self` and so takes no `for`; make the entity a parameter, as in `who: &mut Unit`"));
            }
            Kind::Transaction
        }
        (Some("update"), _) => Kind::Update,
        (Some("action"), _) => Kind::Action,
        (_, []) => Kind::LoneScript,
        _ => Kind::Script,
    };
    Ok(Item {
        attributes,
        vis,
        kind,
        name,
        params,
        // Without them the body is left out, as its waits would only be more errors.
        entities: if let Some(Err(_)) = behaviour {
            Vec::new()
        } else {
            entities
        },
        behaviour: behaviour.and_then(Result::ok),
        body: None,
        flaw: None,
    })
}

/// Whether it is clear what `self` means in `item`.
pub(super) fn suits_a_body(item: &Item) -> bool {
    matches!(item.kind, Kind::Script | Kind::Update) != item.entities.is_empty()
}

fn opening(input: ParseStream<'_>) -> syn::Result<Opening> {
    Ok(Opening {
        attributes: input.call(Attribute::parse_outer)?,
        vis: input.parse()?,
        keyword: input.call(Ident::parse_any)?,
        rest: input.parse()?,
    })
}

type Params = Punctuated<PatType, Token![,]>;

fn signature(input: ParseStream<'_>, name: &Ident) -> syn::Result<(Params, Vec<Type>)> {
    if input.peek(Token![<]) {
        return Err(input.error(format!("`{name}` cannot have generic parameters; list its entity types, as in `for (Unit, Building)`, and use `impl Trait` or `'_` in a parameter's type")));
    }
    if !input.peek(token::Paren) {
        let message =
            format!("`{name}` needs a list of parameters, even an empty one; write `{name}()`");
        return Err(syn::Error::new(name.span(), message));
    }
    let inside;
    syn::parenthesized!(inside in input);
    let params = inside.parse_terminated(param, Token![,])?;
    let entities = match input.parse::<Option<Token![for]>>()? {
        None => Vec::new(),
        Some(keyword) if input.is_empty() => return Err(no_entity(keyword.span)),
        Some(keyword) => entity_list(input.parse()?, keyword.span)?,
    };
    if input.peek(Token![->]) {
        return Err(syn::Error::new_spanned(
            input.parse::<TokenStream>()?,
            format!(
                "`{name}` cannot return a value, as nothing waits for one; send it to an effect, or hand it to the host with `world.emit`"
            ),
        ));
    }
    if !input.is_empty() {
        return Err(input.error(format!("expected `for` and a type, or the body of `{name}`; several types go in parentheses, as in `for (Unit, Building)`")));
    }
    Ok((params, entities))
}

fn param(input: ParseStream<'_>) -> syn::Result<PatType> {
    match input.parse()? {
        syn::FnArg::Typed(param) => Ok(param),
        syn::FnArg::Receiver(receiver) => Err(syn::Error::new_spanned(
            receiver,
            "`self` is not a parameter here; remove it, as `for Unit` after the parameters gives the body its `self`",
        )),
    }
}

fn no_entity(for_span: Span) -> syn::Error {
    syn::Error::new(for_span, "expected an entity type after `for`")
}

fn entity_list(ty: Type, for_span: Span) -> syn::Result<Vec<Type>> {
    match ty {
        Type::Group(group) => entity_list(*group.elem, for_span),
        Type::Paren(paren) => entity_list(*paren.elem, for_span),
        Type::Tuple(tuple) if tuple.elems.is_empty() => Err(no_entity(for_span)),
        Type::Tuple(tuple) => Ok(tuple.elems.into_iter().collect()),
        ty => Ok(vec![ty]),
    }
}
