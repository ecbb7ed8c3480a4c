//! Decides which expressions can be read for one entity alone, without adding a panic.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::{BinOp, Ident, Lit, Pat, Type, UnOp};

use super::Builder;
use super::terms::{Guarded, Term, TermId, UNKNOWN};
use crate::analyse::caution::Caution;
use crate::analyse::flow::{Located, Position, StepKind, cannot_panic, has_own_type};
use crate::analyse::{Depends, Facts, vocabulary};
use crate::tree::Expr;

/// Code that can be copied whole, and then gives its parts the types that they have in the body.
#[derive(Clone, Copy)]
pub enum Root<'a> {
    Step(usize),
    Value(Located<'a>),
}

#[derive(Clone, Copy)]
pub enum InputKind<'a> {
    Value(Located<'a>),
    /// A path that is called.
    Function(Located<'a>),
    /// Whether the pattern of this step lets the body go on.
    Passes(usize),
    /// Whether the swizzle of this name is glam's.
    SwizzleProof(&'a Ident),
}

#[derive(Clone)]
pub struct Input<'a> {
    pub kind: InputKind<'a>,
    pub depends: Depends,
    /// The conditions on its own entity that it is read under.
    pub guards: Vec<usize>,
    /// Where its type comes from, unless it has one by itself.
    pub root: Option<Root<'a>>,
    pub may_panic: bool,
    /// Whether it is compared for equality, and so of use even if only its hash can be read. One with guards never is hashed.
    pub is_key: bool,
    /// Its number among the inputs of its entity.
    pub slot: usize,
    pub(super) identity: Identity,
    pub(super) term: TermId,
}

#[derive(Clone, Default)]
pub(super) struct Identity {
    text: String,
    fingerprint: u64,
    /// The fingerprints of its guards.
    guards: BTreeSet<u64>,
    /// Whether it is read as whether those hold.
    is_test: bool,
}

impl Identity {
    /// Whether it has the value of `other` wherever that is read.
    fn covers(&self, other: &Self) -> bool {
        (&self.text, self.fingerprint, self.is_test)
            == (&other.text, other.fingerprint, other.is_test)
            && match self.is_test {
                true => self.guards == other.guards,
                false => self.guards.is_subset(&other.guards),
            }
    }
}

impl<'a> Input<'a> {
    fn new(kind: InputKind<'a>, depends: Depends, identity: Identity) -> Self {
        Self {
            kind,
            depends,
            guards: Vec::new(),
            root: None,
            may_panic: false,
            is_key: false,
            slot: 0,
            identity,
            term: UNKNOWN,
        }
    }
}

/// The conditions on the way to a value.
struct Guards {
    /// Those that it has to be read under.
    own: Vec<usize>,
    /// Those that cannot be tested for its entity alone.
    skipped: Vec<usize>,
    may_panic: bool,
}

impl<'a> Builder<'_, 'a> {
    /// `located` as one input, if it can be one.
    pub(super) fn value_input(&mut self, located: Located<'a>) -> Option<TermId> {
        let expr = located.expr;
        // Which of a method's parts are safe to read depends on its caller, so they are kept small.
        let is_operator = matches!(expr.peel(), Expr::Binary(_) | Expr::Unary(..));
        let is_split = (self.parameters.is_some() && is_operator && !cannot_panic(expr))
            || self.mixes_in_a_parameter(located);
        let is_number_like = match expr.peel() {
            Expr::Closure(_) | Expr::Tuple(..) | Expr::Test(_) | Expr::Reference(_) => false,
            Expr::Other(other) => {
                !matches!(other.syntax, syn::Expr::Range(_) | syn::Expr::Struct(_))
            }
            other => {
                // Ids are mostly put in order to skip pairs, which no index is worth building for.
                let is_own_id = other
                    .owner_of_id()
                    .is_some_and(|it| self.flow.is_element(it));
                (self.is_equated || !is_own_id)
                    && !other.contains(|it| matches!(it, Expr::Test(_)) && is_operator)
            }
        };
        if is_split
            || self.renames_a_field(located)
            || !is_number_like
            || is_made_of_bare_literals(expr)
        {
            return None;
        }
        self.input(InputKind::Value(located), located)
    }

    /// Whether it only passes a field on. Read by itself, it would make one coordinate two inputs.
    fn renames_a_field(&self, located: Located<'a>) -> bool {
        let passes_on = match located.expr {
            Expr::Coerced(ty, _) => keeps_its_type(ty),
            Expr::Name(name) => (self.flow.binder(name, located.at))
                .and_then(|step| self.flow.steps[step].pattern())
                .is_some_and(|it| !matches!(it.syntax, Pat::Type(_))),
            other => matches!(other, Expr::Group(_)),
        };
        let seen = self.flow.see(located).expr;
        passes_on
            && self.parameters.is_none()
            && matches!(seen, Expr::Field(_))
            && has_own_type(seen)
    }

    /// Whether it is like `u.radius + range`. Read as one, that would keep an index from being kept.
    fn mixes_in_a_parameter(&self, located: Located<'a>) -> bool {
        use BinOp::{Add, Div, Mul, Sub};
        let Expr::Binary(it) = located.expr.peel() else {
            return false;
        };
        let is_parameter = |operand: &'a Expr| {
            let names = self.flow.inputs(&[located.part(operand)]);
            self.flow.depends(located.part(operand)) == Depends::Nothing
                && names.iter().any(|name| name.variable().is_some())
        };
        let is_mixed = |operand: &'a Expr| {
            is_parameter(operand) || self.mixes_in_a_parameter(located.part(operand))
        };
        matches!(it.op, Add(_) | Sub(_) | Mul(_) | Div(_))
            && self.flow.depends(located) == Depends::Element
            && (is_mixed(&it.left) || is_mixed(&it.right))
    }

    /// `value` is what `kind` computes.
    pub(super) fn input(&mut self, kind: InputKind<'a>, value: Located<'a>) -> Option<TermId> {
        let depends = self.flow.depends(value);
        if !depends.is_one_sided() {
            return None;
        }
        let is_typed = matches!(value.expr, Expr::Coerced(..))
            || has_own_type(value.expr)
            || is_place(value.expr);
        let root = match kind {
            InputKind::Value(_) | InputKind::Function(_) if !is_typed => Some(self.root?),
            // Only the `let`s that it reads need types, and those have witnesses.
            _ => None,
        };
        let Guards {
            own: mut guards,
            skipped,
            may_panic,
        } = self.guards(value, depends)?;
        let can_skip = skipped.is_empty() || self.can_skip(&skipped, &guards, value, depends);
        if let InputKind::Passes(step) = kind {
            guards.push(step);
        }
        let guard_prints = guards.iter().map(|&step| self.flow.steps[step].fingerprint);
        let plain = &without_coercions(value.expr.clone());
        let identity = Identity {
            text: plain.to_token_stream().to_string(),
            fingerprint: self.flow.fingerprint(Located {
                expr: plain,
                at: value.at,
            }),
            guards: guard_prints.collect(),
            is_test: matches!(kind, InputKind::Passes(_)),
        };
        let input = Input {
            guards,
            root,
            may_panic,
            ..Input::new(kind, depends, identity)
        };
        // One that is read anyway adds no panic, whatever it comes after.
        let term = (self.known_input(&input.identity))
            .or_else(|| can_skip.then(|| self.add_input(input)))?;
        let same = self.inputs.iter_mut().filter(|it| it.term == term);
        same.for_each(|it| it.is_key |= self.is_equated);
        Some(term)
    }

    pub(super) fn swizzle_proof(&mut self, name: &'a Ident) -> TermId {
        let identity = Identity {
            text: name.to_string(),
            ..Identity::default()
        };
        let kind = InputKind::SwizzleProof(name);
        (self.known_input(&identity))
            .unwrap_or_else(|| self.add_input(Input::new(kind, Depends::Nothing, identity)))
    }

    fn known_input(&self, identity: &Identity) -> Option<TermId> {
        let known = self.inputs.iter().find(|it| it.identity.covers(identity));
        known.map(|it| it.term)
    }

    /// It takes the place of one that it covers. As two inputs, one coordinate would be confined by neither branch.
    fn add_input(&mut self, mut input: Input<'a>) -> TermId {
        let is_covered = |it: &&mut Input<'a>| input.identity.covers(&it.identity);
        if let Some(known) = self.inputs.iter_mut().find(is_covered) {
            (input.term, input.is_key) = (known.term, known.is_key);
            *known = input;
            return known.term;
        }
        let term = self
            .terms
            .add(Term::Input(self.inputs.len()), input.depends);
        self.inputs.push(Input { term, ..input });
        term
    }

    /// Whether `value` may be read behind its own `guards` alone. Operators are not, as a formula can take them apart.
    fn can_skip(
        &self,
        skipped: &[usize],
        guards: &[usize],
        value: Located<'a>,
        side: Depends,
    ) -> bool {
        let flow = &*self.flow;
        let is_in_shape = matches!(self.root, Some(Root::Step(step)) if self.shapes.contains(&flow.steps[step].fingerprint));
        let can_take_apart = match value.expr {
            // Read whole in one place and in parts in another, it would be two coordinates.
            Expr::MethodCall(call)
                if vocabulary::is_swizzle(call) && cannot_panic(&call.receiver) =>
            {
                return true;
            }
            Expr::MethodCall(call) => vocabulary::is_arithmetic(call),
            Expr::Call(call) => call.inlined.is_some() || vocabulary::is_arithmetic_function(call),
            other => !matches!(other, Expr::Field(_) | Expr::Other(_)),
        };
        !can_take_apart && (is_in_shape || Caution { flow, value, side }.allows(guards, skipped))
    }

    /// `None` if `value` comes after a condition that can neither be tested for its entity alone nor skipped.
    fn guards(&self, value: Located<'a>, depends: Depends) -> Option<Guards> {
        let (flow, mut may_panic, mut skipped) = (&*self.flow, false, BTreeSet::new());
        let (mut guards, mut lets, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![value]);
        while let Some(located) = pending.pop() {
            if !cannot_panic(located.expr) {
                may_panic = true;
                let conditions = match self.parameters {
                    Some(_) => self.guards_of_side(located.at, depends),
                    None => self.conditions_before(located.at).collect(),
                };
                for at in conditions {
                    let step = &flow.steps[at];
                    let is_own = step.depends == depends
                        || step.depends == Depends::Nothing
                        || (step.depends == Depends::Asker
                            && depends == Depends::Nothing
                            && self.parameters.is_none());
                    // The reference promises nothing of a condition on both entities, or on the other.
                    let is_entity = matches!(depends, Depends::Element | Depends::Asker);
                    if self.parameters.is_none() && is_entity && !step.protects().overlaps(depends)
                    {
                        skipped.insert(at);
                        continue;
                    }
                    let tested = step.value().filter(|_| is_own)?;
                    pending.extend(guards.insert(at).then_some(tested));
                }
            }
            let new = flow.binders(located).filter(|&step| lets.insert(step));
            pending.extend(new.filter_map(|step| flow.steps[step].value()));
        }
        // A pattern that may fail is a guard too.
        guards.extend(
            lets.into_iter()
                .filter(|&step| flow.steps[step].is_condition()),
        );
        Some(Guards {
            own: guards.into_iter().collect(),
            skipped: skipped.into_iter().collect(),
            may_panic,
        })
    }

    /// The conditions that may keep the body from `at`.
    fn conditions_before(&self, at: Position) -> impl Iterator<Item = usize> {
        self.flow.ancestors(at).filter(|&at| {
            let step = &self.flow.steps[at];
            step.is_condition() && !self.harmless.contains(&step.fingerprint)
        })
    }

    /// The conditions on the way to `at` that may guard an expression of `side`, in or around a method.
    /// It leaves out those that the reference says protect nothing, since they mention the other entity.
    fn guards_of_side(&self, at: Position, side: Depends) -> Vec<usize> {
        let steps = &self.flow.steps;
        let (mut own, others): (Vec<_>, Vec<_>) = (self.conditions_before(at)).partition(|&step| {
            steps[step].depends == side || steps[step].depends == Depends::Nothing
        });
        let is_entity = matches!(side, Depends::Element | Depends::Asker);
        let test_of_both = |step: usize| match steps[step].kind {
            StepKind::Test { condition, .. } if steps[step].depends == Depends::Both => {
                Some(condition)
            }
            _ => None,
        };
        // In a loop these are filters, gates and keys.
        let is_equality = |it: Located<'_>| matches!(it.expr.peel(), Expr::Binary(it) if matches!(it.op, BinOp::Eq(_) | BinOp::Ne(_)));
        let is_shape = |&step: &usize| {
            steps[step].depends.is_one_sided() || test_of_both(step).is_some_and(is_equality)
        };
        let are_no_guards = match others[..] {
            // `!other.flies || self.is_tall` lets every `self` through for some `other`. With a
            // second condition on `other`, it might not.
            [only] if test_of_both(only).is_some_and(|it| self.joins_one_sided_tests(it)) => true,
            _ => others.iter().all(is_shape),
        };
        if !(is_entity && are_no_guards) {
            own.extend(others);
        }
        own
    }

    /// Whether `test` is an `&&` or `||` of a test of one entity and a test of the other.
    fn joins_one_sided_tests(&self, test: Located<'a>) -> bool {
        let is_one_sided = |half| self.flow.depends(test.part(half)).is_one_sided();
        matches!(test.expr.peel(), Expr::Binary(it) if it.is_logical() && is_one_sided(&it.left) && is_one_sided(&it.right))
    }

    /// Which of the `operands` of a call some condition on the way to `call` may guard.
    pub(super) fn guarded(&self, call: Located<'a>, operands: &[&'a Expr]) -> Guarded {
        let is_guarded = |operand: &'a Expr| {
            let side = self.flow.depends(call.part(operand));
            !self.guards_of_side(call.at, side).is_empty()
        };
        Guarded(operands.iter().map(|it| is_guarded(it)).collect())
    }
}

/// Whether nothing else is coerced to `ty`.
fn keeps_its_type(ty: &Type) -> bool {
    matches!(ty, Type::Path(_)) && vocabulary::is_copied_type(ty)
}

/// `expr` without the coercions that cannot change a type, as an inlined function has on its arguments.
fn without_coercions(mut expr: Expr) -> Expr {
    for child in expr.children_mut() {
        *child = without_coercions(child.take());
    }
    match expr {
        Expr::Coerced(ty, inner) if inner.root().is_some() && keeps_its_type(&ty) => *inner,
        other => other,
    }
}

/// Whether it is a constant that a formula can hold by itself. Read as an input, a number would lose its type.
fn is_made_of_bare_literals(expr: &Expr) -> bool {
    match expr {
        Expr::Literal(Lit::Int(_) | Lit::Float(_)) => !has_own_type(expr),
        Expr::Literal(Lit::Bool(_)) => true,
        Expr::Group(_) | Expr::Unary(..) | Expr::Binary(_) => {
            Facts::of(expr).free.is_empty()
                && expr.children().into_iter().all(is_made_of_bare_literals)
        }
        _ => false,
    }
}

/// A place has the type of what is stored there.
fn is_place(expr: &Expr) -> bool {
    match expr.peel() {
        Expr::Name(name) => name.variable().is_some(),
        Expr::Field(field) => is_place(&field.base),
        Expr::Unary(UnOp::Deref(_), _) => true,
        Expr::Other(other) => matches!(other.syntax, syn::Expr::Index(_)),
        _ => false,
    }
}
