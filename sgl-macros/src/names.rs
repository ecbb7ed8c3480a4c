//! The names that generated code uses.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Path;

// What `self` and the calls on `world` become.
pub const SELF: &str = "__sgl_self";
pub const ID: &str = "__sgl_id";
pub const CX: &str = "__sgl_cx";
pub const WORLD: &str = "__sgl_world";
pub const DRAWS: &str = "__sgl_draws";

// Where the inputs of a formula are put.
pub const INPUTS: &str = "__sgl_inputs";

// Where a behaviour puts its new progress.
pub const NEXT: &str = "__sgl_next";

/// The keyword, and the call on [`CX`] that it becomes.
pub const REQUEST: &str = "request";

// Markers for half-typed code: the name after a dangling `.`, and a statement that does not parse.
pub const MISSING: &str = "__sgl_missing";
pub const UNPARSED: &str = "__sgl_unparsed";

/// A local that the user's code cannot see or shadow.
pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The same, reported where `span` is.
pub fn local_at(name: &str, span: Span) -> Ident {
    Ident::new(name, Span::mixed_site().located_at(span))
}

/// Where errors point at the user's token, but lints know that the code is not theirs.
pub fn generated_at(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// The path to the `sgl` crate. As tokens, it is that crate's hidden module.
#[derive(Clone)]
pub struct Runtime(TokenStream);

impl Runtime {
    pub fn new(path: Option<Path>) -> Self {
        let from_manifest = || {
            let renamed = crate::manifest::renamed_dependency();
            let name = renamed.and_then(|name| syn::parse_str::<Ident>(&name).ok());
            name.map_or_else(|| quote!(::sgl), |name| quote!(::#name))
        };
        Self(path.map_or_else(from_manifest, ToTokens::into_token_stream))
    }

    pub fn public(&self) -> &TokenStream {
        &self.0
    }

    /// The hidden module, for a call that errors should point at `span` for.
    pub fn at(&self, span: Span) -> TokenStream {
        let locate = |mut token: proc_macro2::TokenTree| {
            token.set_span(token.span().located_at(span));
            token
        };
        self.to_token_stream().into_iter().map(locate).collect()
    }

    /// `ty`, if the constant `check` compiles. If not, that is reported once, and the compiler keeps
    /// quiet about everything that uses the type.
    pub fn checked(&self, ty: impl ToTokens, check: impl ToTokens) -> TokenStream {
        if crate::editor::is_asking() {
            return ty.into_token_stream();
        }
        quote!(<#self::Checked<{ #check }, #ty> as #self::Passed>::Type)
    }

    /// The same, with one of the runtime's checks that take just the type.
    pub fn checked_by(&self, ty: impl ToTokens, function: &str) -> TokenStream {
        let span = generated_at(syn::spanned::Spanned::span(&ty));
        let (runtime, function) = (self.at(span), Ident::new(function, span));
        self.checked(
            &ty,
            quote::quote_spanned!(span=> #runtime::#function::<#ty>()),
        )
    }
}

impl ToTokens for Runtime {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let path = &self.0;
        tokens.extend(quote!(#path::__private));
    }
}

/// `(a, (b, ()))`
pub fn list(
    items: impl IntoIterator<Item: ToTokens, IntoIter: DoubleEndedIterator>,
) -> TokenStream {
    items
        .into_iter()
        .rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}

/// `.1.1.0`: the way to item number `at` of a [`list`], ending at `span`.
pub fn list_item(at: usize, span: Span) -> TokenStream {
    let hops = std::iter::repeat_n(1, at)
        .chain([0])
        .map(|index| syn::Index { index, span });
    quote::quote_spanned!(span=> #(.#hops)*)
}

/// For a closure that has to become part of the runtime's loop around it. Not in a debug build,
/// where editing one script would then recompile that loop for all of them.
pub fn inline() -> TokenStream {
    quote!(#[cfg_attr(not(debug_assertions), inline(always))])
}
