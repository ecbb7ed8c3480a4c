//! Turns the Rust that stands in for sgl's statements into nodes of the tree.
//!
//! syn only finds where a statement starts and ends if it is Rust, so [`super::statements`] spells
//! them with markers:
//!
//! | Written | Parsed as |
//! |---|---|
//! | `place <- value` | `place = __sgl_send = value` |
//! | `place <- value by key` | `place = __sgl_send = value = __sgl_by = key` |
//! | `do call()` | `__sgl_do = call()` |
//! | `request call() by key` | `__sgl_request = call() = __sgl_by = key` |
//! | `accum HEADER over p in s { A } in { B }` | `for p in s { __sgl_accum! { HEADER } { A } { B } }` |

use proc_macro2::{Ident, Span};
use quote::quote;
use syn::{Attribute, ExprAssign, Meta, Path};

use super::accumulator;
use super::build::{Builder, move_outside, outer_attributes, take};
use crate::errors::suggestion;
use crate::tree::{
    Accumulator, Demand, Do, Expr, Key, Loop, Origin, Requirement, Send, Sequel, ShapeKind, Source,
    Target,
};

pub const SEND: &str = "__sgl_send";
pub const BY: &str = "__sgl_by";
pub const DO: &str = "__sgl_do";
pub const REQUEST: &str = "__sgl_request";
pub const ACCUM: &str = "__sgl_accum";

/// The span of the marker in `marker = rest`.
pub(super) fn marker_span(assign: &ExprAssign, marker: &str) -> Option<Span> {
    match &*assign.left {
        syn::Expr::Path(path) => path
            .path
            .get_ident()
            .filter(|it| *it == marker)
            .map(Ident::span),
        _ => None,
    }
}

/// `expr`, if it is `marker = rest`, and the span of the marker.
pub(super) fn marked<'e>(
    expr: &'e mut syn::Expr,
    marker: &str,
) -> Option<(&'e mut ExprAssign, Span)> {
    match expr {
        syn::Expr::Assign(assign) => marker_span(assign, marker).map(|span| (assign, span)),
        _ => None,
    }
}

impl Builder<'_> {
    pub(super) fn send_or_do(&mut self, assign: &mut ExprAssign) -> Option<Expr> {
        if let Some(keyword) = marker_span(assign, DO) {
            let call = self.part(&mut assign.right);
            let action = Expr::Do(Box::new(Do { keyword, call }));
            return Some(Self::attributed(outer_attributes(&mut assign.left), action));
        }
        let (sent, arrow) = marked(&mut assign.right, SEND)?;
        let attributes = outer_attributes(&mut assign.left);
        let target = match self.part(&mut assign.left) {
            Expr::Field(field) => Target::Effect {
                entity: field.base,
                effect: field.member,
            },
            place => match place.as_name() {
                Some(name) => Target::Accumulator(name.clone()),
                None => Target::Invalid(place),
            },
        };
        let (marker, dash) = (&sent.left, sent.eq_token);
        let whole_arrow = quote!(#marker #dash);
        let (value, key) = self.operands(&mut sent.right);
        let send = Send {
            target,
            arrow,
            whole_arrow,
            value,
            key,
        };
        Some(Self::attributed(attributes, Expr::Send(Box::new(send))))
    }

    fn operands(&mut self, sent: &mut syn::Expr) -> (Expr, Option<Key>) {
        if let syn::Expr::Assign(keyed) = sent
            && let Some((key, by)) = marked(&mut keyed.right, BY)
        {
            let value = match take(&mut keyed.left) {
                syn::Expr::Group(group) => self.expr(*group.expr),
                other => self.expr(other),
            };
            let expr = self.part(&mut key.right);
            return (value, Some(Key { by, expr }));
        }
        (self.part(sent), None)
    }

    /// A for-each or an accum-loop. Without a second block, its results are declared in the
    /// caller's scope.
    pub(super) fn any_loop(&mut self, syntax: syn::ExprForLoop) -> Expr {
        let mut attributes = syntax.attrs;
        move_outside(&mut attributes);
        let requirements = attributes
            .extract_if(.., |attribute| attribute.path().is_ident("indexed"))
            .filter_map(|attribute| self.errors.keep(requirement(attribute)).ok())
            .collect();
        let source = match entity_types(&syntax.expr) {
            Some(types) => Source::Entities(types),
            None => Source::Collection(self.expr(*syntax.expr)),
        };
        let (accumulators, first, second) = split_body(syntax.body);
        let count = |it: &Accumulator| Some(self.expr(it.combinator.count()?.clone()));
        let counts = accumulators.iter().map(count).collect();

        let depth = self.scopes.depth;
        self.scopes.depth = depth.saturating_add(1);
        let mut repeated_accumulator = None;
        let (accumulator_variables, pattern, body) = self.scoped(|this| {
            let declare = |accumulator: &Accumulator| {
                let earlier = this.scopes.resolve(accumulator.name.clone());
                if earlier.variable().is_some_and(|it| it.depth > depth) {
                    repeated_accumulator.get_or_insert(earlier.ident);
                }
                let origin = Origin::Accumulator(Box::new(accumulator.clone()));
                this.scopes.declare(&accumulator.name, origin)
            };
            let variables = accumulators.iter().map(declare).collect();
            let pattern = this.scopes.declare_pattern(*syntax.pat, || Origin::Element);
            (variables, pattern, this.block(first))
        });
        self.scopes.depth = depth;

        let outside = self.scopes.mark();
        for accumulator in &accumulators {
            self.scopes.declare(&accumulator.name, Origin::Result);
        }
        let second = second.map(|second| self.block(second));
        if second.is_some() {
            self.scopes.leave_to(outside);
        }
        Expr::Loop(Box::new(Loop {
            fused_with: Vec::new(),
            is_slice: false,
            sequel: Sequel::Unknown,
            outer_lets: Vec::new(),
            outer_variables: Default::default(),
            attributes,
            requirements,
            label: syntax.label,
            keyword: syntax.for_token.span,
            depth,
            accumulators,
            accumulator_variables,
            counts,
            repeated_accumulator,
            pattern,
            in_token: syntax.in_token,
            source,
            body,
            second,
        }))
    }
}

/// Whether this is the body of a `for` that stands for an accum-loop.
pub(super) fn is_accum_loop(body: &syn::Block) -> bool {
    matches!(body.stmts.first(), Some(syn::Stmt::Macro(header)) if header.mac.path.is_ident(ACCUM))
}

/// The results that `statement` leaves in scope, if it is an accum-loop.
pub(super) fn accumulators_after(statement: &syn::Expr) -> Vec<Ident> {
    match statement {
        syn::Expr::Group(group) => accumulators_after(&group.expr),
        syn::Expr::ForLoop(inner) => match split_body(inner.body.clone()) {
            (all, _, None) => all.into_iter().map(|it| it.name).collect(),
            (_, _, Some(_)) => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// A loop's accumulators, its first block and its second.
fn split_body(body: syn::Block) -> (Vec<Accumulator>, syn::Block, Option<syn::Block>) {
    let block_of = |stmt: &syn::Stmt| match stmt {
        syn::Stmt::Expr(syn::Expr::Block(block), _) => Some(block.block.clone()),
        _ => None,
    };
    if let [syn::Stmt::Macro(header), first, rest @ ..] = &body.stmts[..]
        && header.mac.path.is_ident(ACCUM)
        && let Ok(all) = accumulator::parse_all(header.mac.tokens.clone(), Span::call_site())
        && let Some(first) = block_of(first)
    {
        return (all, first, rest.iter().find_map(block_of));
    }
    (Vec::new(), body, None)
}

/// The entity types that `source` names, or `None` if it is a collection.
pub(super) fn entity_types(source: &syn::Expr) -> Option<Vec<Path>> {
    fn peel(expr: &syn::Expr) -> &syn::Expr {
        match expr {
            syn::Expr::Paren(inner) => peel(&inner.expr),
            syn::Expr::Group(inner) => peel(&inner.expr),
            other => other,
        }
    }
    let capitalised = |expr: &syn::Expr| match peel(expr) {
        syn::Expr::Path(path) if path.qself.is_none() => {
            let name = path.path.segments.last()?.ident.to_string();
            (name.starts_with(char::is_uppercase)).then(|| (path.path.clone(), name))
        }
        _ => None,
    };
    match peel(source) {
        syn::Expr::Tuple(tuple) if !tuple.elems.is_empty() => (tuple.elems.iter())
            .map(|expr| Some(capitalised(expr)?.0))
            .collect(),
        single => {
            // By itself, a name in capitals is a constant.
            let (path, name) = capitalised(single)?;
            name.contains(char::is_lowercase).then(|| vec![path])
        }
    }
}

fn requirement(attribute: Attribute) -> syn::Result<Requirement> {
    let demand = match attribute.meta {
        Meta::Path(_) => Demand::AnyIndex,
        _ => demand(&attribute.parse_args()?)?,
    };
    Ok(Requirement { attribute, demand })
}

fn demand(written: &Ident) -> syn::Result<Demand> {
    let shapes = ShapeKind::ALL.map(|shape| (shape.name(), Demand::Shape(shape)));
    let (names, demands): (Vec<_>, Vec<_>) =
        shapes.into_iter().chain([("lanes", Demand::Lanes)]).unzip();
    let known = names.iter().position(|name| written == name);
    known.map(|at| demands[at]).ok_or_else(|| {
        let hint = suggestion(&written.to_string(), &names);
        syn::Error::new(
            written.span(),
            format!("there is no shape `{written}`; {hint}"),
        )
    })
}
