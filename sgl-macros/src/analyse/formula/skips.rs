//! Turns a statement with a `continue` somewhere inside it into the term for getting past it.

use super::Builder;
use super::terms::{FALSE, TRUE, TermId};
use crate::analyse::flow::Position;
use crate::analyse::{Fact, Facts};
use crate::tree::{Block, Expr, Stmt};

impl<'a> Builder<'_, 'a> {
    pub(super) fn gets_past(&mut self, statement: &'a Expr, at: Position) -> TermId {
        let skips = self.skips(statement, at);
        self.terms.not(skips)
    }

    /// Something that only holds if `expr` gets to a `continue`. It need not cover all of them.
    fn skips(&mut self, expr: &'a Expr, at: Position) -> TermId {
        match expr.peel() {
            Expr::Continue(_) => TRUE,
            _ if !Facts::of(expr).has(Fact::Continues) => FALSE,
            Expr::Block(block) => self.block_skips(block, at),
            Expr::If(branch) if Facts::of(&branch.condition).only_computes() => {
                let [then, otherwise] =
                    [true, false].map(|it| self.flow.given(at, &branch.condition, it));
                let first = self.block_skips(&branch.then, then);
                let first = self.behind(at, then, first);
                let second = branch
                    .otherwise()
                    .map_or(FALSE, |it| self.skips(it, otherwise));
                let second = self.behind(at, otherwise, second);
                self.terms.or(first, second)
            }
            _ => FALSE,
        }
    }

    /// Only its first statement that may skip counts, which keeps the term small.
    fn block_skips(&mut self, block: &'a Block, mut at: Position) -> TermId {
        if block.stmts.iter().any(Stmt::is_item) {
            return FALSE;
        }
        for stmt in &block.stmts {
            let may_skip = Facts::of_statements(std::slice::from_ref(stmt)).has(Fact::Continues);
            match stmt {
                Stmt::Expr(expr, _) if may_skip => return self.skips(expr, at),
                _ if may_skip => break,
                Stmt::Let(binding) => {
                    let values = binding.value.iter();
                    at = values.fold(at, |at, (_, it)| {
                        self.flow.binding(at, &binding.pattern, it, false)
                    });
                }
                _ => {}
            }
        }
        FALSE
    }

    /// `term`, and the conditions on the way `from` one position `to` another.
    fn behind(&mut self, from: Position, to: Position, term: TermId) -> TermId {
        if term == FALSE {
            return FALSE;
        }
        let steps = self.flow.between(from, to).into_iter().rev();
        steps.fold(term, |all, step| {
            let own = self.condition(step);
            self.terms.and(own, all)
        })
    }
}
