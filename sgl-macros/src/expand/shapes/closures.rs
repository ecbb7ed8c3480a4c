//! Wraps the replayed parts of a loop's body in the closures that the runtime takes.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Emitter, KeyPair};
use crate::analyse::{Contribution, Located};
use crate::expand::body::accumulator_send;
use crate::expand::loops::Locals;
use crate::expand::replay::Replay;
use crate::names::{inline, list, local};
use crate::syntax::Loop;

/// Which side of a key is held while it is compared with the element in `Locals::other`.
type Held<'a> = for<'k> fn(&'k KeyPair<'a>) -> (&'k Located, &'k Ident);

impl<'a> Emitter<'a> {
    /// The body of a closure that gives the asker's `Probe`.
    pub(super) fn probe_body(&self) -> TokenStream {
        let (runtime, calls, option) = (
            self.runtime,
            &self.probe_calls,
            quote!(::core::option::Option),
        );
        let [probe, slots] = ["__sgl_probe", "__sgl_slots"].map(local);
        let tokens = self.slots.iter().map(|slot| &slot.operand.token);
        let ask = self.probe.emit(
            self.analysis.path,
            quote! {
                let #slots: &[#runtime::Kind] = &[#(#tokens.kind()),*];
                let mut #probe = #runtime::Probe::NEW;
                #calls
                return #option::Some(#probe);
            },
        );
        // Under an `if`, so that the compiler never calls the `None` unreachable.
        quote!(if true { #ask } #option::None)
    }

    pub(super) fn sides(&self, parts: &Loop<'_>, probe_body: &TokenStream) -> TokenStream {
        let (runtime, calls, option) = (
            self.runtime,
            &self.element_calls,
            quote!(::core::option::Option),
        );
        let Locals { row, search, .. } = self.locals;
        let [element, probe, gate] = ["__sgl_element", "__sgl_probe", "__sgl_gate"].map(local);
        let values = self.slots.iter().map(|slot| &slot.operand.value);
        let describe = self.element.emit(
            self.analysis.path,
            quote!(return #option::Some(#runtime::Element::new([#(#values),*]) #calls);),
        );
        let (enter, inline) = (self.locals.enter(parts, row), inline());
        let gate = (!self.analysis.gates.is_empty())
            .then(|| quote!(let #gate = || #probe().is_some(); #search.gate(&#gate);));
        quote! {
            let #element = #runtime::element(#inline |#row| { #enter if true { #describe } #option::None });
            let #probe = #runtime::probe(#inline || { #probe_body });
            #search.shapes(&#element, &#probe);
            #gate
        }
    }

    /// The body of a closure that holds one side's keys, and compares the other element's with them.
    fn comparison(&self, parts: &Loop<'_>, held_side: Held<'a>) -> TokenStream {
        let (flow, path, runtime) = (&self.analysis.flow, self.analysis.path, self.runtime);
        let result = local("__sgl_match");
        let (mut holding, mut comparing) = (Replay::new(flow), Replay::new(flow));
        for (number, key) in self.keys.iter().enumerate() {
            let KeyPair {
                pair,
                element,
                field,
                ..
            } = key;
            let ((located, token), held) = (held_side(key), local(&format!("__sgl_held{number}")));
            let (held_expr, expr) = (located.expr.clone(), &pair.element.expr);
            comparing.add(
                &pair.element,
                quote!(#result.#field &= #element.equals(&(#expr), #token, #held);),
            );
            holding.around(
                located,
                move |rest| quote!(match &(#held_expr) { #held => { #rest } }),
            );
        }
        let (enter, comparing) = (
            self.locals.enter(parts, &self.locals.other),
            comparing.emit(path, TokenStream::new()),
        );
        let both = holding.emit(path, quote!(#enter #comparing));
        quote!(let mut #result = #runtime::KeyMatch { key: true, label: true }; { #both } #result)
    }

    /// `None` without keys.
    pub(super) fn comparison_with_asker(&self, parts: &Loop<'_>) -> Option<TokenStream> {
        (!self.keys.is_empty()).then(|| self.comparison(parts, |key| (&key.pair.asker, &key.asker)))
    }

    pub(super) fn key_comparisons(
        &self,
        parts: &Loop<'_>,
        asker_body: &TokenStream,
    ) -> TokenStream {
        let Locals {
            row, other, search, ..
        } = self.locals;
        let [between, with_asker] = ["__sgl_between", "__sgl_with_asker"].map(local);
        let elements = self.comparison(parts, |key| (&key.pair.element, &key.element));
        let enter = self.locals.enter(parts, row);
        quote! {
            let #between = |#row, #other| { #enter #elements };
            let #with_asker = |#other| { #asker_body };
            #search.keys(&#between, &#with_asker);
        }
    }

    /// `item` leads to the accumulator of a nearest search, and `measure` makes its key a number.
    pub(super) fn searching(&self, item: &TokenStream, measure: &TokenStream) -> TokenStream {
        let (runtime, closure) = (self.runtime, local("__sgl_searching"));
        let Locals {
            empty,
            totals,
            search,
            ..
        } = self.locals;
        quote! {
            let #closure = #runtime::nearest_state(&#empty, |#totals| #totals #item.nearest_state(#measure));
            #search.nearest(&#closure);
        }
    }

    pub(super) fn contributions(&self, parts: &Loop<'_>) -> TokenStream {
        let Some(contributions) = &self.analysis.contributions else {
            return TokenStream::new();
        };
        let (
            runtime,
            Locals {
                empty,
                totals,
                row,
                search,
                ..
            },
        ) = (self.runtime, self.locals);
        let sends = contributions.iter().map(
            |Contribution {
                 send,
                 at,
                 conditions,
             }| {
                let mut replay = Replay::testing(&self.analysis.flow, conditions);
                send.clone().operands().for_each(|operand| {
                    replay.add(
                        &Located {
                            expr: operand.clone(),
                            at: *at,
                        },
                        TokenStream::new(),
                    )
                });
                let send = accumulator_send(send, runtime);
                replay.emit(*at, quote!(#send;))
            },
        );
        let names: Vec<_> = parts
            .accumulators
            .iter()
            .map(|accumulator| &accumulator.name)
            .collect();
        let (enter, pattern, closure) = (
            self.locals.enter(parts, row),
            list(&names),
            local("__sgl_contribute"),
        );
        quote! {
            let #closure = #runtime::contribution(&#empty, |#row, #totals| {
                let #pattern = #totals;
                #(let _ = &#names;)*
                #enter
                #({ #sends })*
            });
            #search.contributions(&#closure);
        }
    }
}
