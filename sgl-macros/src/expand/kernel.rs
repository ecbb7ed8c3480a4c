//! Emits a second copy of an accum-loop's body that reads only copies, and so can run in lanes.

use proc_macro2::TokenStream;
use quote::quote;

use super::body::Script;
use super::copies::{Copier, Fields, Source};
use super::loops::{Locals, accumulator_names};
use super::shapes::Indexing;
use super::site::KernelInputs;
use crate::analyse::{Analysis, Fact, Facts};
use crate::names::{self, list, local};

pub(super) struct Kernel {
    pub code: TokenStream,
    pub inputs: KernelInputs,
}

pub(super) fn emit(
    analysis: &Analysis<'_>,
    facts: &Facts<'_>,
    indexing: Option<&Indexing<'_>>,
    script: &Script<'_>,
) -> Option<Kernel> {
    let (source, runtime, locals) = (analysis.flow.source, script.runtime, Locals::new());
    let fits = source
        .accumulators
        .iter()
        .all(|it| it.combinator.fits_lanes());
    let misfits = [
        Fact::Loops,
        Fact::Draws,
        Fact::DefiesCopying,
        Fact::StandardMacros,
        Fact::OpaqueMacros,
    ];
    if !fits || facts.has_any(&misfits) {
        return None;
    }
    let mut copier = Copier::new(analysis, script);
    let body = copier.closure_body(Fields::Copied, |copier| copier.statements(&source.body));
    let probe = copier.closure_body(Fields::InPlace, |copier| match indexing {
        Some(indexing) => indexing.probe_body(copier),
        None => quote!(::core::option::Option::None),
    });
    let comparison = copier.closure_body(Fields::InPlace, |copier| {
        let comparison = indexing.and_then(|it| it.comparison_with_asker(copier));
        comparison.unwrap_or_else(|| quote!(::core::default::Default::default()))
    });
    let threshold = indexing.and_then(Indexing::threshold);
    let threshold = threshold.unwrap_or_else(|| quote!(::core::primitive::f64::INFINITY));
    let copies = copier.finish()?;

    let Locals {
        empty,
        totals,
        row,
        other,
        search,
        ..
    } = &locals;
    let [askers, kernel, world] = ["__sgl_askers", "__sgl_kernel", names::WORLD].map(local);
    let [of_asker, of_element, of_locals, of_constants] = Source::ALL.map(|it| copies.of(it));
    let inputs = match of_locals.len() {
        0 => KernelInputs::Fields,
        _ => KernelInputs::FieldsAndLocals,
    };
    let of_locals = list(
        of_locals
            .iter()
            .map(|it| quote!((&&#runtime::Capture(&#it)).__sgl_local())),
    );
    let of_constants = list(
        of_constants
            .iter()
            .map(|it| quote!((&&#runtime::Capture(&#it)).__sgl_constant())),
    );
    let sources = Source::ALL.map(Source::parameter);
    let ([.., own, shared], inline) = (&sources, names::inline());
    let (names, sends) = (accumulator_names(source), facts.accumulators.len() as u32);
    let (asker, u32, orders) = (
        &script.asker,
        quote!(::core::primitive::u32),
        &copies.orders,
    );
    let wrappers = &copies.wrappers;
    let enter = quote!(let #asker = #askers.at(#row););
    let enter_element = locals.enter(source, row);
    let code = quote! {
        let #askers = #world.rows_like(&#asker);
        #(#wrappers)*
        #(let #orders = #runtime::Operand::NEW;)*
        let #kernel = #runtime::Kernel::new(
            &#empty,
            (
                move |#row: #u32| { #enter (#(#of_asker,)* (),) },
                move |#row: #u32| { #enter_element (#(#of_element,)* (),) },
            ),
            (#of_locals, #of_constants),
            #sends,
            #inline
            |#(#sources,)* #totals| { let #names = #totals; #body },
            (
                #inline
                move |#row, #own, #shared| { #enter #probe },
                move |#row, #own, #shared, #other| { #enter #comparison },
                move |#totals| #threshold,
            ),
        );
        #(#orders.confirm((&&#orders).__sgl_plain());)*
        if true #(&& #orders.is_confirmed())* {
            #search.lanes(&#kernel, #askers);
        }
    };
    Some(Kernel { code, inputs })
}
