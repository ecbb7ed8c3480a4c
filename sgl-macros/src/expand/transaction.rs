//! Emits a transaction as a function that turns its arguments into a value to be queued.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Pat, PatType, Type, UnOp};

use crate::names::{self, Runtime, generated_at, list, local};
use crate::tree::{Access, Expr, Item, Meaning, Parties, Party, Presence};

/// The code for each parameter, by where it goes.
#[derive(Default)]
struct Parameters {
    /// The signature that a request calls.
    public: Vec<TokenStream>,
    /// The entities' ids, with their types, and the names by which the body gets the entities.
    ids: Vec<TokenStream>,
    id_types: Vec<TokenStream>,
    lent: Vec<Ident>,
    /// The same for the other values.
    values: Vec<Ident>,
    value_types: Vec<TokenStream>,
    unpacked: Vec<Ident>,
    generics: Generics,
    /// Binds the user's patterns.
    bindings: TokenStream,
}

/// Gives each `impl Trait` a name, which the function's result needs.
#[derive(Default)]
struct Generics {
    names: Vec<Ident>,
    declarations: Vec<TokenStream>,
}

impl VisitMut for Generics {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        if let Type::ImplTrait(syn::TypeImplTrait { bounds, .. }) = ty {
            let name = local(&format!("__SglValue{}", self.names.len()));
            self.declarations.push(quote!(#name: 'static + #bounds));
            *ty = Type::Verbatim(quote!(#name));
            self.names.push(name);
        }
    }
}

pub(super) fn emit(mut item: Item, runtime: &Runtime) -> TokenStream {
    let mut block = quote!({});
    if let Some(mut body) = item.body.take() {
        if !crate::editor::is_asking() {
            let parties = Parties::of(&item, &body);
            (body.block.children_mut().into_iter()).for_each(|it| reach_inside(it, &parties));
        }
        block = body.block.into_token_stream();
    }
    if crate::editor::is_asking() {
        block = super::with_unparsed(block);
    }
    let mut all = Parameters::default();
    for (at, param) in item.params.iter().enumerate() {
        match Party::of(&param.ty) {
            Some(party) => all.add_entity(at, param, party, runtime),
            None => all.add_value(at, param, runtime),
        }
    }
    let (public, bindings) = (&all.public, &all.bindings);
    let (generics, generic_names) = (&all.generics.declarations, &all.generics.names);
    let (ids, id_types, lent) = (list(&all.ids), list(&all.id_types), list(&all.lent));
    let (values, value_types) = (list(&all.values), list(&all.value_types));
    let [entities, packed] = ["__sgl_entities", "__sgl_values"].map(local);
    let [world, draws] = [names::WORLD, names::DRAWS].map(local);
    let (attributes, vis, name) = (&item.attributes, &item.vis, &item.name);
    let (text, inline, unpacked) = (
        name.unraw().to_string(),
        names::inline(),
        list(&all.unpacked),
    );
    let quiet = item.flaw.map(|_| quote!(#[allow(unused)]));
    // The inner function is not generic over how the entities were named, so there is one body.
    quote_spanned! {generated_at(name.span())=>
        #(#attributes)* #quiet
        #vis fn #name<#(#generics),*>(#(#public),*) -> #runtime::Call<#id_types, #value_types> {
            fn __sgl_run<#(#generics),*>(
                #entities: #id_types,
                #packed: #value_types,
                #world: &mut #runtime::Transacting<'_>,
                #draws: #runtime::RequestDraws,
            ) {
                #runtime::transact(#entities, #world, #draws, #inline move |#lent, #world, #draws| {
                    let #unpacked = #packed;
                    #bindings
                    #block
                });
            }
            #runtime::Call {
                definition: const { &#runtime::Definition { name: #text, run: __sgl_run::<#(#generic_names),*> } },
                entities: #ids,
                values: #values,
            }
        }
    }
}

/// The parameter's name in the public signature. An editor must not take it for the user's token.
fn public_name(at: usize, param: &PatType) -> Ident {
    match &*param.pat {
        Pat::Ident(plain) => {
            let mut name = plain.ident.clone();
            name.set_span(Span::mixed_site());
            name
        }
        _ => local(&format!("__sgl_parameter{at}")),
    }
}

impl Parameters {
    fn add_entity(&mut self, at: usize, param: &PatType, party: Party<'_>, runtime: &Runtime) {
        let (name, lent) = (public_name(at, param), local(&format!("__sgl_lent{at}")));
        let entity = runtime.checked_by(party.entity, "is_participant");
        let access = match party.access {
            Access::Read => quote!(#runtime::Shared),
            Access::Write => quote!(#runtime::Exclusive),
        };
        let mut id = quote!(#runtime::Required(#runtime::Names::named(&#name), #access));
        let mut id_type = quote!(#runtime::Required<#entity, #access>);
        if party.presence == Presence::Optional {
            id = quote!(#runtime::Optional(#id));
            id_type = quote!(#runtime::Optional<#entity, #access>);
        }
        let value = match (party.access, party.presence) {
            (Access::Write, _) => quote!(#lent),
            (Access::Read, Presence::Required) => quote!(&*#lent),
            (Access::Read, Presence::Optional) => quote!(#lent.as_deref()),
        };
        let (attributes, pattern) = (&param.attrs, &param.pat);
        let is_immutable =
            matches!(&**pattern, Pat::Ident(it) if it.mutability.is_none() && it.by_ref.is_none());
        let mutability = (is_immutable && party.access == Access::Write).then(|| quote!(mut));
        (self.bindings).extend(
            quote!(#(#attributes)* #[allow(unused_mut)] let #mutability #pattern = #value;),
        );
        let names = quote_spanned!(generated_at(param.ty.span())=> impl #runtime::Names<#entity>);
        self.public.push(quote!(#name: #names));
        self.ids.push(id);
        self.id_types.push(id_type);
        self.lent.push(lent);
    }

    fn add_value(&mut self, at: usize, param: &PatType, runtime: &Runtime) {
        let (name, value) = (public_name(at, param), local(&format!("__sgl_value{at}")));
        let (mut ty, known) = ((*param.ty).clone(), self.generics.names.len());
        self.generics.visit_type_mut(&mut ty);
        // A constant cannot check a generic type.
        let ty = if self.generics.names.len() == known {
            runtime.checked_by(ty, "is_request_value")
        } else {
            ty.into_token_stream()
        };
        let (attributes, pattern) = (&param.attrs, &param.pat);
        (self.bindings).extend(quote!(#(#attributes)* let #pattern = #value;));
        self.public.push(quote!(#name: #ty));
        self.values.push(name);
        self.value_types.push(ty);
        self.unpacked.push(value);
    }
}

/// An entity parameter dereferences to its struct. Wherever only the struct is wanted, this names it
/// directly, so that Rust treats it as any other: `a.pos += a.vel` borrows two fields apart.
fn reach_inside(expr: &mut Expr, parties: &Parties) {
    let inside = |party: &Expr| {
        let span = party.span();
        quote_spanned!(span=> #party.__sgl_entity)
    };
    match expr {
        Expr::Field(field) if parties.access(&field.base).is_some() => {
            field.base = Expr::Verbatim(inside(&field.base));
        }
        Expr::MethodCall(call)
            if call.method != "id"
                && call.method != "view"
                && parties.access(&call.receiver).is_some() =>
        {
            call.receiver = Expr::Verbatim(inside(&call.receiver));
        }
        Expr::Unary(UnOp::Deref(_), party) if parties.access(party).is_some() => {
            *expr = Expr::Verbatim(inside(party));
        }
        Expr::Call(call) if is_function(&call.callee) => {
            for argument in &mut call.args {
                let borrow = match parties.access(argument) {
                    Some(Access::Write) => quote!(&mut),
                    Some(Access::Read) => quote!(&),
                    None => continue,
                };
                let entity = inside(argument);
                *argument = Expr::Verbatim(quote!(#borrow #entity));
            }
        }
        _ => {}
    }
    (expr.children_mut().into_iter()).for_each(|child| reach_inside(child, parties));
}

/// A closure or a constructor may pass its argument on to code that wants `id()`. A function cannot.
fn is_function(callee: &Expr) -> bool {
    let name = match callee.peel() {
        Expr::Name(name) if matches!(name.meaning, Meaning::Item) => Some(&name.ident),
        Expr::Other(other) => match &other.syntax {
            syn::Expr::Path(path) => path.path.segments.last().map(|last| &last.ident),
            _ => None,
        },
        _ => None,
    };
    name.is_some_and(|name| !name.to_string().starts_with(char::is_uppercase))
}
