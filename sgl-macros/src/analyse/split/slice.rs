//! Cuts a loop down to some of its sends.

use std::collections::HashSet;
use std::ops::BitOr;

use quote::quote;

use crate::analyse::{Fact, Facts};
use crate::tree::{Block, Expr, Loop, Send, Stmt, VariableId};

/// A set of a body's sends, numbered in the order of the source.
#[derive(Clone, Copy)]
pub struct Sends(u32);

impl Sends {
    pub(super) fn only(number: usize) -> Self {
        Self(1 << number)
    }
}

impl BitOr for Sends {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Puts what `replacement` gives in the place of each send that is not `kept`.
pub fn replace_other_sends(body: &mut Block, kept: Sends, replacement: &impl Fn(&Send) -> Expr) {
    fn visit(expr: &mut Expr, later: &mut Sends, replacement: &impl Fn(&Send) -> Expr) {
        let Expr::Send(send) = expr else {
            return (expr.children_mut().into_iter()).for_each(|it| visit(it, later, replacement));
        };
        if later.0 & 1 == 0 {
            *expr = replacement(send);
        }
        later.0 >>= 1;
    }
    let later = &mut { kept };
    (body.children_mut().into_iter()).for_each(|it| visit(it, later, replacement));
}

pub(super) fn of(whole: &Loop, kept: Sends) -> Loop {
    let mut slice = Loop {
        second: None,
        is_slice: true,
        ..whole.clone()
    };
    replace_other_sends(&mut slice.body, kept, &|_| nothing());
    trim_block(&mut slice.body, &mut Later::default());
    let facts = Facts::of_block(&slice.body);
    let used = HashSet::<_>::from_iter(
        facts
            .accumulators
            .iter()
            .filter_map(|it| whole.accumulator_named(it)),
    );
    for unused in (0..whole.accumulators.len())
        .rev()
        .filter(|it| !used.contains(it))
    {
        slice.accumulators.remove(unused);
        slice.accumulator_variables.remove(unused);
        slice.counts.remove(unused);
    }
    slice
}

/// Stands where code has been cut. Lints would judge an empty block, or one left with only an `if`, as the user's.
fn nothing() -> Expr {
    Expr::Verbatim(quote!({
        let _ = 0;
    }))
}

/// What the kept code after some point needs.
#[derive(Clone, Default)]
struct Later {
    has_sends: bool,
    variables: HashSet<VariableId>,
}

fn trim_block(block: &mut Block, later: &mut Later) {
    for stmt in block.stmts.iter_mut().rev() {
        let facts = Facts::of_statements(std::slice::from_ref(stmt));
        let (sends, skips) = (facts.has_outputs(), facts.has(Fact::Continues));
        let is_needed = match &*stmt {
            Stmt::Let(it) => {
                (it.pattern.variables.iter()).any(|it| later.variables.contains(&it.id))
            }
            _ => sends,
        };
        let is_guard = skips && later.has_sends;
        if !is_needed && !is_guard {
            *stmt = Stmt::Expr(nothing(), None);
            continue;
        }
        if let Stmt::Expr(expr, _) = stmt {
            trim(expr, later);
        }
        let free = Facts::of_statements(std::slice::from_ref(stmt)).free;
        (later.variables).extend(free.iter().filter_map(|it| Some(it.variable()?.id)));
        later.has_sends |= sends;
    }
}

/// Only goes into the parts that are statements, where nothing has a value.
fn trim(expr: &mut Expr, later: &Later) {
    match expr {
        Expr::Block(block) => trim_block(block, &mut later.clone()),
        Expr::If(branch) => {
            trim_block(&mut branch.then, &mut later.clone());
            (branch.otherwise).take_if(|(_, it)| !matters(it, later));
            (branch.otherwise.iter_mut()).for_each(|(_, it)| trim(it, later));
        }
        Expr::Match(choice) => {
            for arm in &mut choice.arms {
                match matters(&arm.body, later) {
                    true => trim(&mut arm.body, later),
                    false => arm.body = nothing(),
                }
            }
        }
        _ => {}
    }
}

fn matters(expr: &Expr, later: &Later) -> bool {
    let facts = Facts::of(expr);
    facts.has_outputs() || (later.has_sends && facts.has(Fact::Continues))
}
