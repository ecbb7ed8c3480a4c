//! The fields marked `#[despawn_with]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Field, Meta};

use super::{Entity, is_effect};
use crate::errors::Errors;
use crate::names::generated_at;

pub(super) fn is_mark(attribute: &Attribute) -> bool {
    attribute.path().is_ident("despawn_with")
}

/// Takes the mark off `field`, and returns whether it had a sound one.
pub(super) fn take_mark(field: &mut Field, errors: &mut Errors) -> bool {
    let marks: Vec<_> = field.attrs.extract_if(.., |it| is_mark(it)).collect();
    let Some(mark) = marks.first() else {
        return false;
    };
    let message = if field.attrs.iter().any(is_effect) {
        "an effect cannot name an owner, as it is gone when the tick ends; mark a state field, and store the effect there in an update"
    } else if !matches!(mark.meta, Meta::Path(_)) {
        "`#[despawn_with]` takes no argument, as the field's value names the owner; write it bare, on a field of type `Id<E>` or `Option<Id<E>>`"
    } else {
        return true;
    };
    errors.on(mark, message);
    false
}

/// Items of the `Entity` impl.
pub(super) fn owner_columns(entity: &Entity) -> Option<TokenStream> {
    let (runtime, marked) = (&entity.runtime, &entity.owners);
    let members = entity.state.iter().filter(|it| marked.contains(&it.name));
    let names = members.clone().map(|member| {
        let (gate, text) = (member.gate(), member.name.unraw().to_string());
        quote!(#gate #text)
    });
    let visits = members.map(|member| {
        let (gate, field, ty) = (member.gate(), member.generated_name(), &member.ty);
        let (runtime, span) = (runtime.at(ty.span()), generated_at(ty.span()));
        let owners = quote_spanned!(span=> #runtime::owners::<#ty>);
        quote!(#gate #owners(__columns.#field, __visit);)
    });
    (!marked.is_empty()).then(|| {
        quote! {
            const OWNER_FIELDS: &'static [&'static ::core::primitive::str] = &[#(#names),*];

            fn __each_owner_column(
                __columns: Self::Columns<'_>,
                __visit: &mut dyn ::core::ops::FnMut(&dyn #runtime::OwnerColumn),
            ) {
                #(#visits)*
            }
        }
    })
}
