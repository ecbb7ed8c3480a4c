//! Repeats just enough of a loop's body to work out some of its expressions.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;

use crate::analyse::{Flow, Located, Position, StepKind};

/// Code that goes around whatever comes after it.
type Wrapper<'a> = Box<dyn Fn(TokenStream) -> TokenStream + 'a>;

pub struct Replay<'a> {
    flow: &'a Flow<'a>,
    needed: BTreeSet<usize>,
    /// Each goes where the body has its expression, so that names mean what they do there.
    additions: Vec<(Position, Wrapper<'a>)>,
}

impl<'a> Replay<'a> {
    pub fn new(flow: &'a Flow<'a>) -> Self {
        Self {
            flow,
            needed: BTreeSet::new(),
            additions: Vec::new(),
        }
    }

    /// Goes on only where these conditions hold.
    pub fn testing(flow: &'a Flow<'a>, conditions: &[usize]) -> Self {
        let mut replay = Self::new(flow);
        for &at in conditions {
            match &flow.steps[at].kind {
                StepKind::Test { condition, holds } => {
                    // Spelt so that a type error in it is the body's own, and is printed once.
                    let (expr, skip) = (&condition.expr, (!holds).then(|| quote!({} else)));
                    replay.around(condition, move |rest| quote!(if { #expr } #skip { #rest }));
                }
                _ => {
                    replay.needed.insert(at);
                    flow.steps[at]
                        .value()
                        .iter()
                        .for_each(|value| flow.add_needs(value, &mut replay.needed));
                }
            }
        }
        replay
    }

    pub fn around(&mut self, located: &Located, wrapper: impl Fn(TokenStream) -> TokenStream + 'a) {
        self.flow.add_needs(located, &mut self.needed);
        self.additions.push((located.at, Box::new(wrapper)));
    }

    /// Adds a statement that uses `located`.
    pub fn add(&mut self, located: &Located, statement: TokenStream) {
        self.around(located, move |rest| quote!(#statement #rest));
    }

    /// The needed steps on the way to `at`, and then `last`.
    pub fn emit(&self, at: Position, last: TokenStream) -> TokenStream {
        let add_at = |at: Position, rest| {
            self.additions
                .iter()
                .rev()
                .filter(|(place, _)| *place == at)
                .fold(rest, |rest, (_, wrap)| wrap(rest))
        };
        let inner = self.flow.path_to(at).into_iter().rev().fold(last, |rest, at| {
            let (step, rest) = (&self.flow.steps[at], add_at(Some(at), rest));
            // The copy may not use every name, and must not warn where the body does not.
            let names = &step.binds;
            let rest_using_names = quote!(#(let _ = &#names;)* #rest);
            match &step.kind {
                _ if !self.needed.contains(&at) => rest,
                StepKind::Let { pattern, value } => quote!(let #pattern = #value; #rest_using_names),
                StepKind::Match { pattern: syn::Pat::Type(typed), value } => {
                    let (pattern, ty) = (&typed.pat, &typed.ty);
                    quote!(if let #pattern = ::core::convert::identity::<#ty>(#value) { #rest_using_names })
                }
                StepKind::Match { pattern, value } => quote!(if let #pattern = (#value) { #rest_using_names }),
                StepKind::Const(constant) => quote!({ #constant #rest }),
                StepKind::Test { .. } | StepKind::Opaque { .. } => rest,
            }
        });
        add_at(None, inner)
    }
}
