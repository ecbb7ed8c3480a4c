//! Picks the conditions that lanes test for a loop that they cannot run whole. The user's own body
//! then runs for the pairs that pass, so these may leave out any condition at the end of a path.

use super::flow::{Flow, Located, Position, StepKind};
use super::{Analysis, Depends, Fact, Facts, Hoists, Shape, vocabulary};
use crate::tree::Expr;

/// With more paths than this, only what they have in common is tested.
const MOST_CHECKS: usize = 8;

/// The first conditions on the way to an output.
pub struct Check {
    pub conditions: Vec<usize>,
}

impl Check {
    pub fn end(&self) -> Position {
        self.conditions.last().copied()
    }
}

/// A pair that passes none of these has no output. `None` unless each compares the two entities.
pub fn screen(analysis: &Analysis<'_>, hoists: &Hoists<'_>) -> Option<Vec<Check>> {
    let flow = &analysis.flow;
    let mut paths: Vec<_> = (flow.outputs.iter())
        .map(|it| testable(analysis, hoists, it.at))
        .collect();
    // In this order, a path comes right after the one that it starts with.
    paths.sort();
    paths.dedup_by(|longer, shorter| longer.starts_with(shorter));
    if let [first, .., last] = &paths[..]
        && paths.len() > MOST_CHECKS
    {
        let common = first.iter().zip(last).take_while(|(a, b)| a == b);
        paths = vec![common.map(|(&step, _)| step).collect()];
    }
    let is_selective =
        |path: &Vec<usize>| path.iter().any(|&step| analysis.compares_entities(step));
    (!paths.is_empty() && paths.iter().all(is_selective)).then(|| {
        paths
            .into_iter()
            .map(|conditions| Check { conditions })
            .collect()
    })
}

/// The conditions on the way to `end`, up to the first that is not worth testing in lanes.
fn testable(analysis: &Analysis<'_>, hoists: &Hoists<'_>, end: Position) -> Vec<usize> {
    let (flow, mut conditions, mut is_selective) = (&analysis.flow, Vec::new(), false);
    for at in flow
        .path_to(end)
        .into_iter()
        .filter(|&at| flow.steps[at].is_condition())
    {
        let step = &flow.steps[at];
        let Some(value) = step.value().filter(|_| step.depends != Depends::Unknown) else {
            break;
        };
        let fits = |it: Located<'_>| {
            let is_slow = |it: &Expr| {
                vocabulary::is_costly(it) || (is_selective && is_unknown_call(flow, it))
            };
            !Facts::of(it.expr).has(Fact::StandardMacros) && !hoists.leaves(it.expr, &is_slow)
        };
        if !flow.with_lets([value]).into_iter().all(fits) {
            break;
        }
        conditions.push(at);
        is_selective |= analysis.compares_entities(at);
    }
    conditions
}

/// How many calls of the maths library, on both entities, the first condition that may rule out most pairs needs.
pub fn calls_for_each_pair(analysis: &Analysis<'_>) -> u32 {
    let flow = &analysis.flow;
    let first = (flow.path_to(analysis.path).into_iter())
        .find(|&at| flow.steps[at].is_condition() && analysis.compares_entities(at));
    let values = flow.with_lets(first.and_then(|at| flow.steps[at].value()));
    let mut count = 0;
    for value in values {
        value.expr.for_each(&mut |expr| {
            let is_call = vocabulary::is_library_call(expr);
            count += u32::from(is_call && flow.depends(value.part(expr)) == Depends::Both);
        });
    }
    count
}

fn is_unknown_call(flow: &Flow<'_>, expr: &Expr) -> bool {
    match expr {
        Expr::MethodCall(call) => {
            let is_on_view = call.receiver.is_asker() || flow.is_element(&call.receiver);
            !(is_on_view || vocabulary::is_arithmetic(call) || call.method == "then_some")
        }
        Expr::Call(call) => call.inlined.is_none() && !vocabulary::is_arithmetic_function(call),
        _ => false,
    }
}

impl Analysis<'_> {
    /// Whether `step` may rule out most of the candidates that an index gives. It already answers
    /// keys exactly, and comparing ids rules out at most half.
    fn compares_entities(&self, step: usize) -> bool {
        let compares_ids = match self.flow.steps[step].kind {
            StepKind::Test { condition, .. } => matches!(condition.expr.peel(),
                Expr::Binary(it) if it.left.owner_of_id().is_some() && it.right.owner_of_id().is_some()),
            _ => false,
        };
        let is_exact = self.shape_of(step).is_some_and(Shape::is_equality);
        self.flow.steps[step].depends == Depends::Both && !is_exact && !compares_ids
    }
}
