//! Rewrites a method for a view, so that `self.field` is a place of the field's own type there too.
//!
//! Rewritten code keeps the spans of the original. An ordinary mistake then gives the same error in
//! every copy, and the compiler prints equal errors once.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, FnArg, ImplItemFn, Item, Member};

use super::{Block, Borrow};
use crate::errors::Errors;

/// What `self` becomes.
const THIS: &str = "__sgl_self";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Ref,
    Mut,
    Update,
}

pub struct Rewriter<'a> {
    block: &'a Block,
    view: View,
    borrow: Borrow,
    errors: &'a mut Errors,
    /// Each `self.field` that is sure to be compiled, as written.
    accesses: Vec<(Span, Ident)>,
    /// Whether the body has an attribute, which may turn a part of it off.
    has_attributes: bool,
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(
        block: &'a Block,
        view: View,
        borrow: Borrow,
        errors: &'a mut Errors,
    ) -> Self {
        Self {
            block,
            view,
            borrow,
            errors,
            accesses: Vec::new(),
            has_attributes: false,
        }
    }

    /// Rewrites the signature in place, and returns the new body.
    pub fn method(mut self, method: &mut ImplItemFn) -> TokenStream {
        self.visit_signature_mut(&mut method.sig);
        self.visit_block_mut(&mut method.block);
        let Some(receiver) = method.sig.receiver().map(|receiver| receiver.self_token) else {
            return method.block.to_token_stream();
        };
        let (this, statements) = (Ident::new(THIS, receiver.span), &method.block.stmts);
        let checked = self.checked(receiver);
        let body = quote!(let #this = #checked; #(#statements)*);
        group(Delimiter::Brace, body, method.block.brace_token.span.join()).into()
    }

    /// `self`, unless the body names a field that the struct lacks. Then it has no type, so the
    /// compiler reports that field for the struct alone and not again for each view.
    fn checked(&self, receiver: syn::Token![self]) -> TokenStream {
        if self.has_attributes {
            return receiver.into_token_stream();
        }
        let (entity, runtime) = (&self.block.entity, &self.block.runtime);
        let mutability = (self.borrow == Borrow::Mutable).then(|| quote!(mut));
        let whole = Ident::new("__sgl_whole", receiver.span);
        let fields = self.accesses.iter().map(|(span, field)| {
            let whole = Ident::new("__sgl_whole", *span);
            let access = quote_spanned!(*span=> #whole.#field);
            quote!(&#access)
        });
        quote! {
            if false {
                let #whole: &#mutability #entity = #runtime::never_run();
                (#receiver, #(#fields),*).0
            } else {
                #receiver
            }
        }
    }

    fn place(&self, span: Span, field: &Ident, is_followed: bool) -> TokenStream {
        let this = Ident::new(THIS, span);
        let place = match self.view {
            View::Ref => quote_spanned!(span=> *#this.__sgl_borrow().#field),
            View::Mut => quote_spanned!(span=> *#this.#field),
            View::Update => return quote_spanned!(field.span()=> #this.#field.value),
        };
        if is_followed {
            return group(Delimiter::Parenthesis, place, span).into();
        }
        place
    }

    /// What `self` becomes in `self.name(..)`.
    fn receiver_of(&mut self, span: Span, name: &Ident) -> TokenStream {
        let name = name.unraw();
        match self.block.methods.iter().find(|(known, _)| *known == name) {
            Some((_, Borrow::Mutable)) if self.borrow == Borrow::Shared => self.unreachable_whole(),
            Some(_) => Ident::new(THIS, span).into_token_stream(),
            None if name == "id" => {
                let message = "a method has no `self.id()`, as it can also be called on a value that was never spawned; pass the id as an argument";
                self.errors.at(name.span(), message).into_token_stream()
            }
            None => {
                let message = format!(
                    "`{name}` is not a `&self` or `&mut self` method of this block, so a view does not have it; move it here, or pass it the fields that it needs"
                );
                self.errors.at(name.span(), message).into_token_stream()
            }
        }
    }

    fn misused(&mut self, span: Span) -> TokenStream {
        let message = "`self` is not a value in `#[sgl::methods]`, as a view keeps each field in its own column; write `self.field` or call another method of this block, or move this method to a plain `impl`";
        self.errors.at(span, message).into_token_stream()
    }

    /// Stands for `self` where a `&self` method changes it. The struct's own copy fails to compile
    /// there, with the compiler's advice to write `&mut self`, and need not be echoed.
    fn unreachable_whole(&self) -> TokenStream {
        let (entity, runtime) = (&self.block.entity, &self.block.runtime);
        quote!(#runtime::never_run::<&mut #entity>())
    }

    fn changed_place(&self, place: &mut Expr) {
        match place {
            Expr::Field(field) if self_span(&field.base).is_some() => {
                *field.base = Expr::Verbatim(self.unreachable_whole());
            }
            Expr::Field(field) => self.changed_place(&mut field.base),
            Expr::Index(index) => self.changed_place(&mut index.expr),
            _ => {}
        }
    }

    /// Rewrites `expr` if it is `self.field`. `is_followed` says that a postfix operator comes next.
    fn field_access(&mut self, expr: &mut Expr, is_followed: bool) -> bool {
        let Expr::Field(access) = expr else {
            return false;
        };
        let (Some(span), Member::Named(field)) = (self_span(&access.base), &access.member) else {
            return false;
        };
        self.has_attributes |= !access.attrs.is_empty();
        self.accesses.push((span, field.clone()));
        let (attributes, place) = (&access.attrs, self.place(span, field, is_followed));
        *expr = Expr::Verbatim(quote!(#(#attributes)* #place));
        true
    }

    /// The same rewriting for a macro's arguments, which need not parse.
    fn tokens(&mut self, tokens: TokenStream) -> TokenStream {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let (mut output, mut rest) = (TokenStream::new(), &tokens[..]);
        while let [token, after @ ..] = rest {
            rest = after;
            output.extend(match token {
                TokenTree::Group(inner) => {
                    group(inner.delimiter(), self.tokens(inner.stream()), inner.span()).into()
                }
                TokenTree::Ident(word) if word == "Self" => {
                    self.entity_at(word.span()).into_token_stream()
                }
                TokenTree::Ident(word) if word == "self" && !starts_with_double(after, ':') => {
                    self.self_in_tokens(word.span(), &mut rest)
                }
                _ => token.to_token_stream(),
            });
        }
        output
    }

    /// What `self` becomes where `rest` follows it. Takes a field's name off `rest`.
    fn self_in_tokens(&mut self, span: Span, rest: &mut &[TokenTree]) -> TokenStream {
        let member = rest.get(1).filter(|_| starts_with_dot(rest));
        let Some(name) = member.and_then(|name| syn::parse2::<Ident>(name.to_token_stream()).ok())
        else {
            return self.misused(span);
        };
        let next = &rest[2..];
        if is_group(next, Delimiter::Parenthesis) || starts_with_double(next, ':') {
            return self.receiver_of(span, &name);
        }
        *rest = next;
        let is_followed =
            starts_with_dot(next) || starts_with(next, '?') || is_group(next, Delimiter::Bracket);
        self.place(span, &name, is_followed)
    }

    fn entity_at(&self, span: Span) -> Ident {
        let mut entity = self.block.entity.clone();
        entity.set_span(entity.span().located_at(span));
        entity
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.borrow == Borrow::Shared {
            match expr {
                Expr::Assign(inner) => self.changed_place(&mut inner.left),
                Expr::Binary(inner) if assigns(inner.op) => self.changed_place(&mut inner.left),
                Expr::Reference(inner) if inner.mutability.is_some() => {
                    self.changed_place(&mut inner.expr)
                }
                _ => {}
            }
        }
        if self.field_access(expr, false) {
            return;
        }
        if let Some(span) = self_span(expr) {
            return *expr = Expr::Verbatim(self.misused(span));
        }
        if let Expr::MethodCall(call) = expr
            && let Some(span) = self_span(&call.receiver)
        {
            *call.receiver = Expr::Verbatim(self.receiver_of(span, &call.method));
        }
        let operand = match expr {
            Expr::Await(inner) => Some(&mut inner.base),
            Expr::Field(inner) => Some(&mut inner.base),
            Expr::Index(inner) => Some(&mut inner.expr),
            Expr::MethodCall(inner) => Some(&mut inner.receiver),
            Expr::Try(inner) => Some(&mut inner.expr),
            _ => None,
        };
        if let Some(operand) = operand {
            self.field_access(operand, true);
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_ident_mut(&mut self, ident: &mut Ident) {
        if ident == "Self" {
            *ident = self.entity_at(ident.span());
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        call.tokens = self.tokens(std::mem::take(&mut call.tokens));
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {
        self.has_attributes = true;
    }

    /// The receiver's `Self` is the view.
    fn visit_fn_arg_mut(&mut self, argument: &mut FnArg) {
        if let FnArg::Typed(typed) = argument {
            self.visit_pat_type_mut(typed);
        }
    }

    /// Any other item has a `self` of its own.
    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Item::Macro(definition) = item {
            self.visit_item_macro_mut(definition);
        }
    }
}

fn self_span(expr: &Expr) -> Option<Span> {
    match expr {
        Expr::Group(inner) => self_span(&inner.expr),
        Expr::Path(path) => path
            .path
            .get_ident()
            .filter(|word| *word == "self")
            .map(Ident::span),
        _ => None,
    }
}

fn assigns(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(
        operator,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}

fn group(delimiter: Delimiter, tokens: TokenStream, span: Span) -> TokenTree {
    let mut group = Group::new(delimiter, tokens);
    group.set_span(span);
    group.into()
}

fn is_group(tokens: &[TokenTree], delimiter: Delimiter) -> bool {
    matches!(tokens.first(), Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
}

fn starts_with(tokens: &[TokenTree], character: char) -> bool {
    matches!(tokens.first(), Some(TokenTree::Punct(punct)) if punct.as_char() == character)
}

/// Whether `tokens` start with `character` twice, as one operator.
fn starts_with_double(tokens: &[TokenTree], character: char) -> bool {
    matches!(tokens, [TokenTree::Punct(first), rest @ ..] if first.as_char() == character && first.spacing() == Spacing::Joint && starts_with(rest, character))
}

fn starts_with_dot(tokens: &[TokenTree]) -> bool {
    starts_with(tokens, '.') && !starts_with_double(tokens, '.')
}
