//! The rules that make a script independent of order, as far as syntax can tell.

use proc_macro2::Span;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, Lifetime, Macro, Pat};

use crate::combinator::Combinator;
use crate::errors::Errors;
use crate::expand::indexed::Requirement;
use crate::names;
use crate::parse::{Item, Kind};
use crate::syntax::{Accumulator, Do, Loop, Send, as_ident, is_named, peel};
use crate::walk::{Origin, Scopes, Walk, is_familiar, words_in};

#[derive(Clone)]
enum Role {
    Local,
    Doubtful,
    Accumulator(Box<Combinator>),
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
}

/// Reports what is wrong with `item`, and drops its body if anything is.
pub fn item(item: &mut Item, errors: &mut Errors) {
    let Some(body) = &mut item.body else { return };
    let before = errors.count();
    let mut checker = Checker {
        kind: item.kind,
        errors,
        scopes: Scopes::default(),
        around: Surroundings::default(),
        next_label: None,
    };
    item.params
        .iter_mut()
        .for_each(|param| checker.bind_pattern(&mut param.pat, &Role::Local));
    checker.block(&mut body.block);
    if errors.count() > before {
        item.body = None;
    }
}

impl Checker<'_> {
    fn is_update(&self) -> bool {
        self.kind == Kind::Update
    }

    /// Reports a statement that only a script's own flow may have.
    fn needs_script(&mut self, span: Span, what: &str, instead: &str) {
        if self.is_update() {
            self.errors.at(
                span,
                format!(
                    "an update cannot have {what}, as it may only touch its own entity; {instead}"
                ),
            );
        } else if self.around.in_closure {
            self.errors.at(span, format!("a closure cannot have {what}, as sgl cannot tell when it would run; move it out of the closure, or into an action"));
        }
    }

    fn send(&mut self, mut send: Send) {
        self.needs_script(
            send.arrow,
            "a send",
            "assign to state with `=`, or send from a script",
        );
        let role = send
            .accumulator()
            .map(|name| (name.clone(), self.scopes.get(name).cloned()));
        match (role, &mut send.place) {
            _ if self.is_update() => {}
            (Some((name, Some(Role::Accumulator(combinator)))), _) => match (&send.key, combinator.takes_key()) {
                (None, true) => self.errors.on(&name, format!("`{name}` is `{}`, which picks values by a key; write `{name} <- value by key`", combinator.name)),
                (Some(key), false) => self.errors.at(key.by, format!("`{name}` is `{}`, which takes no key; remove `by`, or use `argmin` or `argmax`", combinator.name)),
                _ => {}
            },
            (Some((name, Some(Role::Result))), _) => {
                self.errors.on(&name, format!("`{name}` is already combined and is read-only here; send to it in the loop's first block"));
            }
            (Some((_, Some(Role::Doubtful))), _) => {}
            (Some((name, _)), _) => {
                self.errors.on(&name, format!("`{name}` is not an effect or an accumulator, so it cannot be sent to; declare it with `accum {name} with sum over ..`"));
            }
            (None, Expr::Field(field)) => self.expr(&mut field.base),
            (None, place) => self.errors.on(place, "a send needs an effect or an accumulator on its left, as in `target.damage <- 10.0`"),
        }
        send.operands().for_each(|operand| self.expr(operand));
    }

    fn assignment(&mut self, place: &Expr, operator: &dyn ToTokens) {
        let advice = match (
            peel(place),
            as_ident(place).and_then(|name| self.scopes.get(name)),
        ) {
            (_, Some(Role::Accumulator(_))) => "send to an accumulator with `<-`",
            (Expr::Field(_), _) => "send to an effect with `<-`, and change state in an update",
            _ => "use `accum` for a total, or a new `let`",
        };
        self.errors.on(
            operator,
            format!("a script cannot assign, as the result would depend on order; {advice}"),
        );
    }

    fn leaves_loop(&mut self, tokens: impl ToTokens, what: &str) {
        if self.around.in_loop {
            let message = format!(
                "a loop cannot have {what}, as the result would depend on which element comes first; use an accum-loop with `first` or `any`"
            );
            self.errors.on(tokens, message);
        }
    }

    fn check_loop(&mut self, parts: Loop<'_>) {
        let over_types = parts.entities().is_some();
        if !parts.accumulators.is_empty() {
            self.needs_script(
                parts.keyword,
                "an accum-loop",
                "use `let mut` and a `for`, or accumulate in a script",
            );
        } else if over_types {
            self.needs_script(
                parts.keyword,
                "a loop over a type",
                "loop in a script, and send the result as an effect",
            );
        } else if !self.is_update() {
            self.needs_script(parts.keyword, "a loop", "");
        }
        if let Expr::Range(range) = peel(parts.source)
            && range.end.is_none()
            && !self.is_update()
        {
            self.errors.on(
                range,
                "a script must be sure to end, so a range needs both ends; add an upper limit",
            );
        }
        for (at, accumulator) in parts.accumulators.iter().enumerate() {
            if parts.accumulators[..at].iter().any(|earlier| {
                crate::walk::Name::of(&earlier.name) == crate::walk::Name::of(&accumulator.name)
            }) {
                self.errors.on(
                    &accumulator.name,
                    format!(
                        "this loop already has an accumulator `{}`; give this one another name",
                        accumulator.name
                    ),
                );
            }
        }
        for attribute in parts
            .attributes
            .iter()
            .filter(|attribute| attribute.path().is_ident("indexed"))
        {
            if self.errors.keep(Requirement::parse(attribute)).is_some() && !over_types {
                self.errors.on(attribute, "only a loop over an entity type can be indexed, and this one is over a collection; remove `#[indexed]`");
            }
        }
        self.next_label = parts.label.map(|label| label.name.clone());
        self.walk_loop(parts);
    }

    /// The rules for a script that an update does not have.
    fn restrict(&mut self, expr: &Expr) {
        match expr {
            Expr::Reference(reference) if reference.mutability.is_some() => {
                self.errors.on(reference.mutability, "a script cannot borrow with `&mut`, as it may not change anything; compute the value in a plain function");
            }
            Expr::Unsafe(block) => self.errors.on(block.unsafe_token, "a script cannot have `unsafe`, which could get round its rules; move it into a plain function"),
            Expr::While(inner) => self.errors.on(inner.while_token, "a script must be sure to end, so it cannot have `while`; loop over a range, or move this into a plain function"),
            Expr::Loop(inner) => self.errors.on(inner.loop_token, "a script must be sure to end, so it cannot have `loop`; loop over a range, or move this into a plain function"),
            Expr::Break(inner) => self.leaves_loop(inner.break_token, "`break`"),
            Expr::Return(inner) => self.leaves_loop(inner.return_token, "`return`"),
            Expr::Try(inner) => self.leaves_loop(inner.question_token, "`?`"),
            Expr::Continue(inner) if inner.label.is_some() && inner.label != self.around.loop_label => self.leaves_loop(inner, "a `continue` to an outer loop"),
            _ => {}
        }
    }

    fn uses(&mut self, name: &syn::Ident) {
        if let Some(Role::Accumulator(_)) = self.scopes.get(name) {
            self.errors.on(name, format!("`{name}` is write-only inside its loop, as its value so far would depend on order; read it after the loop, or in `in {{ .. }}`"));
        } else if self.around.in_closure
            && !self.is_update()
            && [names::WORLD, names::CX, names::DRAWS]
                .iter()
                .any(|ours| name == ours)
        {
            self.errors.on(name, "a closure cannot use `world`, as sgl cannot tell when it would run; call it outside, with `let`, `if let` or a `for`");
        }
    }
}

fn is_compound_assignment(operator: BinOp) -> bool {
    use BinOp::{
        AddAssign, BitAndAssign, BitOrAssign, BitXorAssign, DivAssign, MulAssign, RemAssign,
        ShlAssign, ShrAssign, SubAssign,
    };
    matches!(
        operator,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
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
            Origin::Accumulator(accumulator) => {
                Role::Accumulator(Box::new(accumulator.combinator.clone()))
            }
            Origin::Result => Role::Result,
        }
    }

    fn statement(&mut self, expr: &mut Expr) {
        if let Some(send) = Send::of(expr) {
            self.send(send);
        } else if let Some(Do { keyword, mut call }) = Do::of(expr) {
            self.needs_script(
                keyword,
                "`do`",
                "call a plain function, or run the action from a script",
            );
            if !matches!(call, Expr::Call(_)) {
                self.errors
                    .on(&call, "`do` runs an action, as in `do explode(self.pos);`");
            }
            self.expr(&mut call);
        } else {
            match expr {
                Expr::MethodCall(call) if is_named(&call.receiver, names::CX) => {
                    self.walk_expr(expr)
                }
                Expr::Group(group) => self.statement(&mut group.expr),
                _ => self.expr(expr),
            }
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let Some(send) = Send::of(expr) {
            return self.errors.at(send.arrow, "`<-` is a send, which is a statement and has no value; to compare with a negative number, put a space: `x < -1`");
        }
        if let Some(Do { keyword, .. }) = Do::of(expr) {
            return self.errors.at(keyword, "an action has no result, so `do` stands as a statement; use a plain function for a value");
        }
        if !self.is_update() {
            self.restrict(expr);
        }
        match expr {
            Expr::ForLoop(inner) => self.check_loop(Loop::of(inner)),
            Expr::Assign(inner) if !self.is_update() => {
                self.assignment(&inner.left, &inner.eq_token)
            }
            Expr::Binary(inner) if !self.is_update() && is_compound_assignment(inner.op) => {
                self.assignment(&inner.left, &inner.op)
            }
            Expr::MethodCall(call)
                if is_named(&call.receiver, names::CX) && !self.around.in_closure =>
            {
                self.errors.on(&call.method, format!("`world.{}` is a statement and has no value, as it takes effect at the end of the tick; the host finds the result in the tick's `Outcome`", call.method));
            }
            Expr::Closure(_) => {
                let outer = std::mem::replace(
                    &mut self.around,
                    Surroundings {
                        in_closure: true,
                        ..Surroundings::default()
                    },
                );
                self.walk_expr(expr);
                self.around = outer;
            }
            Expr::Path(_) => as_ident(expr).into_iter().for_each(|name| self.uses(name)),
            _ => self.walk_expr(expr),
        }
    }

    fn loop_body(&mut self, _: &[Accumulator], body: &mut Block) {
        let inner = Surroundings {
            in_loop: true,
            loop_label: self.next_label.take(),
            ..self.around
        };
        let outer = std::mem::replace(&mut self.around, inner);
        self.block(body);
        self.around = outer;
    }

    fn pattern(&mut self, pattern: &mut Pat) {
        struct FindMut<'a>(&'a mut Errors);
        impl VisitMut for FindMut<'_> {
            fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
                if let Some(keyword) = pattern.mutability {
                    self.0.on(keyword, format!("`{0}` cannot be `mut` in a script, as changing it would make order matter; for a total, write `accum {0} with sum over ..`", pattern.ident));
                }
                visit_mut::visit_pat_ident_mut(self, pattern);
            }
            fn visit_expr_mut(&mut self, _: &mut Expr) {}
        }
        if !self.is_update() {
            FindMut(self.errors).visit_pat_mut(pattern);
        }
    }

    fn macro_call(&mut self, call: &mut Macro) {
        let is_familiar = is_familiar(call);
        for word in words_in(call.tokens.clone())
            .iter()
            .filter(|word| is_familiar || crate::walk::is_ours(word))
        {
            self.uses(word);
        }
    }
}
