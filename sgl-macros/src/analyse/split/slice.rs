//! Cuts a loop down to some of its sends.

use std::collections::HashSet;
use std::ops::BitOr;

use proc_macro2::Span;
use quote::quote;
use syn::Token;

use crate::analyse::{Fact, Facts};
use crate::tree::{Block, Expr, Loop, Pattern, Send, Stmt, VariableId};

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
    fn visit(
        expr: &mut Expr,
        kept: Sends,
        number: &mut usize,
        replacement: &impl Fn(&Send) -> Expr,
    ) {
        let Expr::Send(send) = expr else {
            return (expr.children_mut().into_iter())
                .for_each(|it| visit(it, kept, number, replacement));
        };
        if kept.0 & Sends::only(*number).0 == 0 {
            *expr = replacement(send);
        }
        *number += 1;
    }
    let number = &mut 0;
    (body.children_mut().into_iter()).for_each(|it| visit(it, kept, number, replacement));
}

pub struct Binding<'a> {
    pub pattern: &'a Pattern,
    pub value: &'a Expr,
}

/// The `let`s, `if let`s and arms among the statements of `body`. Only through their variables can one send settle a
/// type that another depends on.
pub fn bindings<'a>(body: &'a Block) -> Vec<Binding<'a>> {
    let of_statement = |stmt: &'a Stmt| match stmt {
        Stmt::Let(it) => Vec::from_iter(it.value.iter().map(|(_, value)| Binding {
            pattern: &it.pattern,
            value,
        })),
        Stmt::Expr(expr, _) => bindings_in(expr),
        Stmt::Item(_) => Vec::new(),
    };
    body.stmts.iter().flat_map(of_statement).collect()
}

fn bindings_in(expr: &Expr) -> Vec<Binding<'_>> {
    match expr {
        Expr::Block(block) => bindings(block),
        Expr::Test(test) => vec![Binding {
            pattern: &test.pattern,
            value: &test.value,
        }],
        Expr::If(branch) => {
            let mut all = bindings_in(&branch.condition);
            all.extend(bindings(&branch.then));
            all.extend(branch.otherwise().into_iter().flat_map(bindings_in));
            all
        }
        Expr::Match(choice) => (choice.arms.iter())
            .flat_map(|arm| {
                let own = Binding {
                    pattern: &arm.pattern,
                    value: &choice.value,
                };
                [own].into_iter().chain(bindings_in(&arm.body))
            })
            .collect(),
        Expr::Binary(_) | Expr::Group(_) | Expr::Attributed(..) => {
            expr.children().into_iter().flat_map(bindings_in).collect()
        }
        _ => Vec::new(),
    }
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

/// Stands where code has been cut. Lints would take an empty block for the user's.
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
            // Lints leave a generated `if` alone, where they would judge the user's by its new shape.
            branch.keyword = Token![if](Span::mixed_site());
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
