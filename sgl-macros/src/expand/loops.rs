//! Emits a for-each or an accum-loop.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::Path;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::body::{Lowering, leave_if_waiting};
use super::indexed::Requirement;
use super::{kernel, shapes};
use crate::analyse::{Analysis, Facts, Flow, Role};
use crate::names::{self, generated_at, list, list_item, local};
use crate::parse::Kind;
use crate::syntax::Loop;
use crate::walk::{Name, Walk};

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
            let combinator = accumulator.combinator.runtime_value(declared, runtime);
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
    fn lower_body(&mut self, parts: &mut Loop<'_>, copies: u32) {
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

    fn over_types(
        &mut self,
        parts: &mut Loop<'_>,
        entities: &[Path],
        requirements: &[Requirement],
        is_certain: bool,
        locals: &Locals,
    ) -> TokenStream {
        let (runtime, mut facts) = (self.runtime, Facts::of_block(parts.body));
        facts.defies_copying |= self.defines_macros;
        let is_own = |name: &Ident| {
            parts
                .accumulators
                .iter()
                .any(|accumulator| Name::of(&accumulator.name) == Name::of(name))
        };
        let has_outputs = facts.has_effects || !facts.accumulators.iter().all(is_own);
        let has_accumulators = !(parts.accumulators.is_empty() && facts.accumulators.is_empty());
        // Such a loop's result belongs to one asker, and can be worked out ahead of it.
        let stands_alone = self.kind == Kind::Script
            && self.depth == 0
            && has_accumulators
            && !has_outputs
            && !facts.has_inner_loops;

        let analysis = Analysis::of(
            Flow::of(parts.pattern, parts.body, &facts, &self.scopes),
            &parts.accumulators,
            &facts,
        );
        let obstacle = analysis.obstacle();
        let indexing = self
            .plans
            .then(|| shapes::emit(&analysis, parts, requirements, locals, self))
            .unwrap_or_default();
        let kernel = (stands_alone && self.plans)
            .then(|| kernel::emit(parts, &facts, &indexing, locals, self))
            .flatten();
        let is_replayed = stands_alone && self.searches > 1;
        let is_planned = obstacle.is_none() || kernel.is_some() || is_replayed;
        let (has_kernel, has_locals) = (
            kernel.is_some(),
            kernel.as_ref().is_some_and(|kernel| kernel.has_locals),
        );
        let (indexing, kernel) = (indexing.code, kernel.map(|kernel| kernel.code));
        let (has_filters, has_gates) = (!analysis.filters.is_empty(), !analysis.gates.is_empty());
        let (has_own_torus, has_inner_loops) =
            (shapes::has_own_torus(&analysis), facts.has_inner_loops);
        let obstacle = obstacle.map_or_else(|| quote!(None), |reason| quote!(Some(#reason)));

        let (first_order, count) = (self.order, entities.len() as u32);
        if is_certain
            && is_planned
            && !(has_gates || has_locals || has_inner_loops)
            && self.certain_loops == first_order
        {
            self.certain_loops += count;
        }
        self.order += count;
        self.planned_loops = self
            .planned_loops
            .saturating_add(self.copies.saturating_mul(count * u32::from(is_planned)));
        self.nests |= self.depth > 0;
        let is_shared = self.kind == Kind::LoneScript && self.depth == 0 && !self.has_unshareable;
        self.lower_body(parts, count);

        let Loop {
            keyword,
            label,
            pattern,
            body,
            accumulators,
            ..
        } = parts;
        let body = &body.stmts;
        let Locals {
            empty,
            totals,
            rows,
            row,
            search,
            ..
        } = locals;
        let [cx, world, draws, element, visit, later] = [
            names::CX,
            names::WORLD,
            names::DRAWS,
            "__sgl_element",
            "__sgl_body",
            "__sgl_later",
        ]
        .map(local);
        let names = list(accumulators.iter().map(|accumulator| &accumulator.name));
        let enter = facts
            .needs_draws
            .then(|| quote!(let #draws = #draws.for_entity(&#element);));
        let each_row = quote! {
            #label for #row in #row {
                let #element = #rows.at(#row);
                #enter
                #runtime::Accumulators::visit(#totals, #row);
                let #names = #totals;
                let #pattern = #element;
                #(#body)*
            }
        };
        let (define, borrow, run) = if is_shared {
            (
                quote!(let #visit = #runtime::shared_body),
                quote!(&),
                quote!(#search.run_shared(&#visit, #cx)),
            )
        } else {
            (
                quote!(let mut #visit = #runtime::body),
                quote!(&mut),
                quote!(#search.run(&mut { #visit }, #cx)),
            )
        };
        // With the user's own span, these give the loop's line even inside a `macro_rules!`.
        let place = quote_spanned!(*keyword=> file: ::core::file!(), line: ::core::line!());
        let mut runs = entities.iter().zip(first_order..).map(|(entity, order)| {
            let leave = leave_if_waiting();
            let entity = runtime.checked_by(entity, "is_entity");
            quote! {{
                static __SGL_SITE: #runtime::Site = #runtime::Site {
                    #place,
                    order: #order,
                    is_planned: #is_planned,
                    has_accumulators: #has_accumulators,
                    has_outputs: #has_outputs,
                    has_inner_loops: #has_inner_loops,
                    is_replayed: #is_replayed,
                    has_kernel: #has_kernel,
                    has_locals: #has_locals,
                    has_filters: #has_filters,
                    has_gates: #has_gates,
                    has_own_torus: #has_own_torus,
                    obstacle: ::core::option::Option::#obstacle,
                };
                use #runtime::dispatch::*;
                let #rows = || #world.rows::<#entity>();
                #define(&#empty, |#row, #totals, #cx| { let #rows = #rows(); #each_row });
                let #later = match #runtime::shortcut(&__SGL_SITE, &#empty, #borrow #visit, #cx) {
                    ::core::option::Option::Some(#later) => #later,
                    // A copy, which leaves the original in registers.
                    ::core::option::Option::None => {
                        let (#rows, #empty) = (#rows(), ::core::clone::Clone::clone(&#empty));
                        let mut #search = #runtime::Loop::new(&__SGL_SITE, #rows, &#empty);
                        #indexing
                        #kernel
                        #run
                    }
                };
                #leave
                #later
            }}
        });
        let first = runs.next();
        quote! {
            let mut #totals = #first;
            #(let #later = #runs; #runtime::Accumulators::then(&mut #totals, &#later);)*
        }
    }
}
