//! Emits a send.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Member;
use syn::spanned::Spanned;

use crate::names::{self, Runtime, generated_at, local};
use crate::tree::{Expr, Send, Target};

/// The call that makes `send`, whose operands have been lowered.
pub(super) fn emit(send: &Send, runtime: &Runtime) -> TokenStream {
    let (method, operands) = (method(send), operands(send, runtime));
    match &send.target {
        Target::Effect { entity, effect } => {
            let (span, cx) = (generated_at(effect.span()), local(names::CX));
            let aim = effect_of(entity, effect, runtime);
            // With the user's own span, these give the send's line even inside a `macro_rules!`.
            let place = quote_spanned!(send.arrow=> file: ::core::file!(), line: ::core::line!());
            quote_spanned!(span=> #aim.#method(#operands, &#runtime::Source { #place }, #cx))
        }
        Target::Accumulator(name) => {
            let name = &name.ident;
            quote_spanned!(generated_at(send.arrow)=> #name.#method(#operands))
        }
        Target::Invalid(place) => place.to_token_stream(),
    }
}

fn effect_of(entity: &Expr, effect: &Member, runtime: &Runtime) -> TokenStream {
    let span = generated_at(effect.span());
    let (fields, runtime) = (Ident::new("__sgl_fields", effect.span()), runtime.at(span));
    let function = if entity.is_asker() {
        "send_to_self"
    } else {
        "send_to"
    };
    let function = Ident::new(function, span);
    quote_spanned!(span=> #runtime::#function(&#entity, |#fields| #fields.#effect.allow(())))
}

fn method(send: &Send) -> Ident {
    match &send.key {
        None => Ident::new("send", generated_at(send.arrow)),
        Some(key) => Ident::new("send_by", generated_at(key.by)),
    }
}

fn operands(send: &Send, runtime: &Runtime) -> TokenStream {
    let vetting = send
        .accumulator()
        .and_then(|it| it.combinator.vetting(it.ty.as_ref()));
    let vetted = |operand: &Expr| {
        let Some(vetting) = vetting else {
            return operand.to_token_stream();
        };
        let span = generated_at(operand.span());
        let (method, runtime) = (Ident::new(vetting, span), runtime.at(span));
        quote_spanned!(span=> #runtime::Given(#operand).#method(::core::option::Option::None))
    };
    // In a block, a wrong type is reported as in a `let`, with no word of the method it goes to.
    match &send.key {
        Some(key) => {
            let (value, key) = (&send.value, vetted(&key.expr));
            quote!({ #value }, { #key })
        }
        None => {
            let value = vetted(&send.value);
            quote!({ #value })
        }
    }
}
