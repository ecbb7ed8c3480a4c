//! Reads a loop's body into a [`Flow`].

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{BinOp, Block, Expr, ExprIf, Item, Pat, Stmt, UnOp};

use super::facts::{Depends, Facts};
use super::flow::{Flow, Located, Output, Position, Step, StepKind};
use crate::scopes::{Name, bound_by, is_familiar, is_ours, names_bound_by, words_in};
use crate::syntax::{Send, accumulators_of, is_comparison, peel};

impl Flow<'_> {
    fn push(
        &mut self,
        parent: Position,
        kind: StepKind,
        binds: Vec<Ident>,
        depends: Depends,
    ) -> Position {
        let names = binds.iter().map(Name::of).collect();
        let mut step = Step {
            kind,
            parent,
            binds,
            depends,
            fingerprint: 0,
            unguarded: Depends::NOTHING,
            is_tested: false,
            names,
        };
        let mut hasher = DefaultHasher::new();
        match &step.kind {
            StepKind::Let { pattern, .. } | StepKind::Match { pattern, .. } => {
                pattern.to_token_stream().to_string().hash(&mut hasher)
            }
            StepKind::Test { holds, .. } => holds.hash(&mut hasher),
            StepKind::Const(_) | StepKind::Opaque { .. } => self.steps.len().hash(&mut hasher),
        }
        step.value()
            .map(|value| self.fingerprint(&value))
            .hash(&mut hasher);
        step.fingerprint = hasher.finish();
        self.steps.push(step);
        Some(self.steps.len() - 1)
    }

    fn opaque(
        &mut self,
        at: Position,
        is_condition: bool,
        binds: Vec<Ident>,
        depends: Depends,
    ) -> Position {
        self.push(at, StepKind::Opaque { is_condition }, binds, depends)
    }

    fn binding(
        &mut self,
        at: Position,
        pattern: &Pat,
        value: &Expr,
        is_refutable: bool,
    ) -> Position {
        let bound = bound_by(pattern);
        let is_doubtful = bound.iter().any(|bound| bound.is_doubtful);
        let binds = bound.into_iter().map(|bound| bound.ident).collect();
        let facts = Facts::of(value);
        if is_doubtful || !facts.is_pure() {
            return self.opaque(
                at,
                is_refutable || facts.may_continue,
                binds,
                Depends::UNKNOWN,
            );
        }
        let (pattern, value, depends) =
            (pattern.clone(), value.clone(), self.depends_of(&facts, at));
        self.push(
            at,
            if is_refutable {
                StepKind::Match { pattern, value }
            } else {
                StepKind::Let { pattern, value }
            },
            binds,
            depends,
        )
    }

    /// Adds the conjuncts of `condition == holds`.
    fn condition(
        &mut self,
        at: Position,
        condition: &Located,
        holds: bool,
        budget: &mut u32,
    ) -> Position {
        let is_mixed = self.depends(&condition.expr, condition.at).is_mixed();
        // `let b = a && a;` doubles with each line, hence the budget.
        let seen = if is_mixed && *budget > 0 {
            self.see(condition)
        } else {
            condition.part(peel(&condition.expr))
        };
        *budget = budget.saturating_sub(1);
        match (&seen.expr, holds) {
            (Expr::Unary(unary), _)
                if matches!(unary.op, UnOp::Not(_)) && self.is_boolean(&seen.part(&unary.expr)) =>
            {
                self.condition(at, &seen.part(&unary.expr), !holds, budget)
            }
            (Expr::Binary(both), _)
                if matches!(
                    (both.op, holds),
                    (BinOp::And(_), true) | (BinOp::Or(_), false)
                ) =>
            {
                let next = self.condition(at, &seen.part(&both.left), holds, budget);
                // In place, the right side sees what the left has bound.
                let right = Located {
                    expr: (*both.right).clone(),
                    at: if seen.at == at { next } else { seen.at },
                };
                self.condition(next, &right, holds, budget)
            }
            (Expr::Let(test), true) => self.binding(at, &test.pat, &test.expr, true),
            (other, _) if has_let(other) => {
                self.opaque(at, true, Vec::new(), self.depends(other, seen.at))
            }
            (other, _) => {
                let depends = self.depends(other, seen.at);
                self.push(
                    at,
                    StepKind::Test {
                        condition: seen,
                        holds,
                    },
                    Vec::new(),
                    depends,
                )
            }
        }
    }

    /// Whether what follows a `!` is surely a `bool`, and not a type of the user's.
    fn is_boolean(&self, located: &Located) -> bool {
        match self.see(located).expr {
            Expr::Binary(binary) => {
                is_comparison(binary.op) || matches!(binary.op, BinOp::And(_) | BinOp::Or(_))
            }
            Expr::Unary(unary) => matches!(unary.op, UnOp::Not(_)),
            Expr::MethodCall(call) => call.method == "contains",
            _ => false,
        }
    }

    fn given(&mut self, at: Position, condition: &Expr, holds: bool) -> Position {
        self.condition(
            at,
            &Located {
                expr: condition.clone(),
                at,
            },
            holds,
            &mut 64,
        )
    }

    pub(super) fn block(&mut self, block: &Block, mut at: Position) {
        for stmt in &block.stmts {
            if let Stmt::Item(Item::Const(constant)) = stmt {
                at = self.push(
                    at,
                    StepKind::Const(Box::new(constant.clone())),
                    vec![constant.ident.clone()],
                    Depends::NOTHING,
                );
            }
        }
        for stmt in &block.stmts {
            at = match stmt {
                Stmt::Item(_) => at,
                Stmt::Expr(expr, _) => self.statement(expr, at),
                Stmt::Local(local) => {
                    let Some(init) = &local.init else {
                        at = self.opaque(at, false, names_bound_by(&local.pat), Depends::UNKNOWN);
                        continue;
                    };
                    if [&init.expr]
                        .into_iter()
                        .chain(init.diverge.iter().map(|(_, otherwise)| otherwise))
                        .any(|expr| Facts::of(expr).has_outputs())
                    {
                        self.outputs.push(Output { at, send: None });
                    }
                    self.binding(at, &local.pat, &init.expr, init.diverge.is_some())
                }
                Stmt::Macro(call) => {
                    let at = self.statement(
                        &Expr::Macro(syn::ExprMacro {
                            attrs: Vec::new(),
                            mac: call.mac.clone(),
                        }),
                        at,
                    );
                    let mut binds = words_in(call.mac.tokens.clone());
                    binds.retain(|word| !is_familiar(&call.mac) && !is_ours(word));
                    self.opaque(at, false, binds, Depends::UNKNOWN)
                }
            };
        }
    }

    /// Notes the outputs of `expr`, and returns the position after it.
    fn statement(&mut self, expr: &Expr, mut at: Position) -> Position {
        let (expr, facts) = (peel(expr), Facts::of(expr));
        if facts.has_outputs() {
            self.outputs_of(expr, at);
        }
        if facts.may_continue {
            at = match expr {
                Expr::If(branch) => {
                    way_past(branch).and_then(|holds| self.given(at, &branch.cond, holds))
                }
                _ => None,
            }
            .or_else(|| self.opaque(at, true, Vec::new(), Depends::UNKNOWN));
        }
        if let Expr::ForLoop(inner) = expr {
            let results = accumulators_of(&inner.body)
                .into_iter()
                .map(|accumulator| accumulator.name);
            at = self.opaque(at, false, results.collect(), Depends::UNKNOWN);
        }
        at
    }

    fn outputs_of(&mut self, expr: &Expr, at: Position) {
        let is_calm = |expr: &Expr| {
            let facts = Facts::of(expr);
            !facts.has_outputs() && !facts.may_continue
        };
        match expr {
            Expr::Block(inner) => self.block(&inner.block, at),
            Expr::If(branch) if is_calm(&branch.cond) => {
                let then = self.given(at, &branch.cond, true);
                self.block(&branch.then_branch, then);
                if let Some((_, otherwise)) = &branch.else_branch {
                    let at = self.given(at, &branch.cond, false);
                    self.statement(otherwise, at);
                }
            }
            Expr::Match(choice)
                if is_calm(&choice.expr)
                    && !choice
                        .arms
                        .iter()
                        .any(|arm| matches!(arm.pat, Pat::Guard(_))) =>
            {
                let depends = self.depends(&choice.expr, at);
                for arm in &choice.arms {
                    let at = self.opaque(at, true, names_bound_by(&arm.pat), depends);
                    self.statement(&arm.body, at);
                }
            }
            _ => {
                let send = Send::of(expr)
                    .filter(|send| send.clone().operands().all(|operand| is_calm(operand)));
                self.outputs.push(Output { at, send });
            }
        }
    }
}

/// What the condition must be for the body to go on, if exactly one branch ends in `continue`.
fn way_past(branch: &ExprIf) -> Option<bool> {
    let skips =
        |block: &Block| matches!(block.stmts.last(), Some(Stmt::Expr(Expr::Continue(_), _)));
    let stays = |block: &Block| !Facts::of_block(block).may_continue;
    if Facts::of(&branch.cond).may_continue || has_let(&branch.cond) {
        return None;
    }
    match branch
        .else_branch
        .as_ref()
        .map(|(_, otherwise)| &**otherwise)
    {
        None if skips(&branch.then_branch) => Some(false),
        Some(otherwise) if skips(&branch.then_branch) && !Facts::of(otherwise).may_continue => {
            Some(false)
        }
        Some(Expr::Block(otherwise)) if skips(&otherwise.block) && stays(&branch.then_branch) => {
            Some(true)
        }
        _ => None,
    }
}

fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(both) => has_let(&both.left) || has_let(&both.right),
        _ => false,
    }
}
