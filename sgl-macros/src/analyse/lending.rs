//! Finds out whether a borrow of the variable that holds `self` may outlive a loop's body.

use syn::UnOp;

use super::{Fact, Facts, Flow};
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
    let is_vetted = vetting == Vetting::ByKernel;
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

/// Whether `expr`, or a part of it, may be a borrow of `self`.
fn may_borrow(flow: &Flow<'_>, expr: &Expr) -> bool {
    let is_own_variable = |name: &Name| {
        name.variable().is_some_and(|it| flow.source.declares(it))
            && !flow.source.pattern.declares(name)
    };
    let expr = expr.peel();
    let only_copies = match expr {
        Expr::Name(name) if is_own_variable(name) => {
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
        Expr::Name(name) => name.is_asker() || is_own_variable(name),
        _ => matches!(part, Expr::Macro(_) | Expr::Verbatim(_)),
    })
}
