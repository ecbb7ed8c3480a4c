//! The names and field types that an entity's generated code shares.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::refusals::Refusals;
use super::{Entity, Member};
use crate::names::{Runtime, generated_at};
use crate::scopes::words_in;

/// Errors show the generated names, so they are plain unless that would hide one that a field uses.
pub(super) struct Namer {
    entity: String,
    taken: HashSet<String>,
}

impl Namer {
    fn new(entity: &Entity) -> Self {
        let mut used: TokenStream = entity
            .members()
            .map(|member| member.ty.to_token_stream())
            .collect();
        for combinator in entity.effects.iter().flat_map(|effect| &effect.combinator) {
            used.extend(combinator.runtime_value(None, &entity.runtime));
        }
        Self {
            entity: entity.name.unraw().to_string(),
            taken: words_in(used).iter().map(Ident::to_string).collect(),
        }
    }

    pub fn name(&mut self, suffix: &str) -> Ident {
        let mut name = format!("{}{suffix}", self.entity);
        while !self.taken.insert(name.clone()) {
            name.push('_');
        }
        Ident::new(&name, Span::call_site())
    }
}

/// The generated types, which all live in one unnamed block.
pub(super) struct Types {
    pub storage: Ident,
    pub view: Ident,
    pub mutable: Ident,
    pub columns: Ident,
    pub columns_mut: Ident,
    /// The markers that a send and a read ask.
    pub fields: Ident,
    pub readable: Ident,
    pub results: Ident,
    pub updating: Ident,
    /// By effect: its combinator and its type, once they are known to fit.
    pub declared: Vec<Ident>,
    pub refusals: Refusals,
    pub aliases: TokenStream,
}

impl Types {
    /// Also replaces each field's type with an alias that checks it: see [`Runtime::checked`].
    pub fn new(entity: &mut Entity) -> Self {
        let (mut namer, runtime) = (Namer::new(entity), entity.runtime.clone());
        let mut aliases = TokenStream::new();
        for (at, member) in entity.state.iter_mut().enumerate() {
            let (alias, gate, ty) = (namer.name(&format!("Field{at}")), member.gate(), &member.ty);
            let checked = runtime.checked_by(ty, "is_state");
            aliases.extend(quote!(#gate type #alias = #checked;));
            if !crate::editor::is_asking() {
                member.ty = Type::Verbatim(alias.into_token_stream());
            }
        }
        let mut declared = Vec::new();
        for (at, effect) in entity.effects.iter_mut().enumerate() {
            let (alias, gate, ty) = (
                namer.name(&format!("Effect{at}")),
                effect.member.gate(),
                &effect.member.ty,
            );
            let (span, located) = (generated_at(ty.span()), runtime.at(ty.span()));
            let checked = match &effect.combinator {
                Ok(combinator) => {
                    let combinator = combinator.runtime_type(Some(ty), &runtime);
                    let check = if crate::editor::is_asking() {
                        quote!(true)
                    } else {
                        quote_spanned!(span=> #located::fits::<#ty, #combinator>())
                    };
                    quote!(#runtime::Checked<{ #check }, (#combinator, #ty)>)
                }
                Err(hole) => hole.ty(&runtime),
            };
            aliases.extend(quote!(#gate type #alias = #checked;));
            if !crate::editor::is_asking() {
                effect.member.ty = Type::Verbatim(quote!(<#alias as #runtime::Declared>::Type));
            }
            declared.push(alias);
        }
        Self {
            storage: namer.name("Storage"),
            view: namer.name("View"),
            mutable: namer.name("Mut"),
            columns: namer.name("Columns"),
            columns_mut: namer.name("ColumnsMut"),
            fields: namer.name("Fields"),
            readable: namer.name("State"),
            results: namer.name("Results"),
            updating: namer.name("InUpdate"),
            declared,
            refusals: Refusals::new(entity, &mut namer),
            aliases,
        }
    }
}

/// An editor cannot work out the constant that says so, and would know no type for the field.
fn looks_copy(ty: &Type) -> bool {
    const OWNERS: [&str; 8] = ["Vec", "String", "Box", "Arc", "Deque", "Map", "Set", "Heap"];
    let is_owner = |word: &Ident| OWNERS.iter().any(|owner| word.to_string().ends_with(owner));
    !words_in(ty.to_token_stream()).iter().any(is_owner)
}

impl Member {
    pub(super) fn gate(&self) -> Option<TokenStream> {
        self.cfg.as_ref().map(|cfg| quote!(#[cfg(#cfg)]))
    }

    /// Located at the user's field, for go-to-definition, but out of reach of their lints.
    pub(super) fn generated_name(&self) -> Ident {
        let mut name = self.name.clone();
        name.set_span(Span::call_site().located_at(name.span()));
        name
    }

    pub(super) fn declare(&self, ty: TokenStream) -> TokenStream {
        let (gate, docs, name) = (self.gate(), &self.docs, self.generated_name());
        // The visibility starts the field's span, which decides whether lints apply.
        let vis = self.vis.to_token_stream().into_iter().map(|mut token| {
            token.set_span(name.span());
            token
        });
        quote!(#gate #(#docs)* #(#vis)* #name: #ty,)
    }

    pub(super) fn set(&self, value: TokenStream) -> TokenStream {
        let (gate, name) = (self.gate(), self.generated_name());
        quote!(#gate #name: #value,)
    }

    /// Its type in a view. An editor shows the type as it is spelt.
    pub(super) fn viewed(&self, runtime: &Runtime) -> TokenStream {
        let (ty, access) = (&self.ty, self.access(runtime, quote!('a)));
        match (crate::editor::is_asking(), looks_copy(ty)) {
            (true, true) => quote!(#ty),
            (true, false) => quote!(&'a #ty),
            (false, _) => quote!(#access::Field),
        }
    }

    pub(super) fn access(&self, runtime: &Runtime, lifetime: TokenStream) -> TokenStream {
        let ty = &self.ty;
        let is_copy = if crate::editor::is_asking() {
            looks_copy(ty).into_token_stream()
        } else {
            quote!({ #runtime::IsCopy::<#ty>::COPY })
        };
        quote!(<#runtime::Access<#is_copy> as #runtime::Reads<#lifetime, #ty>>)
    }
}

/// `items` as a balanced tree of pairs, which stays shallow however many fields there are.
pub(super) fn tree(items: &[TokenStream]) -> TokenStream {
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
