//! Reads the plain `fn` items of a block.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{FnArg, ItemFn, Pat, ReturnType};

use super::build::Builder;
use super::header::KEYWORDS;
use super::scopes::Scopes;
use crate::errors::{Errors, Hole};
use crate::tokens::{group, has_attributes, is_cfg, is_group, is_word};
use crate::tree::Function;

/// Whether these tokens are a `fn` item, whether or not it parses.
pub(super) fn is_function(tokens: &[TokenTree]) -> bool {
    let name_follows = |at: usize| {
        let next = tokens.get(at + 1);
        matches!(next, Some(TokenTree::Ident(_))) || is_group(next, proc_macro2::Delimiter::None)
    };
    let is_ours = |at: usize| KEYWORDS.iter().any(|word| is_word(tokens.get(at), word));
    (0..tokens.len())
        .take_while(|&at| !is_ours(at))
        .any(|at| is_word(tokens.get(at), "fn") && name_follows(at))
}

/// The function as it is emitted, and its tree if a plan could see through it.
pub(super) fn parse(
    tokens: &[TokenTree],
    scopes: &mut Scopes,
    errors: &mut Errors,
) -> (TokenStream, Option<Function>) {
    let written: TokenStream = tokens.iter().cloned().collect();
    let parsed = super::limits::check(tokens).and_then(|()| syn::parse2(apart(written.clone())));
    let function: ItemFn = match parsed {
        Ok(function) => function,
        Err(_) if crate::editor::is_asking() => return (written, None),
        Err(error) => return (stand_in(tokens, &errors.add(error)), None),
    };
    // A call that is not inlined would keep a loop out of SIMD lanes.
    let has_inline = function.attrs.iter().any(|it| it.path().is_ident("inline"));
    let inline = (!has_inline).then(|| quote!(#[inline]));
    (quote!(#inline #written), tree(function, scopes))
}

/// The signature of a broken function, if that parses, so that its callers compile.
fn stand_in(tokens: &[TokenTree], hole: &Hole) -> TokenStream {
    let signature = &tokens[..tokens.len() - 1];
    let function = quote!(#[allow(unused)] #(#signature)* { #hole });
    let parses =
        super::limits::check(signature).is_ok() && syn::parse2::<ItemFn>(function.clone()).is_ok();
    if parses { function } else { TokenStream::new() }
}

/// The tree of a function that stands by itself, if a plan could see through it. It keeps its spans,
/// so that a mistake in a copy of it is the same error as in the original, and is printed once.
pub fn lone_function(function: TokenStream) -> Option<Function> {
    super::limits::check(&Vec::from_iter(function.clone())).ok()?;
    tree(syn::parse2(function).ok()?, &mut Scopes::default())
}

fn tree(mut function: ItemFn, scopes: &mut Scopes) -> Option<Function> {
    let signature = &mut function.sig;
    let mut generics = FindImplTrait(!signature.generics.params.is_empty());
    generics.visit_signature_mut(signature);
    // Any other attribute may be a macro that replaces the body, or a `cfg`.
    let inert = ["doc", "inline", "must_use", "allow", "expect", "cold"];
    let is_inert = |it: &syn::Attribute| inert.iter().any(|name| it.path().is_ident(name));
    if generics.0 || signature.asyncness.is_some() || !function.attrs.iter().all(is_inert) {
        return None;
    }
    let param = |input: &FnArg| match input {
        FnArg::Typed(typed) if !typed.attrs.iter().any(is_cfg) => Some(Pat::Type(typed.clone())),
        _ => None,
    };
    let params = signature.inputs.iter().map(param).collect::<Option<_>>()?;
    let ReturnType::Type(_, result) = signature.output.clone() else {
        return None;
    };
    let is_level =
        |it: &syn::Attribute| it.path().is_ident("allow") || it.path().is_ident("expect");
    let has_lint_levels =
        function.attrs.iter().any(is_level) || has_attributes(function.block.to_token_stream());
    // Once inlined, its variables are inside whichever loop calls it.
    scopes.depth = usize::MAX;
    let (params, body) = Builder::new(scopes, &mut Errors::default()).body(params, *function.block);
    scopes.depth = 0;
    // Hygiene that `apart` has erased may have told two variables apart.
    let assumptions = std::mem::take(&mut scopes.assumptions);
    assumptions.iter().all(|it| it.is_same).then(|| Function {
        name: function.sig.ident,
        params,
        result: *result,
        body,
        has_lint_levels,
    })
}

struct FindImplTrait(bool);

impl VisitMut for FindImplTrait {
    fn visit_type_impl_trait_mut(&mut self, _: &mut syn::TypeImplTrait) {
        self.0 = true;
    }
}

/// Gives `tokens` a hygiene of their own, so that no local of a script can capture a name in them.
fn apart(tokens: TokenStream) -> TokenStream {
    let moved = |mut token: TokenTree| {
        let span = token.span().resolved_at(Span::mixed_site());
        match &token {
            TokenTree::Group(inner) => group(inner.delimiter(), apart(inner.stream()), span),
            // Its span says which crate it is.
            TokenTree::Ident(word) if word == "$crate" => token,
            _ => {
                token.set_span(span);
                token
            }
        }
    };
    tokens.into_iter().map(moved).collect()
}
