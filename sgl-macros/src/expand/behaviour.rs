//! Emits a behaviour's enum, and the stage that runs it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Path, Token};

use crate::names::{self, Runtime, generated_at, local};
use crate::tree::{Behaviour, Item, RUNS_LEFT, START};

/// Which of a behaviour's two items an attribute is for.
#[derive(PartialEq)]
enum Owner {
    Step,
    Progress,
    Both,
}

fn owner(attribute: &Meta) -> Owner {
    let name = attribute.path().get_ident().map(Ident::to_string);
    match name.as_deref() {
        Some("cfg" | "allow" | "warn" | "deny" | "forbid") => Owner::Both,
        Some("doc" | "expect" | "inline" | "must_use" | "deprecated" | "cold") => Owner::Step,
        Some("cfg_attr") => {
            let list = attribute.require_list().ok();
            let parts = list.and_then(|it| {
                it.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
                    .ok()
            });
            (parts.iter().flatten().nth(1)).map_or(Owner::Progress, owner)
        }
        // Derives, and their helpers.
        _ => Owner::Progress,
    }
}

/// `attribute`, without the derives that the enum always has.
fn without_own_derives(attribute: &Attribute) -> TokenStream {
    let derives = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated);
    let (true, Ok(derives)) = (attribute.path().is_ident("derive"), derives) else {
        return quote!(#attribute);
    };
    let is_own = |path: &Path| {
        let last = path.segments.last();
        last.is_some_and(|last| {
            ["Clone", "Debug", "Default"]
                .iter()
                .any(|own| last.ident == own)
        })
    };
    let others = derives.iter().filter(|path| !is_own(path));
    quote!(#[derive(#(#others),*)])
}

/// Takes the enum's attributes off `item`, and returns the enum.
pub(super) fn progress(item: &mut Item, runtime: &Runtime) -> Option<TokenStream> {
    let Behaviour {
        progress, waits, ..
    } = item.behaviour.as_ref()?;
    let attributes: TokenStream = (item.attributes.iter())
        .filter(|it| owner(&it.meta) != Owner::Step)
        .map(without_own_derives)
        .collect();
    item.attributes
        .retain(|it| owner(&it.meta) != Owner::Progress);
    let gates = item
        .attributes
        .iter()
        .filter(|it| crate::tokens::is_cfg(it));

    let [start, runs_left] = [START, RUNS_LEFT].map(|name| Ident::new(name, Span::call_site()));
    let (vis, u32) = (&item.vis, quote!(::core::primitive::u32));
    let doc = format!(
        "Where an entity is in the behaviour `{}`.",
        item.name.unraw()
    );
    let variants = waits.iter().map(|wait| {
        let mut name = wait.name.clone();
        name.set_span(Span::call_site().located_at(name.span()));
        let hidden = (name.to_string().starts_with('_')).then(|| quote!(#[doc(hidden)]));
        let fields = (wait.fields.iter()).map(|(field, ty)| quote!(#[doc = "Kept across the wait."] #field: #ty));
        quote!(#[doc = "At the wait of this name."] #hidden #name { #[doc(hidden)] #runs_left: #u32, #(#fields),* })
    });
    let names = waits.iter().map(|wait| &wait.name);
    let count = local("__sgl_count");
    let waiting: Vec<_> = names
        .map(|name| quote!(Self::#name { #runs_left: #count, .. }))
        .collect();
    // With a `repr`, the count has one place in all variants, and is found without a branch.
    Some(quote! {
        #[doc = #doc]
        #[derive(::core::clone::Clone, ::core::fmt::Debug, ::core::default::Default)]
        #attributes
        #[repr(u32)]
        #vis enum #progress {
            #[doc(hidden)]
            #[default]
            #start,
            /// Past the end of the body.
            Done,
            #(#variants),*
        }

        #(#gates)*
        #[automatically_derived]
        impl #runtime::Progress for #progress {
            #[inline(always)]
            fn is_due(&self) -> ::core::primitive::bool {
                match self {
                    Self::#start => true,
                    Self::Done => false,
                    #(#waiting => *#count <= 1,)*
                }
            }

            #[inline(always)]
            fn runs_left(&mut self) -> ::core::option::Option<&mut #u32> {
                match self {
                    Self::#start | Self::Done => ::core::option::Option::None,
                    #(#waiting => ::core::option::Option::Some(#count),)*
                }
            }
        }
    })
}

/// Puts the script that runs a behaviour in place of its body, unless that is only to be checked.
pub(super) fn use_machine(item: &mut Item) {
    if let Some(behaviour) = &mut item.behaviour
        && item.flaw.is_none()
        && !crate::editor::is_asking()
    {
        item.body = behaviour.machine.take();
    }
}

/// The stage for one type.
pub(super) fn stage(
    behaviour: &Behaviour,
    entity: TokenStream,
    outline: &TokenStream,
    script: &TokenStream,
    runtime: &Runtime,
) -> TokenStream {
    let Behaviour {
        field, progress, ..
    } = behaviour;
    let [state, fits] = ["__sgl_state", "__SGL_HAS_FIELD"].map(local);
    let span = generated_at(field.span());
    let (located, name) = (runtime.at(span), field.unraw().to_string());
    let check = quote_spanned!(span=> #located::holds_progress::<#progress, _>(&#state.#field));
    let check = (!crate::editor::is_asking()).then(|| {
        quote!(const #fits: ::core::primitive::bool = { let _ = |#state: &#entity| #check; true };)
    });
    let (entity, inline) = (runtime.checked(&entity, &fits), names::inline());
    quote!({
        #check
        #runtime::behaviour::<#entity, #progress, _, _>(
            #outline,
            (&#name, |#state, _| #state.#field),
            |#state| <#progress as #runtime::Progress>::is_due(::core::borrow::Borrow::borrow(&#state.#field)),
            #inline #script,
        )
    })
}
