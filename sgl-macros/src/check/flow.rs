//! A script ends, and no loop in it depends on which element comes first.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Expr;

use super::{Checker, Surroundings, token_at};
use crate::errors::Hole;
use crate::expand::indexed::Requirement;
use crate::scopes::Name;
use crate::syntax::{Loop, peel};
use crate::walk::Walk;

impl Checker<'_> {
    /// Returns whether it has dealt with all of `expr`.
    pub(super) fn check_flow(&mut self, expr: &mut Expr) -> Result<bool, Hole> {
        const FIND: &str =
            "to find a match, use `accum found with first over ..`, or `any` for a `bool`";
        let keyword = match expr {
            Expr::While(inner) => inner.while_token.to_token_stream(),
            Expr::Loop(inner) => inner.loop_token.to_token_stream(),
            Expr::Break(inner) => return self.leaves_loop(inner.break_token, "`break`", FIND),
            Expr::Return(inner) => {
                return self.leaves_loop(
                    inner.return_token,
                    "`return`",
                    "find out with `accum found with any over ..`, and return after the loop",
                );
            }
            Expr::Try(inner) => {
                return self.leaves_loop(
                    inner.question_token,
                    "`?`",
                    "skip the element with `let Some(x) = .. else { continue };`",
                );
            }
            Expr::Continue(inner)
                if inner.label.is_some() && inner.label != self.around.loop_label =>
            {
                return self.leaves_loop(
                    inner,
                    "a `continue` to an outer loop",
                    "make the inner loop `accum found with any over ..`, and `continue` after it",
                );
            }
            _ => return Ok(false),
        };
        self.errors.on(&keyword, format!("a script cannot have `{keyword}`, as it must be sure to end; loop over a range with `for`, or move this into a plain function"));
        let around = Surroundings {
            in_closure: self.around.in_closure,
            ..Surroundings::default()
        };
        self.within(around, |this| this.walk_expr(expr));
        Ok(true)
    }

    fn leaves_loop(&mut self, at: impl ToTokens, what: &str, instead: &str) -> Result<bool, Hole> {
        if !self.around.in_loop {
            return Ok(false);
        }
        let message = format!(
            "a loop cannot have {what}, as the result would depend on which element comes first; {instead}"
        );
        Err(self.errors.on(at, message))
    }

    /// Fails with the statements that stand in for a loop that cannot be here.
    pub(super) fn check_loop(&mut self, parts: Loop<'_>) -> Result<(), TokenStream> {
        let (over_types, keyword) = (parts.entities().is_some(), token_at(parts.keyword));
        let verdict = if !parts.accumulators.is_empty() {
            self.needs_script(keyword, "an accum-loop", "accumulate in a script and send the result, or use `let mut` and `for` over its own data")
        } else if over_types {
            self.needs_script(
                keyword,
                "a loop over a type",
                "loop in a script, and send what you find as an effect",
            )
        } else if self.is_update() {
            Ok(())
        } else {
            self.needs_script(keyword, "a loop", "")
        };
        if let Err(hole) = verdict.and_then(|()| self.check_names(&parts)) {
            let names = parts
                .accumulators
                .iter()
                .map(|accumulator| &accumulator.name);
            return Err(quote!(#(let #names = #hole;)* {}));
        }
        if let Expr::Range(range) = peel(parts.source)
            && range.end.is_none()
            && !self.is_update()
        {
            let message = "this range has no end, and a script must be sure to end; give it an upper limit, as in `0..100`";
            *parts.source = self.errors.on(range, message).expr();
        }
        parts.attributes.retain(|attribute| {
            if !attribute.path().is_ident("indexed") {
                return true;
            }
            let is_known = self.errors.keep(Requirement::parse(attribute)).is_ok();
            if is_known && !over_types {
                self.errors.on(attribute, "only a loop over an entity type can be indexed, and this one is over a collection; remove `#[indexed]`");
            }
            is_known && over_types
        });
        self.next_label = parts.label.map(|label| label.name.clone());
        self.walk_loop(parts);
        Ok(())
    }

    fn check_names(&mut self, parts: &Loop<'_>) -> Result<(), Hole> {
        let mut seen = Vec::new();
        for name in parts
            .accumulators
            .iter()
            .map(|accumulator| &accumulator.name)
        {
            if seen.contains(&Name::of(name)) {
                let message = format!(
                    "this loop already has an accumulator `{name}`; give this one another name"
                );
                return Err(self.errors.on(name, message));
            }
            seen.push(Name::of(name));
        }
        Ok(())
    }
}
