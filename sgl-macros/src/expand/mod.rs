//! Emits an item as a function. The user's tokens keep their spans.

mod behaviour;
mod body;
mod formula;
mod guards;
mod indexed;
mod kernel;
mod lookups;
mod loops;
mod method;
mod outline;
mod over_types;
mod parts;
mod proofs;
mod replay;
mod sends;
mod shapes;
mod site;
mod transaction;

use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use self::body::Purpose;
pub use self::method::method_formula;
use crate::analyse::{field_sets, fuse_loops, inline_calls, mark_sequels};
use crate::names::{self, Runtime, generated_at, local};
use crate::tokens;
use crate::tree::{Body, Expr, Function, Item, Kind, Stmt};

pub fn item(mut item: Item, functions: &[Function], runtime: &Runtime) -> TokenStream {
    if item.kind == Kind::Transaction {
        return transaction::emit(item, runtime);
    }
    let progress = behaviour::progress(&mut item, runtime);
    behaviour::use_machine(&mut item);
    let value = match item.body.take() {
        Some(body) => with_body(&item, body, functions, runtime),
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
        #progress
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
            param.attrs.iter().filter(|a| tokens::is_cfg(a)),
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
    if item.kind == Kind::Action {
        quote!(#runtime::action("", |_, _, _| {}))
    } else {
        quote!(())
    }
}

fn with_body(
    item: &Item,
    mut body: Body,
    functions: &[Function],
    runtime: &Runtime,
) -> TokenStream {
    let is_build = !crate::editor::is_asking();
    // Once the compiler has met an error, it stops asking for types that the error has taken away.
    if let Some(hole) = item.flaw.clone().filter(|_| is_build) {
        let statement = Stmt::Expr(Expr::broken(Vec::new(), hole), Some(Default::default()));
        body.block.stmts.insert(0, statement);
    }
    if item.kind == Kind::Update {
        let written = site::field_set(&field_sets::written_by(&body), runtime);
        let mut shared = TokenStream::new();
        if is_build {
            shared = lookups::hoist(&mut body.block);
            body.block
                .children_mut()
                .into_iter()
                .for_each(guards::guard_writes);
        }
        return update(item, body, written, shared, runtime);
    }
    if is_build && item.flaw.is_none() {
        fuse_loops(item.kind, &mut body);
    }
    if is_build {
        guards::guard_reads(&mut body);
    }
    let purpose = if is_build && item.flaw.is_none() {
        inline_calls(&mut body.block, functions);
        if item.kind == Kind::Script {
            mark_sequels(&mut body.block);
        }
        Purpose::Running
    } else {
        Purpose::Checking
    };
    let outline = body::lower(item.kind, purpose, &mut body, runtime);
    let (searches, outline) = (outline.next_order() > 0, outline.emit(runtime));
    let (Body { block, asker, .. }, name) = (body, item.name.unraw().to_string());
    let [cx, world, draws] = [names::CX, names::WORLD, names::DRAWS].map(local);
    if let Some(behaviour) = &item.behaviour {
        let next = local(names::NEXT);
        let script = quote!(move |#asker, #cx, #world, #draws, #next| #block);
        let stage = |entity| behaviour::stage(behaviour, entity, &outline, &script, runtime);
        return per_entity(item, runtime, stage);
    }
    match item.kind {
        Kind::Action => quote!(#runtime::action(#name, move |#cx, #world, #draws| #block)),
        Kind::LoneScript => {
            quote!(#runtime::lone_script(#outline, move |#cx, #world, #draws| #block))
        }
        _ => per_entity(
            item,
            runtime,
            |entity| quote!(#runtime::script::<#entity, _, #searches>(#outline, move |#asker, #cx, #world, #draws| #block)),
        ),
    }
}

/// `shared` runs once for many entities, before the body runs for each.
fn update(
    item: &Item,
    body: Body,
    written: TokenStream,
    shared: TokenStream,
    runtime: &Runtime,
) -> TokenStream {
    let Body {
        block,
        asker,
        mut mentioned,
        ..
    } = body;
    mentioned.sort();
    mentioned.dedup();
    let [id, cx, world, draws] = [names::ID, names::CX, names::WORLD, names::DRAWS].map(local);
    let (inline, entities) = (names::inline(), local("__sgl_entities"));
    let each = quote!(#entities.each(#inline |mut #asker, #id, #cx, #draws| #block));
    per_entity(
        item,
        runtime,
        |entity| quote!(#runtime::update::<#entity, _>(#inline move |#entities, #world| { #shared #each }, &[#(#mentioned),*], #written)),
    )
}

/// A stage for each of the item's types, as nested pairs.
fn per_entity(
    item: &Item,
    runtime: &Runtime,
    stage: impl Fn(TokenStream) -> TokenStream,
) -> TokenStream {
    let stages = item
        .entities
        .iter()
        .map(|it| stage(runtime.checked_by(it, "is_entity")));
    (stages.rev().reduce(|rest, first| quote!((#first, #rest)))).unwrap_or_default()
}
