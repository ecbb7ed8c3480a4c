//! The rules that make a script independent of order, as far as syntax can tell.
//!
//! What breaks a rule is left in place if it is sound Rust, and becomes a [`Hole`] if not.

mod flow;
mod mutation;
mod sends;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Block, Expr, Lifetime, Macro, Member, Pat};

pub use self::mutation::is_compound_assignment;
use crate::accumulator::Accumulator;
use crate::errors::{Errors, Hole};
use crate::names;
use crate::parse::{Item, Kind};
use crate::scopes::{Name, Scopes, is_familiar, is_ours, words_in};
use crate::syntax::{Do, Loop, Send, as_ident, is_named};
use crate::walk::{Origin, Walk};

pub const NO_MEMBER: &str = "expected a field or a method after `.`";

#[derive(Clone)]
enum Role {
    Local,
    Doubtful,
    Accumulator(Box<Accumulator>),
    Result,
}

/// What the code at hand is directly inside.
#[derive(Clone, Default)]
struct Surroundings {
    in_closure: bool,
    in_loop: bool,
    loop_label: Option<Lifetime>,
}

struct Checker<'a> {
    kind: Kind,
    errors: &'a mut Errors,
    scopes: Scopes<Role>,
    around: Surroundings,
    /// The label of the loop whose body comes next.
    next_label: Option<Lifetime>,
    /// The variables reported as `mut`. Changing one is the same mistake.
    mutable: Vec<Name>,
}

/// Reports what is wrong with `item`.
pub fn item(item: &mut Item, errors: &mut Errors) {
    let Some(body) = &mut item.body else { return };
    let before = errors.count();
    let mut checker = Checker {
        kind: item.kind,
        errors,
        scopes: Scopes::default(),
        around: Surroundings::default(),
        next_label: None,
        mutable: Vec::new(),
    };
    for param in &mut item.params {
        checker.bind_pattern(&mut param.pat, &Role::Local);
    }
    checker.block(&mut body.block);
    item.flaw = item.flaw.take().or(errors.after(before));
}

/// `hole`, after the parts of a broken expression that can still be checked.
fn hole_after<'a>(parts: impl IntoIterator<Item = &'a Expr>, hole: &Hole) -> Expr {
    let parts = parts.into_iter();
    syn::parse2(quote!({ #(let _ = &(#parts);)* #hole })).unwrap_or_else(|_| hole.expr())
}

impl Checker<'_> {
    fn is_update(&self) -> bool {
        self.kind == Kind::Update
    }

    /// Reports a statement that only a script's own flow may have.
    fn needs_script(&mut self, at: impl ToTokens, what: &str, instead: &str) -> Result<(), Hole> {
        let message = if self.is_update() {
            format!("an update cannot have {what}, as it only touches its own entity; {instead}")
        } else if self.around.in_closure {
            format!(
                "a closure cannot have {what}, as sgl cannot tell when it would run; use `for` or `if let` in place of the closure, or share the code as an action"
            )
        } else {
            return Ok(());
        };
        Err(self.errors.on(at, message))
    }

    fn within(&mut self, around: Surroundings, inside: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.around, around);
        inside(self);
        self.around = outer;
    }

    fn uses(&mut self, name: &Ident) -> Result<(), Hole> {
        let is_world = [names::WORLD, names::CX, names::DRAWS]
            .iter()
            .any(|ours| name == ours);
        let message = if let Some(Role::Accumulator(_)) = self.scopes.get(name) {
            format!(
                "`{name}` is write-only inside its loop, as its value so far would depend on order; read it after the loop, or in a second block: `in {{ .. }}`"
            )
        } else if is_world && self.around.in_closure && !self.is_update() {
            "a closure cannot use `world`, as sgl cannot tell when it would run; call it outside the closure, with `let`, `if let` or `for`".to_owned()
        } else {
            return Ok(());
        };
        Err(self.errors.on(name, message))
    }

    fn check_expr(&mut self, expr: &mut Expr) -> Result<(), Hole> {
        if let Some(send) = Send::of(expr) {
            return Err(self.errors.on(send.whole_arrow, "`<-` is a send, which is a statement and has no value; to compare with a negative number, put a space: `x < -1`"));
        }
        if let Some(Do { keyword, .. }) = Do::of(expr) {
            return Err(self.errors.at(keyword, "`do` has no value, as an action has no result; write it as a statement, and use a plain function for a value"));
        }
        if !self.is_update() && (self.check_mutation(expr)? || self.check_flow(expr)?) {
            return Ok(());
        }
        match expr {
            Expr::ForLoop(inner) => {
                if let Err(stand_in) = self.check_loop(Loop::of(inner)) {
                    *expr = Expr::Verbatim(quote!({ #stand_in }));
                }
            }
            Expr::Field(field)
                if !crate::editor::is_asking()
                    && matches!(&field.member, Member::Named(name) if name == names::MISSING) =>
            {
                return Err(self.errors.on(&field.member, NO_MEMBER));
            }
            Expr::MethodCall(call)
                if is_named(&call.receiver, names::CX) && !self.around.in_closure =>
            {
                let message = format!(
                    "`world.{}` has no value, as it takes effect at the end of the tick; write it as a statement, and find the result in the tick's `Outcome`",
                    call.method
                );
                return Err(self.errors.on(&call.method, message));
            }
            Expr::Closure(_) => {
                let around = Surroundings {
                    in_closure: true,
                    ..Surroundings::default()
                };
                self.within(around, |this| this.walk_expr(expr));
            }
            Expr::Path(_) => as_ident(expr).map_or(Ok(()), |name| self.uses(name))?,
            _ => self.walk_expr(expr),
        }
        Ok(())
    }
}

impl Walk for Checker<'_> {
    type Role = Role;

    fn scopes(&mut self) -> &mut Scopes<Role> {
        &mut self.scopes
    }

    fn role(&mut self, origin: Origin<'_>) -> Role {
        match origin {
            Origin::Value(_) | Origin::Elsewhere => Role::Local,
            Origin::Doubtful => Role::Doubtful,
            Origin::Accumulator(accumulator) => Role::Accumulator(Box::new(accumulator.clone())),
            Origin::Result => Role::Result,
        }
    }

    fn line(&mut self, expr: &mut Expr) {
        let Expr::ForLoop(inner) = expr else {
            return self.statement(expr);
        };
        if let Err(stand_in) = self.check_loop(Loop::of(inner)) {
            *expr = Expr::Verbatim(stand_in);
        }
    }

    fn statement(&mut self, expr: &mut Expr) {
        if let Some(send) = Send::of(expr) {
            self.check_send(send, expr);
        } else if let Some(action) = Do::of(expr) {
            self.check_do(action, expr);
        } else {
            match expr {
                Expr::MethodCall(call) if is_named(&call.receiver, names::CX) => {
                    self.walk_expr(expr);
                }
                Expr::Group(group) => self.statement(&mut group.expr),
                _ => self.expr(expr),
            }
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let Err(hole) = self.check_expr(expr) {
            *expr = hole.expr();
        }
    }

    fn loop_body(&mut self, body: &mut Block) {
        let around = Surroundings {
            in_loop: true,
            loop_label: self.next_label.take(),
            ..self.around
        };
        self.within(around, |this| this.block(body));
    }

    fn pattern(&mut self, pattern: &mut Pat) {
        if !self.is_update() {
            self.check_bindings(pattern);
        }
    }

    fn macro_call(&mut self, call: &mut Macro) {
        let is_familiar = is_familiar(call);
        let mut words = words_in(call.tokens.clone())
            .into_iter()
            .filter(|word| is_familiar || is_ours(word));
        if let Err(hole) = words.try_for_each(|word| self.uses(&word))
            && let Ok(hole) = syn::parse2(hole.into_item())
        {
            *call = hole;
        }
    }
}

/// One token at `span`, to report an error on.
fn token_at(span: proc_macro2::Span) -> TokenStream {
    TokenTree::from(Ident::new("_", span)).into()
}
