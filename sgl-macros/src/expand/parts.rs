//! Emits a loop that has been split, as one loop for each part.
//!
//! A part's plan and kernel are made from its slice. The body that runs as written is still all of the
//! user's, with the other parts' sends in code that never runs, so its types and warnings stay the same.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::Path;

use super::body::{Lowering, Purpose, Reached};
use super::loops::Locals;
use super::over_types::{PartOfLoop, facts_of};
use super::sends;
use crate::analyse::{Part, replace_other_sends, split};
use crate::names::{Runtime, list, list_item, local};
use crate::tree::{Expr, Kind, Loop, Send, Sequel, Target};

/// Item `at` of the accumulators in `list`.
fn item(list: &Ident, at: usize) -> TokenStream {
    let item = list_item(at, Span::mixed_site());
    quote!(#list #item)
}

/// Where the accumulator that is number `at` in `whole` comes in `slice`.
fn position_in(slice: &Loop, whole: &Loop, at: usize) -> Option<usize> {
    let wanted = whole.accumulator_variables[at].id;
    (slice.accumulator_variables.iter()).position(|it| it.id == wanted)
}

impl Lowering<'_> {
    /// Like [`Self::over_types`], but in parts if that pays.
    pub(super) fn in_parts(
        &mut self,
        whole: &mut Loop,
        types: &[Path],
        reached: Reached,
    ) -> TokenStream {
        let script = self.script;
        // A loop that runs once has no use for an index.
        let runs_once = script.kind == Kind::LoneScript && whole.depth == 0;
        let parts = (script.purpose == Purpose::Running && !runs_once)
            .then(|| split(whole, &facts_of(whole, script), &script.roles));
        let Some(parts) = parts.flatten() else {
            return self.over_types(whole, None, types, reached);
        };
        let Locals { empty, totals, .. } = Locals::new();
        let (all_empty, first_order) = (local("__sgl_all_empty"), self.outline.next_order());
        let results = Vec::from_iter((0..parts.len()).map(|at| local(&format!("__sgl_part{at}"))));
        let mut code = quote!(let #all_empty = #empty;);
        for (number, part) in parts.iter().enumerate() {
            let mut written = written(whole, part, &all_empty, script.runtime);
            if number + 1 < parts.len() && written.sequel == Sequel::End {
                written.sequel = Sequel::NextLoop;
            }
            let slice = &part.slice;
            let of_loop = PartOfLoop {
                whole,
                slice,
                first_order,
            };
            // Each part declares witnesses of its own.
            let witnessed = self.witnessed.clone();
            let run = self.over_types(&mut written, Some(of_loop), types, reached);
            self.witnessed = witnessed;
            let own =
                (0..whole.accumulators.len()).filter(|&at| position_in(slice, whole, at).is_some());
            let own = list(
                own.map(|at| item(&all_empty, at))
                    .map(|it| quote!(::core::clone::Clone::clone(&#it))),
            );
            let result = &results[number];
            code.extend(quote!(let #result = { let #empty = #own; #run #totals };));
        }
        let combined = list((0..whole.accumulators.len()).map(|at| {
            let shares = (parts.iter().zip(&results)).filter_map(|(part, result)| {
                Some(item(result, position_in(&part.slice, whole, at)?))
            });
            let sum = shares.reduce(|sum, it| quote!(#sum.merged(&#it)));
            sum.unwrap_or_else(|| item(&all_empty, at))
        }));
        quote!(#code let #totals = #combined;)
    }
}

/// `whole` with only the accumulators of `part`. Any other send goes to a copy from `all_empty`, and never runs.
fn written(whole: &Loop, part: &Part, all_empty: &Ident, runtime: &Runtime) -> Loop {
    let mute = |send: &Send| {
        let copy = match &send.target {
            Target::Accumulator(name) => whole.accumulator_named(name).map(|at| {
                let (name, empty) = (&name.ident, item(all_empty, at));
                quote!(let #name = &mut ::core::clone::Clone::clone(&#empty);)
            }),
            _ => None,
        };
        let call = sends::emit(send, runtime);
        Expr::Verbatim(quote!({ if false { #copy #call; } }))
    };
    let mut body = whole.body.clone();
    replace_other_sends(&mut body, part.sends, &mute);
    Loop {
        body,
        ..part.slice.clone()
    }
}
