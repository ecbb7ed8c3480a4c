//! Collects errors, so that one does not hide the next.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn at(&mut self, span: Span, message: impl Display) {
        self.add(syn::Error::new(span, message));
    }

    pub fn on(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.add(syn::Error::new_spanned(tokens, message));
    }

    pub fn add(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.add(error)).ok()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0
            .into_iter()
            .map(syn::Error::into_compile_error)
            .collect()
    }
}

/// "did you mean `x`?" for the closest of `known`, or else a list of them all.
pub fn suggestion(written: &str, known: &[&str]) -> String {
    let distance = |name: &&&str| strsim::damerau_levenshtein(written, name);
    match known
        .iter()
        .min_by_key(distance)
        .filter(|name| distance(name) <= written.len().div_ceil(3))
    {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("use one of `{}`", known.join("`, `")),
    }
}
