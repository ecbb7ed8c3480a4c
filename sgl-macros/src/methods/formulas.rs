//! Lets a plan see through the methods that are arithmetic.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{ImplItemFn, Signature};

use super::Block;
use crate::expand::method_formula;
use crate::parse::lone_function;
use crate::tokens::group;

const THIS: &str = "__sgl_this";

impl Block {
    /// The runtime's `HasMethods`, for these `&self` methods.
    pub(super) fn formulas<'m>(
        &self,
        methods: impl Iterator<Item = &'m ImplItemFn>,
    ) -> TokenStream {
        let (entity, runtime) = (&self.entity, &self.runtime);
        let arms = methods.filter_map(|method| {
            let formula =
                method_formula(&lone_function(self.as_function(method))?, entity, runtime)?;
            let name = method.sig.ident.unraw().to_string();
            Some(quote!(#name => ::core::option::Option::Some(#formula),))
        });
        quote! {
            impl #runtime::HasMethods for #entity {
                #[inline]
                fn method(name: &::core::primitive::str) -> ::core::option::Option<#runtime::Method> {
                    use #runtime::dispatch::*;
                    match name {
                        #(#arms)*
                        _ => ::core::option::Option::None,
                    }
                }
            }
        }
    }

    /// `method` as a plain function, with a parameter in place of `self`.
    fn as_function(&self, method: &ImplItemFn) -> TokenStream {
        let Signature {
            ident,
            generics,
            inputs,
            output,
            asyncness,
            ..
        } = &method.sig;
        let (attributes, body, entity) = (&method.attrs, &method.block, &self.entity);
        let receiver = (method.sig.receiver()).map_or(ident.span(), |it| it.self_token.span);
        let (this, others) = (Ident::new(THIS, receiver), inputs.iter().skip(1));
        self.without_self(quote!(#(#attributes)* #asyncness fn #ident #generics(#this: &#entity, #(#others),*) #output #body))
    }

    fn without_self(&self, tokens: TokenStream) -> TokenStream {
        let (mut output, mut tokens) = (TokenStream::new(), tokens.into_iter().peekable());
        while let Some(token) = tokens.next() {
            let starts_path =
                matches!(tokens.peek(), Some(TokenTree::Punct(next)) if next.as_char() == ':');
            output.extend(match token {
                TokenTree::Group(inner) => group(
                    inner.delimiter(),
                    self.without_self(inner.stream()),
                    inner.span(),
                )
                .into(),
                TokenTree::Ident(word) if word == "self" && !starts_path => {
                    Ident::new(THIS, word.span()).into_token_stream()
                }
                TokenTree::Ident(word) if word == "Self" => self.entity.to_token_stream(),
                other => other.into(),
            });
        }
        output
    }
}
