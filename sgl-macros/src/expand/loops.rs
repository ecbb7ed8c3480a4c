//! Emits a for-each or an accum-loop.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::body::{Lowering, Reached, leave_if_waiting};
use crate::analyse::{Fact, Facts};
use crate::names::{self, Runtime, generated_at, list, list_item, local};
use crate::tree::{Accumulator, Expr, Loop, Meaning, Source};

/// The locals of a loop's generated code.
pub(super) struct Locals {
    /// The accumulators with nothing sent, and as they stand.
    pub empty: Ident,
    pub totals: Ident,
    /// Gives `rows` from the world.
    pub find_rows: Ident,
    /// The entities of the type at hand, and one of them.
    pub rows: Ident,
    pub row: Ident,
    /// The row that a key is compared with.
    pub other: Ident,
    /// The runtime's `Loop`.
    pub search: Ident,
}

impl Locals {
    pub fn new() -> Self {
        let [empty, totals, rows, row, other, search] =
            ["empty", "totals", "rows", "row", "other", "loop"]
                .map(|name| local(&format!("__sgl_{name}")));
        Self {
            empty,
            totals,
            find_rows: local("__sgl_find_rows"),
            rows,
            row,
            other,
            search,
        }
    }

    /// Binds the loop's pattern to the element in `row`.
    pub fn enter(&self, source: &Loop, row: &Ident) -> TokenStream {
        let (rows, pattern) = (&self.rows, &source.pattern);
        let names = pattern.idents().chain(&pattern.doubtful);
        quote!(let #pattern = #rows.at(#row); #(let _ = &#names;)*)
    }
}

/// A pattern that binds the accumulators of `source` to their names.
pub(super) fn accumulator_names(source: &Loop) -> TokenStream {
    list(source.accumulators.iter().map(|it| &it.name))
}

/// `count` is a ranking's `k`, and whom it holds for.
fn start(accumulator: &Accumulator, count: Option<TokenStream>, runtime: &Runtime) -> TokenStream {
    let Accumulator { ty, combinator, .. } = accumulator;
    let span = generated_at(combinator.name.span());
    let value = combinator.accumulator_value(ty.as_ref(), count, runtime);
    let declared = match ty {
        Some(ty) => combinator.checked_result(ty, runtime),
        None => quote!(_),
    };
    let runtime = runtime.at(span);
    quote_spanned!(span=> #runtime::accumulator::<#declared, _>(#value))
}

impl Lowering<'_> {
    /// As statements, since an accum-loop may leave its names in scope.
    pub(super) fn lower_loop(&mut self, source: &mut Loop, reached: Reached) -> TokenStream {
        let Locals { empty, totals, .. } = Locals::new();
        let run = match source.source.clone() {
            Source::Entities(types) if source.attributes.is_empty() => {
                self.in_parts(source, &types, reached)
            }
            // A `cfg` may turn it off.
            Source::Entities(types) => self.in_parts(source, &types, Reached::Maybe),
            Source::Collection(collection) => self.over_collection(source, collection),
        };
        let counts = source.counts.iter_mut();
        let counts: Vec<_> = counts
            .map(|it| Some(self.ranking_count(it.as_mut()?)))
            .collect();
        let Loop {
            attributes,
            accumulators,
            second,
            ..
        } = source;
        if accumulators.is_empty() {
            return quote!(#(#attributes)* { let #empty = (); #run });
        }
        let starts = accumulators.iter().zip(counts);
        let starts = list(starts.map(|(it, count)| start(it, count, self.script.runtime)));
        let names = accumulators.iter().map(|accumulator| &accumulator.name);
        let results = names.clone().enumerate().map(|(at, name)| {
            let span = generated_at(name.span());
            let (item, text) = (list_item(at, span), name.unraw().to_string());
            quote_spanned!(span=> #totals #item.finish(#text))
        });
        let combined = quote!(let (#(#names,)*) = { let #empty = #starts; #run (#(#results,)*) });
        let Some(second) = second else {
            // Ends in a block, so that a semicolon may follow or not.
            return quote!(#(#attributes)* #combined; {});
        };
        self.block(second);
        let second = second.contents();
        quote!(#(#attributes)* { #combined; #second })
    }

    /// Values can be precombined for all askers only if all of them keep as many.
    fn ranking_count(&mut self, count: &mut Expr) -> TokenStream {
        let runtime = self.script.runtime;
        let scope = if self.script.roles.is_shared(count) {
            quote!(EveryAsker)
        } else {
            quote!(EachAsker)
        };
        self.expr(count);
        let count = count.as_tail();
        quote!({ #count }, #runtime::#scope)
    }

    /// Lowers the body, of which there will be `copies`, and returns its statements.
    pub(super) fn lower_body(&mut self, source: &mut Loop, copies: u32) -> TokenStream {
        let outer_copies = self.copies;
        self.copies = outer_copies.saturating_mul(copies);
        self.block(&mut source.body);
        self.copies = outer_copies;
        source.body.contents()
    }

    fn over_collection(&mut self, source: &mut Loop, mut collection: Expr) -> TokenStream {
        let facts = Facts::of_block(&source.body);
        let (draws_inside, searches) = (facts.has(Fact::Draws), facts.has(Fact::Searches));
        self.expr(&mut collection);
        let body = self.lower_body(source, 1);
        let (Locals { empty, totals, .. }, runtime) = (Locals::new(), self.script.runtime);
        let [cx, draws, items, position] =
            [names::CX, names::DRAWS, "__sgl_items", "__sgl_position"].map(local);
        let (label, pattern, names) = (&source.label, &source.pattern, accumulator_names(source));
        let enter = draws_inside.then(|| quote!(let #draws = #draws.for_position(#position);));
        let mut run = quote! {
            #label for (#position, #items) in ::core::iter::Iterator::enumerate(#items) {
                #enter
                let #names = &mut #totals;
                let #pattern = #items;
                #body
            }
        };
        if searches {
            let leave = leave_if_waiting();
            run = quote!(#cx.repeating(::core::iter::Iterator::size_hint(&#items).0, |#cx| #run); #leave);
        }
        let span = generated_at(collection.span());
        let (located, given) = (runtime.at(span), names::local_at("__sgl_items", span));
        let walk = quote_spanned!(span=> (&&#located::Collection::of(&#given)).__sgl_walk(#given));
        let collection = constant_or_type(&collection, runtime).unwrap_or(quote!(#collection));
        quote! {
            let mut #totals = #empty;
            match #collection {
                #items => {
                    let #items = { use #runtime::dispatch::*; #walk };
                    #run
                }
            }
        }
    }
}

/// For a name in capitals: that constant, or a value that explains the mistake if it is a type.
fn constant_or_type(collection: &Expr, runtime: &Runtime) -> Option<TokenStream> {
    let name = collection
        .as_name()
        .filter(|it| matches!(it.meaning, Meaning::Item))?;
    let (ident, alias) = (
        &name.ident,
        names::local_at("__SGL_SOURCE", name.ident.span()),
    );
    let is_capitals = !ident.to_string().contains(char::is_lowercase);
    // The import only hides the outer constant if it finds a value.
    (is_capitals && !name.follows_macro && !crate::editor::is_asking()).then(|| {
        quote!({
            const #alias: #runtime::TypeInCapitals = #runtime::TypeInCapitals;
            { use #ident as #alias; #alias }
        })
    })
}
