//! A loop's body as a tree of steps: the `let`s and conditions on the way to each output.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use quote::ToTokens;
use syn::{BinOp, Pat, UnOp};

use super::depends::{Depends, Roles};
use super::facts::{Fact, Facts};
use crate::tokens::has_inferred_part;
use crate::tree::{
    Block, Expr, Let, Loop, Meaning, MethodCall, Name, Pattern, Send, Stmt, Variable,
};

/// The last step taken, or `None` at the top of the body.
pub type Position = Option<usize>;

/// An expression, and where the body computes it.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub expr: &'a Expr,
    pub at: Position,
}

impl<'a> Located<'a> {
    pub fn part(self, expr: &'a Expr) -> Self {
        Self { expr, at: self.at }
    }

    pub fn peel(self) -> Self {
        self.part(self.expr.peel())
    }
}

#[derive(Clone, Copy)]
pub enum StepKind<'a> {
    Let {
        pattern: &'a Pattern,
        value: &'a Expr,
    },
    /// `if let`, `let` with `else`, or an arm of a `match`.
    Match {
        pattern: &'a Pattern,
        value: &'a Expr,
    },
    /// Goes on only if an earlier arm does not match.
    Excludes {
        pattern: &'a Pattern,
        value: &'a Expr,
    },
    /// The inside of the closure in `option.is_some_and(|pattern| ..)` and its like.
    Payload {
        pattern: &'a Pattern,
        call: &'a MethodCall,
    },
    /// Goes on only if the condition is `holds`. That is not the same as flipping its operator: NaN
    /// fails both.
    Test { condition: Located<'a>, holds: bool },
    /// The start of a block that has items.
    Items(&'a Block),
    /// Goes on unless this statement gets to a `continue`. It cannot be replayed.
    GetsPast(&'a Expr),
    /// Any other condition that cannot be replayed.
    OpaqueTest,
    /// A macro that may bind any name, so that nothing after it is known.
    OpaqueMacro,
}

pub struct Step<'a> {
    pub kind: StepKind<'a>,
    pub parent: Position,
    pub depends: Depends,
    /// Equal for steps that do the same to the same values.
    pub fingerprint: u64,
    /// The sides on which a replay has passed over a condition, up to and including this step.
    pub unguarded: Depends,
    /// Whether it is a shared condition that its side's replay tests.
    pub is_tested: bool,
    /// For a test that was found through a `let`: the tests to its left in that `let`'s `&&`. They
    /// guard it, though they are not on the way to where it is located.
    pub left_conjuncts: Vec<usize>,
}

impl<'a> Step<'a> {
    pub fn is_condition(&self) -> bool {
        !matches!(self.kind, StepKind::Let { .. } | StepKind::Items(_))
    }

    pub fn is_opaque(&self) -> bool {
        matches!(
            self.kind,
            StepKind::GetsPast(_) | StepKind::OpaqueTest | StepKind::OpaqueMacro
        )
    }

    /// The sides whose later code may rely on this condition. The language promises that only of
    /// conditions of the same kind.
    pub fn protects(&self) -> Depends {
        match self.depends {
            Depends::Nothing => Depends::Both,
            Depends::Both if matches!(self.kind, StepKind::Test { .. }) => Depends::Nothing,
            sides => sides,
        }
    }

    /// A pattern that may fail is only replayed as one of the shared conditions, where failing
    /// rules the element or the asker out.
    fn is_replayable(&self) -> bool {
        !self.is_condition() || self.is_tested
    }

    pub fn pattern(&self) -> Option<&'a Pattern> {
        match self.kind {
            StepKind::Let { pattern, .. }
            | StepKind::Match { pattern, .. }
            | StepKind::Payload { pattern, .. } => Some(pattern),
            _ => None,
        }
    }

    /// What it computes.
    pub fn value(&self) -> Option<Located<'a>> {
        let expr = match self.kind {
            StepKind::Let { value, .. }
            | StepKind::Match { value, .. }
            | StepKind::Excludes { value, .. } => value,
            StepKind::Payload { call, .. } => &call.receiver,
            StepKind::Test { condition, .. } => return Some(condition),
            StepKind::Items(_)
            | StepKind::GetsPast(_)
            | StepKind::OpaqueTest
            | StepKind::OpaqueMacro => return None,
        };
        let at = self.parent;
        Some(Located { expr, at })
    }

    /// Its variables whose types a later line may settle. A copy of the step needs to be told them.
    pub fn inferred_variables(&self) -> impl Iterator<Item = &'a Variable> {
        let is_inferred = |pattern: &&Pattern| {
            let is_open = |it: &Expr| match it.peel() {
                Expr::Closure(closure) => closure.result.is_none() && !has_own_type(&closure.body),
                _ => !has_own_type(it),
            };
            !pattern.has_whole_type() && self.value().is_some_and(|value| is_open(value.expr))
        };
        let variables = self.pattern().filter(is_inferred).map(|it| &it.variables);
        variables.into_iter().flatten().map(|variable| &**variable)
    }
}

pub struct Output<'a> {
    pub at: Position,
    /// If it is a plain send.
    pub send: Option<&'a Send>,
}

pub struct Flow<'a> {
    pub steps: Vec<Step<'a>>,
    pub outputs: Vec<Output<'a>>,
    pub source: &'a Loop,
    pub roles: &'a Roles,
}

impl<'a> Flow<'a> {
    pub fn of(source: &'a Loop, facts: &Facts<'_>, roles: &'a Roles) -> Self {
        let mut flow = Self::empty(source, roles);
        if !facts.has(Fact::DefiesCopying) {
            flow.block(&source.body, None);
        }
        flow
    }

    pub(super) fn empty(source: &'a Loop, roles: &'a Roles) -> Self {
        Self {
            steps: Vec::new(),
            outputs: Vec::new(),
            source,
            roles,
        }
    }

    /// The steps from `at` up to the top.
    pub fn ancestors(&self, at: Position) -> impl Iterator<Item = usize> {
        std::iter::successors(at, |&at| self.steps[at].parent)
    }

    /// The steps from the top down to `at`.
    pub fn path_to(&self, at: Position) -> Vec<usize> {
        let mut path: Vec<usize> = self.ancestors(at).collect();
        path.reverse();
        path
    }

    /// The step on the way to `at` that declares `name`.
    pub fn binder(&self, name: &Name, at: Position) -> Option<usize> {
        name.variable()?;
        let declares = |&step: &usize| {
            self.steps[step]
                .pattern()
                .is_some_and(|it| it.declares(name))
        };
        self.ancestors(at).find(declares)
    }

    /// The steps that declare the variables of `located`.
    pub fn binders(&self, located: Located<'a>) -> impl Iterator<Item = usize> {
        let free = Facts::of(located.expr).free.into_iter();
        free.filter_map(move |name| self.binder(name, located.at))
    }

    pub fn is_element(&self, expr: &Expr) -> bool {
        let pattern = &self.source.pattern;
        pattern.as_variable().is_some() && expr.as_name().is_some_and(|it| pattern.declares(it))
    }

    /// Whether the body itself declares `name`.
    pub fn is_local(&self, name: &Name) -> bool {
        let is_inside = name.variable().is_some_and(|it| self.source.declares(it));
        is_inside && !self.source.pattern.declares(name)
    }

    /// Whether one of the loop's `outer_lets` declares `name`.
    pub fn is_of_outer_let(&self, name: &Name) -> bool {
        (name.variable()).is_some_and(|it| self.source.outer_variables.contains(&it.id))
    }

    pub fn follows_opaque_macro(&self, at: Position) -> bool {
        (self.ancestors(at)).any(|at| matches!(self.steps[at].kind, StepKind::OpaqueMacro))
    }

    pub fn depends(&self, located: Located<'_>) -> Depends {
        let facts = Facts::of(located.expr);
        if !facts.is_pure() || self.follows_opaque_macro(located.at) {
            return Depends::Unknown;
        }
        let of_name = |name: &Name| match self.binder(name, located.at) {
            Some(step) => self.steps[step].depends,
            None if self.source.pattern.declares(name) => Depends::Element,
            None if name.variable().is_some_and(|it| self.source.declares(it)) => Depends::Unknown,
            None => self.roles.depends(name),
        };
        (facts.free.into_iter()).fold(Depends::Nothing, |all, name| all | of_name(name))
    }

    pub fn fingerprint(&self, located: Located<'_>) -> u64 {
        let mut hasher = DefaultHasher::new();
        let text = located.expr.peel().to_token_stream().to_string();
        text.hash(&mut hasher);
        for name in Facts::of(located.expr).free {
            match self.binder(name, located.at) {
                Some(step) => self.steps[step].fingerprint.hash(&mut hasher),
                None => name.variable().map(|it| it.id).hash(&mut hasher),
            }
        }
        // The same name may be another item in another block.
        let is_items = |&at: &usize| matches!(self.steps[at].kind, StepKind::Items(_));
        self.ancestors(located.at).find(is_items).hash(&mut hasher);
        hasher.finish()
    }

    /// The steps that declare the variables of `all`, and those that declare theirs.
    pub fn needs(&self, all: impl IntoIterator<Item = Located<'a>>) -> BTreeSet<usize> {
        let (mut needed, mut pending) = (BTreeSet::new(), Vec::from_iter(all));
        while let Some(located) = pending.pop() {
            let new = self.binders(located).filter(|&step| needed.insert(step));
            pending.extend(new.filter_map(|step| self.steps[step].value()));
        }
        needed
    }

    /// The values of the `let`s that `all` need, and then `all`.
    pub fn with_lets(&self, all: impl IntoIterator<Item = Located<'a>>) -> Vec<Located<'a>> {
        let all = Vec::from_iter(all);
        let lets = self.needs(all.iter().copied()).into_iter();
        let values = lets.filter_map(|step| self.steps[step].value());
        values.chain(all).collect()
    }

    /// The names that `all` read without a step that declares them, also through their `let`s.
    pub fn inputs(&self, all: &[Located<'a>]) -> Vec<&'a Name> {
        let unbound = |value: Located<'a>| {
            let free = Facts::of(value.expr).free.into_iter();
            free.filter(move |name| self.binder(name, value.at).is_none())
        };
        let values = self.with_lets(all.iter().copied()).into_iter();
        values.flat_map(unbound).collect()
    }

    /// Whether computing `located` on the side of `side` cannot panic where the body would not.
    pub fn is_safe(&self, located: Located<'a>, side: Depends) -> bool {
        let is_safe_alone = |located: Located<'_>| {
            let unguarded = located
                .at
                .map_or(Depends::Nothing, |at| self.steps[at].unguarded);
            !unguarded.overlaps(side) || cannot_panic(located.expr)
        };
        is_safe_alone(located)
            && self.needs([located]).into_iter().all(|step| {
                let step = &self.steps[step];
                step.is_replayable() && step.value().is_some_and(is_safe_alone)
            })
    }

    pub fn can_replay(&self, step: usize) -> bool {
        let step = &self.steps[step];
        let side = if step.depends.on_element() {
            Depends::Element
        } else {
            Depends::Asker
        };
        step.value().is_some_and(|value| self.is_safe(value, side))
    }

    /// Whether replaying `all` one inside the other would hide a name that one of them reads.
    pub fn shadows_inputs(&self, all: &[Located<'a>]) -> bool {
        let has_items = |located: &Located<'_>| {
            (self.ancestors(located.at)).any(|at| matches!(self.steps[at].kind, StepKind::Items(_)))
        };
        let needed = self.needs(all.iter().copied());
        let patterns = needed.iter().filter_map(|&step| self.steps[step].pattern());
        let declared: Vec<_> = patterns.flat_map(Pattern::idents).collect();
        let inputs = self.inputs(all);
        inputs.iter().any(|name| declared.contains(&&name.ident))
            || (all.iter().any(has_items) && all.iter().any(|it| it.at != all[0].at))
    }

    /// `located` without brackets, with a name replaced by what a `let` gave it, and with a call of
    /// a function or a closure replaced by its body.
    pub fn see(&self, located: Located<'a>) -> Located<'a> {
        let mut seen = located.peel();
        loop {
            seen = match seen.expr {
                Expr::Call(call) => match &call.inlined {
                    Some(body) => seen.part(body),
                    None => return seen,
                },
                Expr::Name(name) => match self.definition(name, seen.at) {
                    Some(value) => value,
                    None => return seen,
                },
                _ => return seen,
            }
            .peel();
        }
    }

    /// What an immutable `let` of the body gave `name`, wherever that is.
    pub fn value_of(&self, name: &Name) -> Option<&'a Expr> {
        let variable = name.variable().filter(|_| !name.follows_macro)?;
        self.steps.iter().find_map(|step| match step.kind {
            StepKind::Let { pattern, value } if pattern.declares(name) => {
                part_for(variable, &pattern.syntax, value)
            }
            _ => None,
        })
    }

    /// The `let` from before the loop that made `expr` a copy of a field of `self`.
    pub fn alias(&self, expr: &Expr) -> Option<&'a Let> {
        let name = expr.as_name()?;
        let mut lets = self.source.outer_lets.iter();
        let is_of_field =
            |it: &&Let| matches!(&it.value, Some((_, it)) if matches!(it.peel(), Expr::Field(_)));
        lets.find(|it| it.pattern.declares(name))
            .filter(is_of_field)
    }

    fn definition(&self, name: &Name, at: Position) -> Option<Located<'a>> {
        let step = &self.steps[self.binder(name, at)?];
        let StepKind::Let { pattern, value } = step.kind else {
            return None;
        };
        Some(Located {
            expr: part_for(name.variable()?, &pattern.syntax, value)?,
            at: step.parent,
        })
    }
}

/// The part of `value` that `pattern` gives to `variable`.
pub(super) fn part_for<'e>(
    variable: &Variable,
    pattern: &Pat,
    value: &'e Expr,
) -> Option<&'e Expr> {
    match (pattern, value.peel()) {
        (Pat::Ident(bound), _)
            if bound.by_ref.is_none()
                && bound.mutability.is_none()
                && bound.ident == variable.ident =>
        {
            Some(value)
        }
        (Pat::Type(typed), _) => part_for(variable, &typed.pat, value),
        (Pat::Tuple(patterns), Expr::Tuple(_, values))
            if !patterns.elems.iter().any(|it| matches!(it, Pat::Rest(_))) =>
        {
            let pairs = patterns.elems.iter().zip(values);
            let mut parts = pairs.filter_map(|(pattern, value)| part_for(variable, pattern, value));
            // Two of one name come from different macros.
            parts.next().filter(|_| parts.next().is_none())
        }
        _ => None,
    }
}

/// Whether the type of `expr` follows from the types of the variables in it.
pub(super) fn has_own_type(expr: &Expr) -> bool {
    match expr.peel() {
        Expr::Name(name) => !matches!(name.meaning, Meaning::Item),
        Expr::Literal(syn::Lit::Int(number)) => !number.suffix().is_empty(),
        Expr::Literal(syn::Lit::Float(number)) => !number.suffix().is_empty(),
        Expr::Literal(_) | Expr::Matches(_) => true,
        Expr::Field(field) => has_own_type(&field.base),
        Expr::Cast(cast) => !has_inferred_part(&cast.ty),
        Expr::Binary(binary) if binary.is_comparison() || binary.is_logical() => true,
        Expr::Binary(_) | Expr::Unary(..) | Expr::Reference(_) | Expr::Tuple(..) => {
            expr.peel().children().into_iter().all(has_own_type)
        }
        _ => false,
    }
}

/// Whether it is made of numbers without a suffix, and so gets its type from what is around it.
pub(super) fn is_bare(expr: &Expr) -> bool {
    let ends_bare =
        |block: &Block| matches!(block.stmts.last(), Some(Stmt::Expr(it, None)) if is_bare(it));
    match expr {
        Expr::Literal(_) => !has_own_type(expr),
        Expr::Binary(it) if it.is_comparison() || it.is_logical() => false,
        Expr::Group(_) | Expr::Unary(..) | Expr::Binary(_) => {
            expr.children().into_iter().all(is_bare)
        }
        Expr::Block(block) => ends_bare(block),
        Expr::If(it) => ends_bare(&it.then) && it.otherwise().is_some_and(is_bare),
        Expr::Match(it) => it.arms.iter().all(|arm| is_bare(&arm.body)),
        _ => false,
    }
}

pub(super) fn cannot_panic(expr: &Expr) -> bool {
    match expr.peel() {
        Expr::Literal(_) | Expr::Name(_) => true,
        Expr::Other(other) => matches!(other.syntax, syn::Expr::Path(_)),
        Expr::Field(field) => cannot_panic(&field.base),
        Expr::Cast(cast) => cannot_panic(&cast.value),
        Expr::Reference(reference) => cannot_panic(&reference.value),
        Expr::Unary(op, operand) => !matches!(op, UnOp::Neg(_)) && cannot_panic(operand),
        Expr::Binary(binary) => {
            let is_bitwise = matches!(binary.op, BinOp::BitAnd(_) | BinOp::BitOr(_));
            (binary.is_comparison() || is_bitwise)
                && cannot_panic(&binary.left)
                && cannot_panic(&binary.right)
        }
        Expr::Matches(test) => test.guard.is_none() && cannot_panic(&test.value),
        other => other.owner_of_id().is_some_and(Expr::is_asker),
    }
}
