//! Walks a body in order while keeping track of which names are in scope.

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Item, Macro, Pat, Stmt, Type};

use crate::accumulator::Accumulator;
use crate::scopes::{Bound, Scopes, bound_by, is_cfg, is_familiar, is_ours, words_in};
use crate::syntax::Loop;

/// How a name comes into scope.
pub enum Origin<'a> {
    /// From the value of this expression.
    Value(&'a Expr),
    /// As a loop's element, a closure's parameter or a `let` without a value.
    Elsewhere,
    /// It may not be a variable at all: a macro was given it, or it is capitalised in a pattern.
    Doubtful,
    Accumulator(&'a Accumulator),
    Result,
}

/// Override a method to act on that kind of node, and call its `walk_` twin to go on inside it.
pub trait Walk: Sized {
    type Role: Clone;

    fn scopes(&mut self) -> &mut Scopes<Self::Role>;
    fn role(&mut self, origin: Origin<'_>) -> Self::Role;

    fn expr(&mut self, expr: &mut Expr) {
        self.walk_expr(expr);
    }

    /// An expression that stands as a statement, as the end of a block or as a match arm.
    fn statement(&mut self, expr: &mut Expr) {
        self.expr(expr);
    }

    /// The same, but not as a match arm: it may leave names in scope.
    fn line(&mut self, expr: &mut Expr) {
        self.statement(expr);
    }

    fn element_role(&mut self, _: &Loop<'_>) -> Self::Role {
        self.role(Origin::Elsewhere)
    }

    fn loop_body(&mut self, body: &mut Block) {
        self.block(body);
    }

    fn pattern(&mut self, _: &mut Pat) {}
    fn macro_call(&mut self, _: &mut Macro) {}
    fn item(&mut self, _: &mut Item) {}
    fn attribute(&mut self, _: &Attribute) {}

    fn scoped<R>(&mut self, inside: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.scopes().depth();
        let result = inside(self);
        self.scopes().leave_to(outer);
        result
    }

    fn bind_pattern(&mut self, pattern: &mut Pat, role: &Self::Role) {
        self.pattern(pattern);
        for Bound { ident, is_doubtful } in bound_by(pattern) {
            let role = if is_doubtful {
                self.role(Origin::Doubtful)
            } else {
                role.clone()
            };
            self.scopes().bind(&ident, role);
        }
        if let Pat::Guard(guarded) = pattern {
            self.expr(&mut guarded.guard);
        }
    }

    fn bind_accumulators(&mut self, accumulators: &[Accumulator]) {
        for accumulator in accumulators {
            let role = self.role(Origin::Accumulator(accumulator));
            self.scopes().bind(&accumulator.name, role);
        }
    }

    fn bind_results(&mut self, accumulators: &[Accumulator]) {
        for accumulator in accumulators {
            let role = self.role(Origin::Result);
            self.scopes().bind(&accumulator.name, role);
        }
    }

    fn block(&mut self, block: &mut Block) {
        self.scoped(|this| block.stmts.iter_mut().for_each(|stmt| this.walk_stmt(stmt)));
    }

    fn walk_stmt(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Local(local) => {
                local
                    .attrs
                    .iter()
                    .for_each(|attribute| self.attribute(attribute));
                let role = self.role(
                    local
                        .init
                        .as_ref()
                        .map_or(Origin::Elsewhere, |init| Origin::Value(&init.expr)),
                );
                if let Some(init) = &mut local.init {
                    self.expr(&mut init.expr);
                    init.diverge
                        .iter_mut()
                        .for_each(|(_, otherwise)| self.expr(otherwise));
                }
                // If `cfg` may turn it off, its names may mean the earlier ones.
                let role = if local.attrs.iter().any(is_cfg) {
                    self.role(Origin::Doubtful)
                } else {
                    role
                };
                self.bind_pattern(&mut local.pat, &role);
            }
            Stmt::Expr(expr, _) => self.line(expr),
            Stmt::Item(item) => self.item(item),
            Stmt::Macro(call) => {
                self.macro_call(&mut call.mac);
                for word in words_in(call.mac.tokens.clone())
                    .iter()
                    .filter(|word| !is_familiar(&call.mac) && !is_ours(word))
                {
                    let role = self.role(Origin::Doubtful);
                    self.scopes().bind(word, role);
                }
            }
        }
    }

    fn walk_loop(&mut self, parts: Loop<'_>) {
        parts
            .attributes
            .iter()
            .for_each(|attribute| self.attribute(attribute));
        self.expr(parts.source);
        self.scoped(|this| {
            this.bind_accumulators(&parts.accumulators);
            let role = this.element_role(&parts);
            this.bind_pattern(parts.pattern, &role);
            this.loop_body(parts.body);
        });
        match parts.second {
            Some(second) => self.scoped(|this| {
                this.bind_results(&parts.accumulators);
                this.block(second);
            }),
            None => self.bind_results(&parts.accumulators),
        }
    }

    fn walk_expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::ForLoop(inner) => self.walk_loop(Loop::of(inner)),
            Expr::If(inner) => {
                inner
                    .attrs
                    .iter()
                    .for_each(|attribute| self.attribute(attribute));
                self.scoped(|this| {
                    this.expr(&mut inner.cond);
                    this.block(&mut inner.then_branch);
                });
                inner
                    .else_branch
                    .iter_mut()
                    .for_each(|(_, otherwise)| self.expr(otherwise));
            }
            Expr::While(_) => {
                self.scoped(|this| visit_mut::visit_expr_mut(&mut Inside(this), expr))
            }
            Expr::Let(inner) => {
                let role = self.role(Origin::Value(&inner.expr));
                self.expr(&mut inner.expr);
                self.bind_pattern(&mut inner.pat, &role);
            }
            Expr::Match(inner) => {
                let role = self.role(Origin::Value(&inner.expr));
                self.expr(&mut inner.expr);
                inner
                    .attrs
                    .iter()
                    .chain(inner.arms.iter().flat_map(|arm| &arm.attrs))
                    .for_each(|attribute| self.attribute(attribute));
                for arm in &mut inner.arms {
                    self.scoped(|this| {
                        // With alternatives, the guard decides which values the names get.
                        let role = if matches!(arm.pat, Pat::Guard(_)) {
                            this.role(Origin::Elsewhere)
                        } else {
                            role.clone()
                        };
                        this.bind_pattern(&mut arm.pat, &role);
                        this.statement(&mut arm.body);
                    });
                }
            }
            Expr::Closure(inner) => self.scoped(|this| {
                let role = this.role(Origin::Elsewhere);
                inner
                    .inputs
                    .iter_mut()
                    .for_each(|input| this.bind_pattern(input, &role));
                this.expr(&mut inner.body);
            }),
            _ => visit_mut::visit_expr_mut(&mut Inside(self), expr),
        }
    }
}

/// Hands the children of any other node back to the walker.
struct Inside<'a, W>(&'a mut W);

impl<W: Walk> VisitMut for Inside<'_, W> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.0.expr(expr);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.0.block(block);
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        self.0.macro_call(call);
    }

    fn visit_attribute_mut(&mut self, attribute: &mut Attribute) {
        self.0.attribute(attribute);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        self.0.expr(&mut field.expr);
        if !matches!(field.expr, Expr::Path(_)) {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_type_mut(&mut self, _: &mut Type) {}
}
