//! Looks into the expressions that a behaviour is never cut in.

use proc_macro2::{Span, TokenTree};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprForLoop, Label, Lifetime, Stmt};

use super::exits::{Exit, Exits};
use super::waits;
use crate::errors::Errors;
use crate::names::generated_at;
use crate::parse::markers::{entity_types, is_accum_loop};

const LABEL: &str = "__sgl_loop";

/// The label of the flow's loop with this number.
pub fn label(number: usize, span: Span) -> Lifetime {
    Lifetime::new(&format!("'{LABEL}{number}"), generated_at(span))
}

pub fn loop_labelled(label: Option<&Lifetime>) -> Option<usize> {
    label?.ident.to_string().strip_prefix(LABEL)?.parse().ok()
}

/// What a `break` or a `continue` can go to.
#[derive(Clone)]
pub struct Target {
    pub label: Option<Lifetime>,
    /// A labelled block takes only the jumps that name it.
    pub is_loop: bool,
    /// `None` if it is not one of the flow's.
    pub number: Option<usize>,
}

/// Labels each jump to one of the flow's loops, and refuses whatever may wait.
pub struct Leaf<'a> {
    pub targets: Vec<Target>,
    pub exits: Exits,
    pub errors: &'a mut Errors,
    pub place: Misplacement,
}

#[derive(Clone, Copy)]
pub enum Misplacement {
    Expression,
    Closure,
    ForEach,
    AccumLoop,
}

impl Leaf<'_> {
    fn jump(&mut self, written: &mut Option<Lifetime>, span: Span, exit: fn(usize) -> Exit) {
        let is_meant = |target: &&Target| match written {
            Some(_) => target.label == *written,
            None => target.is_loop,
        };
        let target = self.targets.iter().rev().find(is_meant);
        if let Some(number) = target.and_then(|target| target.number) {
            let span = written.as_ref().map_or(span, Lifetime::span);
            *written = Some(label(number, span));
            self.exits.any.insert(exit(number));
        }
    }

    fn inside(&mut self, label: &Option<Label>, is_loop: bool, visit: impl FnOnce(&mut Self)) {
        self.targets.push(Target {
            label: label.as_ref().map(|label| label.name.clone()),
            is_loop,
            number: None,
        });
        visit(self);
        self.targets.pop();
    }

    fn within(&mut self, place: Misplacement, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.place, place);
        visit(self);
        self.place = outer;
    }

    fn refuse(&mut self, keyword: Span, what: &str) -> TokenTree {
        let reason = match self.place {
            Misplacement::Expression => {
                "an expression, as the values around it would be lost; make it a statement of its own, and keep those values in `let`s with types"
            }
            Misplacement::Closure => {
                "a closure, as sgl cannot tell when it would run; move it out into the behaviour's own statements"
            }
            Misplacement::ForEach => {
                "a loop over a type or a collection, whose elements may be gone by the next tick; keep the ids in a `let` with a type, and go through them with `for i in 0..count`"
            }
            Misplacement::AccumLoop => {
                "an accum-loop, which ends in the tick that it starts in; move it after the loop, and leave out `in { .. }` to read the results there"
            }
        };
        let message = format!("{what} cannot stand in {reason}");
        self.errors.at(keyword, message).token()
    }

    fn for_loop(&mut self, inner: &mut ExprForLoop) {
        self.visit_expr_mut(&mut inner.expr);
        let (place, first_end) = if is_accum_loop(&inner.body) {
            (Misplacement::AccumLoop, 2)
        } else {
            (Misplacement::ForEach, usize::MAX)
        };
        self.within(place, |this| {
            let mut stmts = inner.body.stmts.iter_mut();
            this.inside(&inner.label, true, |this| {
                (stmts.by_ref().take(first_end)).for_each(|it| this.visit_stmt_mut(it));
            });
            // An accum-loop's second block is outside the loop.
            stmts.for_each(|it| this.visit_stmt_mut(it));
        });
    }
}

impl VisitMut for Leaf<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let hole = match expr {
            Expr::Break(jump) => {
                self.jump(&mut jump.label, jump.break_token.span, Exit::Break);
                return visit_mut::visit_expr_break_mut(self, jump);
            }
            Expr::Continue(jump) => {
                return self.jump(&mut jump.label, jump.continue_token.span, Exit::Continue);
            }
            Expr::Closure(closure) => {
                let outer = std::mem::take(&mut self.targets);
                self.within(Misplacement::Closure, |this| {
                    this.visit_expr_mut(&mut closure.body)
                });
                return self.targets = outer;
            }
            Expr::Block(inner) => {
                return self.inside(&inner.label, false, |this| {
                    this.visit_block_mut(&mut inner.block)
                });
            }
            Expr::ForLoop(inner) => return self.for_loop(inner),
            Expr::While(inner) => self.refuse(
                inner.while_token.span,
                "a `while` may wait between laps, and so",
            ),
            Expr::Loop(inner) => self.refuse(
                inner.loop_token.span,
                "a `loop` may wait between laps, and so",
            ),
            _ => match waits::read(expr) {
                Some(wait) => self.refuse(wait.keyword, "a wait"),
                None => return visit_mut::visit_expr_mut(self, expr),
            },
        };
        *expr = Expr::Verbatim(quote!(#hole));
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

/// What some code holds, outside closures.
#[derive(Default)]
struct Contents {
    may_wait: bool,
    /// A jump that a for-each could not have.
    may_leave: bool,
}

impl VisitMut for Contents {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Closure(_) => return,
            Expr::While(_) | Expr::Loop(_) => self.may_wait = true,
            Expr::Break(_) | Expr::Return(_) => self.may_leave = true,
            Expr::Continue(jump) => self.may_leave |= jump.label.is_some(),
            _ => self.may_wait |= waits::is_wait(expr),
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// Whether this `for` goes lap by lap as a `while` does, and is not a script's for-each.
pub fn has_laps(inner: &mut ExprForLoop) -> bool {
    fn is_range(source: &Expr) -> bool {
        match source {
            Expr::Range(_) => true,
            Expr::Paren(inner) => is_range(&inner.expr),
            Expr::Group(inner) => is_range(&inner.expr),
            Expr::MethodCall(call) => {
                (call.method == "rev" || call.method == "step_by") && is_range(&call.receiver)
            }
            _ => false,
        }
    }
    if is_accum_loop(&inner.body) || entity_types(&inner.expr).is_some() {
        return false;
    }
    let mut contents = Contents::default();
    contents.visit_block_mut(&mut inner.body);
    // Whether any other source is a range is for the compiler to say.
    contents.may_wait || (contents.may_leave && is_range(&inner.expr))
}

/// Whether `expr` has a wait, or a loop with laps.
pub fn has_flow(expr: &mut Expr) -> bool {
    struct Finder(bool);
    impl VisitMut for Finder {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            match expr {
                Expr::Closure(_) => return,
                Expr::While(_) | Expr::Loop(_) => self.0 = true,
                Expr::ForLoop(inner) => return self.0 |= has_laps(inner),
                _ => self.0 |= waits::is_wait(expr),
            }
            visit_mut::visit_expr_mut(self, expr);
        }

        fn visit_item_mut(&mut self, _: &mut syn::Item) {}
    }
    let mut finder = Finder(false);
    finder.visit_expr_mut(expr);
    finder.0
}

/// Whether it is plain to see that nothing after `stmt` runs.
pub fn diverges(stmt: &Stmt) -> bool {
    fn panics(call: &syn::Macro) -> bool {
        (["panic", "todo", "unimplemented", "unreachable"].iter()).any(|it| call.path.is_ident(it))
    }
    fn leaves(expr: &Expr) -> bool {
        match expr {
            Expr::Return(syn::ExprReturn { attrs, .. })
            | Expr::Break(syn::ExprBreak { attrs, .. })
            | Expr::Continue(syn::ExprContinue { attrs, .. }) => attrs.is_empty(),
            Expr::Macro(call) => call.attrs.is_empty() && panics(&call.mac),
            Expr::Group(inner) => leaves(&inner.expr),
            Expr::Block(inner) => {
                inner.attrs.is_empty()
                    && inner.label.is_none()
                    && inner.block.stmts.iter().any(diverges)
            }
            Expr::If(branch) => {
                branch.attrs.is_empty()
                    && branch.then_branch.stmts.iter().any(diverges)
                    && (branch.else_branch.as_ref()).is_some_and(|(_, otherwise)| leaves(otherwise))
            }
            Expr::Match(choice) => {
                choice.attrs.is_empty() && choice.arms.iter().all(|arm| leaves(&arm.body))
            }
            _ => false,
        }
    }
    match stmt {
        Stmt::Expr(expr, _) => leaves(expr),
        Stmt::Macro(call) => call.attrs.is_empty() && panics(&call.mac),
        Stmt::Local(_) | Stmt::Item(_) => false,
    }
}
