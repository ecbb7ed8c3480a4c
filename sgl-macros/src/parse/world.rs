//! Replaces `self` and `world` with the locals that stand for them, also inside macro calls.

use proc_macro2::{Delimiter, Ident, Literal, TokenTree};
use quote::quote_spanned;
use syn::ext::IdentExt;

use super::Kind;
use super::rewrite::{Rewriter, is_group, is_punct, starts_with_operator};
use crate::errors::suggestion;
use crate::names::{self, generated_at, local_at};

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
    Some((
        name,
        is_group(rest.get(2), Delimiter::Parenthesis)
            || starts_with_operator(&rest[2..], [':', ':']),
    ))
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
        match self.kind {
            Kind::Script => {}
            Kind::Update => return self.updated(asker, rest, output),
            Kind::LoneScript => self.errors.at(span, "this script runs once per tick and has no `self`; add `for Entity` after its parameters to run it once per entity"),
            Kind::Action => self.errors.at(span, "an action has no `self`, as any script may run it; pass the entity as a parameter, as in `who: Ref<'_, Unit>`"),
        }
        output.push(asker.into());
        0
    }

    fn updated(&mut self, asker: Ident, rest: &[TokenTree], output: &mut Vec<TokenTree>) -> usize {
        let id = local_at(names::ID, asker.span());
        let has_no_arguments = matches!(rest.get(2), Some(TokenTree::Group(arguments)) if arguments.stream().is_empty());
        match member(rest) {
            Some((field, false)) => {
                self.mentioned.push(field.unraw().to_string());
                output.extend(quote_spanned!(field.span()=> #asker.#field.value));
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
            _ => {
                self.errors.at(asker.span(), "in an update, `self` is only used as `self.field`, `self.id()` or `self.view()`, as each field is in its own column; pass `self.view()` to a function that takes a `Ref`");
                output.push(asker.into());
                0
            }
        }
    }

    pub(super) fn world(&mut self, word: &Ident, rest: &[TokenTree], output: &mut Vec<TokenTree>) {
        let span = word.span();
        let Some((call, _)) = member(rest) else {
            self.errors.at(span, "`world` is a keyword here and is only used in calls such as `world.get(id)`; it cannot be stored or passed, so put shared code in an action");
            output.push(local_at(names::WORLD, span).into());
            return;
        };
        let stand_in = match call.to_string().as_str() {
            "get" if self.kind == Kind::Update => {
                self.errors.at(call.span(), "an update cannot look at other entities, as they are being changed too; call `world.get` in a script and send what you need as an effect");
                names::WORLD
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
            unknown => {
                self.errors.at(
                    call.span(),
                    format!(
                        "`world` has no call `{unknown}` here; {}",
                        suggestion(unknown, &CALLS)
                    ),
                );
                names::WORLD
            }
        };
        output.push(local_at(stand_in, span).into());
    }
}
