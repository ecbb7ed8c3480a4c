//! Emits a loop over one or more entity types.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Path;

use super::body::{Lowering, leave_if_waiting};
use super::indexed::Requirement;
use super::loops::Locals;
use super::site::Site;
use super::{kernel, shapes};
use crate::analyse::{Analysis, Facts, Flow};
use crate::names::{self, list, local};
use crate::parse::Kind;
use crate::syntax::Loop;

impl Lowering<'_> {
    /// `is_certain` says whether every asker gets to the loop.
    pub(super) fn over_types(
        &mut self,
        parts: &mut Loop<'_>,
        entities: &[Path],
        requirements: &[Requirement],
        is_certain: bool,
        locals: &Locals,
    ) -> TokenStream {
        let (site, closures) = self.examine(parts, requirements, locals);
        let (first_order, count) = (self.order, entities.len() as u32);
        if is_certain && site.needs_no_survey() && self.certain_loops == first_order {
            self.certain_loops += count;
        }
        self.order += count;
        if site.is_planned() {
            self.planned_loops = self
                .planned_loops
                .saturating_add(self.copies.saturating_mul(count));
        }
        self.nests |= self.depth > 0;
        let is_shared = self.kind == Kind::LoneScript && self.depth == 0 && !self.has_unshareable;
        self.lower_body(parts, count);

        let (
            runtime,
            Locals {
                empty,
                totals,
                rows,
                row,
                search,
                ..
            },
        ) = (self.runtime, locals);
        let [cx, world, visit, later] =
            [names::CX, names::WORLD, "__sgl_body", "__sgl_later"].map(local);
        let each_row = self.each_row(parts, &site, locals);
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

        let mut runs = entities.iter().zip(first_order..).map(|(entity, order)| {
            let (leave, site) = (leave_if_waiting(), site.emit(parts.keyword, order, runtime));
            let entity = runtime.checked_by(entity, "is_entity");
            quote! {{
                static __SGL_SITE: #runtime::Site = #site;
                use #runtime::dispatch::*;
                let #rows = || #world.rows::<#entity>();
                #define(&#empty, |#row, #totals, #cx| { let #rows = #rows(); #each_row });
                let #later = match #runtime::shortcut(&__SGL_SITE, &#empty, #borrow #visit, #cx) {
                    ::core::option::Option::Some(#later) => #later,
                    // A copy, which leaves the original in registers.
                    ::core::option::Option::None => {
                        let (#rows, #empty) = (#rows(), ::core::clone::Clone::clone(&#empty));
                        let mut #search = #runtime::Loop::new(&__SGL_SITE, #rows, &#empty);
                        #closures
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

    /// What the loop is like, and the code that hands its closures to the runtime.
    fn examine(
        &self,
        parts: &Loop<'_>,
        requirements: &[Requirement],
        locals: &Locals,
    ) -> (Site, TokenStream) {
        let mut facts = Facts::of_block(parts.body);
        facts.defies_copying |= self.defines_macros;
        let flow = Flow::of(parts.pattern, parts.body, &facts, &self.scopes);
        let analysis = Analysis::of(flow, &parts.accumulators, &facts);
        let mut site = Site::new(parts, &facts, &analysis);
        // Such a loop's result belongs to one asker, and can be worked out ahead of it.
        let stands_alone = self.kind == Kind::Script && self.depth == 0 && site.only_accumulates();
        site.is_replayed = stands_alone && self.searches > 1;
        if !self.plans {
            return (site, TokenStream::new());
        }
        let mut indexing = shapes::emit(&analysis, parts, requirements, locals, self);
        site.note_reads(parts, &facts);
        site.fields = indexing.fields.take();
        if stands_alone && let Some(kernel) = kernel::emit(parts, &facts, &indexing, locals, self) {
            (site.has_kernel, site.has_locals) = (true, kernel.has_locals);
            indexing.code.extend(kernel.code);
        }
        (site, indexing.code)
    }

    /// The user's loop, over the rows that the runtime gives it.
    fn each_row(&self, parts: &Loop<'_>, site: &Site, locals: &Locals) -> TokenStream {
        let Loop {
            label,
            pattern,
            body,
            accumulators,
            ..
        } = parts;
        let (
            runtime,
            body,
            Locals {
                totals, rows, row, ..
            },
        ) = (self.runtime, &body.stmts, locals);
        let [draws, element] = [names::DRAWS, "__sgl_element"].map(local);
        let names = list(accumulators.iter().map(|accumulator| &accumulator.name));
        let enter = site
            .needs_draws
            .then(|| quote!(let #draws = #draws.for_entity(&#element);));
        quote! {
            #label for #row in #row {
                let #element = #rows.at(#row);
                #enter
                #runtime::Accumulators::visit(#totals, #row);
                let #names = #totals;
                let #pattern = #element;
                #(#body)*
            }
        }
    }
}
