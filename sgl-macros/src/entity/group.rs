//! `#[sgl::group]`: a struct whose views and ids stand for those of several entity types.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Item, Path, Token};

use super::types::{Types, tree};
use super::{Entity, Member, Options, StripEffects, split};
use crate::errors::{Errors, quoted};
use crate::names::{generated_at, list};

/// A tag is one byte, and two of its values are taken.
const MOST_MEMBERS: usize = 254;

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let (members, options) = parse_members(options, &mut errors);
    let mut output = match syn::parse2(item.clone()) {
        Ok(Item::Struct(mut declared))
            if declared.generics.params.is_empty()
                && !matches!(declared.fields, syn::Fields::Unnamed(_)) =>
        {
            let mut group = split(&mut declared, options, &mut errors);
            for owner in &group.owners {
                errors.on(owner, "`#[despawn_with]` belongs to an entity type, not to a group; mark this field in each member that should go with its owner");
            }
            group.grouped = Some(members);
            let support = group.support();
            quote!(#declared #support)
        }
        Ok(mut other) => {
            let message = "a group must be a struct with named fields and no generics; list the fields that its members share, as in `struct Hostile { pos: Vec2 }`";
            errors.at(Span::call_site(), message);
            syn::visit_mut::VisitMut::visit_item_mut(&mut StripEffects, &mut other);
            other.into_token_stream()
        }
        // The compiler reports it.
        Err(_) => item,
    };
    output.extend(errors.into_tokens());
    output
}

fn parse_members(tokens: TokenStream, errors: &mut Errors) -> (Vec<Path>, Options) {
    let (mut members, mut options) = (Vec::<Path>::new(), Options::default());
    let parser = syn::meta::parser(|entry| {
        if entry.input.peek(Token![=]) {
            return options.parse(&entry, "a group");
        }
        let spelt = |path: &Path| path.to_token_stream().to_string();
        if members.iter().any(|it| spelt(it) == spelt(&entry.path)) {
            let name = member_name(&entry.path);
            let message = format!("`{name}` is in this group already; remove it here");
            errors.on(&entry.path, message);
        } else if members.len() == MOST_MEMBERS {
            return Err(entry.error(format!("a group has at most {MOST_MEMBERS} members")));
        } else {
            members.push(entry.path);
        }
        Ok(())
    });
    if let Err(error) = parser.parse2(tokens) {
        errors.add(error);
    } else if members.is_empty() {
        let message = "a group needs members; list their types, as in `#[sgl::group(Grunt, Boss)]`";
        errors.at(Span::call_site(), message);
    }
    (members, options)
}

fn member_name(member: &Path) -> String {
    quoted(member.segments.last(), "a member")
}

/// The parts of the `Viewable` impl that an `Entity` impl has too.
pub(super) struct Shared {
    pub items: TokenStream,
    /// A pattern with a name for each state field, as a tree.
    pub leaves: TokenStream,
    /// Gives `()` to the names of the fields that `cfg` turns off.
    pub absent: TokenStream,
    /// The fields of a struct that hold those names.
    pub by_leaf: TokenStream,
    /// The view of the references that those names hold.
    pub view: TokenStream,
}

pub(super) fn implementation(group: &Entity, members: &[Path], shared: Shared) -> TokenStream {
    let Entity {
        name,
        saved_name,
        runtime,
        ..
    } = group;
    let Shared {
        items,
        leaves,
        absent,
        by_leaf,
        view,
    } = shared;
    let (sgl, count, columns) = (runtime.public(), members.len(), &group.types.columns);
    let merged = &group.types.merged;
    let aliases: Vec<_> = (0..count)
        .map(|at| format_ident!("__SglMember{at}"))
        .collect();
    let checks = (members.iter().zip(&aliases)).map(|(path, alias)| checked(group, path, alias));
    let inclusions = (members.iter().zip(&aliases).zip(1..))
        .map(|((path, alias), tag)| inclusion(group, path, alias, tag));
    let listed = list(&aliases);
    let starts = group.state.iter().map(|field| {
        let ty = group.stored_type(field);
        match &field.cfg {
            Some(_) => format_ident!("__SglStart{}", field.position).into_token_stream(),
            None => quote!(#runtime::Start<#ty>),
        }
    });
    let starts = tree(&starts.collect::<Vec<_>>());
    let optional_starts = group.each_state(|field| {
        let (alias, ty) = (
            format_ident!("__SglStart{}", field.position),
            group.stored_type(field),
        );
        let cases = field.cfg.iter().map(|cfg| {
            quote!(#[cfg(#cfg)] type #alias = #runtime::Start<#ty>; #[cfg(not(#cfg))] type #alias = ();)
        });
        cases.collect()
    });
    let forwards = group.effects.iter().enumerate().map(|(at, effect)| {
        let (gate, field) = (effect.member.gate(), effect.member.generated_name());
        let declared = group.declared(&effect.member);
        quote! {
            #gate
            impl #runtime::Forwards<#at> for #name {
                type Fold = <#declared as #runtime::Declared>::Fold;
                #[inline(always)]
                fn forward<'a, 'c>(
                    __parcel: #runtime::Parcel<'a, 'c, Self, Self::Fold>,
                ) -> ::core::option::Option<#runtime::Parcel<'a, 'c, Self, Self::Fold>> {
                    #(let __parcel = __parcel.offer(<#aliases as #sgl::Entity>::FIELDS.#field)?;)*
                    ::core::option::Option::Some(__parcel)
                }
                fn each_effect(__visitor: &mut impl #runtime::EachEffect<Self::Fold>) {
                    #(#runtime::EachEffect::visit(__visitor, &<#aliases as #sgl::Entity>::FIELDS.#field);)*
                }
            }
        }
    });
    quote! {
        #(#checks)*
        #optional_starts
        pub struct __SglRows<'a>(#runtime::Slices<'a, #starts>);

        #[automatically_derived]
        impl #sgl::Viewable for #name {
            type Effects = #merged;
            type Table = #runtime::GroupTable<Self, #count>;
            const __NAME: &'static ::core::primitive::str = #saved_name;
            const __IS_GROUP: ::core::primitive::bool = true;
            #[inline(always)]
            fn __members() -> impl #runtime::Members<Self> {
                ::core::marker::PhantomData::<#listed>
            }
            #items
        }

        #[automatically_derived]
        impl #runtime::Group for #name {
            type Rows<'a> = __SglRows<'a>;
            #[inline]
            fn rows(__columns: Self::Columns<'_>, __rows: ::core::primitive::usize) -> Self::Rows<'_> {
                // A group's struct is often never made, and its fields are not dead for that.
                let _ = |Self { #by_leaf }: &Self| ();
                let #columns { #by_leaf .. } = __columns;
                #absent
                __SglRows(#runtime::Slices::new(#leaves, __rows))
            }
            #[inline(always)]
            fn view<'a>(__rows: &Self::Rows<'a>, __row: ::core::primitive::usize) -> Self::View<'a> {
                let #leaves = __rows.0.row(__row);
                #view
            }
        }

        #(#inclusions)*
        #(#forwards)*
    }
}

/// Defines `alias` as the member, behind the checks that it has the group's fields. Each check is
/// behind the one before, so a mistake is reported once.
fn checked(group: &Entity, member: &Path, alias: &Ident) -> TokenStream {
    if crate::editor::is_asking() {
        return quote!(type #alias = #member;);
    }
    let (runtime, sgl) = (&group.runtime, group.runtime.public());
    let [entity, named, has_names, has_types] =
        ["Entity", "Named", "_HAS_NAMES", "_HAS_TYPES"].map(|it| format_ident!("{alias}{it}"));
    let [has_names, has_types] =
        [has_names, has_types].map(|it| format_ident!("{}", it.to_string().to_uppercase()));
    let names = (group.declarations())
        .map(|(field, declaration)| name_check(group, member, &entity, field, declaration));
    let type_check = |field: &Member, function: &str, wanted: TokenStream, found: TokenStream| {
        let (gate, name, span) = (
            field.gate(),
            field.generated_name(),
            generated_at(field.ty.span()),
        );
        let (runtime, function) = (runtime.at(span), Ident::new(function, span));
        let names = &group.types.field_names;
        let found = quote!(#found.#name).into_iter().map(|mut token| {
            token.set_span(token.span().located_at(field.name.span()));
            token
        });
        quote_spanned!(span=> #gate #runtime::#function::<#wanted, #named, #names::#name, _>(#(#found)*);)
    };
    let state = group.each_state(|field| {
        type_check(
            field,
            "has_group_type",
            group.state_type(field),
            quote!(__columns),
        )
    });
    let effects = group.each_effect(|field| {
        let declared = group.declared(field);
        let fold = quote!(<#declared as #runtime::Declared>::Fold);
        type_check(field, "has_group_fold", fold, quote!(__fields))
    });
    let (is_entity, is_named, is_typed) = (
        runtime.checked_by(member, "is_member"),
        runtime.checked(&entity, &has_names),
        runtime.checked(&named, &has_types),
    );
    quote! {
        type #entity = #is_entity;
        const #has_names: ::core::primitive::bool = { #(#names)* true };
        type #named = #is_named;
        const #has_types: ::core::primitive::bool = {
            let _ = |__columns: <#named as #sgl::Entity>::Columns<'_>, __fields: <#named as #sgl::Entity>::Fields| {
                #state #effects
            };
            true
        };
        type #alias = #is_typed;
    }
}

fn name_check(
    group: &Entity,
    member: &Path,
    entity: &Ident,
    field: &Member,
    declaration: TokenStream,
) -> TokenStream {
    let (member, name, owner) = (member_name(member), field.name.unraw(), &group.name);
    let text = name.to_string();
    let missing = format!(
        "`{member}` has no field `{name}`, which each member of `{owner}` needs\nhelp: add it to `{member}`, or take one of the two out of the group"
    );
    let wanted = match group.combinator_of(field) {
        Some(combinator) => format!("an `#[effect({combinator})]`"),
        None => "state".to_owned(),
    };
    let different = format!(
        "`{name}` is {wanted} in the group `{owner}`, but not in its member `{member}`\nhelp: declare it in the same way in both"
    );
    let (gate, runtime) = (field.gate(), &group.runtime);
    quote_spanned! {field.name.span()=>
        #gate ::core::assert!(#runtime::has_field::<#entity>(#text), #missing);
        #gate ::core::assert!(#runtime::has_declaration::<#entity>(#declaration), #different);
    }
}

fn inclusion(group: &Entity, path: &Path, member: &Ident, tag: u8) -> TokenStream {
    let (name, runtime, sgl) = (&group.name, &group.runtime, group.runtime.public());
    let Types {
        view,
        columns,
        columns_mut,
        results,
        merged,
        ..
    } = &group.types;
    let copied = |field: &Member| {
        let name = field.generated_name();
        field.set(quote!(__all.#name))
    };
    let (state, effects) = (group.each_state(copied), group.each_effect(copied));
    let (borrow, markers) = (
        quote!(__borrow: ::core::marker::PhantomData,),
        group.view_markers(),
    );
    let narrow = |function: &str, ty: &str, value: TokenStream| {
        let [function, ty] = [function, ty].map(|it| format_ident!("{it}"));
        quote! {
            #[inline(always)]
            fn #function<'a>(__all: <#member as #sgl::Entity>::#ty<'a>) -> Self::#ty<'a> { #value }
        }
    };
    let functions = [
        narrow("__narrow_view", "View", quote!(#view { #state #markers })),
        narrow(
            "__narrow_columns",
            "Columns",
            quote!(#columns { #state #borrow }),
        ),
        narrow(
            "__narrow_columns_mut",
            "ColumnsMut",
            quote!(#columns_mut { #state #borrow }),
        ),
        narrow(
            "__narrow_results",
            "Results",
            quote!(#results { #effects #borrow }),
        ),
    ];
    // The compiler could not tell two checked types apart here. The bound brings the check back.
    quote! {
        #[automatically_derived]
        impl #sgl::Includes<#path> for #name where #member: #sgl::Entity {
            const __TAG: ::core::primitive::u8 = #tag;
            #(#functions)*
            #[inline]
            fn __narrow_effects(__all: <#member as #sgl::Entity>::Effects) -> #merged {
                #merged { #effects }
            }
        }
        impl #runtime::Covers<#path> for #name {}
        impl<__Other: #sgl::Includes<#member>> #runtime::Overlaps<__Other, #path> for #name {}
    }
}
