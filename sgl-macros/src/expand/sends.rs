//! Emits a send.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Member;
use syn::spanned::Spanned;

use super::loops::Locals;
use super::proofs::only_for_types;
use crate::names::{self, Runtime, generated_at, list_item, local};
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

/// In a kernel: adds the value to effect `number` of those that it totals, and notes that it has.
pub(super) fn to_lane(send: &Send, number: usize) -> TokenStream {
    let (totals, flag, value) = (Locals::new().totals, 1_u32 << number, send.value.as_tail());
    let (method, effect) = (method(send), list_item(number + 1, Span::mixed_site()));
    quote!({ #totals.0.send(#flag); #totals #effect.#method({ #value }); })
}

/// In a kernel: offers the key of a send to an accumulator, without its value.
pub(super) fn order_only(send: &Send, runtime: &Runtime) -> TokenStream {
    let (Target::Accumulator(name), Some(key)) = (&send.target, &send.key) else {
        return emit(send, runtime);
    };
    let (name, key) = (&name.ident, vetted(send, &key.expr, runtime));
    quote_spanned!(generated_at(send.arrow)=> #name.send_order({ #key }))
}

/// The same as statements, with the value in code that never runs.
pub(super) fn order_and_type(send: &Send, runtime: &Runtime) -> TokenStream {
    let Target::Accumulator(name) = &send.target else {
        return emit(send, runtime);
    };
    let (name, value, offer) = (&name.ident, send.value.as_tail(), order_only(send, runtime));
    let expects = quote_spanned!(generated_at(send.arrow)=> #name.expects({ #value }););
    let types = only_for_types(expects, runtime);
    quote!(#types #offer)
}

/// A closure that picks `effect` from an entity's fields.
pub(super) fn selector(effect: &Member) -> TokenStream {
    let fields = Ident::new("__sgl_fields", effect.span());
    quote_spanned!(generated_at(effect.span())=> |#fields| #fields.#effect.allow(()))
}

fn effect_of(entity: &Expr, effect: &Member, runtime: &Runtime) -> TokenStream {
    let span = generated_at(effect.span());
    let (selector, runtime) = (selector(effect), runtime.at(span));
    let function = if entity.is_asker() {
        "send_to_self"
    } else {
        "send_to"
    };
    let function = Ident::new(function, span);
    quote_spanned!(span=> #runtime::#function(&#entity, #selector))
}

fn method(send: &Send) -> Ident {
    match &send.key {
        None => Ident::new("send", generated_at(send.arrow)),
        Some(key) => Ident::new("send_by", generated_at(key.by)),
    }
}

fn vetted(send: &Send, operand: &Expr, runtime: &Runtime) -> TokenStream {
    let accumulator = send.accumulator();
    let Some(vetting) = accumulator.and_then(|it| it.combinator.vetting(it.ty.as_ref())) else {
        return operand.as_tail();
    };
    let span = generated_at(operand.span());
    let (method, runtime) = (Ident::new(vetting, span), runtime.at(span));
    quote_spanned!(span=> #runtime::Given(#operand).#method(::core::option::Option::None))
}

fn operands(send: &Send, runtime: &Runtime) -> TokenStream {
    // In a block, a wrong type is reported as in a `let`, with no word of the method it goes to.
    match &send.key {
        Some(key) => {
            let (value, key) = (send.value.as_tail(), vetted(send, &key.expr, runtime));
            quote!({ #value }, { #key })
        }
        None => {
            let value = vetted(send, &send.value, runtime);
            quote!({ #value })
        }
    }
}
