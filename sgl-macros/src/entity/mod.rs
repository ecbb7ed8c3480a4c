//! `#[sgl::entity]`: reads the struct, and leaves the state fields in it.

mod generate;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Field, Fields, Item, ItemStruct, LitStr, Path, Type, Visibility};

use crate::combinator::Combinator;
use crate::errors::{Errors, suggestion};
use crate::names::Runtime;

struct Entity {
    name: Ident,
    saved_name: String,
    runtime: Runtime,
    state: Vec<Member>,
    effects: Vec<Effect>,
}

struct Member {
    docs: Vec<Attribute>,
    /// The field's `cfg` conditions, as one.
    cfg: Option<TokenStream>,
    vis: Visibility,
    name: Ident,
    ty: Type,
}

struct Effect {
    member: Member,
    combinator: Combinator,
}

#[derive(Default)]
struct Options {
    name: Option<LitStr>,
    runtime: Option<Path>,
}

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let options = errors.keep(parse_options(options)).unwrap_or_default();
    let mut output = match syn::parse2(item.clone()) {
        Ok(Item::Struct(mut declared)) if is_supported(&declared, &mut errors) => {
            let support = generate::support(&split(&mut declared, options, &mut errors));
            quote!(#declared #support)
        }
        Ok(mut other) => {
            if !matches!(other, Item::Struct(_)) {
                errors.at(proc_macro2::Span::call_site(), "an entity must be a struct with named fields, as each field becomes a column; put an enum in a field of one");
            }
            StripEffects.visit_item_mut(&mut other);
            other.into_token_stream()
        }
        // The compiler reports it.
        Err(_) => item,
    };
    output.extend(errors.into_tokens());
    output
}

fn parse_options(tokens: TokenStream) -> syn::Result<Options> {
    let mut options = Options::default();
    let parser = syn::meta::parser(|option| {
        if option.path.is_ident("name") {
            options.name = Some(option.value()?.parse()?);
        } else if option.path.is_ident("crate") {
            options.runtime = Some(option.value()?.parse()?);
        } else {
            let written = option.path.to_token_stream().to_string();
            return Err(option.error(format!(
                "an entity has no option `{written}`; {}",
                suggestion(&written, &["name", "crate"])
            )));
        }
        Ok(())
    });
    parser.parse2(tokens)?;
    Ok(options)
}

fn is_supported(declared: &ItemStruct, errors: &mut Errors) -> bool {
    if !declared.generics.params.is_empty() {
        errors.on(&declared.generics, "an entity cannot be generic, as a world has one table per type; declare a struct with named fields for each kind");
    } else if let Fields::Unnamed(fields) = &declared.fields {
        errors.on(fields, "an entity must be a struct with named fields, as scripts reach each one by name; write `{ name: Type }`");
    } else {
        return true;
    }
    false
}

fn is_effect(attribute: &Attribute) -> bool {
    attribute.path().is_ident("effect")
}

/// Takes the effects out of `declared`.
fn split(declared: &mut ItemStruct, options: Options, errors: &mut Errors) -> Entity {
    let name = declared.ident.clone();
    let saved_name = options
        .name
        .map_or_else(|| name.unraw().to_string(), |name| name.value());
    let mut entity = Entity {
        name,
        saved_name,
        runtime: Runtime::new(options.runtime),
        state: Vec::new(),
        effects: Vec::new(),
    };
    let Fields::Named(fields) = &mut declared.fields else {
        return entity;
    };
    for field in std::mem::take(&mut fields.named) {
        let Some(member) = member(&field, &entity.name) else {
            continue;
        };
        let mut marks = field.attrs.iter().filter(|attribute| is_effect(attribute));
        let Some(mark) = marks.next() else {
            entity.state.push(member);
            fields.named.push(field);
            continue;
        };
        if let Some(second) = marks.next() {
            errors.on(
                second,
                format!(
                    "`{}` can have only one combinator; declare a second effect for this one",
                    member.name
                ),
            );
        }
        if let Some(mut combinator) = errors.keep(effect_combinator(mark)) {
            if let Some(key) = &mut combinator.key {
                SelfIs(&entity.name).visit_type_mut(key);
            }
            entity.effects.push(Effect { member, combinator });
        }
    }
    entity
}

fn effect_combinator(mark: &Attribute) -> syn::Result<Combinator> {
    let syn::Meta::List(list) = &mark.meta else {
        return Err(syn::Error::new_spanned(
            mark,
            "an effect needs a combinator, which says how the values sent to it become one; write `#[effect(sum)]`",
        ));
    };
    let combinator: Combinator = list.parse_args()?;
    if combinator.takes_key() && combinator.key.is_none() {
        let message = format!(
            "`{}` picks values by a key, and an effect has to name the key's type; add `by f32`, say",
            combinator.name
        );
        return Err(syn::Error::new_spanned(&list.tokens, message));
    }
    Ok(combinator)
}

fn member(field: &Field, entity: &Ident) -> Option<Member> {
    let named = |name: &'static str| {
        field
            .attrs
            .iter()
            .filter(move |attribute| attribute.path().is_ident(name))
    };
    let conditions: Vec<_> = named("cfg")
        .filter_map(|cfg| Some(&cfg.meta.require_list().ok()?.tokens))
        .collect();
    let mut ty = field.ty.clone();
    SelfIs(entity).visit_type_mut(&mut ty);
    Some(Member {
        docs: named("doc").cloned().collect(),
        cfg: (!conditions.is_empty()).then(|| quote!(all(#(#conditions),*))),
        vis: field.vis.clone(),
        name: field.ident.clone()?,
        ty,
    })
}

/// The types are repeated in other structs, where `Self` means something else.
struct SelfIs<'a>(&'a Ident);

impl VisitMut for SelfIs<'_> {
    fn visit_ident_mut(&mut self, ident: &mut Ident) {
        if ident == "Self" {
            *ident = self.0.clone();
        }
    }
}

struct StripEffects;

impl VisitMut for StripEffects {
    fn visit_field_mut(&mut self, field: &mut Field) {
        field.attrs.retain(|attribute| !is_effect(attribute));
        visit_mut::visit_field_mut(self, field);
    }
}
