//! Finds what an index could answer in a loop over a type.
//!
//! [`flow`] lays the body out as paths of `let`s and conditions that lead to its outputs. The
//! conditions that all paths share are sorted here: into filters on the element, gates on the asker,
//! and the [`shapes`] that relate the two. Any other arithmetic becomes a [`formula`]. Only spellings are seen; the runtime confirms the types.

mod caution;
mod depends;
mod facts;
pub mod field_sets;
mod flow;
pub mod formula;
mod fuse;
mod hoist;
mod inline;
mod lending;
mod measure;
mod read;
mod restate;
mod screen;
mod sequel;
mod shapes;
mod split;
pub mod vocabulary;

use std::collections::HashSet;
use std::ptr;

pub use depends::{Depends, Role, Roles};
pub use facts::{Fact, Facts};
pub use flow::{Flow, Located, Position, StepKind};
pub use fuse::fuse_loops;
pub use hoist::{Hoist, Hoists};
pub use inline::{as_expression, inline_calls};
pub use lending::{Vetting, may_compare_borrows, may_lend_asker};
pub use measure::{Measure, Metric, Pair, Spelling};
pub use restate::restated;
pub use screen::{Check, calls_for_each_pair, screen};
pub use sequel::mark_sequels;
pub use shapes::{Limit, ReachForm, Shape};
pub use split::{Part, bindings, replace_other_sends, split};

use self::flow::Output;
use self::formula::Formula;
use crate::combinator::{Family, Keeps};
use crate::tree::{Expr, Send, Target};

pub struct Analysis<'a> {
    pub flow: Flow<'a>,
    /// The last step on the way to the first output. All shared conditions are on that way.
    pub path: Position,
    /// Shared conditions on the element alone.
    pub filters: Vec<usize>,
    /// Shared conditions without the element.
    pub gates: Vec<usize>,
    pub shapes: Vec<Shape<'a>>,
    /// The step of each shape.
    shape_steps: Vec<usize>,
    /// Filters that are spelt like a shape around a constant, which satisfies `#[indexed]`.
    pub constant_shapes: Vec<Shape<'a>>,
    /// Shared conditions that only the body can test.
    pub residuals: Vec<usize>,
    pub nearest: Option<Nearest<'a>>,
    /// What each element sends by itself, if that is all the loop does.
    pub contributions: Option<Vec<Contribution<'a>>>,
    /// The conditions and the nearest key as arithmetic, if the shapes may not tell all.
    pub formula: Option<Formula<'a>>,
}

pub struct Nearest<'a> {
    pub accumulator: usize,
    /// A search for the greatest keys is one for the least of their negatives.
    pub keeps: Keeps,
    /// The key, or the first part of a tuple.
    pub key: Located<'a>,
    pub ties: Ties,
    /// `None` if only the formula knows the key.
    pub measure: Option<Measure<'a>>,
}

/// What decides between two elements that are equally near.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ties {
    ById,
    ByFurtherParts,
}

pub struct Contribution<'a> {
    pub send: &'a Send,
    pub at: Position,
    /// The conditions on the element that only this send has.
    pub conditions: Vec<usize>,
}

/// Replaying each send's path is quadratic, so huge bodies do without.
const MOST_CONTRIBUTIONS: usize = 32;
/// The standard library compares no longer ones.
const LONGEST_TUPLE: usize = 12;

impl<'a> Analysis<'a> {
    pub fn of(flow: Flow<'a>, body: &Facts<'_>) -> Self {
        let shared = shared_conditions(&flow);
        let mut this = Self {
            path: flow.outputs.first().and_then(|output| output.at),
            flow,
            filters: Vec::new(),
            gates: Vec::new(),
            shapes: Vec::new(),
            shape_steps: Vec::new(),
            constant_shapes: Vec::new(),
            residuals: Vec::new(),
            nearest: None,
            contributions: None,
            formula: None,
        };
        this.sort_conditions(&shared);
        if !body.has(Fact::Searches) {
            this.nearest = nearest(&this.flow);
            // Precombining skips the body, and with it whatever a macro there would do.
            let is_exact = this.residuals.is_empty() && !hides_macros(&this.flow, body);
            this.contributions = contributions(&this.flow, &shared).filter(|_| is_exact);
        }
        this.formula = formula::of_loop(&mut this);
        let has_key = this.formula.as_ref().is_some_and(|it| it.key.is_some());
        this.nearest.take_if(|it| it.measure.is_none() && !has_key);
        this
    }

    fn sort_conditions(&mut self, shared: &HashSet<u64>) {
        let (flow, mut skipped) = (&mut self.flow, Depends::Nothing);
        for at in flow.path_to(self.path) {
            flow.steps[at].unguarded = skipped;
            let step = &flow.steps[at];
            if !step.is_condition() {
                continue;
            }
            let (depends, is_shared) = (step.depends, shared.contains(&step.fingerprint));
            let is_usable = is_shared && depends != Depends::Unknown && !step.is_opaque();
            let shape = is_usable.then(|| shapes::recognise(flow, step)).flatten();
            if is_usable && depends.is_one_sided() && flow.can_replay(at) {
                self.constant_shapes.extend(shape);
                match depends {
                    Depends::Element => self.filters.push(at),
                    _ => self.gates.push(at),
                }
                flow.steps[at].is_tested = true;
            } else if let Some(shape) = shape.filter(|_| depends == Depends::Both) {
                self.shapes.push(shape);
                self.shape_steps.push(at);
            } else {
                self.residuals.extend(is_shared.then_some(at));
                skipped = skipped | step.protects();
                flow.steps[at].unguarded = skipped;
            }
        }
    }

    /// The shape that the condition at `step` is, on whichever path.
    pub fn shape_of(&self, step: usize) -> Option<&Shape<'a>> {
        let fingerprint = |step: usize| self.flow.steps[step].fingerprint;
        let at = self
            .shape_steps
            .iter()
            .position(|&it| fingerprint(it) == fingerprint(step))?;
        Some(&self.shapes[at])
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
            .flat_map(|nearest| &nearest.measure)
            .chain(balls))
        .filter_map(|measure| measure.torus)
        .any(|torus| self.flow.depends(torus).on_asker())
    }

    /// Whether each output goes to an accumulator or to the element, which no other turn sends to.
    pub fn only_affects_the_element(&self) -> bool {
        let is_local = |output: &Output<'_>| match output.send.map(|send| &send.target) {
            Some(Target::Effect { entity, .. }) => self.flow.is_element(entity),
            target => target.is_some(),
        };
        !self.flow.outputs.is_empty() && self.flow.outputs.iter().all(is_local)
    }

    /// Why only `Scan` can apply, if that is so.
    pub fn obstacle(&self) -> Option<&'static str> {
        let has_shape = self.shapes.iter().any(|it| !matches!(it, Shape::NotSelf));
        let has_conditions =
            !(self.shapes.is_empty() && self.gates.is_empty() && self.residuals.is_empty());
        if has_shape
            || !self.filters.is_empty()
            || self.nearest.is_some()
            || self.contributions.is_some()
            || self.formula.is_some()
        {
            None
        } else if self.flow.outputs.is_empty() {
            Some(
                "it has no output that sgl can see; send, spawn, despawn or emit something in it, and keep `cfg` and items other than `const` out of it and `macro_rules!` out of its script",
            )
        } else if self.flow.follows_opaque_macro(self.path) {
            Some(
                "a macro before its conditions may change what their names mean; move the macro after them, or put it in a block of its own",
            )
        } else if !has_conditions {
            Some(
                "some output has no condition that compares the element with the asker; put it inside one, such as a limit on distance",
            )
        } else {
            Some(
                "its conditions call something on both entities that a plan cannot follow; add a limit on distance, or if that is a function of yours, move it into this block or make it a `&self` method in `#[sgl::methods]`",
            )
        }
    }
}

/// The fingerprints of the conditions that guard every output.
fn shared_conditions(flow: &Flow<'_>) -> HashSet<u64> {
    let conditions = |output: &Output<'_>| -> HashSet<u64> {
        let steps = flow
            .path_to(output.at)
            .into_iter()
            .map(|at| &flow.steps[at]);
        let conditions = steps.filter(|step| step.is_condition());
        conditions.map(|step| step.fingerprint).collect()
    };
    (flow.outputs.iter().map(conditions))
        .reduce(|shared, next| &shared & &next)
        .unwrap_or_default()
}

/// Which of the loop's own accumulators `send` is for.
fn target(flow: &Flow<'_>, send: &Send) -> Option<usize> {
    match &send.target {
        Target::Accumulator(name) => flow.source.accumulator_named(name),
        _ => None,
    }
}

fn nearest<'a>(flow: &Flow<'a>) -> Option<Nearest<'a>> {
    let &[
        Output {
            send: Some(send),
            at,
        },
    ] = &flow.outputs[..]
    else {
        return None;
    };
    let accumulator = target(flow, send)?;
    let combinator = &flow.source.accumulators[accumulator].combinator;
    let keeps = combinator.keeps()?;
    let expr = if combinator.takes_key() {
        &send.key.as_ref()?.expr
    } else {
        &send.value
    };
    let (whole, seen) = (Located { expr, at }, flow.see(Located { expr, at }));
    let (key, ties) = match seen.expr {
        Expr::Tuple(_, parts) if parts.len() <= LONGEST_TUPLE => {
            (seen.part(parts.first()?), Ties::ByFurtherParts)
        }
        _ => (whole, Ties::ById),
    };
    Some(Nearest {
        accumulator,
        keeps,
        key,
        ties,
        measure: measure::recognise(flow, key)
            .filter(|it| keeps == Keeps::Least && it.metric != Metric::Largest),
    })
}

/// Whether the body has a macro call that no condition and no sent value is computed from.
pub fn hides_macros(flow: &Flow<'_>, body: &Facts<'_>) -> bool {
    if !body.has_any(&[Fact::StandardMacros, Fact::OpaqueMacros]) {
        return false;
    }
    let conditions = flow.steps.iter().filter(|step| step.is_condition());
    let mut used: Vec<_> = conditions.filter_map(|step| step.value()).collect();
    for &Output { at, send } in &flow.outputs {
        used.extend((send.into_iter().flat_map(Send::operands)).map(|expr| Located { expr, at }));
    }
    let used = flow.with_lets(used);
    let is_used = |call: &Expr| {
        used.iter()
            .any(|it| it.expr.contains(|it| ptr::eq(it, call)))
    };
    let statements = flow.source.body.children();
    (statements.into_iter())
        .any(|it| it.contains(|it| matches!(it, Expr::Macro(_)) && !is_used(it)))
}

fn contributions<'a>(flow: &Flow<'a>, shared: &HashSet<u64>) -> Option<Vec<Contribution<'a>>> {
    let gathers =
        (flow.source.accumulators.iter()).any(|it| it.combinator.family == Family::Gather);
    if gathers || !(1..=MOST_CONTRIBUTIONS).contains(&flow.outputs.len()) {
        return None;
    }
    let contribution = |&Output { send, at }: &Output<'a>| {
        let send = send.filter(|send| target(flow, send).is_some())?;
        let mut conditions = flow.path_to(at);
        conditions.retain(|&at| {
            flow.steps[at].is_condition() && !shared.contains(&flow.steps[at].fingerprint)
        });
        let can_test =
            |&at: &usize| !flow.steps[at].depends.on_asker() && !flow.steps[at].is_opaque();
        let is_own = |expr| !flow.depends(Located { expr, at }).on_asker();
        (send.operands().all(is_own) && conditions.iter().all(can_test)).then_some(Contribution {
            send,
            at,
            conditions,
        })
    };
    flow.outputs.iter().map(contribution).collect()
}
