//! Finds out whether a borrow of `self`, or of another variable that a kernel copies, may outlive a loop's body.

use syn::UnOp;

use super::flow::Output;
use super::{Fact, Facts, Flow, Located, vocabulary};
use crate::combinator::Family;
use crate::tree::{Expr, Meaning, Name, Origin, Target};

/// What already refuses a body that keeps a borrow of `self`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vetting {
    None,
    /// A kernel runs the whole body with a `self` of its own. It only tolerates a borrow in a value that a
    /// pick keeps and does not compare.
    ByKernel,
}

/// Whether something like `&self.pos` may get out of the body. If not, the body can do with a `self`
/// that only lives as long as it runs. A wrong "no" is a compile error, so doubt gives "yes".
pub fn may_lend_asker(flow: &Flow<'_>, facts: &Facts<'_>, vetting: Vetting) -> bool {
    // A kernel has its own copy of a closure, which says nothing about the one that the body calls.
    let is_vetted = vetting == Vetting::ByKernel && !repeats_a_closure(flow);
    // A local may be a closure, whose parameter has one lifetime for all its calls.
    let reads_locals = !is_vetted
        && facts.free.iter().any(|name| match name.variable() {
            Some(it) => !matches!(it.origin, Origin::Parameter) && !flow.source.declares(it),
            None => matches!(name.meaning, Meaning::Unknown),
        });
    let mut lends = facts.has_any(&[Fact::OpaqueMacros, Fact::DefiesCopying])
        || (reads_locals && facts.has(Fact::StandardMacros));
    flow.source.body.for_each(&mut |expr| {
        lends |= match expr {
            Expr::Call(_) | Expr::MethodCall(_) => reads_locals && may_borrow(flow, expr),
            Expr::Send(send) => match send.accumulator().map(|it| it.combinator.family) {
                // Effects and totals only take values that borrow nothing.
                _ if matches!(send.target, Target::Effect { .. }) => false,
                Some(Family::Total) => false,
                Some(Family::PickByValue(_)) if is_vetted => false,
                _ if is_vetted => may_borrow(flow, &send.value),
                _ => send.operands().any(|it| may_borrow(flow, it)),
            },
            _ => false,
        };
    });
    lends
}

fn repeats_a_closure(flow: &Flow<'_>) -> bool {
    let mut values = flow.source.outer_lets.iter().flat_map(|it| &it.value);
    values.any(|(_, value)| matches!(value.peel(), Expr::Closure(_)))
}

/// Whether `expr`, or a part of it, may be a borrow of `self`.
fn may_borrow(flow: &Flow<'_>, expr: &Expr) -> bool {
    let expr = expr.peel();
    let only_copies = match expr {
        Expr::Name(name) if flow.is_local(name) => {
            return flow.value_of(name).is_none_or(|it| may_borrow(flow, it));
        }
        // A method may take its receiver by reference.
        Expr::MethodCall(call) if call.receiver.root().is_some_and(Name::is_asker) => {
            expr.owner_of_id().is_some_and(Expr::is_asker)
        }
        Expr::Unary(operator, _) => !matches!(operator, UnOp::Deref(_)),
        Expr::Name(_)
        | Expr::Field(_)
        | Expr::MethodCall(_)
        | Expr::Call(_)
        | Expr::Binary(_)
        | Expr::Cast(_)
        | Expr::Tuple(..) => true,
        _ => false,
    };
    if only_copies {
        return expr.children().into_iter().any(|it| may_borrow(flow, it));
    }
    expr.contains(|part| match part {
        Expr::Name(name) => name.is_asker() || flow.is_local(name),
        _ => matches!(part, Expr::Macro(_) | Expr::Verbatim(_)),
    })
}

/// Whether a value that an accumulator compares may borrow from `self` or from a variable outside the loop.
/// A wrong "yes" only keeps a key that is no number out of lanes.
pub fn may_compare_borrows(flow: &Flow<'_>) -> bool {
    let is_outer = |name: &Name| name.variable().is_some() && !flow.source.pattern.declares(name);
    flow.outputs.iter().any(|&Output { at, send }| {
        let Some(send) = send else { return true };
        let expr = send.key.as_ref().map_or(&send.value, |key| &key.expr);
        let order = Located { expr, at };
        let parts = flow.with_lets([order]);
        let reads_outer_let = |part: &Located<'_>| {
            (Facts::of(part.expr).free.into_iter()).any(|it| flow.is_of_outer_let(it))
        };
        (send.accumulator()).is_some_and(|it| it.combinator.compares())
            && (repeats_a_closure(flow)
                || flow.inputs(&[order]).into_iter().any(is_outer)
                || parts.iter().any(reads_outer_let)
                || (!is_operation(flow.see(order).expr)
                    && parts.iter().any(|it| may_refer_to_asker(it.expr))))
    })
}

/// Whether it is an operator or a cast, with no `&` in it. Those are taken to give numbers.
fn is_operation(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Binary(_) | Expr::Cast(_) | Expr::Unary(UnOp::Neg(_) | UnOp::Not(_), _)
    ) && !expr.contains(|it| matches!(it, Expr::Reference(_)))
}

/// Whether `expr` may take a reference into `self`, as a method of a field may.
/// Unlike [`may_borrow`], it trusts the names of arithmetic, or nearly every distance would count.
fn may_refer_to_asker(expr: &Expr) -> bool {
    let expr = expr.peel();
    let only_copies = match expr {
        _ if is_operation(expr) || expr.owner_of_id().is_some() => return false,
        Expr::MethodCall(call) => vocabulary::gives_numbers(call),
        Expr::Name(_) | Expr::Field(_) | Expr::Call(_) | Expr::Tuple(..) => true,
        _ => false,
    };
    match only_copies {
        true => (expr.children().into_iter()).any(may_refer_to_asker),
        false => expr.contains(Expr::is_asker),
    }
}
