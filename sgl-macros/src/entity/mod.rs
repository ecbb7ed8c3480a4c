//! `#[sgl::entity]`: reads the struct, and leaves the state fields in it.

mod checksum;
mod declare;
pub mod group;
mod implement;
mod inspect;
mod lints;
mod owners;
pub mod types;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Field, Fields, Item, ItemStruct, LitStr, Path, Type, Visibility};

use self::types::Types;
use crate::combinator::Combinator;
use crate::errors::{Errors, Hole, suggestion};
use crate::names::Runtime;

struct Entity {
    vis: Visibility,
    name: Ident,
    saved_name: String,
    /// Whether it has `repr(packed)`, which forbids a reference to a field.
    is_packed: bool,
    types: Types,
    /// Attributes for each generated item that names the struct, a field or a field's type.
    lints: TokenStream,
    runtime: Runtime,
    state: Vec<Member>,
    effects: Vec<Effect>,
    /// The state fields marked `#[despawn_with]`.
    owners: Vec<Ident>,
    /// See [`checksum::written_fields`].
    written: Option<Vec<Ident>>,
    /// The types that it stands for, if it is a group.
    grouped: Option<Vec<Path>>,
}

struct Member {
    /// Its place among all of the struct's fields.
    position: usize,
    /// Its docs and deprecation.
    notes: Vec<Attribute>,
    /// The field's `cfg` conditions, as one.
    cfg: Option<TokenStream>,
    vis: Visibility,
    name: Ident,
    ty: Type,
}

struct Effect {
    member: Member,
    combinator: Result<Combinator, Hole>,
}

impl Entity {
    fn members(&self) -> impl Iterator<Item = &Member> {
        self.state
            .iter()
            .chain(self.effects.iter().map(|effect| &effect.member))
    }

    /// The name of the combinator, if `member` is an effect with a sound one.
    fn combinator_of(&self, member: &Member) -> Option<String> {
        let mut effects = self.effects.iter();
        let effect = effects.find(|it| it.member.position == member.position)?;
        Some(effect.combinator.as_ref().ok()?.name.to_string())
    }

    /// Each field, with the runtime's `Declaration` of it.
    fn declarations(&self) -> impl Iterator<Item = (&Member, TokenStream)> {
        self.members().map(|member| {
            let (runtime, field) = (&self.runtime, member.name.unraw().to_string());
            let combinator = match self.combinator_of(member) {
                Some(name) => quote!(Some(#name)),
                None => quote!(None),
            };
            let fields = quote!(field: #field, combinator: ::core::option::Option::#combinator);
            (member, quote!(#runtime::Declaration { #fields }))
        })
    }

    /// All but the struct itself.
    fn support(self) -> TokenStream {
        let (runtime, lints, aliases) = (&self.runtime, &self.lints, self.aliases());
        let (views, internals) = (declare::views(&self), declare::internals(&self));
        let implementation = implement::implementation(&self);
        quote! {
            #aliases
            #views
            #lints
            const _: () = {
                use #runtime::Otherwise as _;
                #internals
                #implementation
            };
        }
    }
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
            let support = split(&mut declared, options, &mut errors).support();
            quote!(#declared #support)
        }
        Ok(mut other) => {
            if !matches!(other, Item::Struct(_)) {
                let span = match &other {
                    Item::Enum(declared) => declared.enum_token.span,
                    _ => proc_macro2::Span::call_site(),
                };
                errors.at(span, "an entity must be a struct with named fields, as each field becomes a column; an enum can be the type of one of them");
            }
            let runtime = Runtime::new(options.runtime);
            let stand_in = errors
                .after(errors.count() - 1)
                .and_then(|hole| stand_in(&other, &hole, &runtime));
            StripEffects.visit_item_mut(&mut other);
            stand_in.unwrap_or_else(|| other.into_token_stream())
        }
        // The compiler reports it.
        Err(_) => item,
    };
    output.extend(errors.into_tokens());
    output
}

/// A broken type under the item's name, so that the compiler does not go on to say at each use that
/// it is not an entity.
fn stand_in(item: &Item, hole: &Hole, runtime: &Runtime) -> Option<TokenStream> {
    let (vis, name, generics, is_tuple) = match item {
        _ if crate::editor::is_asking() => return None,
        Item::Struct(it) => (
            &it.vis,
            &it.ident,
            &it.generics,
            matches!(it.fields, Fields::Unnamed(_)),
        ),
        Item::Enum(it) => (&it.vis, &it.ident, &it.generics, false),
        _ => return None,
    };
    let used = generics.type_params().map(|param| &param.ident);
    let (ty, plain) = (
        runtime.checked(quote!((#(#used,)*)), hole),
        hole.ty(runtime),
    );
    let constructor = is_tuple
        .then(|| quote!(#[allow(non_upper_case_globals)] #vis const #name: #plain = #hole;));
    Some(quote!(#[allow(type_alias_bounds)] #vis type #name #generics = #ty; #constructor))
}

impl Options {
    /// Reads one option of `owner`.
    fn parse(&mut self, option: &syn::meta::ParseNestedMeta<'_>, owner: &str) -> syn::Result<()> {
        if option.path.is_ident("name") {
            self.name = Some(option.value()?.parse()?);
        } else if option.path.is_ident("crate") {
            self.runtime = Some(option.value()?.parse()?);
        } else {
            let written = option.path.to_token_stream().to_string();
            return Err(option.error(format!(
                "{owner} has no option `{written}`; {}",
                suggestion(&written, &["name", "crate"])
            )));
        }
        Ok(())
    }
}

fn parse_options(tokens: TokenStream) -> syn::Result<Options> {
    let mut options = Options::default();
    syn::meta::parser(|option| options.parse(&option, "an entity")).parse2(tokens)?;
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
    let field_attributes = declared.fields.iter().flat_map(|field| &field.attrs);
    let mut entity = Entity {
        vis: declared.vis.clone(),
        types: Types::of(&name),
        is_packed: declared.attrs.iter().any(is_repr_packed),
        lints: lints::allowances(declared.attrs.iter().chain(field_attributes)),
        name,
        saved_name,
        runtime: Runtime::new(options.runtime),
        state: Vec::new(),
        effects: Vec::new(),
        owners: Vec::new(),
        written: checksum::written_fields(declared),
        grouped: None,
    };
    let Fields::Named(fields) = &mut declared.fields else {
        return entity;
    };
    for (position, mut field) in std::mem::take(&mut fields.named).into_iter().enumerate() {
        let Some(member) = member(&field, position, &entity.name) else {
            continue;
        };
        if owners::take_mark(&mut field, errors) {
            entity.owners.push(member.name.clone());
        }
        let attributes = field.attrs.clone();
        let mut marks = attributes.iter().filter(|attribute| is_effect(attribute));
        let Some(mark) = marks.next() else {
            entity.state.push(member);
            fields.named.push(field);
            continue;
        };
        if let Some(second) = marks.next() {
            errors.on(second, one_combinator(&member));
        }
        let mut combinator = errors.keep(effect_combinator(mark, &member));
        if let Ok(Combinator { key: Some(key), .. }) = &mut combinator {
            SelfIs(&entity.name).visit_type_mut(key);
        }
        entity.effects.push(Effect { member, combinator });
    }
    entity
}

const NO_COMBINATOR: &str = "an effect needs a combinator, which says how the values sent to it become one; write `#[effect(sum)]`, say";

fn one_combinator(member: &Member) -> String {
    format!(
        "`{}` can have only one combinator, as it has one value; declare a second effect for the other",
        member.name
    )
}

fn effect_combinator(mark: &Attribute, member: &Member) -> syn::Result<Combinator> {
    let syn::Meta::List(list) = &mark.meta else {
        return Err(syn::Error::new_spanned(mark, NO_COMBINATOR));
    };
    let only_one = |input: syn::parse::ParseStream<'_>| {
        if input.is_empty() {
            return Err(syn::Error::new_spanned(mark, NO_COMBINATOR));
        }
        let combinator: Combinator = input.parse()?;
        if !input.is_empty() {
            return Err(input.error(one_combinator(member)));
        }
        Ok(combinator)
    };
    let combinator = list.parse_args_with(only_one)?;
    combinator.check_declared(&member.name, &member.ty)?;
    if combinator.takes_key() && combinator.key.is_none() {
        let message = format!(
            "`{}` picks values by a key, and an effect has to name the key's type; add it, as in `#[effect({} by f32)]`",
            combinator.name, list.tokens
        );
        return Err(syn::Error::new_spanned(&list.tokens, message));
    }
    Ok(combinator)
}

fn member(field: &Field, position: usize, entity: &Ident) -> Option<Member> {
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
        position,
        notes: named("doc").chain(named("deprecated")).cloned().collect(),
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
        field
            .attrs
            .retain(|it| !is_effect(it) && !owners::is_mark(it));
        visit_mut::visit_field_mut(self, field);
    }
}

fn is_repr_packed(attribute: &syn::Attribute) -> bool {
    let Ok(list) = attribute.meta.require_list() else {
        return false;
    };
    let mut words = crate::tokens::words_in(list.tokens.clone()).into_iter();
    list.path.is_ident("repr") && words.any(|word| word == "packed")
}
