//! Emits an item as a function. The user's tokens keep their spans.

mod body;
mod guards;
pub mod indexed;
mod kernel;
mod loops;
mod over_types;
mod replay;
mod shapes;
mod site;

use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;

use self::body::Lowering;
use self::guards::{Views, Writes};
use crate::names::{self, Runtime, generated_at, local};
use crate::parse::{Body, Item, Kind, tokens};

pub fn item(mut item: Item, runtime: &Runtime) -> TokenStream {
    let value = match item.body.take() {
        Some(body) => with_body(&mut item, body, runtime),
        None => stub(&item, runtime),
    };
    let (value, checks) = if crate::editor::is_asking() {
        (with_unparsed(value), TokenStream::new())
    } else {
        (value, parameter_checks(&item, runtime))
    };
    let Item {
        mut attributes,
        vis,
        kind,
        name,
        params,
        flaw,
        ..
    } = item;
    // What only a broken part used is not worth a warning.
    attributes.extend(flaw.map(|_| syn::parse_quote!(#[allow(unused)])));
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
            #checks
            #runtime::step(#text, #value)
        }
    }
}

/// Each name is bound anew, so that one of a wrong type is reported here and nowhere else.
fn parameter_checks(item: &Item, runtime: &Runtime) -> TokenStream {
    let check = |param: &syn::PatType| {
        let syn::Pat::Ident(syn::PatIdent {
            ident,
            by_ref: None,
            ..
        }) = &*param.pat
        else {
            return None;
        };
        let (attributes, span) = (
            param.attrs.iter().filter(|a| crate::scopes::is_cfg(a)),
            generated_at(ident.span()),
        );
        let (runtime, mutability) = (
            runtime.at(span),
            matches!(&*param.pat, syn::Pat::Ident(name) if name.mutability.is_some()),
        );
        let is_skipped = mutability || ident.to_string().starts_with('_');
        (!is_skipped).then(
            || quote_spanned!(span=> #(#attributes)* let #ident = #runtime::Given(#ident).parameter(::core::option::Option::None);),
        )
    };
    item.params.iter().filter_map(check).collect()
}

/// Puts back the statements that did not parse, for an editor to complete in.
fn with_unparsed(code: TokenStream) -> TokenStream {
    let (mut output, mut tokens) = (TokenStream::new(), code.into_iter());
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Ident(marker) if marker == names::UNPARSED => {
                if let Some(TokenTree::Group(statement)) = tokens.nth(1) {
                    output.extend(statement.stream());
                    output.extend(quote!(;));
                }
            }
            TokenTree::Group(group) => {
                output.extend([tokens::group(
                    group.delimiter(),
                    with_unparsed(group.stream()),
                    group.span(),
                )]);
            }
            other => output.extend([other]),
        }
    }
    output
}

/// Keeps the callers of an item without a body compiling.
fn stub(item: &Item, runtime: &Runtime) -> TokenStream {
    let params = item
        .params
        .iter()
        .flat_map(|param| crate::scopes::names_bound_by(&param.pat));
    let value = if item.kind == Kind::Action {
        quote!(#runtime::action("", |_, _, _| {}))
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
    let is_build = !crate::editor::is_asking();
    // Once the compiler has met an error, it stops asking for types that the error has taken away.
    if let Some(hole) = item.flaw.as_ref().filter(|_| is_build) {
        block
            .stmts
            .insert(0, syn::Stmt::Expr(hole.expr(), Some(Default::default())));
    }
    let per_entity = |stage: &dyn Fn(TokenStream) -> TokenStream| {
        item.entities
            .iter()
            .map(|entity| stage(runtime.checked_by(entity, "is_entity")))
            .rev()
            .reduce(|rest, first| quote!((#first, #rest)))
    };
    if item.kind == Kind::Update {
        if is_build {
            Writes.visit_block_mut(&mut block);
        }
        mentioned.sort();
        mentioned.dedup();
        let (id, inline) = (local(names::ID), names::inline());
        let stage = |entity: TokenStream| quote!(#runtime::update::<#entity, _>(#inline move |mut #asker, #id, #cx, #world, #draws| #block, &[#(#mentioned),*]));
        return per_entity(&stage).unwrap_or_default();
    }
    let views = is_build.then(|| Views::of(item, &block));
    let plans = is_build && item.flaw.is_none();
    let outline = Lowering::run(item.kind, &item.params, &asker, &mut block, runtime, plans);
    let block = match views {
        Some(views) => views.guard(quote!(#block)),
        None => quote!(#block),
    };
    match item.kind {
        Kind::Action => {
            let name = item.name.unraw().to_string();
            quote!(#runtime::action(#name, move |#cx, #world, #draws| #block))
        }
        Kind::LoneScript => quote!(#runtime::lone_script(#outline, move |#cx, #world, #draws| #block)),
        _ => per_entity(&|entity| quote!(#runtime::script::<#entity, _>(#outline, move |#asker, #cx, #world, #draws| #block))).unwrap_or_default(),
    }
}
