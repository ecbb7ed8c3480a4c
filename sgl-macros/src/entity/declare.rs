//! An entity's columns, views and markers.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::types::{Types, tree};
use super::{Entity, Member};

pub(super) fn declarations(entity: &Entity, types: &Types) -> TokenStream {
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
        readable,
        declared,
        refusals,
        aliases: checked,
    } = types;
    let lesson = quote!(__sgl_lesson);
    let sgl = runtime.public();
    let each_state = |ty: &dyn Fn(&Member, &syn::Type) -> TokenStream| {
        state
            .iter()
            .map(|member| member.declare(ty(member, &member.ty)))
            .collect::<TokenStream>()
    };
    let each_effect = |ty: &dyn Fn(usize, &syn::Type) -> TokenStream| {
        (effects.iter().enumerate())
            .map(|(at, effect)| effect.member.declare(ty(at, &effect.member.ty)))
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

    let view_fields = each_state(&|member, _| member.viewed(runtime));
    let mut_fields = each_state(&|_, ty| quote!(&'a mut #ty));
    let slices = each_state(&|_, ty| quote!(&'a [#ty]));
    let slices_mut = each_state(&|_, ty| quote!(&'a mut [#ty]));
    let unsendable = state.iter().zip(&refusals.sends);
    let unsendable =
        unsendable.map(|(member, refusal)| member.declare(refusal.marker.to_token_stream()));
    let sendable = each_effect(&|at, _| {
        let declared = &declared[at];
        quote!(#runtime::Effect<#name, <#declared as #runtime::Declared>::Fold, #at>)
    });
    let allowed = each_state(&|_, _| quote!(#runtime::Allowed));
    let unreadable = each_effect(&|at, _| refusals.reads[at].marker.to_token_stream());
    let result_slices = each_effect(&|_, ty| quote!(&'a [#ty]));
    let places = each_state(&|_, ty| quote!(&'a mut #runtime::Place<#ty>));
    let read_only = each_effect(&|at, ty| {
        let refusal = &refusals.writes[at].marker;
        quote!(#runtime::EffectsAreReadOnlyInUpdates<'a, #ty, #refusal>)
    });
    let hidden = effects.iter().map(|effect| effect.member.set(quote!(())));
    let no_hidden = hidden.clone();
    // An editor should offer the effects too, as they can be sent to.
    let shown = crate::editor::is_asking().then(|| each_effect(&|_, ty| quote!(#ty)));
    let refusals = refusals.declare();
    let borrow = quote!(__borrow: ::core::marker::PhantomData<&'a ()>,);
    let copy = quote!(#[derive(::core::clone::Clone, ::core::marker::Copy)]);

    quote! {
        #checked
        #(#aliases)*
        #refusals
        pub struct #storage(#runtime::Columns<#vectors>);
        #copy pub struct #view<'a> { #view_fields #shown #borrow }
        pub struct #mutable<'a> { #mut_fields __id: #sgl::Id<#name>, #borrow }
        #copy pub struct #columns<'a> { #slices #borrow }
        pub struct #columns_mut<'a> { #slices_mut #borrow }
        pub struct #fields { #(#unsendable)* #sendable }
        pub struct #readable { #allowed #unreadable }
        #copy pub struct #results<'a> { #result_slices #borrow }
        pub struct #updating<'a> { #places #read_only #borrow }

        impl #mutable<'_> {
            /// The entity's id.
            #[inline]
            #[must_use] pub fn id(&self) -> #sgl::Id<#name> {
                self.__id
            }
        }

        // Where no marker is asked, as in a plain function, reading an effect ends at a private
        // field here, and the compiler's complaint quotes the struct's name.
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
