//! An entity's columns and views, and the `Entity` impl that moves values between them.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::{Effect, Entity, Member};
use crate::names::{Runtime, generated_at, local};

/// The generated types, which all live in one unnamed block.
struct Types {
    storage: Ident,
    view: Ident,
    mutable: Ident,
    columns: Ident,
    columns_mut: Ident,
    fields: Ident,
    results: Ident,
    updating: Ident,
    lesson: Ident,
}

impl Types {
    /// Errors show these names, so they are plain unless that would hide one that a field uses.
    fn new(entity: &Entity) -> Self {
        fn mentions(tokens: TokenStream, name: &str) -> bool {
            tokens.into_iter().any(|token| match token {
                TokenTree::Ident(ident) => ident == name,
                TokenTree::Group(group) => mentions(group.stream(), name),
                TokenTree::Punct(_) | TokenTree::Literal(_) => false,
            })
        }
        let types = entity
            .state
            .iter()
            .map(|member| member.ty.to_token_stream());
        let effects = entity.effects.iter().flat_map(|effect| {
            [
                effect.member.ty.to_token_stream(),
                effect.start(&entity.runtime),
            ]
        });
        let used: TokenStream = types.chain(effects).collect();
        let name = |suffix: &str| {
            let mut name = format!("{}{suffix}", entity.name.unraw());
            while mentions(used.clone(), &name) {
                name.push('_');
            }
            Ident::new(&name, Span::call_site())
        };
        Self {
            storage: name("Storage"),
            view: name("View"),
            mutable: name("Mut"),
            columns: name("Columns"),
            columns_mut: name("ColumnsMut"),
            fields: name("Fields"),
            results: name("Results"),
            updating: name("InUpdate"),
            lesson: Ident::new("__sgl_lesson", Span::call_site()),
        }
    }
}

impl Member {
    fn gate(&self) -> Option<TokenStream> {
        self.cfg.as_ref().map(|cfg| quote!(#[cfg(#cfg)]))
    }

    /// Located at the user's field, for go-to-definition, but out of reach of their lints.
    fn generated_name(&self) -> Ident {
        let mut name = self.name.clone();
        name.set_span(Span::call_site().located_at(name.span()));
        name
    }

    fn declare(&self, ty: TokenStream) -> TokenStream {
        let (gate, docs, name) = (self.gate(), &self.docs, self.generated_name());
        // The visibility starts the field's span, which decides whether lints apply.
        let vis = self.vis.to_token_stream().into_iter().map(|mut token| {
            token.set_span(name.span());
            token
        });
        quote!(#gate #(#docs)* #(#vis)* #name: #ty,)
    }

    fn set(&self, value: TokenStream) -> TokenStream {
        let (gate, name) = (self.gate(), self.generated_name());
        quote!(#gate #name: #value,)
    }

    fn access(&self, runtime: &Runtime, lifetime: TokenStream) -> TokenStream {
        let ty = &self.ty;
        let runtime = runtime.at(ty.span());
        quote_spanned!(generated_at(ty.span())=> <#runtime::Access<{ #runtime::IsCopy::<#ty>::COPY }> as #runtime::Reads<#lifetime, #ty>>)
    }
}

impl Effect {
    fn start(&self, runtime: &Runtime) -> TokenStream {
        let ty = &self.member.ty;
        let combinator = self.combinator.runtime_value(Some(ty), runtime);
        quote_spanned!(generated_at(ty.span())=> || <_ as #runtime::Combinator<#ty>>::start(#combinator))
    }

    fn marker_type(&self, entity: &Entity, number: usize) -> TokenStream {
        let (Entity { name, runtime, .. }, ty) = (entity, &self.member.ty);
        let combinator = self.combinator.runtime_type(Some(ty), runtime);
        let runtime = runtime.at(ty.span());
        quote_spanned!(generated_at(ty.span())=> #runtime::Effect<#name, <#combinator as #runtime::Combinator<#ty>>::Fold, #number>)
    }
}

/// `items` as a balanced tree of pairs, which stays shallow however many fields there are.
fn tree(items: &[TokenStream]) -> TokenStream {
    match items {
        [] => quote!(()),
        [item] => item.clone(),
        _ => {
            let (left, right) = items.split_at(items.len() / 2);
            let (left, right) = (tree(left), tree(right));
            quote!((#left, #right))
        }
    }
}

pub(super) fn support(entity: &Entity) -> TokenStream {
    let types = Types::new(entity);
    let (runtime, declarations, implementation) = (
        &entity.runtime,
        declarations(entity, &types),
        implementation(entity, &types),
    );
    quote! {
        const _: () = {
            use #runtime::dispatch::*;
            #declarations
            #implementation
        };
    }
}

fn declarations(entity: &Entity, types: &Types) -> TokenStream {
    let Entity {
        name,
        runtime,
        state,
        effects,
        ..
    } = entity;
    let Types {
        storage,
        view,
        mutable,
        columns,
        columns_mut,
        fields,
        results,
        updating,
        lesson,
    } = types;
    let sgl = runtime.public();
    let each_state = |ty: &dyn Fn(&Member, &syn::Type) -> TokenStream| {
        state
            .iter()
            .map(|member| member.declare(ty(member, &member.ty)))
            .collect::<TokenStream>()
    };
    let each_effect = |ty: &dyn Fn(&syn::Type) -> TokenStream| {
        effects
            .iter()
            .map(|effect| effect.member.declare(ty(&effect.member.ty)))
            .collect::<TokenStream>()
    };

    // A field that `cfg` turns off keeps its place in the tree, as a column of nothing.
    let alias = |at: usize| format_ident!("__SglField{at}");
    let aliases = state
        .iter()
        .enumerate()
        .filter_map(|(at, Member { cfg, ty, .. })| {
            let (cfg, alias) = (cfg.as_ref()?, alias(at));
            Some(quote!(#[cfg(#cfg)] type #alias = #ty; #[cfg(not(#cfg))] type #alias = ();))
        });
    let vectors = state.iter().enumerate().map(|(at, member)| {
        let ty = if member.cfg.is_some() {
            alias(at).into_token_stream()
        } else {
            member.ty.to_token_stream()
        };
        quote!(#runtime::Vec<#ty>)
    });
    let vectors = tree(&vectors.collect::<Vec<_>>());

    let view_fields = each_state(&|member, _| {
        let access = member.access(runtime, quote!('a));
        quote!(#access::Field)
    });
    let mut_fields = each_state(&|_, ty| quote!(&'a mut #ty));
    let slices = each_state(&|_, ty| quote!(&'a [#ty]));
    let slices_mut = each_state(&|_, ty| quote!(&'a mut [#ty]));
    let state_markers = each_state(&|_, _| quote!(#runtime::State));
    let effect_markers = effects
        .iter()
        .enumerate()
        .map(|(at, effect)| effect.member.declare(effect.marker_type(entity, at)));
    let result_slices = each_effect(&|ty| quote!(&'a [#ty]));
    let places = each_state(&|_, ty| quote!(&'a mut #runtime::Place<#ty>));
    let read_only = each_effect(&|ty| quote!(#runtime::EffectsAreReadOnlyInUpdates<'a, #ty>));
    let hidden = effects.iter().map(|effect| effect.member.set(quote!(())));
    let no_hidden = hidden.clone();
    let borrow = quote!(__borrow: ::core::marker::PhantomData<&'a ()>,);
    let copy = quote!(#[derive(::core::clone::Clone, ::core::marker::Copy)]);

    quote! {
        #(#aliases)*
        pub struct #storage(#runtime::Columns<#vectors>);
        #copy pub struct #view<'a> { #view_fields #borrow }
        pub struct #mutable<'a> { #mut_fields __id: #sgl::Id<#name>, #borrow }
        #copy pub struct #columns<'a> { #slices #borrow }
        pub struct #columns_mut<'a> { #slices_mut #borrow }
        pub struct #fields { #state_markers #(#effect_markers)* }
        #copy pub struct #results<'a> { #result_slices #borrow }
        pub struct #updating<'a> { #places #read_only #borrow }

        impl #mutable<'_> {
            /// The entity's id.
            #[inline]
            pub fn id(&self) -> #sgl::Id<#name> {
                self.__id
            }
        }

        // Reading an effect through a view ends at a private field here, and the compiler's
        // complaint quotes the struct's name.
        mod #lesson {
            pub struct EffectsAreWriteOnlyInScriptsAndReadInUpdates { #(#hidden)* }
            pub const EFFECTS: EffectsAreWriteOnlyInScriptsAndReadInUpdates = EffectsAreWriteOnlyInScriptsAndReadInUpdates { #(#no_hidden)* };
        }

        impl ::core::ops::Deref for #view<'_> {
            type Target = #lesson::EffectsAreWriteOnlyInScriptsAndReadInUpdates;
            fn deref(&self) -> &Self::Target {
                &#lesson::EFFECTS
            }
        }
    }
}

fn implementation(entity: &Entity, types: &Types) -> TokenStream {
    let Entity {
        name,
        saved_name,
        runtime,
        state,
        effects,
    } = entity;
    let Types {
        storage,
        view,
        mutable,
        columns,
        columns_mut,
        fields,
        results,
        updating,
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
    let each_effect = |value: &dyn Fn(&Effect, Ident) -> TokenStream| {
        effects
            .iter()
            .map(|effect| {
                effect
                    .member
                    .set(value(effect, effect.member.generated_name()))
            })
            .collect::<TokenStream>()
    };
    let through = |member: &Member, call: TokenStream| {
        let access = member.access(runtime, quote!('_));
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
    let firsts = each_state(&|_, field, _| quote!(&mut __columns.#field[0]));
    let places =
        each_state(&|_, field, _| quote!(#runtime::Place::of(&mut __columns.#field[__at])));
    let reread =
        each_state(&|member, field, _| through(member, quote!(read(&__updating.#field.value))));
    let state_markers = each_state(&|_, _, _| quote!(#runtime::State));
    let effect_markers = each_effect(&|effect, field| {
        let (text, start) = (field.unraw().to_string(), effect.start(runtime));
        quote!(#runtime::Effect::new(#text, #start))
    });
    let finish = effects.iter().map(|effect| {
        let (gate, field) = (effect.member.gate(), effect.member.generated_name());
        quote!(#gate __effects.finish(&<Self as #sgl::Entity>::FIELDS.#field, __rows, __mentioned);)
    });
    let result_slices =
        each_effect(&|_, field| quote!(__effects.results(&<Self as #sgl::Entity>::FIELDS.#field)));
    let read_only = each_effect(
        &|_, field| quote!(#runtime::EffectsAreReadOnlyInUpdates::new(__results.#field, __row)),
    );
    let borrow = quote!(__borrow: ::core::marker::PhantomData,);
    let (usize, str) = (
        quote!(::core::primitive::usize),
        quote!(::core::primitive::str),
    );

    quote! {
        #[automatically_derived]
        impl #sgl::Entity for #name {
            const NAME: &'static #str = #saved_name;

            type Columns<'a> = #columns<'a>;
            type ColumnsMut<'a> = #columns_mut<'a>;
            type Mut<'a> = #mutable<'a>;
            type Storage = #storage;
            type View<'a> = #view<'a>;
            type Fields = #fields;
            type Results<'a> = #results<'a>;
            type Updating<'a> = #updating<'a>;

            const NO_ROWS: #storage = #storage(#runtime::Columns::EMPTY);
            const FIELDS: #fields = #fields { #state_markers #effect_markers };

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
                #view { #read #borrow }
            }
            #[inline]
            fn __cloned(__view: &#view<'_>) -> Self {
                Self { #cloned }
            }
            #[inline]
            fn __columns(__storage: &#storage) -> #columns<'_> {
                let #leaves = __storage.0.slices();
                #columns { #by_leaf #borrow }
            }
            #[inline]
            fn __columns_mut(__storage: &mut #storage) -> #columns_mut<'_> {
                let #leaves = __storage.0.slices_mut();
                #columns_mut { #by_leaf #borrow }
            }
            #[inline(always)]
            fn __take<'a>(__columns: &mut Self::ColumnsMut<'a>, __rows: #usize) -> Self::ColumnsMut<'a> {
                #columns_mut { #taken #borrow }
            }
            #[inline(always)]
            fn __first_mut(__columns: Self::ColumnsMut<'_>, __id: #sgl::Id<Self>) -> Self::Mut<'_> {
                #mutable { #firsts __id, #borrow }
            }
            #[inline]
            fn __finish_effects(__effects: &mut #runtime::Effects, __rows: #usize, __mentioned: &[&#str]) {
                #(#finish)*
            }
            #[inline]
            fn __results(__effects: &#runtime::Effects) -> #results<'_> {
                #results { #result_slices #borrow }
            }
            #[inline(always)]
            fn __updating<'a, 'r: 'a>(
                __columns: &'a mut Self::ColumnsMut<'_>,
                __at: #usize,
                __results: Self::Results<'r>,
                __row: #usize,
            ) -> Self::Updating<'a> {
                #updating { #places #read_only #borrow }
            }
            #[inline(always)]
            fn __updating_view<'a>(__updating: &'a Self::Updating<'_>) -> Self::View<'a> {
                #view { #reread #borrow }
            }
        }
    }
}
