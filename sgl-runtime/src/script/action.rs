//! Script code that a `do` runs in place.

use super::context::Cx;
use super::stack::{self, CallStack};
use crate::query::Reader;
use crate::random::Draws;

/// An action with its arguments.
#[must_use = "an action only runs with `do`, as in `do explode(self.pos);`"]
#[diagnostic::on_unimplemented(
    message = "`do` needs an action, and this is not one",
    label = "call a plain function without `do`, and a transaction with `request`; declare shared script code with `action`"
)]
pub trait Action: Sized {
    fn name(&self) -> &'static str;
    fn perform(self, cx: &mut Cx<'_>, world: Reader<'_>, draws: Draws);

    /// Runs as the body's `do` with this `number`, which stands at `order` among its loops.
    #[inline]
    fn call(self, number: u32, order: u32, cx: &mut Cx<'_>, world: Reader<'_>, draws: Draws) {
        let (outer, draws) = (cx.path, draws.for_do(number));
        cx.path = outer.enter(order);
        cx.calls.depth += 1;
        if cx.calls.depth <= CallStack::SHALLOW {
            self.perform(cx, world, draws);
        } else {
            let (name, mut action) = (self.name(), Some(self));
            stack::run_deep(name, cx, &mut |cx| {
                if let Some(action) = action.take() {
                    action.perform(cx, world, draws);
                }
            });
        }
        cx.calls.depth -= 1;
        cx.path = outer;
    }
}

pub struct Deferred<F> {
    name: &'static str,
    body: F,
}

#[inline(always)]
pub fn action<F: FnOnce(&mut Cx<'_>, Reader<'_>, Draws)>(
    name: &'static str,
    body: F,
) -> Deferred<F> {
    Deferred { name, body }
}

#[diagnostic::do_not_recommend]
impl<F: FnOnce(&mut Cx<'_>, Reader<'_>, Draws)> Action for Deferred<F> {
    #[inline(always)]
    fn name(&self) -> &'static str {
        self.name
    }

    #[inline(always)]
    fn perform(self, cx: &mut Cx<'_>, world: Reader<'_>, draws: Draws) {
        (self.body)(cx, world, draws);
    }
}
