//! How good a plan a loop can be expected to get, judged by its spelling.

use syn::BinOp::{Eq, Ge, Gt, Le, Lt, Ne};

use crate::analyse::{Analysis, Depends, Shape, StepKind, measure};
use crate::tree::Expr;

/// From worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Promise {
    /// It visits all pairs that pass this many keys, and this many filters and gates.
    Narrowed { keys: usize, tests: usize },
    /// Only the runtime can tell whether its conditions keep the element near.
    Unknown,
    /// It visits only what is near, or takes totals.
    Indexed,
}

impl Promise {
    pub fn of(analysis: &Analysis<'_>) -> Self {
        let count =
            |test: fn(&Shape<'_>) -> bool| analysis.shapes.iter().filter(|it| test(it)).count();
        let is_confined = count(|it| matches!(it, Shape::Near { .. } | Shape::Within(_))) > 0
            || count(|it| matches!(it, Shape::Bound(..))) > 1;
        if is_confined || analysis.nearest.is_some() || analysis.contributions.is_some() {
            return Self::Indexed;
        }
        if analysis
            .residuals
            .iter()
            .any(|&it| may_confine(analysis, it))
        {
            return Self::Unknown;
        }
        Self::Narrowed {
            keys: count(|it| matches!(it, Shape::Key(_))),
            tests: analysis.filters.len() + analysis.gates.len(),
        }
    }

    /// Whether a part with this promise may still visit most of the pairs that the `whole` would.
    pub fn may_visit_as_many_as(self, whole: Self) -> bool {
        match (self, whole) {
            (Self::Narrowed { keys, .. }, Self::Narrowed { keys: shared, .. }) => keys <= shared,
            _ => self != Self::Indexed,
        }
    }
}

/// Whether a condition that is no shape may give a formula a small box. One that sets a least distance cannot.
fn may_confine(analysis: &Analysis<'_>, step: usize) -> bool {
    let (flow, step) = (&analysis.flow, &analysis.flow.steps[step]);
    let StepKind::Test { condition, holds } = step.kind else {
        return !step.depends.is_one_sided();
    };
    let seen = flow.see(condition);
    let keeps_apart = match seen.expr {
        Expr::Binary(comparison) if comparison.is_comparison() => {
            let is_limit = |distance, limit| {
                measure::recognise(flow, distance).is_some() && flow.depends(limit) != Depends::Both
            };
            let (left, right) = (seen.part(&comparison.left), seen.part(&comparison.right));
            match (comparison.op, holds) {
                (Gt(_) | Ge(_), true) | (Lt(_) | Le(_), false) => is_limit(left, right),
                (Lt(_) | Le(_), true) | (Gt(_) | Ge(_), false) => is_limit(right, left),
                (Ne(_), true) | (Eq(_), false) => true,
                _ => false,
            }
        }
        _ => false,
    };
    !step.depends.is_one_sided() && !keeps_apart
}
