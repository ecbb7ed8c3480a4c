//! What `World::preview` and `World::explain` need of an entity.

use proc_macro2::TokenStream;
use quote::quote;

use super::Entity;

/// The struct that holds one entity's merged effects.
pub(super) fn merged_struct(entity: &Entity) -> TokenStream {
    let merged = &entity.types.merged;
    let fields = entity.each_effect(|effect| effect.declare(entity.effect_type(effect)));
    quote!(pub struct #merged { #fields })
}

/// Part of the `Entity` impl. Being inline, it is compiled only for a game that looks inside.
pub(super) fn items(entity: &Entity) -> TokenStream {
    let (runtime, merged) = (&entity.runtime, &entity.types.merged);
    let sgl = runtime.public();
    let marker = |effect: &super::Member| {
        let field = effect.generated_name();
        quote!(<Self as #sgl::Entity>::FIELDS.#field)
    };
    let results = entity.each_effect(|effect| {
        let marker = marker(effect);
        effect.set(quote!(__effects.result_of(&#marker, __row)))
    });
    let descriptions = entity.each_effect(|effect| {
        let (gate, marker, declared) = (effect.gate(), marker(effect), entity.declared(effect));
        let printers = [quote!(Value), quote!(Key), quote!(Output)].map(|part| {
            quote!(#runtime::Printer::<<<#declared as #runtime::Declared>::Fold as #runtime::Fold>::#part>::PRINT)
        });
        quote!(#gate __list.add(#marker, #(#printers),*);)
    });
    quote! {
        type Effects = #merged;

        #[inline]
        fn __effects_of(__effects: &#runtime::Effects, __row: ::core::primitive::u32) -> #merged {
            #merged { #results }
        }
        #[inline]
        fn __describe_effects(__list: &mut #runtime::DescribedEffects) {
            use #runtime::WithoutDebug as _;
            #descriptions
        }
    }
}
