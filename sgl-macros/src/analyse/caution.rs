//! Decides whether a value may be worked out ahead of conditions that its entity cannot be tested for alone.
//!
//! The reference lets a plan ignore a condition on both entities. People still rely on one, as in
//! `if u.level > self.level { u.level.ilog2() }`, so one that speaks of the same data is respected.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::BinOp;

use super::flow::{Flow, Located, Step, StepKind, cannot_panic};
use super::shapes::{self, Shape};
use super::{Depends, vocabulary};
use crate::tree::Expr;

/// What some code reads of one entity. The asker's locals count as its fields.
#[derive(Default)]
struct Reads {
    fields: BTreeSet<String>,
    /// Whether it also hands the entity to a function, which may read any field.
    is_whole: bool,
}

/// A value that is worked out for one side.
pub(super) struct Caution<'f, 'a> {
    pub flow: &'f Flow<'a>,
    pub value: Located<'a>,
    pub side: Depends,
}

/// Whether some entities may well fail `step` with all others, and some not. Next to none do with `!=`.
pub(super) fn is_selective(step: &Step<'_>) -> bool {
    !step.depends.is_one_sided() && compared_for_equality(step).is_none_or(|it| it.are_equal)
}

struct Equality<'a> {
    operands: [&'a Expr; 2],
    are_equal: bool,
}

fn compared_for_equality<'a>(step: &Step<'a>) -> Option<Equality<'a>> {
    let StepKind::Test { condition, holds } = step.kind else {
        return None;
    };
    match condition.expr.peel() {
        Expr::Binary(it)
            if matches!(it.op, BinOp::Eq(_) | BinOp::Ne(_)) && step.depends == Depends::Both =>
        {
            Some(Equality {
                operands: [it.left.peel(), it.right.peel()],
                are_equal: matches!(it.op, BinOp::Eq(_)) == holds,
            })
        }
        _ => None,
    }
}

/// Whether it is like `u.team == self.team` or `self.team.hates(u.team)`. Unlike `<`, such a relation
/// seldom leaves some value without any partner.
fn relates_like_fields(condition: &Expr) -> bool {
    let operands = match condition.peel() {
        Expr::Binary(it) if matches!(it.op, BinOp::Eq(_) | BinOp::Ne(_)) => {
            vec![&it.left, &it.right]
        }
        Expr::Call(call) => call.args.iter().collect(),
        call @ Expr::MethodCall(_) => call.children(),
        _ => Vec::new(),
    };
    matches!(operands[..], [Expr::Field(a), Expr::Field(b)] if a.member == b.member)
}

impl<'a> Caution<'_, 'a> {
    /// Whether it may be worked out behind its own `guards`, without the `others`.
    pub fn allows(&self, guards: &[usize], others: &[usize]) -> bool {
        if others.is_empty() {
            return true;
        }
        let steps = &self.flow.steps;
        let tested = guards.iter().filter_map(|&step| steps[step].value());
        let risks = self.flow.with_lets(
            tested
                .filter(|it| !cannot_panic(it.expr))
                .chain([self.value]),
        );
        let points = others.iter().filter_map(|&step| self.points(&steps[step]));
        let (own, position) = (
            self.reads(&risks),
            self.reads(&Vec::from_iter(points.flatten())),
        );
        let may_guard = |&step: &usize| self.may_guard(&steps[step], &own, &position);
        !(others.iter().any(may_guard) || self.is_likely_to_fail())
    }

    fn may_guard(&self, step: &Step<'a>, own: &Reads, position: &Reads) -> bool {
        let condition = match (step.kind, step.depends) {
            (StepKind::Test { condition, .. }, Depends::Both) => condition,
            (_, depends) => return !depends.is_one_sided(),
        };
        if let Some(points) = self.points(step) {
            return !self.reads(&points).fields.is_disjoint(&own.fields);
        }
        let tested = self.reads(&self.flow.with_lets([condition]));
        let is_about_the_same = tested.is_whole || !tested.fields.is_disjoint(&own.fields);
        match compared_for_equality(step) {
            Some(Equality {
                are_equal: false, ..
            }) => false,
            Some(it) if it.operands.iter().any(|it| self.names_an_entity(it)) => true,
            _ if relates_like_fields(condition.expr) => is_about_the_same,
            _ => is_about_the_same || (own.is_whole && !tested.fields.is_subset(&position.fields)),
        }
    }

    fn names_an_entity(&self, expr: &Expr) -> bool {
        expr.is_asker()
            || self.flow.is_element(expr)
            || expr.contains(|it| it.owner_of_id().is_some())
    }

    /// What gives the two points, if `step` limits their distance.
    fn points(&self, step: &Step<'a>) -> Option<Vec<Located<'a>>> {
        let is_of_both = step.depends == Depends::Both;
        let Some(Shape::Near { measure, .. }) =
            is_of_both.then(|| shapes::recognise(self.flow, step))?
        else {
            return None;
        };
        Some(
            self.flow.with_lets(
                measure
                    .parts
                    .iter()
                    .flat_map(|(it, _)| [it.element, it.asker]),
            ),
        )
    }

    fn reads(&self, all: &[Located<'a>]) -> Reads {
        let mut reads = Reads::default();
        all.iter()
            .for_each(|it| self.add_reads(it.expr, &mut reads));
        reads
    }

    fn add_reads(&self, expr: &Expr, reads: &mut Reads) {
        let is_entity = |it: &Expr| match self.side {
            Depends::Element => self.flow.is_element(it),
            _ => it.is_asker(),
        };
        match expr {
            Expr::Field(it) if is_entity(&it.base) => {
                reads.fields.insert(it.member.to_token_stream().to_string());
            }
            _ if expr.owner_of_id().is_some() => {}
            _ if is_entity(expr) => reads.is_whole = true,
            Expr::Name(name) if self.side == Depends::Asker => {
                let is_outer = name
                    .variable()
                    .is_some_and(|it| !self.flow.source.declares(it));
                reads
                    .fields
                    .extend(is_outer.then(|| name.ident.to_string()));
            }
            Expr::Call(call) if call.inlined.is_some() => {
                call.inlined.iter().for_each(|it| self.add_reads(it, reads));
            }
            _ => (expr.children().into_iter()).for_each(|it| self.add_reads(it, reads)),
        }
    }

    /// Whether the value unwraps, or takes an item of an entity's own list.
    fn is_likely_to_fail(&self) -> bool {
        self.flow
            .with_lets([self.value])
            .into_iter()
            .any(|located| {
                located.expr.contains(|part| match (part, part.as_index()) {
                    (Expr::MethodCall(call), _) => vocabulary::unwraps(call),
                    (_, Some(lookup)) if lookup.table.as_index().is_none() => {
                        self.flow.depends(located.part(lookup.table)) != Depends::Nothing
                    }
                    _ => false,
                })
            })
    }
}
