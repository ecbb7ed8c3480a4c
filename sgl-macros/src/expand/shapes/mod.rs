//! Emits the closures that describe a loop to an index: the element's side of its conditions, the
//! asker's side, and what is needed to compare keys, to precombine and to search outward.

mod closures;
mod conditions;
mod operands;

use std::ptr;

use proc_macro2::{Ident, Span, TokenStream};

use super::body::Script;
use super::formula::Inputs;
use super::indexed::Evidence;
use super::loops::Locals;
use super::replay::Replay;
use crate::analyse::{Analysis, Facts, Limit, Metric, Pair, Shape, StepKind, Ties};
use crate::names::{Runtime, list_item};
use crate::tree::{Expr, Name};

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
    /// Of the coordinate, and of the torus that it is on.
    fingerprint: (u64, Option<u64>),
    /// `.a.b`, if it is `element.a.b`.
    field: Option<String>,
}

struct KeyPair<'a> {
    /// Borrowed from its shape, since `key_tests` compares it by address.
    pair: &'a Pair<'a>,
    element: Ident,
    asker: Ident,
    /// `key` or `label`.
    field: Ident,
}

/// A comparison that an index answers by a key or a label, and the value that it needs.
pub(super) struct KeyTest<'a> {
    pub comparison: &'a Expr,
    pub holds: bool,
}

struct NearestKey {
    /// Leads from the loop's accumulators to that of the search.
    item: TokenStream,
    /// A closure that turns its key into a number.
    measure: TokenStream,
    ties: Ties,
}

pub(super) struct Indexing<'a> {
    analysis: &'a Analysis<'a>,
    facts: &'a Facts<'a>,
    script: &'a Script<'a>,
    runtime: &'a Runtime,
    locals: Locals,
    tokens: Vec<Ident>,
    slots: Vec<Slot>,
    /// The asker's points, by fingerprint.
    centers: Vec<(u64, Operand)>,
    keys: Vec<KeyPair<'a>>,
    nearest: Option<NearestKey>,
    has_reach: bool,
    /// The view that an action's loop passes over.
    excluded: Option<&'a Name>,
    formula: Option<Inputs<'a>>,
    element: Replay<'a>,
    probe: Replay<'a>,
    /// Method calls on the finished `Element`, and statements on the `Probe`.
    element_calls: TokenStream,
    probe_calls: TokenStream,
    /// What runs once the closures have given the operands their types.
    ties: TokenStream,
    confirmations: TokenStream,
    pub evidence: Vec<Evidence>,
}

impl<'a> Indexing<'a> {
    pub fn new(analysis: &'a Analysis<'a>, facts: &'a Facts<'a>, script: &'a Script<'a>) -> Self {
        let replay = || Replay::new(&analysis.flow, script.runtime);
        let mut this = Self {
            analysis,
            facts,
            script,
            runtime: script.runtime,
            locals: Locals::new(),
            tokens: Vec::new(),
            slots: Vec::new(),
            centers: Vec::new(),
            keys: Vec::new(),
            nearest: None,
            has_reach: false,
            excluded: None,
            formula: (analysis.formula.as_ref())
                .map(|it| Inputs::new(&analysis.flow, it, script.runtime)),
            element: replay().testing(&analysis.filters),
            probe: replay().testing(&analysis.gates),
            element_calls: TokenStream::new(),
            probe_calls: TokenStream::new(),
            ties: TokenStream::new(),
            confirmations: TokenStream::new(),
            evidence: Evidence::without_types(analysis),
        };
        // The first to come get the three axes, the one ball and the one reach.
        this.nearest = analysis.nearest.as_ref().map(|nearest| NearestKey {
            item: list_item(nearest.accumulator, Span::call_site()),
            measure: this.nearest(nearest),
            ties: nearest.ties,
        });
        let mut shapes: Vec<&Shape<'_>> = analysis.shapes.iter().collect();
        shapes.sort_by_key(|shape| match shape {
            Shape::Near {
                limit: Limit { reach: Some(_), .. },
                ..
            } => 0,
            Shape::Near { measure, .. } if measure.metric != Metric::Largest => 1,
            _ => 2,
        });
        shapes.into_iter().for_each(|shape| this.shape(shape));
        this
    }

    pub fn key_tests(&self) -> Vec<KeyTest<'a>> {
        let is_indexed = |step: usize| match self.analysis.shape_of(step) {
            Some(Shape::Key(pair) | Shape::Label(pair)) => {
                (self.keys.iter()).any(|it| ptr::eq(it.pair, pair))
            }
            _ => false,
        };
        let flow = &self.analysis.flow;
        let test = |at: usize| match flow.steps[at].kind {
            StepKind::Test { condition, holds } if is_indexed(at) => Some(KeyTest {
                comparison: flow.see(condition).expr,
                holds,
            }),
            _ => None,
        };
        (0..flow.steps.len()).filter_map(test).collect()
    }
}
