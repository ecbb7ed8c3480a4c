//! Emits the closures that describe a loop to an index: the element's side of its conditions, the
//! asker's side, and what is needed to compare keys, to precombine and to search outward.

mod closures;
mod conditions;
mod operands;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::body::Lowering;
use super::indexed::{Evidence, Requirement};
use super::loops::Locals;
use super::replay::Replay;
use crate::analyse::{Analysis, Limit, Metric, Pair, Shape};
use crate::names::{Runtime, list_item};
use crate::syntax::Loop;

#[derive(Default)]
pub(super) struct Indexing {
    /// Defines the closures, and hands them to the runtime's `Loop`.
    pub code: TokenStream,
    /// See the runtime's `Site`.
    pub fields: Option<String>,
    /// The bodies of those that a kernel needs its own copies of.
    pub probe: Option<TokenStream>,
    pub comparison: Option<TokenStream>,
    pub bar: Option<TokenStream>,
}

/// An expression that is read through a runtime `Operand`.
#[derive(Clone)]
struct Operand {
    token: Ident,
    /// The local that holds what was read.
    value: Ident,
}

/// One of the element's coordinates.
struct Slot {
    operand: Operand,
    fingerprint: (u64, Option<u64>),
    /// `.a.b`, if it is `element.a.b`.
    field: Option<String>,
}

struct KeyPair<'a> {
    pair: &'a Pair,
    element: Ident,
    asker: Ident,
    /// `key` or `label`.
    field: Ident,
}

struct Emitter<'a> {
    analysis: &'a Analysis<'a>,
    runtime: &'a Runtime,
    locals: &'a Locals,
    asker: &'a Ident,
    tokens: Vec<Ident>,
    slots: Vec<Slot>,
    /// The asker's points, by fingerprint.
    centers: Vec<(u64, Operand)>,
    keys: Vec<KeyPair<'a>>,
    has_reach: bool,
    element: Replay<'a>,
    probe: Replay<'a>,
    /// Method calls on the finished `Element`, and statements on the `Probe`.
    element_calls: TokenStream,
    probe_calls: TokenStream,
    /// What runs once the closures have given the operands their types.
    ties: TokenStream,
    confirmations: TokenStream,
    evidence: Vec<Evidence>,
}

pub(super) fn emit(
    analysis: &Analysis<'_>,
    parts: &Loop<'_>,
    requirements: &[Requirement],
    locals: &Locals,
    lowering: &Lowering<'_>,
) -> Indexing {
    let runtime = lowering.runtime;
    if let Some(obstacle) = analysis.obstacle() {
        let refusals = requirements
            .iter()
            .map(|requirement| requirement.refuse(obstacle));
        return Indexing {
            code: refusals.collect(),
            ..Indexing::default()
        };
    }
    let mut emitter = Emitter {
        analysis,
        runtime,
        locals,
        asker: lowering.asker,
        tokens: Vec::new(),
        slots: Vec::new(),
        centers: Vec::new(),
        keys: Vec::new(),
        has_reach: false,
        element: Replay::testing(&analysis.flow, &analysis.filters),
        probe: Replay::testing(&analysis.flow, &analysis.gates),
        element_calls: TokenStream::new(),
        probe_calls: TokenStream::new(),
        ties: TokenStream::new(),
        confirmations: TokenStream::new(),
        evidence: Evidence::without_types(analysis),
    };
    // The first to come get the three axes, the one ball and the one reach.
    let nearest = analysis.nearest.as_ref().map(|nearest| {
        (
            list_item(nearest.accumulator, Span::call_site()),
            emitter.nearest(&nearest.measure),
        )
    });
    let mut shapes: Vec<&Shape> = analysis.shapes.iter().collect();
    shapes.sort_by_key(|shape| match shape {
        Shape::Near {
            limit: Limit { reach: Some(_), .. },
            ..
        } => 0,
        Shape::Near { measure, .. } if measure.metric != Metric::Largest => 1,
        _ => 2,
    });
    shapes.into_iter().for_each(|shape| emitter.shape(shape));

    let totals = &locals.totals;
    let (probe, comparison) = (emitter.probe_body(), emitter.comparison_with_asker(parts));
    let searching = nearest
        .as_ref()
        .map(|(item, measure)| emitter.searching(item, measure));
    let closures = [
        Some(emitter.sides(parts, &probe)),
        comparison
            .as_ref()
            .map(|body| emitter.key_comparisons(parts, body)),
        Some(emitter.contributions(parts)),
        searching,
    ];
    let checks = requirements
        .iter()
        .map(|requirement| requirement.check(&emitter.evidence, runtime));
    let Emitter {
        tokens,
        ties,
        confirmations,
        ..
    } = &emitter;
    let code = quote! {
        #(let #tokens = #runtime::Operand::NEW;)*
        #(#closures)*
        #ties
        #confirmations
        #(#checks)*
    };
    Indexing {
        code,
        fields: emitter.fields(),
        probe: Some(probe),
        comparison,
        bar: nearest.map(|(item, measure)| quote!(#runtime::threshold(#totals #item, #measure))),
    }
}
