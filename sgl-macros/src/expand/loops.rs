//! Emits a for-each or an accum-loop.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::body::{Lowering, leave_if_waiting};
use super::indexed::Requirement;
use crate::analyse::{Facts, Role};
use crate::names::{self, generated_at, list, list_item, local};
use crate::scopes::names_bound_by;
use crate::syntax::Loop;
use crate::walk::Walk;

/// The locals of a loop's generated code.
pub(super) struct Locals {
    /// The accumulators with nothing sent, and as they stand.
    pub empty: Ident,
    pub totals: Ident,
    /// The entities of the type at hand, and one of them.
    pub rows: Ident,
    pub row: Ident,
    /// The row that a key is compared with.
    pub other: Ident,
    /// The runtime's `Loop`.
    pub search: Ident,
}

impl Locals {
    fn new() -> Self {
        let [empty, totals, rows, row, other, search] =
            ["empty", "totals", "rows", "row", "other", "loop"]
                .map(|name| local(&format!("__sgl_{name}")));
        Self {
            empty,
            totals,
            rows,
            row,
            other,
            search,
        }
    }

    /// Binds the loop's pattern to the element in `row`.
    pub fn enter(&self, parts: &Loop<'_>, row: &Ident) -> TokenStream {
        let (rows, pattern, names) = (&self.rows, &*parts.pattern, names_bound_by(parts.pattern));
        quote!(let #pattern = #rows.at(#row); #(let _ = &#names;)*)
    }
}

impl Lowering<'_> {
    /// As statements, since an accum-loop may leave its names in scope.
    pub(super) fn lower_loop(&mut self, mut parts: Loop<'_>) -> TokenStream {
        let (locals, runtime) = (Locals::new(), self.runtime);
        let requirements: Vec<_> = parts
            .attributes
            .extract_if(.., |attribute| attribute.path().is_ident("indexed"))
            .filter_map(|attribute| Requirement::parse(&attribute).ok())
            .collect();
        let is_certain = std::mem::take(&mut self.is_certain) && parts.attributes.is_empty();
        let run = match parts.entities() {
            Some(entities) => {
                self.over_types(&mut parts, &entities, &requirements, is_certain, &locals)
            }
            None => self.over_collection(&mut parts, &locals),
        };
        let Loop {
            attributes,
            accumulators,
            second,
            ..
        } = parts;
        let Locals { empty, totals, .. } = &locals;
        let starts = list(accumulators.iter().map(|accumulator| {
            let (declared, span) = (
                accumulator.ty.as_ref(),
                generated_at(accumulator.combinator.name.span()),
            );
            let combinator = accumulator.combinator.accumulator_value(declared, runtime);
            let declared = declared.map_or_else(
                || quote!(_),
                |ty| accumulator.combinator.checked_result(ty, runtime),
            );
            let runtime = runtime.at(span);
            quote_spanned!(span=> #runtime::accumulator::<#declared, _>(#combinator))
        }));
        if accumulators.is_empty() {
            return quote!(#(#attributes)* { let #empty = (); #run });
        }
        let names = accumulators.iter().map(|accumulator| &accumulator.name);
        let results = names.clone().enumerate().map(|(at, name)| {
            let span = generated_at(name.span());
            let (item, text) = (list_item(at, span), name.unraw().to_string());
            quote_spanned!(span=> #totals #item.finish(#text))
        });
        let combined = quote!(let (#(#names,)*) = { let #empty = #starts; #run (#(#results,)*) });
        let Some(second) = second else {
            self.bind_results(&accumulators);
            // Ends in a block, so that a semicolon may follow or not.
            return quote!(#(#attributes)* #combined; {});
        };
        self.scoped(|this| {
            this.bind_results(&accumulators);
            this.block(second);
        });
        let second = &second.stmts;
        quote!(#(#attributes)* { #combined; #(#second)* })
    }

    /// Lowers the body, of which there will be `copies`.
    pub(super) fn lower_body(&mut self, parts: &mut Loop<'_>, copies: u32) {
        let outer_copies = self.copies;
        (self.depth, self.copies) = (self.depth + 1, outer_copies.saturating_mul(copies));
        self.scoped(|this| {
            this.bind_accumulators(&parts.accumulators);
            this.bind_pattern(parts.pattern, &Role::Varying);
            this.block(parts.body);
        });
        (self.depth, self.copies) = (self.depth - 1, outer_copies);
    }

    fn over_collection(&mut self, parts: &mut Loop<'_>, locals: &Locals) -> TokenStream {
        let facts = Facts::of_block(parts.body);
        self.expr(parts.source);
        self.lower_body(parts, 1);
        let Loop {
            label,
            pattern,
            source,
            body,
            accumulators,
            ..
        } = parts;
        let body = &body.stmts;
        let (Locals { empty, totals, .. }, runtime) = (locals, self.runtime);
        let [cx, draws, items, position] =
            [names::CX, names::DRAWS, "__sgl_items", "__sgl_position"].map(local);
        let names = list(accumulators.iter().map(|accumulator| &accumulator.name));
        let enter = facts
            .needs_draws
            .then(|| quote!(let #draws = #draws.for_position(#position);));
        let mut run = quote! {
            #label for (#position, #items) in ::core::iter::Iterator::enumerate(#items) {
                #enter
                let #names = &mut #totals;
                let #pattern = #items;
                #(#body)*
            }
        };
        if facts.has_inner_loops {
            let leave = leave_if_waiting();
            run = quote!(#cx.repeating(::core::iter::Iterator::size_hint(&#items).0, |#cx| #run); #leave);
        }
        let span = generated_at(source.span());
        let (located, given) = (runtime.at(span), names::local_at("__sgl_items", span));
        let walk = quote_spanned!(span=> (&&#located::Collection::of(&#given)).__sgl_walk(#given));
        quote! {
            let mut #totals = #empty;
            match #source {
                #items => {
                    let #items = { use #runtime::dispatch::*; #walk };
                    #run
                }
            }
        }
    }
}
