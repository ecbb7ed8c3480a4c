//! The names and field types that an entity's generated code shares.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Type;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::{Entity, Member};
use crate::names::{Runtime, generated_at};

/// The types generated for an entity. The underscores keep them from hiding any of the user's.
pub struct Types {
    /// What a `Ref` dereferences to. This and the next two are in the entity's module, so that
    /// `#[sgl::methods]` can add to them.
    pub view: Ident,
    pub mutable: Ident,
    pub updating: Ident,
    /// A private name whose absence tells the user that `#[sgl::methods]` is in the wrong place.
    pub home: Ident,
    /// A shared reference to each state field.
    pub(super) borrowed: Ident,
    pub(super) storage: Ident,
    pub(super) columns: Ident,
    pub(super) columns_mut: Ident,
    /// The markers that a send and a read ask.
    pub(super) fields: Ident,
    pub(super) readable: Ident,
    pub(super) results: Ident,
    pub(super) merged: Ident,
    /// A module with a type named after each field, for error messages to quote.
    pub(super) field_names: Ident,
}

impl Types {
    pub fn of(entity: &Ident) -> Self {
        let name =
            |suffix: &str| format_ident!("__{}{suffix}", entity.unraw(), span = Span::call_site());
        Self {
            view: name("View"),
            mutable: name("Mut"),
            updating: name("InUpdate"),
            home: name("_must_be_an_entity_defined_in_this_module"),
            borrowed: name("Borrowed"),
            storage: name("Storage"),
            columns: name("Columns"),
            columns_mut: name("ColumnsMut"),
            fields: name("Fields"),
            readable: name("State"),
            results: name("Results"),
            merged: name("Effects"),
            field_names: name(""),
        }
    }
}

impl Entity {
    /// The name of a type alias that belongs to `member`.
    fn alias(&self, role: &str, member: &Member) -> Ident {
        let (entity, at) = (self.name.unraw(), member.position);
        format_ident!("__Sgl{role}{at}Of{entity}", span = Span::call_site())
    }

    /// An effect's combinator and type, once they are known to fit.
    pub(super) fn declared(&self, effect: &Member) -> Ident {
        self.alias("Effect", effect)
    }

    /// A state field's type, behind a check: see [`Runtime::checked`].
    pub(super) fn state_type(&self, member: &Member) -> TokenStream {
        if crate::editor::is_asking() {
            return member.ty.to_token_stream();
        }
        self.stored_type(member)
    }

    /// The same, but `()` for a field that `cfg` turns off.
    pub(super) fn stored_type(&self, member: &Member) -> TokenStream {
        self.alias("Field", member).into_token_stream()
    }

    pub(super) fn effect_type(&self, effect: &Member) -> TokenStream {
        if crate::editor::is_asking() {
            return effect.ty.to_token_stream();
        }
        let (declared, runtime) = (self.declared(effect), &self.runtime);
        quote!(<#declared as #runtime::Declared>::Type)
    }

    /// How a view holds a state field: by value if it is `Copy`, and by reference otherwise.
    pub(super) fn access(&self, member: &Member, lifetime: TokenStream) -> TokenStream {
        let (access, runtime) = (self.alias("Access", member), &self.runtime);
        let ty = self.state_type(member);
        quote!(<#access as #runtime::Reads<#lifetime, #ty>>)
    }

    /// A state field's type in a view. An editor cannot work out whether a type is `Copy`, so it
    /// is shown every field as it was declared.
    pub(super) fn viewed_type(&self, member: &Member) -> TokenStream {
        if crate::editor::is_asking() {
            return member.ty.to_token_stream();
        }
        let access = self.access(member, quote!('a));
        quote!(#access::Field)
    }

    /// Defines the aliases that the methods above name.
    pub(super) fn aliases(&self) -> TokenStream {
        let (runtime, lints) = (&self.runtime, &self.lints);
        let mut aliases = TokenStream::new();
        for member in &self.state {
            let (field, access) = (self.alias("Field", member), self.alias("Access", member));
            let (gate, checked) = (member.gate(), runtime.checked_by(&member.ty, "is_state"));
            let absent = (member.cfg.iter()).map(|cfg| quote!(#[cfg(not(#cfg))] type #field = ();));
            aliases.extend(quote! {
                #gate #lints type #field = #checked;
                #(#absent)*
                #gate type #access = #runtime::Access<{
                    use #runtime::Otherwise as _;
                    #runtime::Has::<#field>::COPY
                }>;
            });
        }
        for effect in &self.effects {
            let (alias, gate) = (self.declared(&effect.member), effect.member.gate());
            let checked = match &effect.combinator {
                Ok(combinator) => {
                    let ty = &effect.member.ty;
                    let combinator = combinator.runtime_type(Some(ty), runtime);
                    let check = fit_check(ty, &combinator, runtime);
                    quote!(#runtime::Checked<{ #check }, (#combinator, #ty)>)
                }
                Err(hole) => hole.ty(runtime),
            };
            aliases.extend(quote!(#gate #lints type #alias = #checked;));
        }
        aliases
    }
}

fn fit_check(ty: &Type, combinator: &TokenStream, runtime: &Runtime) -> TokenStream {
    if crate::editor::is_asking() {
        return quote!(true);
    }
    let located = runtime.at(ty.span());
    quote_spanned!(generated_at(ty.span())=> #located::fits::<#ty, #combinator>())
}

/// `tokens` at `span`, without their insides.
pub fn respanned(tokens: impl ToTokens, span: Span) -> TokenStream {
    let move_token = |mut token: proc_macro2::TokenTree| {
        token.set_span(span);
        token
    };
    tokens
        .into_token_stream()
        .into_iter()
        .map(move_token)
        .collect()
}

impl Member {
    pub(super) fn gate(&self) -> Option<TokenStream> {
        self.cfg.as_ref().map(|cfg| quote!(#[cfg(#cfg)]))
    }

    /// Located at the user's field, for go-to-definition, but out of reach of their lints.
    pub(super) fn generated_name(&self) -> Ident {
        let mut name = self.name.clone();
        name.set_span(Span::call_site().located_at(name.span()));
        name
    }

    /// As a field that users name, and so with its docs and deprecation.
    pub(super) fn declare(&self, ty: TokenStream) -> TokenStream {
        let (notes, field) = (&self.notes, self.declare_bare(ty));
        quote!(#(#notes)* #field)
    }

    pub(super) fn declare_bare(&self, ty: TokenStream) -> TokenStream {
        let (gate, name) = (self.gate(), self.generated_name());
        // The visibility starts the field's span, which decides whether lints apply.
        let vis = respanned(&self.vis, name.span());
        quote!(#gate #vis #name: #ty,)
    }

    pub(super) fn set(&self, value: TokenStream) -> TokenStream {
        let (gate, name) = (self.gate(), self.generated_name());
        quote!(#gate #name: #value,)
    }
}

/// `items` as a balanced tree of pairs, which stays shallow however many fields there are.
pub(super) fn tree(items: &[TokenStream]) -> TokenStream {
    match items {
        [] => quote!(()),
        [item] => item.clone(),
        _ => {
            let (left, right) = items.split_at(items.len() / 2);
            let (left, right) = (tree(left), tree(right));
            quote!((#left, #right))
        }
    }
}
