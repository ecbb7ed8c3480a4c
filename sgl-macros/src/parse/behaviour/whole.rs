//! Writes a behaviour's body uncut, with each token once. It is type-checked and never run.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Stmt;

use super::flow::{Flow, Head, Kind};
use super::leaves::label;
use super::waits::Length;
use crate::names::{Runtime, generated_at, local};

pub fn emit(flow: &Flow, runtime: &Runtime) -> TokenStream {
    Whole { flow, runtime }.block(0)
}

/// `stmt`, such that another can follow it.
pub fn terminated(stmt: &Stmt) -> TokenStream {
    match stmt {
        Stmt::Expr(_, None)
        | Stmt::Macro(syn::StmtMacro {
            semi_token: None, ..
        }) => quote!(#stmt;),
        _ => quote!(#stmt),
    }
}

/// The first lap of `range`, as an `Option`.
pub fn first_lap(range: &syn::Expr, runtime: &Runtime) -> TokenStream {
    let span = generated_at(syn::spanned::Spanned::span(range));
    let runtime = runtime.at(span);
    quote_spanned!(span=> #runtime::first_lap(#range))
}

struct Whole<'a> {
    flow: &'a Flow,
    runtime: &'a Runtime,
}

impl Whole<'_> {
    fn block(&self, block: usize) -> TokenStream {
        let block = &self.flow.blocks[block];
        let (items, steps) = (&block.items, block.steps.iter());
        let steps = steps.map(|step| self.step(&step.kind));
        quote!({ #(#items)* #(#steps)* })
    }

    fn step(&self, step: &Kind) -> TokenStream {
        let otherwise = |block: &Option<usize>| {
            let block = block.iter().map(|&block| self.block(block));
            quote!(#(else #block)*)
        };
        match step {
            Kind::Plain(stmt) => terminated(stmt),
            Kind::Let(binding) => {
                let syn::Local {
                    attrs, pat, init, ..
                } = &binding.local;
                let value = init.iter().map(|init| match binding.value {
                    Some(block) => self.block(block),
                    None => quote::ToTokens::to_token_stream(&init.expr),
                });
                let otherwise = otherwise(&binding.otherwise);
                quote!(#(#attrs)* let #pat #(= #value)* #otherwise;)
            }
            Kind::Value(value, _) => quote!(#value),
            Kind::Wait(wait) => match &wait.length {
                Length::Runs(count) => quote!(let _: ::core::primitive::u32 = #count;),
                Length::Until(condition) => quote!(let _: ::core::primitive::bool = #condition;),
            },
            Kind::Block(block) => self.block(*block),
            Kind::If {
                condition,
                then,
                otherwise: other,
            } => {
                let (then, otherwise) = (self.block(*then), otherwise(other));
                quote!(if #condition #then #otherwise)
            }
            Kind::Match { value, arms } => {
                let arms = arms.iter().map(|arm| {
                    let (attributes, pattern, body) =
                        (&arm.attributes, &arm.pattern, self.block(arm.body));
                    quote!(#(#attributes)* #pattern => #body)
                });
                quote!(match #value { #(#arms)* })
            }
            Kind::Loop(number) => {
                let inner = &self.flow.loops[*number];
                let (label, body) = (label(*number, inner.keyword), self.block(inner.body));
                match &inner.head {
                    Head::Once | Head::Forever(_) => quote!(#label: loop #body),
                    Head::While(condition, _) => quote!(#label: while #condition #body),
                    Head::For(pattern, range) => {
                        let (lap, first) = (local("__sgl_lap"), first_lap(range, self.runtime));
                        quote!(#label: while let ::core::option::Option::Some(#lap) = #first { let #pattern = #lap.0; #body })
                    }
                }
            }
        }
    }
}
