//! Finds where a script goes after each loop over a type. Where that is certain, the runtime need
//! not run every asker again to see.

use super::{Fact, Facts};
use crate::tree::{Block, Expr, Loop, Sequel, Stmt};

pub fn mark_sequels(body: &mut Block) {
    block(body, Sequel::End);
}

/// Whether they hold a `break`, a `continue`, or generated code that may be one.
pub(super) fn may_jump(stmts: &[Stmt]) -> bool {
    let is_jump = |expr: &Expr| match expr {
        Expr::Other(other) => matches!(other.syntax, syn::Expr::Break(_)),
        _ => matches!(expr, Expr::Continue(_) | Expr::Verbatim(_)),
    };
    (stmts.iter().flat_map(Stmt::children)).any(|it| it.contains(is_jump))
}

/// What comes first from the start of `stmts`, if `after` follows them.
fn through(stmts: &[Stmt], after: Sequel) -> Sequel {
    let facts = Facts::of_statements(stmts);
    let may_leave = || facts.has_any(&[Fact::Returns, Fact::OpaqueMacros]) || may_jump(stmts);
    if facts.has(Fact::Searches) || (after == Sequel::NextLoop && may_leave()) {
        return Sequel::Unknown;
    }
    after
}

fn block(block: &mut Block, mut after: Sequel) {
    for stmt in block.stmts.iter_mut().rev() {
        let mut starts_with_loop = false;
        if let Stmt::Expr(expr, _) = stmt {
            branches(expr, after);
            starts_with_loop = matches!(expr, Expr::Loop(it) if is_sure_to_start(it));
        }
        after = match starts_with_loop {
            true => Sequel::NextLoop,
            false => through(std::slice::from_ref(stmt), after),
        };
    }
}

/// A `cfg` may turn a loop off, and the `k` of a ranking may hold a `return`.
fn is_sure_to_start(source: &Loop) -> bool {
    source.entity_types() > 0
        && source.attributes.is_empty()
        && source.counts.iter().all(Option::is_none)
}

/// Only goes into the parts after which `expr` does nothing more.
fn branches(expr: &mut Expr, after: Sequel) {
    match expr {
        Expr::Loop(inner) => mark(inner, after),
        Expr::Block(inner) => block(inner, after),
        Expr::If(branch) => {
            block(&mut branch.then, after);
            (branch.otherwise.iter_mut()).for_each(|(_, it)| branches(it, after));
        }
        Expr::Match(choice) => {
            (choice.arms.iter_mut()).for_each(|it| branches(&mut it.body, after))
        }
        _ => {}
    }
}

fn mark(source: &mut Loop, after: Sequel) {
    if !Facts::of_block(&source.body).has(Fact::Searches) {
        source.sequel = (source.second.as_ref()).map_or(after, |it| through(&it.stmts, after));
    }
    (source.second.iter_mut()).for_each(|second| block(second, after));
}
