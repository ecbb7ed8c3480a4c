//! Where a send and a `do` may stand, and what a send may go to.

use syn::Expr;

use super::{Checker, Role, hole_after, token_at};
use crate::errors::Hole;
use crate::syntax::{Do, Send, right_of};
use crate::walk::Walk;

impl Checker<'_> {
    pub(super) fn check_send(&mut self, mut send: Send, expr: &mut Expr) {
        let instead = "assign to its state with `=`, or send from a script";
        let verdict = self
            .needs_script(&send.whole_arrow, "a send", instead)
            .and_then(|()| self.check_target(&mut send));
        send.operands().for_each(|operand| self.expr(operand));
        match verdict {
            Ok(()) => send.store(expr),
            Err(hole) => *expr = hole_after([&send.value], &hole),
        }
    }

    fn check_target(&mut self, send: &mut Send) -> Result<(), Hole> {
        if let Expr::Field(field) = &mut send.place {
            self.expr(&mut field.base);
            return Ok(());
        }
        let Some(name) = send.accumulator() else {
            return Err(self.errors.on(&send.place, "a send needs an effect or an accumulator on its left; name the effect, as in `target.damage <- 10.0`"));
        };
        let message = match self.scopes.get(name) {
            Some(Role::Accumulator(accumulator)) => match (&send.key, accumulator.combinator.takes_key()) {
                (None, true) => format!("this send has no key, and `{}` picks values by one; write `{name} <- value by key`", accumulator.combinator.name),
                (Some(key), false) => {
                    let message = format!("`{name}` is combined with `{}`, which takes no key; remove `by`, or pick a value by its key with `argmin` or `argmax`", accumulator.combinator.name);
                    return Err(self.errors.at(key.by, message));
                }
                _ => {
                    let vetting = accumulator.combinator.vetting(accumulator.ty.as_ref());
                    send.vetting = vetting.map(|name| syn::Ident::new(name, send.arrow));
                    return Ok(());
                }
            },
            Some(Role::Doubtful) => return Ok(()),
            Some(Role::Result) => format!("`{name}` is read-only here, as its loop is over and its values are combined; send to it in the loop's first block, or derive a new value with `let`"),
            Some(Role::Local) => format!("`{name}` is a local, and only an effect or an accumulator can be sent to; replace its `let` with `accum {name} with sum over u in Unit {{ .. }}`"),
            None if name == crate::names::SELF => "a send needs an effect on its left, not a whole entity; name the effect, as in `self.damage <- 10.0`".to_owned(),
            None => format!("there is no accumulator `{name}` here; write `self.{name}` for an effect, or declare it with `accum {name} with sum over ..`"),
        };
        Err(self.errors.on(name, message))
    }

    pub(super) fn check_do(&mut self, mut action: Do, expr: &mut Expr) {
        let instead = "call a plain function, or run the action from a script";
        let mut verdict = self.needs_script(token_at(action.keyword), "`do`", instead);
        if verdict.is_ok() && !matches!(crate::syntax::peel(&action.call), Expr::Call(_)) {
            let message = "`do` needs a call of an action; write its arguments, as in `do explode(self.pos);`";
            verdict = Err(self.errors.on(&action.call, message));
        }
        self.expr(&mut action.call);
        match (verdict, right_of(expr)) {
            (Err(hole), _) => *expr = hole.expr(),
            (Ok(()), Some(call)) => *call = action.call,
            (Ok(()), None) => {}
        }
    }
}
