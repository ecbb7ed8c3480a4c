//! A script changes nothing.

use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Pat};

use super::{Checker, Role, hole_after};
use crate::errors::{Hole, quoted};
use crate::scopes::Name;
use crate::syntax::{as_ident, peel};
use crate::walk::Walk;

impl Checker<'_> {
    /// Returns whether it has dealt with all of `expr`.
    pub(super) fn check_mutation(&mut self, expr: &mut Expr) -> Result<bool, Hole> {
        let (place, operator, value) = match expr {
            Expr::Assign(inner) => (
                &inner.left,
                inner.eq_token.to_token_stream(),
                &mut inner.right,
            ),
            Expr::Binary(inner) if is_compound_assignment(inner.op) => {
                (&inner.left, inner.op.to_token_stream(), &mut inner.right)
            }
            Expr::Reference(inner)
                if inner.mutability.is_some() && !self.is_excused(&inner.expr) =>
            {
                let (and, keyword) = (inner.and_token, inner.mutability);
                return Err(self.errors.on(quote!(#and #keyword), "a script cannot borrow with `&mut`, as it may not change anything; pass the value to a plain function that returns the new one"));
            }
            Expr::Unsafe(block) => {
                self.errors.on(block.unsafe_token, "a script cannot have `unsafe`, which could get round its rules; move it into a plain function");
                return Ok(false);
            }
            _ => return Ok(false),
        };
        if self.is_excused(place) {
            self.expr(value);
            return Ok(true);
        }
        let message = self.assignment_message(place, &operator.to_string());
        let hole = self.errors.on(quote!(#place #operator), message);
        // `self.damage = self.damage + 1.0` is one mistake, not two.
        let repeats_place = value
            .to_token_stream()
            .to_string()
            .contains(&place.to_token_stream().to_string());
        if repeats_place {
            return Err(hole);
        }
        self.expr(value);
        *expr = hole_after([&**value], &hole);
        Ok(true)
    }

    /// Whether changing `place` is part of a mistake that has been reported.
    fn is_excused(&self, place: &Expr) -> bool {
        match peel(place) {
            Expr::Field(inner) => self.is_excused(&inner.base),
            Expr::Index(inner) => self.is_excused(&inner.expr),
            Expr::Unary(inner) => self.is_excused(&inner.expr),
            other => as_ident(other).is_some_and(|name| self.mutable.contains(&Name::of(name))),
        }
    }

    fn assignment_message(&self, place: &Expr, operator: &str) -> String {
        let name = quoted(place, "this");
        let role = as_ident(place).and_then(|name| self.scopes.get(name));
        match (peel(place), role) {
            (_, Some(Role::Accumulator(_))) => format!(
                "`{name}` is an accumulator, which is sent to and never assigned, so that order cannot matter; write `{name} <- value`"
            ),
            (Expr::Field(field), _) => {
                let (target, member) = (
                    quoted(&field.base, "target"),
                    quoted(&field.member, "field"),
                );
                let (verb, reason) = if operator == "=" {
                    (
                        "assign to",
                        "all scripts see the state from before the tick",
                    )
                } else {
                    (
                        "change",
                        "state is read-only and effects are write-only until the updates",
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

    pub(super) fn check_bindings(&mut self, pattern: &mut Pat) {
        struct FindMut<'a, 'e>(&'a mut Checker<'e>);
        impl VisitMut for FindMut<'_, '_> {
            fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
                if let Some(keyword) = pattern.mutability {
                    let name = &pattern.ident;
                    self.0.mutable.push(Name::of(name));
                    self.0.errors.on(quote!(#keyword #name), format!("`{name}` cannot be `mut` in a script, as changing it would make order matter; for a total, write `accum {name} with sum over u in Unit {{ {name} <- value; }}`\nhelp: for other work, make a new value with `let`, or call a plain function"));
                }
                visit_mut::visit_pat_ident_mut(self, pattern);
            }
            fn visit_expr_mut(&mut self, _: &mut Expr) {}
        }
        FindMut(self).visit_pat_mut(pattern);
    }
}

pub fn is_compound_assignment(operator: BinOp) -> bool {
    let text = operator.to_token_stream().to_string();
    text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&&*text)
}
