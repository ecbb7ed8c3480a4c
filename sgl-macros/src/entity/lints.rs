//! Keeps generated code from raising `deprecated` where the user's own code does not.
//!
//! The lint cannot be allowed everywhere, since that is an error under `forbid(deprecated)`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

/// The attributes for code that names an item with `attributes`, or repeats its tokens.
pub fn allowances<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> TokenStream {
    let allowed = (attributes.into_iter()).flat_map(|attribute| allowance(&attribute.meta));
    quote!(#(#[#allowed])*)
}

fn allowance(attribute: &Meta) -> Vec<TokenStream> {
    let Some(name) = attribute.path().get_ident() else {
        return Vec::new();
    };
    let arguments = || {
        let list = attribute.require_list().ok()?;
        (list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)).ok()
    };
    let mut arguments = arguments().into_iter().flatten();
    match name.to_string().as_str() {
        "deprecated" => vec![quote!(allow(deprecated))],
        "allow" | "expect" => arguments
            .filter(|lint| lint.path().is_ident("deprecated") || lint.path().is_ident("warnings"))
            .map(|lint| quote!(allow(#lint)))
            .collect(),
        "cfg_attr" => {
            let condition = arguments.next();
            arguments
                .flat_map(|inner| allowance(&inner))
                .map(|allowed| quote!(cfg_attr(#condition, #allowed)))
                .collect()
        }
        _ => Vec::new(),
    }
}
