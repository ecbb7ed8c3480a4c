//! `#[sgl::methods]`: compiles each method for the entity, and again for each of its views.

mod body;
mod formulas;
mod writes;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::{Attribute, ImplItem, ImplItemFn, Item, ItemImpl, Path, Signature, Type};

use self::body::{Rewriter, View};
use crate::entity::types::{Types, respanned};
use crate::errors::Errors;
use crate::names::Runtime;

/// A view's own methods, which a call would reach first.
const RESERVED: [&str; 6] = ["id", "cloned", "view", "clone", "eq", "ne"];

/// How a method takes `self`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Borrow {
    Shared,
    Mutable,
}

/// What the methods of one `impl` share.
struct Block {
    entity: Ident,
    runtime: Runtime,
    /// The methods that views get.
    methods: Vec<(Ident, Borrow)>,
}

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    // The compiler reports an item that does not parse.
    let Ok(parsed) = syn::parse2(item.clone()) else {
        return item;
    };
    let mut errors = Errors::default();
    let runtime = Runtime::new(errors.keep(parse_options(options)).unwrap_or_default());
    let mut output = match errors.keep(entity_and_impl(parsed)) {
        Ok((entity, declared)) => with_views(entity, declared, runtime, &mut errors),
        Err(_) => item,
    };
    output.extend(errors.into_tokens());
    output
}

fn parse_options(tokens: TokenStream) -> syn::Result<Option<Path>> {
    let mut runtime = None;
    let parser = syn::meta::parser(|option| {
        if !option.path.is_ident("crate") {
            return Err(option
                .error("`#[sgl::methods]` has no such option; its only one is `crate = path`"));
        }
        runtime = Some(option.value()?.parse()?);
        Ok(())
    });
    parser.parse2(tokens)?;
    Ok(runtime)
}

fn entity_and_impl(item: Item) -> syn::Result<(Ident, ItemImpl)> {
    let Item::Impl(declared) = item else {
        let message = "`#[sgl::methods]` goes on an `impl` block; put it above `impl Unit { .. }`";
        return Err(syn::Error::new(Span::call_site(), message));
    };
    if let Some((path, _)) = &declared.trait_ {
        let message = "`#[sgl::methods]` cannot implement a trait for views; move the methods to an `impl` without a trait, or implement the trait for `Ref<'_, Unit>` yourself";
        return Err(syn::Error::new_spanned(path, message));
    }
    let mut ty = &*declared.self_ty;
    while let Type::Group(group) = ty {
        ty = &group.elem;
    }
    if let Type::Path(path) = ty
        && let Some(name) = path.path.get_ident()
    {
        return Ok((name.clone(), declared));
    }
    Err(syn::Error::new_spanned(
        ty,
        "methods go in the module that defines the entity, as they need its private views; move this block there, and write the type's bare name",
    ))
}

/// `None` for a function that stays the struct's alone: one without `self`, or that takes it by value.
fn borrow_of(method: &ImplItemFn) -> Option<Borrow> {
    let mutability = match &method.sig.receiver()?.kind {
        syn::ReceiverKind::Reference(_, _, mutability) => mutability,
        syn::ReceiverKind::Typed(_, ty) => match &**ty {
            Type::Reference(reference) => &reference.mutability,
            _ => return None,
        },
        _ => return None,
    };
    Some(mutability.map_or(Borrow::Shared, |_| Borrow::Mutable))
}

fn with_views(
    entity: Ident,
    mut declared: ItemImpl,
    runtime: Runtime,
    errors: &mut Errors,
) -> TokenStream {
    let mut methods = Vec::new();
    for item in &mut declared.items {
        let ImplItem::Fn(method) = item else { continue };
        let Some(borrow) = borrow_of(method) else {
            continue;
        };
        let name = method.sig.ident.unraw();
        if RESERVED.iter().any(|reserved| name == reserved) {
            errors.at(name.span(), format!("a method cannot be named `{name}`, as a view has its own method of that name; rename it"));
            continue;
        }
        // Most methods are called on only some of the four types, and the rest are not dead code.
        let span = Span::call_site().located_at(method.sig.fn_token.span);
        method.sig.fn_token.span = span;
        method.vis =
            syn::parse2(respanned(&method.vis, span)).unwrap_or_else(|_| method.vis.clone());
        methods.push((method.clone(), borrow));
    }
    let block = Block {
        methods: methods
            .iter()
            .map(|(method, borrow)| (method.sig.ident.unraw(), *borrow))
            .collect(),
        entity,
        runtime,
    };
    let [for_ref, for_mut, for_update] = [View::Ref, View::Mut, View::Update].map(|view| {
        let copies = methods.iter().map(|(method, borrow)| match (view, borrow) {
            (View::Ref, Borrow::Mutable) => block.refusal(method).unwrap_or_default(),
            _ => block.copy(method.clone(), *borrow, view, errors),
        });
        copies.collect::<TokenStream>()
    });

    let written_by = writes::function(&methods, &block.runtime);

    let Types {
        home,
        view,
        mutable,
        updating,
        ..
    } = Types::of(&block.entity);
    let at_entity = Span::call_site().located_at(block.entity.span());
    let [home, view, mutable, updating] =
        [home, view, mutable, updating].map(|name| respanned(name, at_entity));
    let shared = methods
        .iter()
        .filter(|(_, borrow)| *borrow == Borrow::Shared);
    let formulas = (errors.is_empty() && !crate::editor::is_asking())
        .then(|| block.formulas(shared.map(|(method, _)| method)));
    let allowed = declared.attrs.iter().filter_map(as_allow);
    quote! {
        #declared
        #(#allowed)*
        #[allow(clippy::borrow_deref_ref, clippy::explicit_auto_deref, clippy::used_underscore_binding)]
        const _: () = {
            // Of these, the compiler reports only the first that is missing.
            use {#home as _, #view as __SglView, #mutable as __SglMut, #updating as __SglInUpdate};
            impl __SglView<'_> { #for_ref }
            impl __SglMut<'_> { #for_mut }
            impl __SglInUpdate<'_> { #for_update #written_by }
            #formulas
        };
    }
}

/// `allow` for an `allow` or an `expect`, since a copy need not raise every lint of the original.
fn as_allow(attribute: &Attribute) -> Option<TokenStream> {
    let syn::MetaList { path, tokens, .. } = attribute.meta.require_list().ok()?;
    (path.is_ident("allow") || path.is_ident("expect")).then(|| quote!(#[allow(#tokens)]))
}

impl Block {
    fn copy(
        &self,
        mut method: ImplItemFn,
        borrow: Borrow,
        view: View,
        errors: &mut Errors,
    ) -> TokenStream {
        let is_editor = crate::editor::is_asking();
        let body = Rewriter::new(self, view, borrow, errors).method(&mut method);
        // An editor answers from the struct's own copy of the body.
        let body = if is_editor { quote!({ loop {} }) } else { body };
        let ImplItemFn {
            attrs, vis, sig, ..
        } = method;
        let sig = Signature {
            constness: None,
            ..sig
        };
        let has_inline = attrs
            .iter()
            .any(|attribute| attribute.path().is_ident("inline"));
        // Only once it is inlined does a call leave the other columns alone.
        let inline = (!has_inline).then(|| quote!(#[cfg_attr(debug_assertions, inline)] #[cfg_attr(not(debug_assertions), inline(always))]));
        let attrs = (attrs.iter())
            .filter(|attribute| is_editor || !attribute.path().is_ident("doc"))
            .map(|attribute| {
                let meta = &attribute.meta;
                as_allow(attribute).unwrap_or_else(|| quote!(#[#meta]))
            });
        quote!(#(#attrs)* #inline #vis #sig #body)
    }

    /// A `&mut self` method on a `Ref`: a call is an error that says what to do instead.
    fn refusal(&self, method: &ImplItemFn) -> Option<TokenStream> {
        let (entity, runtime) = (&self.entity, &self.runtime);
        let gates = method
            .attrs
            .iter()
            .filter(|attribute| attribute.path().is_ident("cfg"));
        let (vis, name) = (&method.vis, &method.sig.ident);
        let name = respanned(name, Span::call_site().located_at(name.span()));
        let parameters = method
            .sig
            .inputs
            .iter()
            .skip(1)
            .map(|_| quote!(_: impl ::core::marker::Sized));
        // The binder keeps the compiler from testing the bound where it is written.
        (!crate::editor::is_asking()).then(|| quote! {
            #(#gates)*
            #vis fn #name<__Any>(&self, #(#parameters),*) -> __Any where for<'any> #entity: #runtime::CanBeChanged {
                #runtime::never_run()
            }
        })
    }
}
