//! A script ends, and no loop in it depends on which element comes first.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::{Checker, Surroundings, token_at};
use crate::errors::Hole;
use crate::tree::{Expr, Loop, Source};

impl Checker<'_> {
    /// Returns whether it has dealt with all of `expr`.
    pub(super) fn check_flow(&mut self, expr: &mut Expr) -> Result<bool, Hole> {
        const FIND: &str =
            "to find a match, use `accum found with first over ..`, or `any` for a `bool`";
        let syntax = match expr {
            Expr::Other(other) => &other.syntax,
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
        let keyword = match syntax {
            syn::Expr::While(_) | syn::Expr::Loop(_) if self.can_wait => return Ok(false),
            syn::Expr::While(inner) => inner.while_token.to_token_stream(),
            syn::Expr::Loop(inner) => inner.loop_token.to_token_stream(),
            syn::Expr::Break(inner) => return self.leaves_loop(inner.break_token, "`break`", FIND),
            syn::Expr::Return(inner) => {
                return self.leaves_loop(
                    inner.return_token,
                    "`return`",
                    "find out with `accum found with any over ..`, and return after the loop",
                );
            }
            syn::Expr::Try(inner) => {
                return self.leaves_loop(
                    inner.question_token,
                    "`?`",
                    "skip the element with `let Some(x) = .. else { continue };`",
                );
            }
            _ => return Ok(false),
        };
        self.errors.on(&keyword, format!("a script cannot have `{keyword}`, as it must be sure to end; loop over a range with `for`, or move this into a plain function"));
        let around = Surroundings {
            in_closure: self.around.in_closure,
            ..Surroundings::default()
        };
        self.within(around, |this| this.children(expr));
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
    pub(super) fn check_loop(&mut self, checked: &mut Loop) -> Result<(), TokenStream> {
        if let Err(hole) = self
            .check_place(checked)
            .and_then(|()| self.check_names(checked))
        {
            let names = checked.accumulators.iter().map(|it| &it.name);
            return Err(quote!(#(let #names = #hole;)* {}));
        }
        (checked.counts.iter_mut().flatten()).for_each(|it| self.expr(it));
        if let Source::Collection(source) = &mut checked.source {
            self.check_collection(source);
            for requirement in checked.requirements.drain(..) {
                self.errors.on(requirement.attribute, "only a loop over an entity type can be indexed, and this one is over a collection; remove `#[indexed]`");
            }
        }
        self.pattern(&checked.pattern);
        let around = Surroundings {
            in_loop: true,
            loop_label: checked.label.as_ref().map(|label| label.name.clone()),
            ..self.around
        };
        self.within(around, |this| this.block(&mut checked.body));
        checked.second.iter_mut().for_each(|it| self.block(it));
        Ok(())
    }

    fn check_place(&mut self, checked: &Loop) -> Result<(), Hole> {
        let keyword = token_at(checked.keyword);
        if !checked.accumulators.is_empty() {
            self.needs_script(keyword, "an accum-loop", "accumulate in a script and send the result, or use `let mut` and `for` over its own data")
        } else if let Source::Entities(_) = checked.source {
            let instead = "loop in a script, and send what you find as an effect";
            self.needs_script(keyword, "a loop over a type", instead)
        } else if self.is_plain_rust() {
            Ok(())
        } else {
            self.needs_script(keyword, "a loop", "")
        }
    }

    fn check_collection(&mut self, source: &mut Expr) {
        if let range @ Expr::Other(other) = source.peel()
            && matches!(&other.syntax, syn::Expr::Range(range) if range.end.is_none())
            && !self.is_plain_rust()
        {
            let message = "this range has no end, and a script must be sure to end; give it an upper limit, as in `0..100`";
            *source = Expr::broken(Vec::new(), self.errors.on(range, message));
        }
        self.expr(source);
    }

    fn check_names(&mut self, checked: &Loop) -> Result<(), Hole> {
        let Some(name) = &checked.repeated_accumulator else {
            return Ok(());
        };
        let message =
            format!("this loop already has an accumulator `{name}`; give this one another name");
        Err(self.errors.on(name, message))
    }
}
