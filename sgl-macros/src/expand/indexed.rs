//! `#[indexed]`: makes it a compile error if a loop could only scan.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Attribute, Meta};

use crate::analyse::{Analysis, Metric, Shape};
use crate::errors::{Hole, suggestion};
use crate::names::{Runtime, generated_at};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Key,
    Range,
    Ball,
    Nearest,
    /// A filter or an aggregate, which only plain `#[indexed]` accepts.
    Other,
}

/// Each shape's name, and how to write one.
const SHAPES: [(&str, Wanted, &str); 4] = [
    (
        "key",
        Wanted::Key,
        "guard all of its outputs with a condition like `u.cell == self.cell`",
    ),
    (
        "range",
        Wanted::Range,
        "guard all of its outputs with a condition like `(u.x - self.x).abs() <= r`",
    ),
    (
        "ball",
        Wanted::Ball,
        "guard all of its outputs with a condition like `self.pos.distance(u.pos) < r`",
    ),
    (
        "nearest",
        Wanted::Nearest,
        "make its only output a send to `argmin` or `smallest(k)`, `by self.pos.distance(u.pos)`",
    ),
];

impl Wanted {
    pub fn of(shape: &Shape) -> Option<Self> {
        Some(match shape {
            Shape::NotSelf => return None,
            Shape::Key(_) | Shape::Label(_) => Self::Key,
            Shape::Near { measure, .. } if measure.metric != Metric::Largest => Self::Ball,
            Shape::Bound(..) | Shape::Within(_) | Shape::Near { .. } => Self::Range,
        })
    }
}

/// A shape that a loop has, if the types of all these operands are confirmed.
pub struct Evidence {
    pub wanted: Wanted,
    pub tokens: Vec<Ident>,
}

impl Evidence {
    /// What holds whatever the types are.
    pub fn without_types(analysis: &Analysis<'_>) -> Vec<Self> {
        let only_self = analysis
            .shapes
            .iter()
            .all(|shape| matches!(shape, Shape::NotSelf));
        let other = (!analysis.filters.is_empty()
            || (only_self && analysis.contributions.is_some()))
        .then_some(Wanted::Other);
        analysis
            .constant_shapes
            .iter()
            .filter_map(Wanted::of)
            .chain(other)
            .map(|wanted| Self {
                wanted,
                tokens: Vec::new(),
            })
            .collect()
    }
}

pub struct Requirement {
    span: Span,
    /// An entry of [`SHAPES`], or any shape.
    shape: Option<(&'static str, Wanted, &'static str)>,
}

impl Requirement {
    pub fn parse(attribute: &Attribute) -> syn::Result<Self> {
        let span = attribute
            .path()
            .get_ident()
            .map_or_else(Span::call_site, Ident::span);
        if let Meta::Path(_) = attribute.meta {
            return Ok(Self { span, shape: None });
        }
        let written: Ident = attribute.parse_args()?;
        let Some(&shape) = SHAPES.iter().find(|(name, ..)| written == name) else {
            let hint = suggestion(&written.to_string(), &SHAPES.map(|(name, ..)| name));
            return Err(syn::Error::new(
                written.span(),
                format!("there is no shape `{written}`; {hint}"),
            ));
        };
        Ok(Self {
            span,
            shape: Some(shape),
        })
    }

    pub fn refuse(&self, obstacle: &str) -> TokenStream {
        let message = match self.shape {
            Some((name, _, advice)) => format!(
                "this loop is marked `#[indexed({name})]`, but that shape is not in it; {advice}"
            ),
            None => format!("this loop is marked `#[indexed]`, but it can only scan: {obstacle}"),
        };
        Hole::new(syn::Error::new(self.span, message)).into_item()
    }

    pub fn check(&self, evidence: &[Evidence], runtime: &Runtime) -> TokenStream {
        let evidence: Vec<_> = evidence
            .iter()
            .filter(|evidence| {
                self.shape
                    .is_none_or(|(_, wanted, _)| wanted == evidence.wanted)
            })
            .collect();
        if evidence.is_empty() {
            return self
                .refuse("a `let` in its conditions hides a name from outside the loop; rename it");
        }
        let span = generated_at(self.span);
        let runtime = runtime.at(span);
        let all = |evidence: &Evidence| {
            evidence
                .tokens
                .iter()
                .map(|token| quote!(#token))
                .reduce(|a, b| quote!(#runtime::Both(#a, #b)))
        };
        let Some(each) = evidence.into_iter().map(all).collect::<Option<Vec<_>>>() else {
            return TokenStream::new();
        };
        let any = each.into_iter().fold(
            quote!(#runtime::Never),
            |a, b| quote_spanned!(span=> #runtime::Either(#a, #b)),
        );
        quote_spanned!(span=> #runtime::require(#any);)
    }
}
