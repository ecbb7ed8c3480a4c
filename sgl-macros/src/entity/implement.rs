//! The `Entity` impl, which moves values between the struct, its columns and its views.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;

use super::declare::methods_hint;
use super::types::{Types, tree};
use super::{Entity, Member, group};
use crate::names::{generated_at, local};

pub(super) fn implementation(entity: &Entity) -> TokenStream {
    let Entity {
        name,
        saved_name,
        runtime,
        state,
        effects,
        types,
        ..
    } = entity;
    let hash_columns = super::checksum::hash_columns(entity);
    let inspection = super::inspect::items(entity);
    let owner_columns = super::owners::owner_columns(entity);
    let Types {
        storage,
        view,
        mutable,
        columns,
        columns_mut,
        fields,
        results,
        updating,
        readable,
        ..
    } = types;
    let sgl = runtime.public();
    let leaf = |at: usize| local(&format!("__sgl_field{at}"));
    let leaves = tree(
        &(0..state.len())
            .map(|at| leaf(at).into_token_stream())
            .collect::<Vec<_>>(),
    );
    let each_state = |value: &dyn Fn(&Member, Ident, Ident) -> TokenStream| {
        state
            .iter()
            .enumerate()
            .map(|(at, member)| member.set(value(member, member.generated_name(), leaf(at))))
            .collect::<TokenStream>()
    };
    let each_effect = |value: &dyn Fn(usize, Ident) -> TokenStream| {
        (effects.iter().map(|effect| &effect.member).enumerate())
            .map(|(at, member)| member.set(value(at, member.generated_name())))
            .collect::<TokenStream>()
    };
    let through = |member: &Member, call: TokenStream| {
        let access = entity.access(member, quote!('_));
        quote!(#access::#call)
    };

    let by_leaf = each_state(&|_, _, leaf| quote!(#leaf));
    let absent = state.iter().enumerate().filter_map(|(at, member)| {
        let (cfg, leaf) = (member.cfg.as_ref()?, leaf(at));
        Some(quote!(#[cfg(not(#cfg))] let #leaf = ();))
    });
    let read = each_state(&|member, _, leaf| through(member, quote!(read(#leaf))));
    let cloned = each_state(&|member, field, _| through(member, quote!(to_owned(__view.#field))));
    let taken =
        each_state(&|_, field, _| quote!(#runtime::take_rows(&mut __columns.#field, __rows)));
    let moved_out = each_state(&|_, field, _| quote!(__row.take(__columns.#field)));
    let moved_in = entity.each_state(|member| {
        let (gate, field) = (member.gate(), member.generated_name());
        quote!(#gate __row.fill(__columns.#field, &raw const __entity.#field);)
    });
    let firsts = each_state(&|_, field, _| quote!(&mut __columns.#field[0]));
    let places =
        each_state(&|_, field, _| quote!(#runtime::Place::of(&mut __columns.#field[__at])));
    let reread =
        each_state(&|member, field, _| through(member, quote!(read(&__updating.#field.value))));
    let refused = quote!(#runtime::Refused::MARKER);
    let unsendable = each_state(&|_, _, _| refused.clone());
    let sendable = each_effect(&|at, field| {
        if entity.grouped.is_some() {
            return quote!(#runtime::GroupEffect::MARKER);
        }
        let (text, declared, ty) = (
            field.unraw().to_string(),
            entity.declared(&effects[at].member),
            &effects[at].member.ty,
        );
        let combinator = match &effects[at].combinator {
            Ok(combinator) => combinator.runtime_value(Some(ty), runtime),
            Err(hole) => hole.to_token_stream(),
        };
        quote!(#runtime::Effect::new(#text, || <#declared as #runtime::Declared>::start(#combinator)))
    });
    let allowed = each_state(&|_, _, _| quote!(#runtime::Allowed));
    let unreadable = each_effect(&|_, _| refused.clone());
    let finish = effects.iter().map(|effect| {
        let (gate, field) = (effect.member.gate(), effect.member.generated_name());
        quote!(#gate __effects.finish(&<Self as #sgl::Entity>::FIELDS.#field, __rows, __mentioned);)
    });
    let strides = state.iter().map(|member| {
let (gate, field) = (member.gate(), member.generated_name());
let text = field.unraw().to_string();
quote!(#gate if __fields.contains(&#text) { __strides.add(Self::__columns(__storage).#field); })
});
    let result_slices =
        each_effect(&|_, field| quote!(__effects.results(&<Self as #sgl::Entity>::FIELDS.#field)));
    let read_only = each_effect(
        &|_, field| quote!(#runtime::EffectsAreReadOnlyInUpdates::new(__results.#field, __row, #refused)),
    );
    let borrow = quote!(__borrow: ::core::marker::PhantomData,);
    let hint = methods_hint();
    let hint =
        (!crate::editor::is_asking()).then(|| quote!(#hint: #runtime::NoWholeValue::MARKER,));
    let (blame, shareable) = (!crate::editor::is_asking())
        .then(|| shareable_bound(entity))
        .unzip();
    let splittable = splittable_check(entity);
    let markers = entity.view_markers();
    let (usize, str) = (
        quote!(::core::primitive::usize),
        quote!(::core::primitive::str),
    );

    let value_view = if entity.is_packed {
        quote!(None)
    } else {
        let read = each_state(&|member, field, _| through(member, quote!(read(&__entity.#field))));
        quote!(Some(#view { #read #markers }))
    };

    let items = quote! {
        type Columns<'a> = #columns<'a>;
        type ColumnsMut<'a> = #columns_mut<'a>;
        type Mut<'a> = #mutable<'a>;
        type View<'a> = #view<'a>;
        type Fields = #fields;
        type Readable = #readable;
        type Results<'a> = #results<'a>;
        type Updating<'a> = #updating<'a>;

        const FIELDS: #fields = #fields { #unsendable #sendable };
        const READABLE: #readable = #readable { #allowed #unreadable };

        #[inline]
        fn __cloned(__view: &#view<'_>) -> Self {
            Self { #cloned }
        }
        #[inline(always)]
        fn __take<'a>(__columns: &mut Self::ColumnsMut<'a>, __rows: #usize) -> Self::ColumnsMut<'a> {
            #columns_mut { #taken #borrow }
        }
        #[inline(always)]
        fn __first_mut(__columns: Self::ColumnsMut<'_>, __id: #sgl::Id<Self>) -> Self::Mut<'_> {
            #mutable { #firsts __id, #hint #borrow }
        }
        #[inline(always)]
        fn __move_out(__columns: Self::ColumnsMut<'_>, __row: &#runtime::Vacancy) -> Self {
            Self { #moved_out }
        }
        #[inline(always)]
        fn __move_in(__columns: Self::ColumnsMut<'_>, __row: &#runtime::Vacancy, __entity: &Self) {
            #moved_in
        }
        #[inline(always)]
        fn __updating<'a, 'r: 'a>(
            __columns: &'a mut Self::ColumnsMut<'_>,
            __at: #usize,
            __results: Self::Results<'r>,
            __row: #usize,
        ) -> Self::Updating<'a> {
            #updating { #places #read_only #hint #borrow }
        }
        fn __written_by(__method: &#str) -> #runtime::FieldSet {
            use #runtime::NoMethods as _;
            #updating::__sgl_written_by(__method)
        }
        #[inline(always)]
        fn __updating_view<'a>(__updating: &'a Self::Updating<'_>) -> Self::View<'a> {
            #view { #reread #markers }
        }
        #[inline(always)]
        fn __value_view(__entity: &Self) -> ::core::option::Option<#view<'_>> {
            ::core::option::Option::#value_view
        }
    };
    let promise = quote! {
        // SAFETY: each field of the view has no lifetime, or is a `Reads::Field`, and a group's
        // rows are `Slices`. The moves name each state field once.
        unsafe impl #runtime::Generated for #name {}
    };
    if let Some(members) = &entity.grouped {
        let shared = group::Shared {
            items,
            leaves,
            absent: absent.collect(),
            by_leaf,
            view: quote!(#view { #read #markers }),
        };
        let implementation = group::implementation(entity, members, shared);
        return quote!(#promise #implementation);
    }
    let declarations = entity.declarations().map(|(member, declaration)| {
        let gate = member.gate();
        quote!(#gate #declaration)
    });

    quote! {
        #promise
        #blame
        #[automatically_derived]
        impl #sgl::Entity for #name #shareable {
            const NAME: &'static #str = #saved_name;

            type Storage = #storage;
            const __DECLARATIONS: &'static [#runtime::Declaration] = &[#(#declarations),*];
            const NO_ROWS: #storage = #storage(#runtime::Columns::EMPTY);
            #items
            #hash_columns
            #owner_columns
            #inspection
            #[inline]
            fn __empty_table() -> &'static #runtime::Table<Self> {
                static __SGL_EMPTY: #runtime::Table<#name> = #runtime::Table::empty();
                &__SGL_EMPTY
            }
            #[inline]
            fn __any_columns(__storage: &mut #storage) -> &mut dyn #runtime::AnyColumns {
                &mut __storage.0
            }
            #[inline]
            fn __clone_storage(__storage: &mut #storage, __source: &#storage) {
                __storage.0.copy_from(&__source.0);
            }
            #[inline]
            fn __push(__storage: &mut #storage, __entity: Self) {
                #splittable
                let Self { #by_leaf } = __entity;
                #(#absent)*
                __storage.0.push(#leaves);
            }
            #[inline]
            fn __swap_remove(__storage: &mut #storage, __row: #usize) -> Self {
                let #leaves = __storage.0.swap_remove(__row);
                Self { #by_leaf }
            }
            #[inline(always)]
            fn __view(__storage: &#storage, __row: #usize) -> #view<'_> {
                let #leaves = __storage.0.row(__row);
                #view { #read #markers }
            }
            #[inline(always)]
            fn __prefetch(__storage: &#storage, __row: #usize) {
                __storage.0.prefetch(__row);
            }
            #[inline]
            fn __columns(__storage: &#storage) -> #columns<'_> {
                let #leaves = __storage.0.slices();
                #columns { #by_leaf #borrow }
            }
            fn __add_strides(__storage: &#storage, __fields: &[&#str], __strides: &mut #runtime::Strides) {
                #(#strides)*
            }
            #[inline]
            fn __columns_mut(__storage: &mut #storage) -> #columns_mut<'_> {
                let #leaves = __storage.0.slices_mut();
                #columns_mut { #by_leaf #borrow }
            }
            #[inline]
            fn __finish_effects(__effects: &mut #runtime::Effects, __rows: #usize, __mentioned: &[&#str]) {
                #(#finish)*
            }
            #[inline]
            fn __results(__effects: &#runtime::Effects) -> #results<'_> {
                #results { #result_slices #borrow }
            }
        }
    }
}

fn row_type(entity: &Entity) -> TokenStream {
    let types = entity.state.iter().map(|member| entity.stored_type(member));
    tree(&types.collect::<Vec<_>>())
}

/// A `where` clause for the impl, and the items that it needs.
///
/// A field that is not `Send + Sync` is reported by its own check. Without this clause the struct
/// would be reported too, once for each trait. With it, the impl assumes both traits, and the
/// clause then depends on the broken field type, about which the compiler says nothing more.
fn shareable_bound(entity: &Entity) -> (TokenStream, TokenStream) {
    let (name, runtime, row) = (&entity.name, &entity.runtime, row_type(entity));
    let items = quote! {
        trait __SglBlame { type Fields; }
        impl __SglBlame for #runtime::Verdict<true> { type Fields = (); }
        impl __SglBlame for #runtime::Verdict<false> { type Fields = (#row,); }
    };
    let verdict = quote!(#runtime::Verdict<{ #runtime::Has::<#name>::SEND_AND_SYNC }>);
    // The binder keeps the compiler from testing the clause where it is written.
    let clause =
        quote!(where for<'any> #name: #runtime::Shareable<<#verdict as __SglBlame>::Fields>);
    (items, clause)
}

/// Fields cannot be moved out of a struct that has a `Drop`, though they can be copied.
fn splittable_check(entity: &Entity) -> TokenStream {
    if crate::editor::is_asking() {
        return TokenStream::new();
    }
    let (name, row) = (&entity.name, row_type(entity));
    let runtime = entity.runtime.at(name.span());
    quote_spanned! {generated_at(name.span())=>
        #runtime::can_be_split::<#name, #runtime::Verdict<{ !#runtime::Has::<#name>::DROP || #runtime::Has::<#row>::COPY }>>();
    }
}
