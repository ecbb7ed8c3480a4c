//! Turns patterns into terms: whether they match, and what they give their variables.

use syn::{Pat, PatTupleStruct};

use super::terms::{FALSE, Operation, Operator, TRUE, TermId, UNKNOWN};
use super::{Builder, InputKind, Root};
use crate::analyse::flow::{Position, StepKind, part_for};
use crate::tree::{Name, Variable};

impl Builder<'_, '_> {
    /// Whether the pattern at `step` lets the body go on.
    pub(super) fn passes(&mut self, step: usize) -> TermId {
        let (kind, value) = (self.flow.steps[step].kind, self.flow.steps[step].value());
        let (StepKind::Match { pattern, .. } | StepKind::Excludes { pattern, .. }, Some(value)) =
            (kind, value)
        else {
            return UNKNOWN;
        };
        if let Some(input) = self.input(InputKind::Passes(step), value) {
            return input;
        }
        let value = self.term(value);
        let matches = self.matches(&pattern.syntax, value).unwrap_or(UNKNOWN);
        match kind {
            StepKind::Excludes { .. } => self.terms.not(matches),
            _ => matches,
        }
    }

    pub(super) fn matches(&mut self, pattern: &Pat, value: TermId) -> Option<TermId> {
        Some(match pattern {
            Pat::Wild(_) => TRUE,
            Pat::Ident(name) if name.ident == "None" => {
                let is_some = self.terms.apply(Operation::IsSome, &[value]);
                self.terms.not(is_some)
            }
            // A bare name may be a constant, in any case of letters.
            Pat::Ident(name) => self.matches(&name.subpat.as_ref()?.1, value)?,
            Pat::Paren(inner) => self.matches(&inner.pat, value)?,
            Pat::Type(inner) => self.matches(&inner.pat, value)?,
            Pat::Lit(literal) => {
                let literal = self.literal(&literal.lit)?;
                self.terms.binary(Operator::Equal, value, literal)
            }
            Pat::Range(range) => {
                let [start, end] =
                    [&range.start, &range.end].map(|end| end.as_ref().map(|it| self.end(it)));
                self.between(value, start, end, range.limits)
            }
            Pat::Or(or) => or.cases.iter().fold(FALSE, |any, case| {
                let case = self.matches(case, value).unwrap_or(UNKNOWN);
                self.terms.or(any, case)
            }),
            _ => {
                let is_some = payload_of(pattern)
                    .map_or(TRUE, |_| self.terms.apply(Operation::IsSome, &[value]));
                parts_of(pattern)?
                    .into_iter()
                    .fold(is_some, |all, (way, inner)| {
                        let part = self.terms.apply(way, &[value]);
                        let part = self.matches(inner, part).unwrap_or(UNKNOWN);
                        self.terms.and(all, part)
                    })
            }
        })
    }

    /// One end of a range in a pattern.
    fn end(&mut self, end: &syn::Expr) -> TermId {
        match end {
            syn::Expr::Lit(literal) => self.literal(&literal.lit).unwrap_or(UNKNOWN),
            syn::Expr::Unary(negated) if matches!(negated.op, syn::UnOp::Neg(_)) => {
                let inner = self.end(&negated.expr);
                self.terms.apply(Operation::Negate, &[inner])
            }
            _ => UNKNOWN,
        }
    }

    /// A variable of the body that cannot be read as one input.
    pub(super) fn variable(&mut self, name: &Name, at: Position) -> Option<TermId> {
        let (variable, binder) = (name.variable()?, self.flow.binder(name, at)?);
        let step = &self.flow.steps[binder];
        let (kind, pattern, value) = (step.kind, &step.pattern()?.syntax, step.value()?);
        Some(self.within(Root::Step(binder), |this| {
            let whole = match (kind, part_for(variable, pattern, value.expr)) {
                (StepKind::Payload { .. }, _) => {
                    let option = this.term(value);
                    this.terms.apply(Operation::Payload, &[option])
                }
                (_, Some(part)) => {
                    let part = this.term(value.part(part));
                    return match pattern {
                        Pat::Type(_) => this.terms.apply(Operation::Deref, &[part]),
                        _ => part,
                    };
                }
                (_, None) => this.term(value),
            };
            this.bound(variable, pattern, whole).unwrap_or(UNKNOWN)
        }))
    }

    /// What `pattern` gives `variable` of `value`. `None` if it does not declare it.
    fn bound(&mut self, variable: &Variable, pattern: &Pat, value: TermId) -> Option<TermId> {
        match pattern {
            Pat::Ident(name) => (name.ident == variable.ident).then_some(value),
            Pat::Paren(inner) => self.bound(variable, &inner.pat, value),
            Pat::Type(inner) => self.bound(variable, &inner.pat, value),
            Pat::Reference(inner) => self.bound(variable, &inner.pat, value),
            _ => {
                let of_part = |(way, inner)| {
                    let part = self.terms.apply(way, &[value]);
                    self.bound(variable, inner, part)
                };
                let found: Vec<_> = parts_of(pattern)?.into_iter().filter_map(of_part).collect();
                // Two of one name come from different macros.
                Some(if found.len() > 1 {
                    UNKNOWN
                } else {
                    *found.first()?
                })
            }
        }
    }
}

/// The `inner` in `Some(inner)`.
fn payload_of(pattern: &Pat) -> Option<&Pat> {
    match pattern {
        Pat::TupleStruct(PatTupleStruct { path, elems, .. }) if path.is_ident("Some") => {
            elems.first()
        }
        _ => None,
    }
}

/// The patterns inside `pattern`, each with the way from the whole value to its own.
fn parts_of(pattern: &Pat) -> Option<Vec<(Operation, &Pat)>> {
    match pattern {
        Pat::Tuple(tuple) if !tuple.elems.iter().any(|it| matches!(it, Pat::Rest(_))) => {
            let parts = tuple.elems.iter().enumerate();
            Some(
                parts
                    .map(|(at, part)| (Operation::Member(at.to_string()), part))
                    .collect(),
            )
        }
        _ => Some(vec![(Operation::Payload, payload_of(pattern)?)]),
    }
}
