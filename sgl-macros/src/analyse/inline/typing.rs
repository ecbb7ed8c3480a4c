//! Tells from its spelling whether a copy of some code has the types of the original.

use syn::{BinOp, Pat};

use super::inliner::Callee;
use crate::analyse::flow::has_own_type;
use crate::analyse::vocabulary;
use crate::tokens::has_inferred_part;
use crate::tree::{Block, Closure, Expr, Stmt};

/// Whether nothing that calls `closure` has a say in the type of its result.
pub(super) fn has_fixed_result(closure: &Closure) -> bool {
    match &closure.result {
        Some(ty) => !has_inferred_part(ty),
        None => (Callee::of_closure(closure).as_expression()).is_some_and(|it| is_fixed(&it)),
    }
}

/// [`is_typed_by_operands`], or a choice with one such branch, or a call that is not known to be generic.
fn is_fixed(expr: &Expr) -> bool {
    let gives_one =
        |block: &Block| matches!(&block.stmts[..], [Stmt::Expr(it, None)] if is_fixed(it));
    match expr.peel() {
        Expr::Block(block) => gives_one(block),
        Expr::If(it) => gives_one(&it.then) || it.otherwise().is_some_and(is_fixed),
        Expr::Match(it) => it.arms.iter().any(|arm| is_fixed(&arm.body)),
        Expr::MethodCall(call) if vocabulary::gives_numbers(call) => is_fixed(&call.receiver),
        other => {
            is_typed_by_operands(other)
                || (is_call(other) && !other.contains(vocabulary::has_open_result))
        }
    }
}

/// Whether the value of each `let` has its type wherever it is copied to.
pub(super) fn keeps_types(body: &Block) -> bool {
    let mut reads = Vec::new();
    body.for_each(&mut |expr| {
        reads.extend(if let Expr::Name(it) = expr {
            Some(it)
        } else {
            None
        })
    });
    let mut blocks = vec![body];
    body.for_each(&mut |expr| blocks.extend(expr.blocks()));
    let mut stmts = blocks.into_iter().flat_map(|it| &it.stmts);
    stmts.all(|stmt| {
        let Stmt::Let(binding) = stmt else { return true };
        let is_typed = matches!(&binding.pattern.syntax, Pat::Type(it) if !has_inferred_part(&it.ty))
            && binding.pattern.as_variable().is_some();
        let readers = reads.iter().filter(|it| binding.pattern.declares(it)).count();
        let value = binding.value.as_ref().map(|(_, value)| value);
        readers > 0 && (is_typed || value.is_some_and(|it| is_typed_by_operands(it) || (readers == 1 && is_call(it))))
    })
}

/// Whether it is a call that no bare number could give a default type.
fn is_call(expr: &Expr) -> bool {
    let is_bare = |it: &Expr| matches!(it, Expr::Literal(_)) && !has_own_type(it);
    matches!(expr.peel(), Expr::Call(_) | Expr::MethodCall(_)) && !expr.contains(is_bare)
}

/// Whether nothing around `expr` has a say in its type.
fn is_typed_by_operands(expr: &Expr) -> bool {
    use BinOp::{Add, Div, Mul, Sub};
    match expr.peel() {
        Expr::Binary(it) if matches!(it.op, Add(_) | Sub(_) | Mul(_) | Div(_)) => {
            [&it.left, &it.right]
                .into_iter()
                .any(|it| is_call(it) || is_typed_by_operands(it))
        }
        Expr::MethodCall(call) => {
            vocabulary::gives_numbers(call) && is_typed_by_operands(&call.receiver)
        }
        other => has_own_type(other),
    }
}
