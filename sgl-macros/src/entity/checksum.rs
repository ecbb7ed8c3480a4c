//! Whether a checksum may go through an entity's columns, and not through its `Serialize`.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, ItemStruct};

use super::Entity;

/// Serde's options that leave a struct writing each field as its own type does.
const HARMLESS: [&str; 13] = [
    "alias",
    "bound",
    "crate",
    "default",
    "deny_unknown_fields",
    "deserialize_with",
    "expecting",
    "from",
    "rename",
    "rename_all",
    "skip_deserializing",
    "transparent",
    "try_from",
];

const SKIPS: [&str; 2] = ["skip", "skip_serializing"];

/// The fields that a derived `Serialize` writes, if it is sure to write each one as it is.
pub(super) fn written_fields(declared: &ItemStruct) -> Option<Vec<Ident>> {
    let is_serialize = |token| matches!(token, TokenTree::Ident(name) if name == "Serialize");
    let mut derives = declared
        .attrs
        .iter()
        .filter(|it| it.path().is_ident("derive"));
    if !derives.any(|derive| arguments(derive).into_iter().any(is_serialize)) {
        return None;
    }
    is_written(&declared.attrs)?;
    let mut written = Vec::new();
    for field in &declared.fields {
        if is_written(&field.attrs)? {
            written.extend(field.ident.clone());
        }
    }
    Some(written)
}

/// `None` if an attribute may change how the item is written.
fn is_written(attributes: &[Attribute]) -> Option<bool> {
    let mut is_written = true;
    for attribute in attributes {
        let is = |name| attribute.path().is_ident(name);
        if is("serde") {
            // Values are literals or in parentheses, so each word at this level is an option.
            for token in arguments(attribute) {
                match token {
                    TokenTree::Ident(option) if SKIPS.iter().any(|it| option == it) => {
                        is_written = false
                    }
                    TokenTree::Ident(option) if !HARMLESS.iter().any(|it| option == it) => {
                        return None;
                    }
                    TokenTree::Group(group) if group.delimiter() == Delimiter::None => return None,
                    _ => {}
                }
            }
        } else if !["derive", "doc", "cfg"].into_iter().any(is)
            && attribute.to_token_stream().to_string().contains("serde")
        {
            return None;
        }
    }
    Some(is_written)
}

fn arguments(attribute: &Attribute) -> TokenStream {
    let list = attribute.meta.require_list();
    list.map(|list| list.tokens.clone()).unwrap_or_default()
}

/// An item of the `Entity` impl, or nothing.
pub(super) fn hash_columns(entity: &Entity) -> Option<TokenStream> {
    let (written, runtime) = (entity.written.as_ref()?, &entity.runtime);
    let members = entity.state.iter().filter(|it| written.contains(&it.name));
    let fields = members.map(|member| {
        let (gate, field) = (member.gate(), member.generated_name());
        quote!(#gate #field)
    });
    Some(quote!(#runtime::hash_columns! { #(#fields)* }))
}
