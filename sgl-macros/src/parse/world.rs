//! Replaces `self` and `world` with the locals that stand for them, also inside macro calls.

use proc_macro2::{Delimiter, Ident, Literal, TokenTree};
use quote::quote_spanned;
use syn::ext::IdentExt;

use super::rewrite::Rewriter;
use crate::errors::suggestion;
use crate::names::{self, generated_at, local_at};
use crate::tokens::{is_punct, starts_a_call};
use crate::tree::Kind;

const CALLS: [&str; 7] = [
    "get",
    "spawn",
    "despawn",
    "emit",
    "random",
    "random_range",
    "ticks",
];

/// The name in `.name`, and whether it is called.
fn member(rest: &[TokenTree]) -> Option<(Ident, bool)> {
    let name = match rest.get(1).filter(|_| is_punct(rest.first(), '.'))? {
        TokenTree::Ident(name) => name.clone(),
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            syn::parse2(group.stream()).ok()?
        }
        _ => return None,
    };
    Some((name, starts_a_call(&rest[2..])))
}

impl Rewriter<'_> {
    /// Returns how many tokens of `rest` it has used.
    pub(super) fn asker(
        &mut self,
        word: &Ident,
        rest: &[TokenTree],
        output: &mut Vec<TokenTree>,
    ) -> usize {
        let span = word
            .span()
            .resolved_at(*self.asker.get_or_insert(word.span()));
        let asker = Ident::new(names::SELF, span);
        let message = match self.kind {
            Kind::Script => {
                output.push(asker.into());
                return 0;
            }
            Kind::Update => return self.updated(asker, rest, output),
            Kind::LoneScript => {
                "this script has no `self`, as it runs once per tick; to run it once per entity, add a type after its parameters, as in `for Unit`"
            }
            Kind::Action => {
                "an action has no `self`, as any script may run it; pass the entity as a parameter, as in `who: Ref<'_, Unit>`"
            }
        };
        let hole = self
            .no_asker
            .get_or_insert_with(|| self.errors.at(span, message));
        output.push(hole.token());
        0
    }

    fn updated(&mut self, asker: Ident, rest: &[TokenTree], output: &mut Vec<TokenTree>) -> usize {
        let id = local_at(names::ID, asker.span());
        let has_no_arguments = matches!(rest.get(2), Some(TokenTree::Group(arguments)) if arguments.stream().is_empty());
        match member(rest) {
            Some((field, false)) => {
                self.mentioned.push(field.unraw().to_string());
                let dot = &rest[0];
                output.extend(quote_spanned!(field.span()=> #asker #dot #field.value));
                2
            }
            Some((method, true)) if method == "id" && has_no_arguments => {
                output.extend(quote_spanned!(generated_at(method.span())=> #id.id()));
                3
            }
            Some((method, true)) if method == "view" && has_no_arguments => {
                output.extend(quote_spanned!(generated_at(method.span())=> #id.view(&#asker)));
                3
            }
            Some((method, true)) => {
                self.mentioned.push(format!("{}()", method.unraw()));
                output.push(asker.into());
                0
            }
            _ => {
                let hole = self.errors.at(asker.span(), "`self` is not a value in an update, as each field is in its own column; write `self.field` or `self.id()`, or pass `self.view()` to a function that takes a `Ref`");
                output.push(hole.token());
                0
            }
        }
    }

    pub(super) fn world(&mut self, word: &Ident, rest: &[TokenTree], output: &mut Vec<TokenTree>) {
        let span = word.span();
        let Some((call, _)) = member(rest) else {
            let hole = self.errors.at(span, "`world` is a keyword here, not a value, as sgl has to see each use of it; call it in place, as in `world.get(id)`, and put shared code in an action");
            return output.push(hole.token());
        };
        let stand_in = match call.to_string().as_str() {
            "get" if self.kind == Kind::Update => {
                let hole = self.errors.at(call.span(), "an update cannot look at other entities, as they are being changed too; call `world.get` in a script and send what you need as an effect");
                return output.push(hole.token());
            }
            "get" | "ticks" => names::WORLD,
            "spawn" | "despawn" | "emit" => names::CX,
            "random" | "random_range" => {
                let (draws, number) = (
                    local_at(names::DRAWS, span),
                    Literal::u64_unsuffixed(self.draws),
                );
                self.draws += 1;
                let span = generated_at(span);
                return output.extend(if self.kind == Kind::Update {
                    quote_spanned!(span=> #draws.draw())
                } else {
                    quote_spanned!(span=> #draws.at(#number))
                });
            }
            names::MISSING => names::WORLD,
            unknown => {
                let hint = match unknown {
                    "iter" | "len" | "ids" | "columns" => "visit entities with `for u in Unit { .. }`, or count them with an accum-loop".to_owned(),
                    "get_mut" | "iter_mut" | "columns_mut" => "only the host changes other entities, so send them an effect, as in `id.damage <- 1.0`".to_owned(),
                    "contains" => "write `world.get(id).is_some()`".to_owned(),
                    _ => suggestion(unknown, &CALLS),
                };
                let hole = self.errors.on(
                    &call,
                    format!("`world` has no call `{unknown}` here; {hint}"),
                );
                return output.push(hole.token());
            }
        };
        output.push(local_at(stand_in, span).into());
    }
}
