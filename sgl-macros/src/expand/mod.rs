//! Emits an item as a function. The user's tokens keep their spans, and nothing here can fail.

mod body;
pub mod indexed;
mod kernel;
mod loops;
mod replay;
mod shapes;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use self::body::Lowering;
use crate::names::{self, Runtime, generated_at, local};
use crate::parse::{Body, Item, Kind};

pub fn item(mut item: Item, runtime: &Runtime) -> TokenStream {
    let value = match item.body.take() {
        Some(body) => with_body(&mut item, body, runtime),
        None => stub(&item, runtime),
    };
    let Item {
        attributes,
        vis,
        kind,
        name,
        params,
        ..
    } = item;
    let (sgl, span, text) = (
        runtime.public(),
        generated_at(name.span()),
        name.unraw().to_string(),
    );
    if kind == Kind::Action {
        return quote_spanned!(span=> #(#attributes)* #vis fn #name(#params) -> impl #runtime::Action { #value });
    }
    quote_spanned! {span=>
        #(#attributes)*
        #vis fn #name(#params) -> impl #sgl::Step + ::core::marker::Copy {
            #runtime::step(#text, #value)
        }
    }
}

/// Keeps the item's callers compiling while its body has errors.
fn stub(item: &Item, runtime: &Runtime) -> TokenStream {
    let params = item
        .params
        .iter()
        .flat_map(|param| crate::walk::bound_by(&param.pat))
        .map(|bound| bound.ident);
    let value = if item.kind == Kind::Action {
        quote!(#runtime::action(|_, _, _| {}))
    } else {
        quote!(())
    };
    quote!({ #(let _ = &#params;)* #value })
}

fn with_body(item: &mut Item, body: Body, runtime: &Runtime) -> TokenStream {
    let Body {
        mut block,
        asker,
        mut mentioned,
    } = body;
    let [cx, world, draws] = [names::CX, names::WORLD, names::DRAWS].map(local);
    let per_entity = |stage: &dyn Fn(&syn::Type) -> TokenStream| {
        item.entities
            .iter()
            .map(stage)
            .rev()
            .reduce(|rest, first| quote!((#first, #rest)))
    };
    if item.kind == Kind::Update {
        mentioned.sort();
        mentioned.dedup();
        let id = local(names::ID);
        let stage = |entity: &syn::Type| quote!(#runtime::update::<#entity, _>(&[#(#mentioned),*], move |#asker, #id, #cx, #world, #draws| #block));
        return per_entity(&stage).unwrap_or_default();
    }
    let outline = Lowering::run(item.kind, &item.params, &asker, &mut block, runtime);
    match item.kind {
        Kind::Action => quote!(#runtime::action(move |#cx, #world, #draws| #block)),
        Kind::LoneScript => quote!(#runtime::lone_script(#outline, move |#cx, #world, #draws| #block)),
        _ => per_entity(&|entity| quote!(#runtime::script::<#entity, _>(#outline, move |#asker, #cx, #world, #draws| #block))).unwrap_or_default(),
    }
}
