//! Finds what an index could answer in a loop over a type.
//!
//! [`flow`] lays the body out as paths of `let`s and conditions that lead to its outputs. The
//! conditions that all paths share are sorted here: into filters on the element, gates on the asker,
//! and the [`shapes`] that relate the two. Only spellings are seen; the runtime confirms the types.

mod facts;
mod flow;
mod measure;
mod read;
mod shapes;

use std::collections::HashSet;

use syn::Expr;

pub use facts::{Depends, Facts, Role};
pub use flow::{Flow, Located, Position, StepKind};
pub use measure::{Measure, Metric, Pair, Spelling};
pub use shapes::{Limit, ReachForm, Shape};

use self::flow::Output;
use crate::accumulator::Accumulator;
use crate::combinator::Family;
use crate::scopes::Name;
use crate::syntax::Send;

pub struct Analysis<'a> {
    pub flow: Flow<'a>,
    /// The last step on the way to the first output. All shared conditions are on that way.
    pub path: Position,
    /// Shared conditions on the element alone, and those without it.
    pub filters: Vec<usize>,
    pub gates: Vec<usize>,
    pub shapes: Vec<Shape>,
    /// Filters that are spelt like a shape around a constant, which satisfies `#[indexed]`.
    pub constant_shapes: Vec<Shape>,
    pub nearest: Option<Nearest>,
    /// What each element sends by itself, if that is all the loop does.
    pub contributions: Option<Vec<Contribution>>,
    has_conditions: bool,
}

pub struct Nearest {
    pub accumulator: usize,
    pub measure: Measure,
}

pub struct Contribution {
    pub send: Send,
    pub at: Position,
    /// The conditions on the element that only this send has.
    pub conditions: Vec<usize>,
}

/// Replaying each send's path is quadratic, so huge bodies do without.
const MOST_CONTRIBUTIONS: usize = 32;

impl<'a> Analysis<'a> {
    pub fn of(mut flow: Flow<'a>, accumulators: &[Accumulator], body: &Facts) -> Self {
        let path = flow.outputs.first().and_then(|output| output.at);
        let shared = shared_conditions(&flow);
        let (mut filters, mut gates, mut shapes, mut constant_shapes) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut is_exact, mut skipped) = (true, Depends::NOTHING);
        for at in flow.path_to(path) {
            flow.steps[at].unguarded = skipped;
            let step = &flow.steps[at];
            if !step.is_condition() {
                continue;
            }
            let (depends, is_shared) = (step.depends, shared.contains(&step.fingerprint));
            let is_usable =
                is_shared && !depends.unknown && !matches!(step.kind, StepKind::Opaque { .. });
            let shape = || shapes::recognise(&flow, step);
            if is_usable && !depends.is_mixed() && flow.can_replay(at) {
                constant_shapes.extend(shape());
                let side = if depends.element {
                    &mut filters
                } else {
                    &mut gates
                };
                side.push(at);
                flow.steps[at].is_tested = true;
            } else if let Some(shape) = (is_usable && depends.is_mixed()).then(shape).flatten() {
                shapes.push(shape);
            } else {
                is_exact &= !is_shared;
                skipped = skipped | step.protects();
                flow.steps[at].unguarded = skipped;
            }
        }
        let has_conditions = flow.path_to(path).iter().any(|&at| {
            shared.contains(&flow.steps[at].fingerprint) && flow.steps[at].is_condition()
        });
        let is_simple = !body.has_inner_loops;
        let nearest = nearest(&flow, accumulators).filter(|_| is_simple);
        let contributions =
            contributions(&flow, accumulators, &shared).filter(|_| is_simple && is_exact);
        Self {
            flow,
            path,
            filters,
            gates,
            shapes,
            constant_shapes,
            nearest,
            contributions,
            has_conditions,
        }
    }

    /// Whether a torus may differ between askers.
    pub fn has_own_torus(&self) -> bool {
        let balls = self.shapes.iter().filter_map(|shape| match shape {
            Shape::Near { measure, .. } => Some(measure),
            _ => None,
        });
        (self
            .nearest
            .iter()
            .map(|nearest| &nearest.measure)
            .chain(balls))
        .filter_map(|measure| measure.torus.as_ref())
        .any(|torus| self.flow.depends(&torus.expr, torus.at).asker)
    }

    /// Whether each output goes to an accumulator or to the element, which no other turn sends to.
    pub fn only_affects_the_element(&self) -> bool {
        let is_local = |Output { send, at }: &Output| match send.as_ref().map(|send| &send.place) {
            Some(Expr::Field(field)) => self.flow.is_element(&Located {
                expr: (*field.base).clone(),
                at: *at,
            }),
            place => place.is_some(),
        };
        !self.flow.outputs.is_empty() && self.flow.outputs.iter().all(is_local)
    }

    /// Why only `Scan` can apply, if that is so.
    pub fn obstacle(&self) -> Option<&'static str> {
        let has_shape = self
            .shapes
            .iter()
            .any(|shape| !matches!(shape, Shape::NotSelf));
        if has_shape
            || !self.filters.is_empty()
            || self.nearest.is_some()
            || self.contributions.is_some()
        {
            None
        } else if self.flow.outputs.is_empty() {
            Some(
                "it has no output that sgl can see; send, spawn, despawn or emit something in it, and keep `cfg` and items other than `const` out of it and `macro_rules!` out of its script",
            )
        } else if !self.has_conditions {
            Some(
                "no condition guards all of its outputs; put them inside one `if`, such as a limit on distance",
            )
        } else {
            Some(
                "none of its conditions is a shape; compare a value of the element alone with one that does not mention it, or a distance with a radius",
            )
        }
    }
}

/// The fingerprints of the conditions that guard every output.
fn shared_conditions(flow: &Flow<'_>) -> HashSet<u64> {
    let conditions = |output: &Output| -> HashSet<u64> {
        flow.path_to(output.at)
            .into_iter()
            .map(|at| &flow.steps[at])
            .filter(|step| step.is_condition())
            .map(|step| step.fingerprint)
            .collect()
    };
    flow.outputs
        .iter()
        .map(conditions)
        .reduce(|shared, next| &shared & &next)
        .unwrap_or_default()
}

/// Which of the loop's own accumulators `send` is for.
fn target(
    flow: &Flow<'_>,
    accumulators: &[Accumulator],
    send: &Send,
    at: Position,
) -> Option<usize> {
    let name = send.accumulator().filter(|name| !flow.binds(name, at))?;
    accumulators
        .iter()
        .position(|accumulator| Name::of(&accumulator.name) == Name::of(name))
}

fn nearest(flow: &Flow<'_>, accumulators: &[Accumulator]) -> Option<Nearest> {
    let [
        Output {
            send: Some(send),
            at,
        },
    ] = &flow.outputs[..]
    else {
        return None;
    };
    let accumulator = target(flow, accumulators, send, *at)
        .filter(|&at| accumulators[at].combinator.keeps_least_keys())?;
    let measure = measure::recognise(
        flow,
        &Located {
            expr: send.key.clone()?.expr,
            at: *at,
        },
    )?;
    (measure.metric != Metric::Largest).then_some(Nearest {
        accumulator,
        measure,
    })
}

fn contributions(
    flow: &Flow<'_>,
    accumulators: &[Accumulator],
    shared: &HashSet<u64>,
) -> Option<Vec<Contribution>> {
    let gathers = accumulators
        .iter()
        .any(|accumulator| accumulator.combinator.family == Family::Gather);
    if gathers || !(1..=MOST_CONTRIBUTIONS).contains(&flow.outputs.len()) {
        return None;
    }
    let contribution = |output: &Output| {
        let (mut send, at) = (output.send.clone()?, output.at);
        let combinator = &accumulators[target(flow, accumulators, &send, at)?].combinator;
        let depends = send.operands().fold(Depends::NOTHING, |depends, operand| {
            depends | flow.depends(operand, at)
        });
        let mut conditions = flow.path_to(at);
        conditions.retain(|&at| {
            flow.steps[at].is_condition() && !shared.contains(&flow.steps[at].fingerprint)
        });
        let can_test = |&at: &usize| {
            flow.steps[at].depends.is_free_of_asker()
                && !matches!(flow.steps[at].kind, StepKind::Opaque { .. })
        };
        // The runtime keeps these values after the asker that made them has returned.
        let may_dangle = combinator.may_hold_borrows() && depends.local;
        (depends.is_free_of_asker() && !may_dangle && conditions.iter().all(can_test)).then_some(
            Contribution {
                send,
                at,
                conditions,
            },
        )
    };
    flow.outputs.iter().map(contribution).collect()
}
