//! Collects errors, so that one does not hide the next.

use std::fmt::Display;

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;

use crate::names::Runtime;

pub const NO_MEMBER: &str = "expected a field or a method after `.`";

#[derive(Default)]
pub struct Errors(Vec<Hole>);

/// An error, as code that can stand in for a broken part.
///
/// The compiler prints equal errors once, and says nothing more about what depends on one. So the
/// code around a hole is still checked, and nothing cascades.
#[derive(Clone)]
pub struct Hole(TokenStream);

impl Hole {
    /// A message is written `problem; advice`, and the advice gets a line of its own.
    pub fn new(error: syn::Error) -> Self {
        let message = error.to_string().replacen("; ", "\nhelp: ", 1);
        Self(syn::Error::new_spanned(error.into_compile_error(), message).into_compile_error())
    }

    pub fn token(&self) -> TokenTree {
        let mut group = Group::new(Delimiter::Parenthesis, self.0.clone());
        group.set_span(Span::mixed_site());
        group.into()
    }

    pub fn ty(&self, runtime: &Runtime) -> TokenStream {
        runtime.checked(quote::quote!(()), self)
    }

    /// For where an item or a statement is expected.
    pub fn into_item(self) -> TokenStream {
        self.0
    }
}

impl ToTokens for Hole {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend([self.token()]);
    }
}

impl Errors {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn at(&mut self, span: Span, message: impl Display) -> Hole {
        self.add(syn::Error::new(span, message))
    }

    pub fn on(&mut self, tokens: impl ToTokens, message: impl Display) -> Hole {
        self.add(syn::Error::new_spanned(tokens, message))
    }

    pub fn add(&mut self, error: syn::Error) -> Hole {
        let hole = Hole::new(error);
        self.0.push(hole.clone());
        hole
    }

    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Result<T, Hole> {
        result.map_err(|error| self.add(error))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The first error after the first `count`.
    pub fn after(&self, count: usize) -> Option<Hole> {
        self.0.get(count).cloned()
    }

    pub fn into_tokens(self) -> TokenStream {
        // Directly in a module, an error would also silence the names that the compiler cannot find.
        let errors = self.0.into_iter().map(Hole::into_item);
        quote::quote!(#(const _: () = { #errors };)*)
    }
}

/// The one of `known` that `written` is likely a slip for.
pub fn closest<'a>(written: &str, known: &[&'a str]) -> Option<&'a str> {
    let distance = |name: &&str| strsim::damerau_levenshtein(written, name);
    let best = known.iter().copied().min_by_key(distance);
    best.filter(|name| distance(name) <= written.len().div_ceil(3))
}

/// "did you mean `x`?" for the closest of `known`, or else a list of them all.
pub fn suggestion(written: &str, known: &[&str]) -> String {
    match closest(written, known) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("use one of `{}`", known.join("`, `")),
    }
}

/// Short code as the user wrote it, for quoting in a message.
pub fn quoted(code: impl ToTokens, otherwise: &str) -> String {
    let text = code.to_token_stream().to_string();
    let text = text.replace(crate::names::SELF, "self").replace(' ', "");
    let is_plain = |letter: char| letter.is_alphanumeric() || "._".contains(letter);
    if text.len() <= 30 && text.chars().all(is_plain) && !text.contains("__sgl") {
        text
    } else {
        otherwise.to_owned()
    }
}
