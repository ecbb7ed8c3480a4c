//! Tells from its spelling whether a copy of some code has the types of the original.

use syn::{BinOp, Type};

use super::inliner::Callee;
use crate::analyse::flow::has_own_type;
use crate::analyse::vocabulary;
use crate::tokens::has_inferred_part;
use crate::tree::{Block, Closure, Expr, Function, Let, Meaning};

/// Whether the type of what `closure` gives is written, or follows from its body. A method is taken not to be
/// generic in its result unless it has the name of a standard one that is.
pub(super) fn has_fixed_result(closure: &Closure, functions: &[&Function]) -> bool {
    if let Some(ty) = &closure.result {
        return !has_inferred_part(ty);
    }
    let Some(body) = Callee::of_closure(closure).as_expression() else {
        return false;
    };
    match body.peel() {
        Expr::MethodCall(_) if is_call(&body) => !body.contains(vocabulary::has_open_result),
        Expr::Call(call) => call.callee.as_name().is_some_and(|name| {
            let is_it =
                |it: &&Function| it.name == name.ident && !matches!(it.result, Type::Never(_));
            matches!(name.meaning, Meaning::Item) && functions.iter().any(is_it)
        }),
        other => has_typed_branch(other),
    }
}

/// A call is no such branch, since it may never return.
fn has_typed_branch(expr: &Expr) -> bool {
    let in_block = |block: &Block| block.only_value().is_some_and(has_typed_branch);
    match expr.peel() {
        Expr::Block(block) => in_block(block),
        Expr::If(it) => in_block(&it.then) || it.otherwise().is_some_and(has_typed_branch),
        Expr::Match(it) => it.arms.iter().any(|arm| has_typed_branch(&arm.body)),
        other => is_typed_by_operands(other),
    }
}

/// Whether the value of each `let` has its type wherever it is copied to.
pub(super) fn keeps_types(body: &Block) -> bool {
    let (mut reads, mut blocks) = (Vec::new(), vec![body]);
    body.for_each(&mut |expr| {
        blocks.extend(expr.blocks());
        if let Expr::Name(name) = expr {
            reads.push(name);
        }
    });
    let keeps_type = |Let { pattern, value, .. }: &Let| {
        let readers = reads.iter().filter(|it| pattern.declares(it)).count();
        let is_written = pattern.has_whole_type() && pattern.as_variable().is_some();
        let is_typed = |it: &Expr| is_typed_by_operands(it) || (readers == 1 && is_call(it));
        readers > 0 && (is_written || value.as_ref().is_some_and(|(_, it)| is_typed(it)))
    };
    blocks.into_iter().flat_map(Block::lets).all(keeps_type)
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
