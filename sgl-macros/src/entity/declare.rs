//! An entity's columns, views and markers.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::types::{Types, respanned, tree};
use super::{Entity, Member};

/// A field of every view, whose type dereferences to the entity's. Where a method of a plain `impl`
/// is called on a view, the compiler finds it through this field and so prints the field's name.
pub(super) fn methods_hint() -> Ident {
    Ident::new("mark_its_impl_with_sgl_methods", Span::call_site())
}

impl Entity {
    pub(super) fn each_state(&self, field: impl Fn(&Member) -> TokenStream) -> TokenStream {
        self.state.iter().map(field).collect()
    }

    pub(super) fn each_effect(&self, field: impl Fn(&Member) -> TokenStream) -> TokenStream {
        self.effects
            .iter()
            .map(|effect| field(&effect.member))
            .collect()
    }

    /// The values of those fields of a view that hold no state.
    pub(super) fn view_markers(&self) -> TokenStream {
        let (runtime, hint) = (&self.runtime, methods_hint());
        let markers = if crate::editor::is_asking() {
            self.each_effect(|effect| effect.set(quote!(::core::unreachable!())))
        } else {
            quote!(#hint: #runtime::NoWholeValue::MARKER,)
        };
        quote!(#markers __borrow: ::core::marker::PhantomData,)
    }

    /// The type of a marker that refuses one use of `member`, in a sentence that names it.
    fn refusal(&self, marker: TokenStream, member: &Member) -> TokenStream {
        let (runtime, entity, names) = (&self.runtime, &self.name, &self.types.field_names);
        let field = member.generated_name();
        quote!(#runtime::Refused<#runtime::#marker, #entity, #names::#field>)
    }
}

/// What goes in the entity's module.
pub(super) fn views(entity: &Entity) -> TokenStream {
    let Entity {
        name,
        runtime,
        lints,
        ..
    } = entity;
    let Types {
        view,
        mutable,
        updating,
        home,
        field_names,
        ..
    } = &entity.types;
    let (sgl, vis) = (runtime.public(), respanned(&entity.vis, Span::call_site()));
    let is_editor = crate::editor::is_asking();

    let view_fields = entity.each_state(|member| member.declare(entity.viewed_type(member)));
    // An editor should offer the effects too, as they can be sent to.
    let shown =
        is_editor.then(|| entity.each_effect(|effect| effect.declare(entity.effect_type(effect))));
    let mut_fields = entity.each_state(|member| {
        let ty = entity.state_type(member);
        member.declare(quote!(&'a mut #ty))
    });
    let places = entity.each_state(|member| {
        let ty = entity.state_type(member);
        member.declare(quote!(&'a mut #runtime::Place<#ty>))
    });
    let read_only = entity.each_effect(|effect| {
        let (ty, refusal) = (
            entity.effect_type(effect),
            entity.refusal(quote!(Assigning), effect),
        );
        effect.declare(quote!(#runtime::EffectsAreReadOnlyInUpdates<'a, #ty, #refusal>))
    });
    let named_types = entity.members().map(|member| {
        let (gate, field) = (member.gate(), member.generated_name());
        quote!(#gate pub enum #field {})
    });
    let hint = methods_hint();
    let hint = (!is_editor).then(|| quote!(pub #hint: #runtime::NoWholeValue<#name>,));
    let markers = quote!(#hint __borrow: ::core::marker::PhantomData<&'a ()>,);

    quote! {
        #[doc(hidden)] mod #home {}
        #[doc(hidden)] mod #field_names { #(#named_types)* }
        #[doc(hidden)] #lints #vis struct #view<'a> { #view_fields #shown #markers }
        #[doc(hidden)] #lints #vis struct #mutable<'a> { #mut_fields __id: #sgl::Id<#name>, #markers }
        #[doc(hidden)] #lints #vis struct #updating<'a> { #places #read_only #markers }
    }
}

/// What goes in an unnamed block.
pub(super) fn internals(entity: &Entity) -> TokenStream {
    let Entity { name, runtime, .. } = entity;
    let Types {
        storage,
        view,
        mutable,
        borrowed,
        columns,
        columns_mut,
        fields,
        results,
        readable,
        ..
    } = &entity.types;
    let sgl = runtime.public();
    let state_as = |wrap: &dyn Fn(TokenStream) -> TokenStream| {
        entity.each_state(|member| member.declare(wrap(entity.state_type(member))))
    };

    let vectors = entity.state.iter().map(|member| {
        let ty = entity.stored_type(member);
        quote!(#runtime::Column<#ty>)
    });
    let vectors = tree(&vectors.collect::<Vec<_>>());
    let slices = state_as(&|ty| quote!(&'a [#ty]));
    let slices_mut = state_as(&|ty| quote!(&'a mut [#ty]));
    let references = state_as(&|ty| quote!(&'a #ty));
    let borrows = entity.each_state(|member| {
        let (access, field) = (entity.access(member, quote!('_)), member.generated_name());
        member.set(quote!(#access::borrow(&self.#field)))
    });

    let unsendable =
        entity.each_state(|member| member.declare_bare(entity.refusal(quote!(Sending), member)));
    let sendable = entity.effects.iter().enumerate().map(|(at, effect)| {
        let declared = entity.declared(&effect.member);
        effect.member.declare(match entity.grouped {
            Some(_) => quote!(#runtime::GroupEffect<#name, #at>),
            None => quote!(#runtime::Effect<#name, <#declared as #runtime::Declared>::Fold, #at>),
        })
    });
    let allowed = entity.each_state(|member| member.declare_bare(quote!(#runtime::Allowed)));
    let unreadable =
        entity.each_effect(|effect| effect.declare_bare(entity.refusal(quote!(Reading), effect)));
    let result_slices = entity.each_effect(|effect| {
        let ty = entity.effect_type(effect);
        effect.declare_bare(quote!(&'a [#ty]))
    });
    let hidden = entity.each_effect(|effect| effect.set(quote!(())));
    let merged = super::inspect::merged_struct(entity);
    let borrow = quote!(__borrow: ::core::marker::PhantomData<&'a ()>,);
    let copy = quote!(#[derive(::core::clone::Clone, ::core::marker::Copy)]);

    quote! {
        pub struct #storage(#runtime::Columns<#vectors>);
        #copy pub struct #columns<'a> { #slices #borrow }
        pub struct #columns_mut<'a> { #slices_mut #borrow }
        pub struct #borrowed<'a> { #references #borrow }
        pub struct #fields { #unsendable #(#sendable)* }
        pub struct #readable { #allowed #unreadable }
        #copy pub struct #results<'a> { #result_slices #borrow }
        #merged

        impl ::core::marker::Copy for #view<'_> {}
        #[automatically_derived]
        impl ::core::clone::Clone for #view<'_> {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl #view<'_> {
            #[inline(always)]
            fn __sgl_borrow(&self) -> #borrowed<'_> {
                #borrowed { #borrows __borrow: ::core::marker::PhantomData }
            }
        }

        impl #mutable<'_> {
            /// The entity's id.
            #[inline]
            #[must_use] pub fn id(&self) -> #sgl::Id<#name> {
                self.__id
            }
        }

        // Where no marker is asked, as in a plain function, reading an effect ends at a private
        // field here, and the compiler's complaint quotes the struct's name.
        mod __sgl_lesson {
            pub struct EffectsAreWriteOnlyInScriptsAndReadInUpdates { #hidden }
            pub const EFFECTS: EffectsAreWriteOnlyInScriptsAndReadInUpdates = EffectsAreWriteOnlyInScriptsAndReadInUpdates { #hidden };
        }

        impl ::core::ops::Deref for #view<'_> {
            type Target = __sgl_lesson::EffectsAreWriteOnlyInScriptsAndReadInUpdates;
            fn deref(&self) -> &Self::Target {
                &__sgl_lesson::EFFECTS
            }
        }
    }
}
