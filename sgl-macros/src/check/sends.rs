//! Where a send and a `do` may stand, and what a send may go to.

use super::{Checker, token_at};
use crate::errors::Hole;
use crate::tree::{Accumulator, Do, Expr, Key, Meaning, Name, Origin, Send, Target};

impl Checker<'_> {
    /// Fails with what stands in for it.
    pub(super) fn check_send(&mut self, send: &mut Send) -> Result<(), Expr> {
        let instead = "assign to its state with `=`, or send from a script";
        let verdict = self
            .needs_script(&send.whole_arrow, "a send", instead)
            .and_then(|()| self.check_target(send));
        send.operands_mut().for_each(|operand| self.expr(operand));
        verdict.map_err(|hole| Expr::broken(vec![send.value.take()], hole))
    }

    fn check_target(&mut self, send: &mut Send) -> Result<(), Hole> {
        match &mut send.target {
            Target::Effect { entity, .. } => {
                self.expr(entity);
                Ok(())
            }
            Target::Accumulator(name) => self.check_accumulator(name, send.key.as_ref()),
            Target::Invalid(place) => Err(self.errors.on(place, "a send needs an effect or an accumulator on its left; name the effect, as in `target.damage <- 10.0`")),
        }
    }

    fn check_accumulator(&mut self, target: &Name, key: Option<&Key>) -> Result<(), Hole> {
        let name = &target.ident;
        let message = match (&target.meaning, target.origin()) {
            (Meaning::Unknown, _) => return Ok(()),
            (_, Some(Origin::Accumulator(accumulator))) => return self.check_key(target, accumulator, key),
            (_, Some(Origin::Result)) => format!("`{name}` is read-only here, as its loop is over and its values are combined; send to it in the loop's first block, or derive a new value with `let`"),
            (_, Some(Origin::Element)) => format!("`{name}` is a loop's element here, and only an effect or an accumulator can be sent to; name one of its effects, as in `{name}.damage <- 10.0`, or give the accumulator a name of its own"),
            (_, Some(_)) => format!("`{name}` is a local, and only an effect or an accumulator can be sent to; replace its `let` with `accum {name} with sum over u in Unit {{ .. }}`"),
            (Meaning::Asker, _) => "a send needs an effect on its left, not a whole entity; name the effect, as in `self.damage <- 10.0`".to_owned(),
            _ => format!("there is no accumulator `{name}` here; write `self.{name}` for an effect, or declare it with `accum {name} with sum over ..`"),
        };
        Err(self.errors.on(name, message))
    }

    fn check_key(
        &mut self,
        target: &Name,
        accumulator: &Accumulator,
        key: Option<&Key>,
    ) -> Result<(), Hole> {
        let (name, combinator) = (&target.ident, &accumulator.combinator.name);
        match (key, accumulator.combinator.takes_key()) {
            (None, true) => Err(self.errors.on(name, format!("this send has no key, and `{combinator}` picks values by one; write `{name} <- value by key`"))),
            (Some(key), false) => Err(self.errors.at(key.by, format!("`{name}` is combined with `{combinator}`, which takes no key; remove `by`, or pick a value by its key with `argmin` or `argmax`"))),
            _ => Ok(()),
        }
    }

    /// Fails with what stands in for it.
    pub(super) fn check_do(&mut self, action: &mut Do) -> Result<(), Expr> {
        let instead = "call a plain function, or run the action from a script";
        let mut verdict = self.needs_script(token_at(action.keyword), "`do`", instead);
        // In an editor, its name may be half typed.
        let is_call = matches!(action.call.peel(), Expr::Call(_)) || crate::editor::is_asking();
        if verdict.is_ok() && !is_call {
            let message = "`do` needs a call of an action; write its arguments, as in `do explode(self.pos);`";
            verdict = Err(self.errors.on(&action.call, message));
        }
        self.expr(&mut action.call);
        verdict.map_err(|hole| Expr::broken(Vec::new(), hole))
    }
}
