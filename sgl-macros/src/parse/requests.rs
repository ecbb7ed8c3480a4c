//! `request call by key`, which becomes an output of the body, as `world.spawn` is.

use proc_macro2::{Delimiter, Ident, Literal, TokenTree};
use syn::{ExprAssign, ExprMethodCall, parse_quote_spanned};

use super::build::{Builder, outer_attributes, take};
use super::markers::{self, marked, marker_span};
use crate::names::{self, generated_at, local_at};
use crate::tokens::{body_of, continues_a_name, expects_operand, is_group, is_punct, is_word};
use crate::tree::Expr;

/// Whether `tokens[at]` is the keyword. A variable or type of that name is never followed by a path.
pub(super) fn starts(tokens: &[TokenTree], at: usize) -> bool {
    let has_path = || match tokens.get(at + 1) {
        Some(TokenTree::Ident(name)) => !expects_operand(name) && name != "by",
        next => is_group(next, Delimiter::None) && next.and_then(body_of).is_none(),
    };
    is_word(tokens.get(at), names::REQUEST)
        && !continues_a_name(&tokens[..at])
        && !is_punct(tokens[..at].last(), '\'')
        && has_path()
}

impl Builder<'_> {
    pub(super) fn request(&mut self, assign: &mut ExprAssign) -> Option<Expr> {
        let keyword = marker_span(assign, markers::REQUEST)?;
        let attributes = outer_attributes(&mut assign.left);
        let (mut call, mut key) = (take(&mut assign.right), None);
        if let syn::Expr::Assign(keyed) = &mut call
            && let Some((by, _)) = marked(&mut keyed.right, markers::BY)
        {
            key = Some(take(&mut by.right));
            call = take(&mut keyed.left);
        }
        let [cx, draws] = [names::CX, names::DRAWS].map(|name| local_at(name, keyword));
        let (span, place) = (
            generated_at(keyword),
            Literal::u64_unsuffixed(self.requests),
        );
        self.requests += 1;
        // With the keyword's own span, the runtime learns its line.
        let method = Ident::new(names::REQUEST, keyword);
        let mut output: ExprMethodCall = parse_quote_spanned!(keyword=> #cx.#method());
        let key = key.unwrap_or_else(|| parse_quote_spanned!(span=> 0.0));
        let draws = parse_quote_spanned!(span=> #draws.for_request(#place));
        output.args.extend([call, key, draws]);
        Some(Self::attributed(
            attributes,
            self.expr(syn::Expr::MethodCall(output)),
        ))
    }
}
