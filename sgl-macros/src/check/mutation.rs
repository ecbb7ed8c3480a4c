//! A script changes nothing.

use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};

use super::Checker;
use crate::errors::{Hole, quoted};
use crate::tree::{Assign, Expr, Origin, Pattern};

impl Checker<'_> {
    /// Returns whether it has dealt with all of `expr`.
    pub(super) fn check_mutation(&mut self, expr: &mut Expr) -> Result<bool, Hole> {
        match expr {
            Expr::Assign(assign) if self.is_excused(&assign.place) => self.expr(&mut assign.value),
            Expr::Assign(assign) => *expr = self.refuse_assignment(assign),
            Expr::Reference(inner)
                if inner.mutability.is_some() && !self.is_excused(&inner.value) =>
            {
                let (and, keyword) = (inner.and, inner.mutability);
                return Err(self.errors.on(quote!(#and #keyword), "a script cannot borrow with `&mut`, as it may not change anything; pass the value to a plain function that returns the new one"));
            }
            Expr::Other(other) => {
                if let syn::Expr::Unsafe(block) = &other.syntax {
                    self.errors.on(block.unsafe_token, "a script cannot have `unsafe`, which could get round its rules; move it into a plain function");
                }
                return Ok(false);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Returns what stands in for it.
    fn refuse_assignment(&mut self, assign: &mut Assign) -> Expr {
        let (place, operator) = (&assign.place, &assign.operator);
        let hole = self
            .errors
            .on(quote!(#place #operator), assignment_message(assign));
        // `self.damage = self.damage + 1.0` is one mistake, not two.
        if assign.value.contains(|part| is_same_place(part, place)) {
            return Expr::broken(Vec::new(), hole);
        }
        self.expr(&mut assign.value);
        Expr::broken(vec![assign.value.take()], hole)
    }

    /// Whether changing `place` is part of a mistake that has been reported.
    fn is_excused(&self, place: &Expr) -> bool {
        match place.peel() {
            Expr::Field(inner) => self.is_excused(&inner.base),
            Expr::Unary(_, inner) => self.is_excused(inner),
            Expr::Other(other) if matches!(other.syntax, syn::Expr::Index(_)) => {
                self.is_excused(&other.parts[0])
            }
            Expr::Name(name) => name
                .variable()
                .is_some_and(|it| self.mutable.contains(&it.id)),
            _ => false,
        }
    }

    pub(super) fn pattern(&mut self, pattern: &Pattern) {
        if self.is_plain_rust() {
            return;
        }
        let mut found = MutableBindings(Vec::new());
        found.visit_pat_mut(&mut pattern.syntax.clone());
        for binding in found.0 {
            let (keyword, name) = (binding.mutability, &binding.ident);
            let variables = pattern.variables.iter().filter(|it| it.ident == *name);
            self.mutable.extend(variables.map(|variable| variable.id));
            self.errors.on(quote!(#keyword #name), format!("`{name}` cannot be `mut` in a script, as changing it would make order matter; for a total, write `accum {name} with sum over u in Unit {{ {name} <- value; }}`\nhelp: for other work, make a new value with `let`, or call a plain function"));
        }
    }
}

struct MutableBindings(Vec<syn::PatIdent>);

impl VisitMut for MutableBindings {
    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        self.0.extend(pattern.mutability.map(|_| pattern.clone()));
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
}

fn is_same_place(a: &Expr, b: &Expr) -> bool {
    match (a.peel(), b.peel()) {
        (Expr::Field(a), Expr::Field(b)) => a.member == b.member && is_same_place(&a.base, &b.base),
        (Expr::Name(a), Expr::Name(b)) => a.ident == b.ident,
        _ => false,
    }
}

fn assignment_message(assign: &Assign) -> String {
    let name = quoted(&assign.place, "this");
    match assign.place.peel() {
        Expr::Name(place) if matches!(place.origin(), Some(Origin::Accumulator(_))) => format!(
            "`{name}` is an accumulator, which is sent to and never assigned, so that order cannot matter; write `{name} <- value`"
        ),
        Expr::Field(field) => {
            let target = quoted(&field.base, "target");
            let member = quoted(field.member.to_token_stream(), "field");
            let (verb, reason) = if assign.is_compound {
                (
                    "change",
                    "state is read-only and effects are write-only until the updates",
                )
            } else {
                (
                    "assign to",
                    "all scripts see the state from before the tick",
                )
            };
            format!(
                "a script cannot {verb} `{target}.{member}`, as {reason}; if `{member}` is an effect, write `{target}.{member} <- value`\nhelp: if it is state, send to an effect, and change `{member}` in an update"
            )
        }
        _ => format!(
            "a script cannot assign to `{name}`, as the result would depend on order; make a new value with `let`, or a total with `accum`"
        ),
    }
}
