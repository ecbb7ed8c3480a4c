//! Replaces `self` and `world` with the locals that stand for them, also inside macro calls.

use proc_macro2::{Delimiter, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;

use super::rewrite::{Place, Rewriter};
use crate::errors::suggestion;
use crate::names::{self, generated_at, local_at};
use crate::tokens::{is_group, is_punct, starts_a_call};
use crate::tree::Kind;

/// The last is for transactions alone, and they have neither of the first two.
const CALLS: [&str; 9] = [
    "get",
    "single",
    "spawn",
    "despawn",
    "emit",
    "random",
    "random_range",
    "ticks",
    "next_id",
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
            Kind::Transaction => {
                "a transaction has no `self`, as any script may request it; make the entity a parameter, as in `who: &mut Unit`"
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

    /// Returns how many tokens of `rest` it has used.
    pub(super) fn world(
        &mut self,
        word: &Ident,
        rest: &[TokenTree],
        place: Place,
        output: &mut Vec<TokenTree>,
    ) -> usize {
        let span = word.span();
        let Some((call, _)) = member(rest) else {
            let hole = self.errors.at(span, "`world` is a keyword here, not a value, as sgl has to see each use of it; call it in place, as in `world.get(id)`, and put shared code in an action");
            output.push(hole.token());
            return 0;
        };
        match self.stand_in(&call, span) {
            Ok(stand_in) => output.extend(stand_in),
            Err(message) => {
                output.push(self.errors.on(&call, message).token());
                return 0;
            }
        }
        if self.kind == Kind::Update && (call == "get" || call == "single") {
            return self.lookup_in_update(&call, rest, place, output);
        }
        0
    }

    /// What `world` becomes before `.call`.
    fn stand_in(&mut self, call: &Ident, span: Span) -> Result<TokenStream, String> {
        let name = match (call.to_string().as_str(), self.kind) {
            ("random" | "random_range", kind) => {
                let (draws, number) = (
                    local_at(names::DRAWS, span),
                    Literal::u64_unsuffixed(self.draws),
                );
                self.draws += 1;
                return Ok(match kind {
                    Kind::Update | Kind::Transaction => quote_spanned!(generated_at(span)=> #draws.draw()),
                    _ => quote_spanned!(generated_at(span)=> #draws.at(#number)),
                });
            }
            ("get" | "single", Kind::Transaction) => return Err("a transaction cannot look an entity up, as its request has to name all that it touches; add a parameter, such as `map: &Map`, and pass the entity in the request".to_owned()),
            ("spawn" | "despawn" | "emit" | "next_id", Kind::Transaction) => names::WORLD,
            ("next_id", _) => return Err("only a transaction knows the next id, as other spawns wait until the tick ends; spawn in a transaction, and `request` it from here".to_owned()),
            ("get" | "single" | "ticks" | names::MISSING, _) => names::WORLD,
            ("spawn" | "despawn" | "emit", _) => names::CX,
            // It may be half typed.
            _ if crate::editor::is_asking() => names::WORLD,
            (unknown, kind) => {
                let hint = match (unknown, kind) {
                    (_, Kind::Transaction) => suggestion(unknown, &CALLS[2..]),
                    ("iter" | "len" | "ids" | "columns", _) => "visit entities with `for u in Unit { .. }`, or count them with an accum-loop".to_owned(),
                    ("get_mut" | "single_mut" | "iter_mut" | "columns_mut", _) => "only the host changes other entities, so send them an effect, as in `id.damage <- 1.0`".to_owned(),
                    ("contains", _) => "write `world.get(id).is_some()`".to_owned(),
                    _ => suggestion(unknown, &CALLS[..CALLS.len() - 1]),
                };
                return Err(format!("`world` has no call `{unknown}` here; {hint}"));
            }
        };
        Ok(local_at(name, span).into_token_stream())
    }

    /// Has the compiler check that the entity is not of the update's own type.
    fn lookup_in_update(
        &mut self,
        call: &Ident,
        rest: &[TokenTree],
        place: Place,
        output: &mut Vec<TokenTree>,
    ) -> usize {
        let mut statement = rest.iter().take_while(|it| !is_punct(Some(it), ';'));
        let at = statement.position(|it| is_group(Some(it), Delimiter::Parenthesis));
        let Some(at) = at.filter(|_| starts_a_call(&rest[2..])) else {
            return 0;
        };
        output.extend_from_slice(&rest[..at]);
        if let TokenTree::Group(arguments) = &rest[at] {
            output.push(self.group(arguments, place));
        }
        output.extend(if crate::editor::is_asking() {
            quote_spanned!(Span::mixed_site()=> .unchecked())
        } else {
            quote_spanned!(call.span()=> .check().of_another_type(()))
        });
        at + 1
    }
}
