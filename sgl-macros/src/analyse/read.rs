//! Reads a loop's body into a [`Flow`].

use std::hash::{DefaultHasher, Hash, Hasher};

use quote::ToTokens;
use syn::{BinOp, Pat, UnOp};

use super::caution::is_selective;
use super::depends::Depends;
use super::facts::{Fact, Facts};
use super::flow::{Flow, Located, Output, Position, Step, StepKind, is_bare};
use super::vocabulary;
use crate::tree::{Arm, Block, Expr, If, Let, MacroKind, Matches, Name, Pattern, Stmt};

/// How many `let`s and calls one condition is followed through. `let b = a && a;` doubles it with
/// each line.
const CONDITION_BUDGET: u32 = 64;

impl<'a> Flow<'a> {
    pub(super) fn push(
        &mut self,
        parent: Position,
        kind: StepKind<'a>,
        depends: Depends,
    ) -> Position {
        let mut step = Step {
            kind,
            parent,
            depends,
            fingerprint: 0,
            unguarded: Depends::Nothing,
            is_tested: false,
            left_conjuncts: Vec::new(),
        };
        let (number, mut hasher) = (self.steps.len(), DefaultHasher::new());
        std::mem::discriminant(&kind).hash(&mut hasher);
        match kind {
            StepKind::Let { pattern, .. }
            | StepKind::Match { pattern, .. }
            | StepKind::Excludes { pattern, .. } => {
                pattern.to_token_stream().to_string().hash(&mut hasher);
            }
            StepKind::Test { holds, .. } => holds.hash(&mut hasher),
            _ => number.hash(&mut hasher),
        }
        (step.value().map(|value| self.fingerprint(value))).hash(&mut hasher);
        step.fingerprint = hasher.finish();
        self.steps.push(step);
        Some(number)
    }

    /// A `let`, which `is_refutable` if it is a condition.
    pub(super) fn binding(
        &mut self,
        at: Position,
        pattern: &'a Pattern,
        value: &'a Expr,
        is_refutable: bool,
    ) -> Position {
        let facts = Facts::of(value);
        // A name that may be a constant is unknown wherever it is used, so it needs no step.
        let is_clear = pattern.doubtful.is_empty() || (is_refutable && !pattern.has_macros());
        // The type that such a closure gives is settled by its calls, and a replay has only some of those.
        let is_open =
            matches!(value.peel(), Expr::Closure(it) if it.result.is_none() && is_bare(&it.body));
        if is_clear && facts.is_pure() && !is_open {
            let kind = if is_refutable {
                StepKind::Match { pattern, value }
            } else {
                StepKind::Let { pattern, value }
            };
            self.push(at, kind, self.depends(Located { expr: value, at }))
        } else if is_refutable || facts.has(Fact::Continues) {
            self.push(at, StepKind::OpaqueTest, Depends::Unknown)
        } else {
            at
        }
    }

    /// Adds the conjuncts of `condition == holds`.
    fn condition(
        &mut self,
        at: Position,
        condition: Located<'a>,
        holds: bool,
        budget: &mut u32,
    ) -> Position {
        let seen = if self.depends(condition) == Depends::Both && *budget > 0 {
            self.see(condition)
        } else {
            condition.peel()
        };
        *budget = budget.saturating_sub(1);
        if let (Expr::Matches(test), true) = (seen.expr, holds && seen.at == at)
            && let Some(guard) = test.lone_guard()
            && self.depends(seen) == Depends::Both
            && self.can_split(test, guard, at)
        {
            let at = self.binding(at, &test.pattern, &test.value, true);
            return self.condition(at, Located { expr: guard, at }, true, budget);
        }
        match (seen.expr, holds) {
            (Expr::Unary(UnOp::Not(_), operand), _) if self.is_boolean(seen.part(operand)) => {
                self.condition(at, seen.part(operand), !holds, budget)
            }
            (Expr::Binary(both), _)
                if matches!(
                    (both.op, holds),
                    (BinOp::And(_), true) | (BinOp::Or(_), false)
                ) =>
            {
                let next = self.condition(at, seen.part(&both.left), holds, budget);
                // In place, the right side sees what the left has bound.
                let right = Located {
                    expr: &both.right,
                    at: if seen.at == at { next } else { seen.at },
                };
                let end = self.condition(next, right, holds, budget);
                if seen.at != at {
                    self.note_conjuncts(&self.between(at, next), &self.between(next, end), seen.at);
                }
                end
            }
            (Expr::Test(test), true) => self.binding(at, &test.pattern, &test.value, true),
            (other, _) if has_let(other) => self.push(at, StepKind::OpaqueTest, self.depends(seen)),
            _ => {
                let condition = seen;
                self.push(at, StepKind::Test { condition, holds }, self.depends(seen))
            }
        }
    }

    /// Whether `test` may become a step for its pattern and then its `guard`. Its variables stay in scope in
    /// a replay, and a kernel that tests the conditions before it may be unable to read what it does.
    fn can_split(&self, test: &Matches, guard: &Expr, at: Position) -> bool {
        let hides = |name: &Name| {
            !test.pattern.declares(name) && test.pattern.idents().any(|it| *it == name.ident)
        };
        let hides_any = |code: &Expr| code.contains(|it| matches!(it, Expr::Name(it) if hides(it)));
        let follows_a_test =
            |step: usize| is_selective(&self.steps[step]) && self.steps[step].is_condition();
        !(self.source.demands_lanes()
            || self.source.body.children().into_iter().any(hides_any)
            || self.ancestors(at).any(follows_a_test)
            || guard.contains(vocabulary::may_need_a_guard))
    }

    /// The steps after `from`, down to `to`.
    pub(super) fn between(&self, from: Position, to: Position) -> Vec<usize> {
        let steps = self.ancestors(to);
        steps.take_while(|&step| Some(step) != from).collect()
    }

    /// Notes that `left` guards those of `right` that are computed `at` the same `let`.
    fn note_conjuncts(&mut self, left: &[usize], right: &[usize], at: Position) {
        for &step in right {
            let step = &mut self.steps[step];
            if step.value().is_some_and(|value| value.at == at) {
                step.left_conjuncts.extend(left);
                step.left_conjuncts.sort_unstable();
            }
        }
    }

    /// The `condition` of the test at `step`, at a position that has all its guards on the way.
    pub(super) fn behind_guards(&mut self, step: usize, condition: Located<'a>) -> Located<'a> {
        let mut at = condition.at;
        for left in self.steps[step].left_conjuncts.clone() {
            let Step { kind, depends, .. } = self.steps[left];
            at = self.push(at, kind, depends);
        }
        Located { at, ..condition }
    }

    /// Whether an operand is surely a `bool`, and not a type of the user's.
    pub(super) fn is_boolean(&self, located: Located<'a>) -> bool {
        match self.see(located).expr {
            Expr::Binary(binary) => binary.is_comparison() || binary.is_logical(),
            Expr::Unary(UnOp::Not(_), operand) => self.is_boolean(located.part(operand)),
            Expr::MethodCall(call) => call.method == "contains",
            _ => false,
        }
    }

    pub(super) fn given(&mut self, at: Position, expr: &'a Expr, holds: bool) -> Position {
        self.condition(at, Located { expr, at }, holds, &mut { CONDITION_BUDGET })
    }

    /// The position at which the pattern of `arm` has matched `value`, before any guard.
    pub(super) fn enter_arm(&mut self, at: Position, value: &'a Expr, arm: &'a Arm) -> Position {
        let pattern = &arm.pattern;
        match &pattern.syntax {
            Pat::Wild(_) => at,
            // The guard would decide which alternative gives the names their values.
            _ if arm.guard.is_some()
                && !pattern.variables.is_empty()
                && pattern.has_alternatives() =>
            {
                self.push(at, StepKind::OpaqueTest, Depends::Unknown)
            }
            _ => self.binding(at, pattern, value, true),
        }
    }

    /// The position at which the next arm is tried.
    pub(super) fn pass_arm(&mut self, at: Position, value: &'a Expr, arm: &'a Arm) -> Position {
        let (pattern, depends) = (&arm.pattern, self.depends(Located { expr: value, at }));
        if arm.guard.is_some() || pattern.has_macros() || depends == Depends::Unknown {
            return self.push(at, StepKind::OpaqueTest, Depends::Unknown);
        }
        self.push(at, StepKind::Excludes { pattern, value }, depends)
    }

    pub(super) fn block(&mut self, block: &'a Block, mut at: Position) {
        if block.stmts.iter().any(Stmt::is_item) {
            at = self.push(at, StepKind::Items(block), Depends::Nothing);
        }
        for stmt in &block.stmts {
            at = match stmt {
                Stmt::Item(_) => at,
                Stmt::Expr(expr, _) => self.statement(expr, at),
                Stmt::Let(binding) => self.let_statement(binding, stmt, at),
            };
        }
    }

    fn let_statement(&mut self, binding: &'a Let, stmt: &'a Stmt, at: Position) -> Position {
        if Facts::of_statements(std::slice::from_ref(stmt)).has_outputs() {
            self.outputs.push(Output { at, send: None });
        }
        match &binding.value {
            Some((_, value)) => {
                self.binding(at, &binding.pattern, value, binding.otherwise.is_some())
            }
            None => at,
        }
    }

    /// Notes the outputs of `expr`, and returns the position after it.
    fn statement(&mut self, expr: &'a Expr, at: Position) -> Position {
        let (expr, facts) = (expr.peel(), Facts::of(expr));
        if let Expr::Attributed(_, inner) = expr {
            return self.statement(inner, at);
        }
        if facts.has_outputs() {
            self.outputs_of(expr, at);
        }
        self.after(expr, at)
    }

    /// The position after the statement `expr`, which differs from `at` if it may skip the element.
    pub(super) fn after(&mut self, expr: &'a Expr, at: Position) -> Position {
        match expr.peel() {
            _ if !Facts::of(expr).has(Fact::Continues) => at,
            Expr::Macro(call) if call.kind == MacroKind::Opaque => {
                self.push(at, StepKind::OpaqueMacro, Depends::Unknown)
            }
            Expr::If(branch) if way_past(branch).is_some() => {
                self.given(at, &branch.condition, way_past(branch) == Some(true))
            }
            _ => self.push(at, StepKind::GetsPast(expr), Depends::Unknown),
        }
    }

    fn outputs_of(&mut self, expr: &'a Expr, at: Position) {
        let only_computes = |expr: &Expr| Facts::of(expr).only_computes();
        match expr {
            Expr::Block(block) => self.block(block, at),
            Expr::If(branch) if only_computes(&branch.condition) => {
                let then = self.given(at, &branch.condition, true);
                self.block(&branch.then, then);
                if let Some(otherwise) = branch.otherwise() {
                    let at = self.given(at, &branch.condition, false);
                    self.statement(otherwise, at);
                }
            }
            Expr::Match(choice)
                if only_computes(&choice.value)
                    && (choice.arms.iter().flat_map(|it| &it.guard))
                        .all(|it| only_computes(&it.1)) =>
            {
                let mut at = at;
                for arm in &choice.arms {
                    let mut inside = self.enter_arm(at, &choice.value, arm);
                    if let Some((_, guard)) = &arm.guard {
                        inside = self.given(inside, guard, true);
                    }
                    self.statement(&arm.body, inside);
                    at = self.pass_arm(at, &choice.value, arm);
                }
            }
            Expr::Send(send) if expr.children().into_iter().all(only_computes) => {
                let send = Some(&**send);
                self.outputs.push(Output { at, send });
            }
            _ => self.outputs.push(Output { at, send: None }),
        }
    }
}

/// What the condition must be for the body to go on, if exactly one branch ends in `continue`.
fn way_past(branch: &If) -> Option<bool> {
    let skips =
        |block: &Block| matches!(block.stmts.last(), Some(Stmt::Expr(Expr::Continue(_), _)));
    let stays = |expr: &Expr| !Facts::of(expr).has(Fact::Continues);
    if !stays(&branch.condition) || has_let(&branch.condition) {
        return None;
    }
    match branch.otherwise() {
        otherwise if skips(&branch.then) && otherwise.is_none_or(stays) => Some(false),
        Some(Expr::Block(otherwise))
            if skips(otherwise) && !Facts::of_block(&branch.then).has(Fact::Continues) =>
        {
            Some(true)
        }
        _ => None,
    }
}

pub(super) fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Test(_) => true,
        Expr::Binary(both) => has_let(&both.left) || has_let(&both.right),
        _ => false,
    }
}
