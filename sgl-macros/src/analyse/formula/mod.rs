//! Writes a loop's conditions, or a method's result, as arithmetic over *inputs*: expressions that
//! read one entity only. The runtime bounds that arithmetic, so it needs no spelling of its own.

mod expressions;
mod inputs;
mod patterns;
mod skips;
mod terms;

use std::collections::{BTreeSet, HashMap, HashSet};

pub use inputs::{Input, InputKind, Root};
pub use terms::{Operation, Term, TermId};

use self::terms::{FALSE, TRUE, Terms, UNKNOWN};
use super::flow::{Flow, Located, Position, StepKind};
use super::shapes::Side;
use super::{Analysis, Depends, Limit, Measure, Nearest, Shape, Spelling};
use crate::combinator::Keeps;
use crate::tree::{Expr, Pattern};

/// The slots that the macro may fill for each entity. The runtime keeps the rest for methods.
const MOST_INPUTS: usize = 16;

pub struct Formula<'a> {
    pub terms: Vec<Term>,
    pub inputs: Vec<Input<'a>>,
    /// A loop's condition, or a method's result.
    pub result: TermId,
    pub key: Option<SearchKey>,
    /// Whether it says more than the loop's shapes.
    pub goes_beyond_shapes: bool,
}

/// The term of a search's key, and which of its values win.
#[derive(Clone, Copy)]
pub struct SearchKey {
    pub term: TermId,
    pub keeps: Keeps,
}

struct Builder<'f, 'a> {
    flow: &'f mut Flow<'a>,
    terms: Terms,
    inputs: Vec<Input<'a>>,
    /// For a method, all its parameters.
    parameters: Option<&'a [Pattern]>,
    /// The fingerprints of filters, gates and equalities, which an input need not test again.
    harmless: HashSet<u64>,
    /// The fingerprints of the shapes, which read their operands whatever comes before them.
    shapes: HashSet<u64>,
    /// Whether the expression at hand is in an operand of `==` or `!=`.
    is_equated: bool,
    /// What the expression at hand is a part of.
    root: Option<Root<'a>>,
    known: HashMap<(*const Expr, Position), TermId>,
}

impl<'f, 'a> Builder<'f, 'a> {
    fn new(flow: &'f mut Flow<'a>) -> Self {
        Self {
            flow,
            terms: Terms::new(),
            inputs: Vec::new(),
            parameters: None,
            harmless: HashSet::new(),
            shapes: HashSet::new(),
            is_equated: false,
            root: None,
            known: HashMap::new(),
        }
    }

    fn within(&mut self, root: Root<'a>, build: impl FnOnce(&mut Self) -> TermId) -> TermId {
        let value = match root {
            Root::Step(step) => self.flow.steps[step].value(),
            Root::Value(value) => Some(value),
        };
        let can_copy = value.is_some_and(|it| {
            self.parameters.is_some() || self.flow.depends(it) != Depends::Unknown
        });
        // A method's one copy is its whole result, so it keeps that root.
        let kept = self.root.filter(|_| self.parameters.is_some());
        let outer = std::mem::replace(&mut self.root, kept.or(can_copy.then_some(root)));
        let term = build(self);
        self.root = outer;
        term
    }

    /// Whether the condition at `step` holds, given that the body has got there.
    fn condition(&mut self, step: usize) -> TermId {
        let kind = self.flow.steps[step].kind;
        self.within(Root::Step(step), |this| match kind {
            StepKind::Test { condition, holds } => {
                let condition = this.flow.behind_guards(step, condition);
                let term = this.truth(condition);
                if holds { term } else { this.terms.not(term) }
            }
            StepKind::Match { .. } | StepKind::Excludes { .. } => this.passes(step),
            StepKind::GetsPast(statement) => {
                this.gets_past(statement, this.flow.steps[step].parent)
            }
            _ => UNKNOWN,
        })
    }

    fn finish(
        self,
        result: TermId,
        key: Option<SearchKey>,
        goes_beyond_shapes: bool,
    ) -> Formula<'a> {
        let (mut terms, numbers) = self.terms.used_by(&Vec::from_iter(
            key.map(|it| it.term).into_iter().chain([result]),
        ));
        let mut inputs: Vec<Input<'a>> = Vec::new();
        for term in &mut terms {
            let Term::Input(number) = *term else { continue };
            let input = &self.inputs[number];
            let slot = inputs
                .iter()
                .filter(|it| it.depends.on_element() == input.depends.on_element())
                .count();
            *term = Term::Unknown;
            if slot < MOST_INPUTS {
                *term = Term::Input(inputs.len());
                inputs.push(Input {
                    slot,
                    ..input.clone()
                });
            }
        }
        Formula {
            terms,
            inputs,
            result: numbers[result],
            key: key.map(|key| SearchKey {
                term: numbers[key.term],
                ..key
            }),
            goes_beyond_shapes,
        }
    }
}

/// What has to hold for the body to get from some step to an output.
#[derive(Clone, Copy)]
struct Requirement {
    term: TermId,
    goes_beyond_shapes: bool,
}

impl Requirement {
    const NONE: Self = Self {
        term: TRUE,
        goes_beyond_shapes: false,
    };
}

/// The part of a flow that leads to outputs.
struct Paths {
    steps: BTreeSet<usize>,
    ends: HashSet<Position>,
}

impl Paths {
    fn below(&self, at: Position, builder: &mut Builder<'_, '_>) -> Requirement {
        if self.ends.contains(&at) {
            return Requirement::NONE;
        }
        let is_next = |step: &&usize| builder.flow.steps[**step].parent == at;
        let next: Vec<usize> = self.steps.iter().filter(is_next).copied().collect();
        let mut any = Requirement {
            term: FALSE,
            ..Requirement::NONE
        };
        for step in next {
            let (own, rest) = (self.of(step, builder), self.below(Some(step), builder));
            let term = builder.terms.and(own.term, rest.term);
            if term == TRUE {
                return Requirement::NONE;
            }
            any.term = builder.terms.or(any.term, term);
            any.goes_beyond_shapes |= own.goes_beyond_shapes || rest.goes_beyond_shapes;
        }
        any
    }

    fn of(&self, at: usize, builder: &mut Builder<'_, '_>) -> Requirement {
        let step = &builder.flow.steps[at];
        if !step.is_condition() || builder.harmless.contains(&step.fingerprint) {
            return Requirement::NONE;
        }
        let (is_shape, term) = (
            builder.shapes.contains(&step.fingerprint),
            builder.condition(at),
        );
        Requirement {
            term: if term == UNKNOWN { TRUE } else { term },
            goes_beyond_shapes: !is_shape && builder.terms.depends(term) == Depends::Both,
        }
    }
}

/// Paths longer than this, between them, go without a formula. That bounds the recursion.
const MOST_STEPS: usize = 256;

/// `None` where the shapes already say all that it could.
pub(super) fn of_loop<'a>(analysis: &mut Analysis<'a>) -> Option<Formula<'a>> {
    let flow = &analysis.flow;
    let fingerprint = |&step: &usize| flow.steps[step].fingerprint;
    let is_exact = |step: &&usize| analysis.shape_of(**step).is_some_and(Shape::is_equality);
    let exact = analysis.shape_steps.iter().filter(is_exact);
    let harmless = exact
        .chain(&analysis.filters)
        .chain(&analysis.gates)
        .map(fingerprint)
        .collect();
    let paths = Paths {
        steps: flow
            .outputs
            .iter()
            .flat_map(|it| flow.ancestors(it.at))
            .collect(),
        ends: flow.outputs.iter().map(|it| it.at).collect(),
    };
    let shapes = analysis.shape_steps.iter().map(fingerprint).collect();
    let has_reach = |shape: &Shape<'_>| {
        matches!(
            shape,
            Shape::Near {
                limit: Limit { reach: Some(_), .. },
                ..
            }
        )
    };
    let is_plain_ball = |shape: &Shape<'_>| {
        matches!(shape, Shape::Near { measure, .. } if spans_axes(measure)) && !has_reach(shape)
    };
    let (has_reach, is_enclosed) = (
        analysis.shapes.iter().any(has_reach),
        analysis.shapes.iter().any(is_plain_ball),
    );
    let has_two_ends = has_two_ends(analysis);
    let nearest = analysis.nearest.as_ref();
    let is_key_new = nearest.is_some_and(|it| it.measure.is_none());
    if paths.ends.is_empty()
        || paths.steps.len() > MOST_STEPS
        || (is_enclosed && !has_reach && !is_key_new)
    {
        return None;
    }

    let mut builder = Builder {
        harmless,
        shapes,
        ..Builder::new(&mut analysis.flow)
    };
    let condition = paths.below(None, &mut builder);
    let key = nearest.map(|&Nearest { key, keeps, .. }| SearchKey {
        term: builder.within(Root::Value(key), |it| it.term(key)),
        keeps,
    });
    let key = key.filter(|key| builder.terms.depends(key.term) == Depends::Both);
    let goes_beyond_shapes = condition.goes_beyond_shapes || (is_key_new && key.is_some());
    // A formula sorts elements by their reach or size, and can then put them in a grid.
    let is_wanted = goes_beyond_shapes || ((has_reach || has_two_ends) && condition.term != TRUE);
    is_wanted.then(|| builder.finish(condition.term, key, goes_beyond_shapes))
}

/// Whether one value of the element has only an upper bound and another only a lower one, as the
/// corners of a box do.
fn has_two_ends(analysis: &Analysis<'_>) -> bool {
    let (mut upper, mut lower) = (HashSet::new(), HashSet::new());
    for shape in &analysis.shapes {
        if let Shape::Bound(pair, side) = shape {
            let bounded = match side {
                Side::Below | Side::AtMost => &mut upper,
                Side::AtLeast | Side::Above => &mut lower,
            };
            bounded.insert(analysis.flow.fingerprint(pair.element));
        }
    }
    !upper.is_subset(&lower) && !lower.is_subset(&upper)
}

fn spans_axes(measure: &Measure<'_>) -> bool {
    !matches!(
        measure.parts[..],
        [(
            _,
            Spelling::Scalars | Spelling::Integers | Spelling::Component(_)
        )]
    )
}

/// The formula of a method that gives `result`. In `flow`, its `self` is the element, and another
/// view is the asker.
pub fn of_method<'a>(
    flow: &mut Flow<'a>,
    parameters: &'a [Pattern],
    result: &'a Expr,
) -> Option<Formula<'a>> {
    let mut builder = Builder {
        parameters: Some(parameters),
        ..Builder::new(flow)
    };
    let result = Located {
        expr: result,
        at: None,
    };
    let result = builder.within(Root::Value(result), |it| it.term(result));
    (result != UNKNOWN).then(|| builder.finish(result, None, true))
}
