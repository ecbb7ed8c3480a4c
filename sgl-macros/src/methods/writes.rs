//! Which fields each method may write. An update that calls it leaves the others' indexes and
//! owners alone.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ImplItemFn;
use syn::ext::IdentExt;

use super::Borrow;
use crate::names::Runtime;
use crate::tokens::is_word;

type Method = (ImplItemFn, Borrow);

/// The function that the runtime asks, by a method's name.
pub(super) fn function(methods: &[Method], runtime: &Runtime) -> TokenStream {
    let names: BTreeSet<_> = methods.iter().map(name_of).collect();
    let arms = names.iter().filter_map(|name| {
        let fields = written_by(name, methods)?.into_iter();
        Some(quote!(#name => #runtime::FieldSet::Only(&[#(#fields),*]),))
    });
    quote! {
        fn __sgl_written_by(__method: &::core::primitive::str) -> #runtime::FieldSet {
            match __method {
                #(#arms)*
                _ => #runtime::FieldSet::Unknown,
            }
        }
    }
}

fn name_of((method, _): &Method) -> String {
    method.sig.ident.unraw().to_string()
}

/// All that follows `self.` in a `&mut self` method, and in those that it calls.
fn written_by(name: &str, methods: &[Method]) -> Option<BTreeSet<String>> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![name.to_owned()]);
    while let Some(name) = pending.pop() {
        let is_it = |method: &&Method| method.1 == Borrow::Mutable && name_of(method) == name;
        for (method, _) in methods.iter().filter(is_it) {
            let mut members = Vec::new();
            members_of_self(method.block.to_token_stream(), &mut members)?;
            pending.extend(members.into_iter().filter(|it| found.insert(it.clone())));
        }
    }
    Some(found)
}

/// `None` if a `self` is followed by anything but a name.
fn members_of_self(code: TokenStream, members: &mut Vec<String>) -> Option<()> {
    let tokens: Vec<_> = code.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            members_of_self(group.stream(), members)?;
        } else if is_word(Some(token), "self") {
            match &tokens[at + 1..] {
                [TokenTree::Punct(dot), TokenTree::Ident(name), ..] if dot.as_char() == '.' => {
                    members.push(name.unraw().to_string());
                }
                _ => return None,
            }
        }
    }
    Some(())
}
