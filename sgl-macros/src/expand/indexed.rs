//! `#[indexed]`: makes it a compile error if a loop could only scan, or could not run in lanes.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::kernel::Kernel;
use super::shapes::Indexing;
use crate::analyse::{Analysis, Fact, Facts, Metric, Shape, hides_macros};
use crate::errors::Hole;
use crate::names::{Runtime, generated_at};
use crate::tree::{Demand, Requirement, ShapeKind};

pub(super) fn kind_of(shape: &Shape<'_>) -> Option<ShapeKind> {
    Some(match shape {
        Shape::NotSelf => return None,
        Shape::NotArgument(_) | Shape::Key(_) | Shape::Label(_) => ShapeKind::Key,
        Shape::Near { measure, .. } if measure.metric != Metric::Largest => ShapeKind::Ball,
        Shape::Bound(..) | Shape::Within(_) | Shape::Near { .. } => ShapeKind::Range,
    })
}

fn advice(kind: ShapeKind) -> &'static str {
    match kind {
        ShapeKind::Key => "guard all of its outputs with a condition like `u.cell == self.cell`",
        ShapeKind::Range => {
            "guard all of its outputs with a condition like `(u.x - self.x).abs() <= r`"
        }
        ShapeKind::Ball => {
            "guard all of its outputs with a condition like `self.pos.distance(u.pos) < r`"
        }
        ShapeKind::Nearest => {
            "make its only output a send of `self.pos.distance(u.pos)` to `min`, or a send by it to `argmin` or `smallest(k)`"
        }
    }
}

/// A way to index a loop, if the types of all these operands are confirmed.
pub struct Evidence {
    /// `None` for what only a plain `#[indexed]` accepts, such as a filter.
    pub kind: Option<ShapeKind>,
    pub operands: Vec<Ident>,
}

impl Evidence {
    /// What holds whatever the types are.
    pub fn without_types(analysis: &Analysis<'_>) -> Vec<Self> {
        let only_self = analysis
            .shapes
            .iter()
            .all(|it| matches!(it, Shape::NotSelf));
        let has_other = !analysis.filters.is_empty()
            || analysis
                .formula
                .as_ref()
                .is_some_and(|it| it.goes_beyond_shapes)
            || (only_self && analysis.contributions.is_some());
        let kinds = analysis
            .constant_shapes
            .iter()
            .filter_map(kind_of)
            .map(Some);
        let evidence = |kind| Self {
            kind,
            operands: Vec::new(),
        };
        kinds
            .chain(has_other.then_some(None))
            .map(evidence)
            .collect()
    }
}

/// Statements that fail to compile if one of the loop's requirements is not met.
pub(super) fn check(
    analysis: &Analysis<'_>,
    facts: &Facts<'_>,
    indexing: Option<&Indexing<'_>>,
    kernel: &Result<Kernel<'_>, &str>,
    runtime: &Runtime,
) -> TokenStream {
    let check_one = |requirement: &Requirement| {
        let shape = match requirement.demand {
            Demand::Lanes => return require_lanes(requirement, kernel, runtime),
            Demand::Shape(shape) => Some(shape),
            Demand::AnyIndex => None,
        };
        let evidence = indexing.map_or(&[][..], |it| &it.evidence);
        match require_types(requirement, shape, evidence, runtime) {
            Some(code) => code,
            // What a macro does is not the loop's fault, and the plan says why it scans.
            None if is_obscured_by_macros(analysis, facts) => TokenStream::new(),
            None => refuse(requirement, shape, analysis.obstacle()),
        }
    };
    analysis
        .flow
        .source
        .requirements
        .iter()
        .map(check_one)
        .collect()
}

fn is_obscured_by_macros(analysis: &Analysis<'_>, facts: &Facts<'_>) -> bool {
    let could_precombine = analysis.residuals.is_empty() && !facts.has(Fact::Effects);
    facts.free.iter().any(|it| it.is_obscured())
        || (could_precombine && hides_macros(&analysis.flow, facts))
}

fn span_of(requirement: &Requirement) -> Span {
    (requirement.attribute.path().get_ident()).map_or_else(Span::call_site, Ident::span)
}

fn require_lanes(
    requirement: &Requirement,
    kernel: &Result<Kernel<'_>, &str>,
    runtime: &Runtime,
) -> TokenStream {
    match kernel {
        Ok(Kernel { captures, .. }) => {
            let span = generated_at(span_of(requirement));
            let (runtime, name) = (runtime.at(span), Ident::new("__sgl_captures", span));
            quote_spanned!(span=> let #name = #captures; #runtime::require_lanes(#name);)
        }
        Err(reason) => {
            let message = format!("this loop is marked `#[indexed(lanes)]`, but {reason}");
            Hole::new(syn::Error::new(span_of(requirement), message)).into_item()
        }
    }
}

fn refuse(
    requirement: &Requirement,
    shape: Option<ShapeKind>,
    obstacle: Option<&str>,
) -> TokenStream {
    let message = match shape {
        Some(kind) => format!(
            "this loop is marked `#[indexed({})]`, but that shape is not in it; {}",
            kind.name(),
            advice(kind)
        ),
        None => format!(
            "this loop is marked `#[indexed]`, but it can only scan: {}",
            obstacle.unwrap_or(
                "a `let` in its conditions hides a name from outside the loop; rename it"
            )
        ),
    };
    Hole::new(syn::Error::new(span_of(requirement), message)).into_item()
}

/// `None` if no types could meet `requirement`.
fn require_types(
    requirement: &Requirement,
    shape: Option<ShapeKind>,
    evidence: &[Evidence],
    runtime: &Runtime,
) -> Option<TokenStream> {
    let span = generated_at(span_of(requirement));
    let runtime = runtime.at(span);
    let mut any = None;
    for evidence in evidence {
        if shape.is_some_and(|kind| Some(kind) != evidence.kind) {
            continue;
        }
        let operands = evidence.operands.iter().map(|it| quote!(#it));
        let Some(all) = operands.reduce(|a, b| quote!(#runtime::Both(#a, #b))) else {
            return Some(TokenStream::new());
        };
        let others = any.unwrap_or_else(|| quote!(#runtime::Never));
        any = Some(quote_spanned!(span=> #runtime::Either(#others, #all)));
    }
    any.map(|any| quote_spanned!(span=> #runtime::require(#any);))
}
