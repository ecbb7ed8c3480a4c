//! A loop's body as a tree of steps: the `let`s and conditions on the way to each output.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{Block, Expr, Pat, UnOp};

use super::facts::{Depends, Facts, Role};
use crate::scopes::{Name, Scopes, bound_by};
use crate::syntax::{Send, as_ident, is_comparison, peel};

/// The last step taken, or `None` at the top of the body.
pub type Position = Option<usize>;

/// An expression, and the position whose names it means.
#[derive(Clone)]
pub struct Located {
    pub expr: Expr,
    pub at: Position,
}

impl Located {
    pub fn part(&self, expr: &Expr) -> Self {
        Self {
            expr: expr.clone(),
            at: self.at,
        }
    }
}

pub enum StepKind {
    Let {
        pattern: Pat,
        value: Expr,
    },
    Const(Box<syn::ItemConst>),
    /// `if let`, or `let` with `else`.
    Match {
        pattern: Pat,
        value: Expr,
    },
    /// Goes on only if the condition is `holds`. That is not the same as flipping its operator: NaN
    /// fails both.
    Test {
        condition: Located,
        holds: bool,
    },
    /// Something that cannot be replayed.
    Opaque {
        is_condition: bool,
    },
}

pub struct Step {
    pub kind: StepKind,
    pub parent: Position,
    pub binds: Vec<Ident>,
    pub depends: Depends,
    /// Equal for steps that do the same to the same values.
    pub fingerprint: u64,
    /// The sides on which a replay has passed over a condition, up to and including this step.
    pub unguarded: Depends,
    /// Whether it is a shared condition that its side's replay tests.
    pub is_tested: bool,
    pub(super) names: Vec<Name>,
}

impl Step {
    pub fn is_condition(&self) -> bool {
        matches!(
            self.kind,
            StepKind::Match { .. }
                | StepKind::Test { .. }
                | StepKind::Opaque { is_condition: true }
        )
    }

    /// The sides whose later code may rely on this condition. The language promises that only of
    /// conditions of the same kind.
    pub fn protects(&self) -> Depends {
        match (self.depends.asker, self.depends.element) {
            (false, false) => Depends::BOTH,
            (true, true)
                if !self.depends.unknown && !matches!(self.kind, StepKind::Opaque { .. }) =>
            {
                Depends::NOTHING
            }
            _ => self.depends,
        }
    }

    /// A pattern that may fail is only replayed as one of the shared conditions, where failing
    /// rules the element or the asker out.
    fn is_replayable(&self) -> bool {
        !matches!(self.kind, StepKind::Match { .. }) || self.is_tested
    }

    /// What it works out.
    pub fn value(&self) -> Option<Located> {
        match &self.kind {
            StepKind::Let { value, .. } | StepKind::Match { value, .. } => Some(Located {
                expr: value.clone(),
                at: self.parent,
            }),
            StepKind::Const(constant) => Some(Located {
                expr: (*constant.expr).clone(),
                at: self.parent,
            }),
            StepKind::Test { condition, .. } => Some(condition.clone()),
            StepKind::Opaque { .. } => None,
        }
    }
}

pub struct Output {
    pub at: Position,
    /// If it is a plain send.
    pub send: Option<Send>,
}

pub struct Flow<'a> {
    pub steps: Vec<Step>,
    pub outputs: Vec<Output>,
    element: Vec<Name>,
    outer: &'a Scopes<Role>,
}

impl<'a> Flow<'a> {
    pub fn of(element: &Pat, body: &Block, facts: &Facts, outer: &'a Scopes<Role>) -> Self {
        let element = bound_by(element)
            .iter()
            .map(|bound| Name::of(&bound.ident))
            .collect();
        let mut flow = Self {
            steps: Vec::new(),
            outputs: Vec::new(),
            element,
            outer,
        };
        if !facts.defies_copying {
            flow.block(body, None);
        }
        flow
    }

    /// The steps from the top down to `at`.
    pub fn path_to(&self, at: Position) -> Vec<usize> {
        let mut path: Vec<usize> = std::iter::successors(at, |&at| self.steps[at].parent).collect();
        path.reverse();
        path
    }

    fn binder(&self, name: &Ident, at: Position) -> Option<usize> {
        let name = Name::of(name);
        std::iter::successors(at, |&at| self.steps[at].parent)
            .find(|&at| self.steps[at].names.contains(&name))
    }

    pub fn binds(&self, name: &Ident, at: Position) -> bool {
        self.binder(name, at).is_some()
    }

    pub fn is_element(&self, located: &Located) -> bool {
        as_ident(&located.expr).is_some_and(|name| {
            !self.binds(name, located.at) && self.element.contains(&Name::of(name))
        })
    }

    pub(super) fn depends_of(&self, facts: &Facts, at: Position) -> Depends {
        let of_name = |name: &Ident| match self.binder(name, at) {
            Some(step) if matches!(self.steps[step].kind, StepKind::Opaque { .. }) => {
                Depends::UNKNOWN
            }
            Some(step) => self.steps[step].depends,
            None if self.element.contains(&Name::of(name)) => Depends::ELEMENT,
            None => Depends::of_outer(name, self.outer),
        };
        facts.free.iter().map(of_name).fold(
            if facts.is_pure() {
                Depends::NOTHING
            } else {
                Depends::UNKNOWN
            },
            |all, one| all | one,
        )
    }

    pub fn depends(&self, expr: &Expr, at: Position) -> Depends {
        self.depends_of(&Facts::of(expr), at)
    }

    pub fn fingerprint(&self, located: &Located) -> u64 {
        let mut hasher = DefaultHasher::new();
        peel(&located.expr)
            .to_token_stream()
            .to_string()
            .hash(&mut hasher);
        for name in Facts::of(&located.expr).free {
            (
                Name::of(&name),
                self.binder(&name, located.at)
                    .map(|step| self.steps[step].fingerprint),
            )
                .hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Adds the steps that give `located` its names, and those that give them theirs.
    pub fn add_needs(&self, located: &Located, needed: &mut BTreeSet<usize>) {
        let mut pending = vec![located.clone()];
        while let Some(located) = pending.pop() {
            let binders = Facts::of(&located.expr)
                .free
                .into_iter()
                .filter_map(|name| self.binder(&name, located.at));
            pending.extend(
                binders
                    .filter(|&step| needed.insert(step))
                    .filter_map(|step| self.steps[step].value()),
            );
        }
    }

    /// Whether working out `located` on the side of `side` cannot panic where the body would not.
    pub fn is_safe(&self, located: &Located, side: Depends) -> bool {
        let is_safe_alone = |located: &Located| {
            let unguarded = located
                .at
                .map_or(Depends::NOTHING, |at| self.steps[at].unguarded);
            !((unguarded.asker && side.asker) || (unguarded.element && side.element))
                || cannot_panic(&located.expr)
        };
        let mut needed = BTreeSet::new();
        self.add_needs(located, &mut needed);
        is_safe_alone(located)
            && needed.iter().all(|&step| {
                self.steps[step].is_replayable()
                    && self.steps[step]
                        .value()
                        .is_some_and(|value| is_safe_alone(&value))
            })
    }

    pub fn can_replay(&self, step: usize) -> bool {
        let step = &self.steps[step];
        let side = if step.depends.element {
            Depends::ELEMENT
        } else {
            Depends::ASKER
        };
        step.value().is_some_and(|value| self.is_safe(&value, side))
    }

    /// Whether replaying `all` would hide a name from outside the loop that one of them reads.
    pub fn shadows_outer_names(&self, all: &[&Located]) -> bool {
        let mut needed = BTreeSet::new();
        all.iter()
            .for_each(|located| self.add_needs(located, &mut needed));
        let values = needed
            .iter()
            .filter_map(|&step| self.steps[step].value())
            .chain(all.iter().map(|&located| located.clone()));
        let hides = |name: &Ident| {
            needed
                .iter()
                .any(|&step| self.steps[step].names.contains(&Name::of(name)))
        };
        values.into_iter().any(|value| {
            Facts::of(&value.expr)
                .free
                .iter()
                .any(|name| !self.binds(name, value.at) && hides(name))
        })
    }

    /// `located` without brackets, and with a name replaced by what a `let` gave it.
    pub fn see(&self, located: &Located) -> Located {
        let mut seen = located.part(peel(&located.expr));
        while let Some(name) = as_ident(&seen.expr)
            && let Some(step) = self.binder(name, seen.at).map(|step| &self.steps[step])
            && let StepKind::Let { pattern, value } = &step.kind
            && let Some(value) = value_of(name, pattern, value)
        {
            seen = Located {
                expr: peel(value).clone(),
                at: step.parent,
            };
        }
        seen
    }
}

/// The part of `value` that `pattern` gives to `name`.
fn value_of<'e>(name: &Ident, pattern: &Pat, value: &'e Expr) -> Option<&'e Expr> {
    match (pattern, peel(value)) {
        (Pat::Ident(bound), _)
            if bound.by_ref.is_none() && Name::of(&bound.ident) == Name::of(name) =>
        {
            Some(value)
        }
        (Pat::Type(typed), _) => value_of(name, &typed.pat, value),
        (Pat::Tuple(patterns), Expr::Tuple(values))
            if !patterns
                .elems
                .iter()
                .any(|pattern| matches!(pattern, Pat::Rest(_))) =>
        {
            patterns
                .elems
                .iter()
                .zip(&values.elems)
                .find_map(|(pattern, value)| value_of(name, pattern, value))
        }
        _ => None,
    }
}

fn cannot_panic(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(field) => cannot_panic(&field.base),
        Expr::Cast(cast) => cannot_panic(&cast.expr),
        Expr::Reference(reference) => cannot_panic(&reference.expr),
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Neg(_)) && cannot_panic(&unary.expr),
        Expr::Binary(binary) => {
            is_comparison(binary.op) && cannot_panic(&binary.left) && cannot_panic(&binary.right)
        }
        _ => false,
    }
}
