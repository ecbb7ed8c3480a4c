//! Asks each field that a body reads or assigns whether it may, so that an effect can answer with a
//! whole sentence. The questions do nothing at run time; [`crate::entity`] generates the answers.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Pat, Type};

use crate::check::is_compound_assignment;
use crate::names::{self, generated_at};
use crate::parse::Item;
use crate::parse::tokens::{self, continues_a_name, is_punct, macro_before, starts_a_call};
use crate::scopes::{Name, Scopes, words_in};
use crate::syntax::{Loop, as_ident, is_named, peel};
use crate::walk::{Origin, Walk};

/// The variables that are plainly a `Ref` wherever a field is read from them.
#[derive(Default)]
pub(super) struct Views {
    /// Whether each name is a `Ref`.
    scopes: Scopes<bool>,
    seen: HashSet<Name>,
    doubted: HashSet<Name>,
}

impl Views {
    pub fn of(item: &Item, body: &Block) -> Self {
        let mut views = Self::default();
        for param in &item.params {
            let is_view = matches!(&*param.ty, Type::Path(ty) if is_sgl_ref(&ty.path));
            views.bind_pattern(&mut param.pat.clone(), &(is_view && is_plain(&param.pat)));
        }
        views.block(&mut body.clone());
        views
    }

    /// Turns each `view.field` in expanded code into `view.<may read field?>.field`.
    pub fn guard(&self, code: TokenStream) -> TokenStream {
        self.guard_where(code, &|name| {
            let name = Name::of(name);
            self.seen.contains(&name) && !self.doubted.contains(&name)
        })
    }

    fn guard_where(&self, code: TokenStream, is_view: &dyn Fn(&Ident) -> bool) -> TokenStream {
        const FORMATS: [&str; 6] = ["eprint", "eprintln", "format", "panic", "print", "println"];
        let tokens: Vec<_> = code.into_iter().collect();
        let mut output = Vec::with_capacity(tokens.len());
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..at], &tokens[at + 1..]);
            if let TokenTree::Group(group) = token {
                // Other macros may quote their arguments, and any may bind names in them.
                let inside = match macro_before(before) {
                    Some(name) if FORMATS.iter().any(|known| name == known) => {
                        self.guard_where(group.stream(), &|_| false)
                    }
                    Some(_) => group.stream(),
                    None => self.guard_where(group.stream(), is_view),
                };
                output.push(tokens::group(group.delimiter(), inside, group.span()));
                continue;
            }
            output.push(token.clone());
            if let TokenTree::Ident(view) = token
                && let [dot, TokenTree::Ident(field), after @ ..] = after
                && is_punct(Some(dot), '.')
                && field != "await"
                && !continues_a_name(before)
                && !starts_a_call(after)
                && (view == names::SELF || is_view(view))
            {
                output.extend(question(view, field));
            }
        }
        output.into_iter().collect()
    }
}

/// In the user's own context, so that `view.field` keeps its span in the compiler's messages.
fn question(view: &Ident, field: &Ident) -> TokenStream {
    let (span, mut again) = (view.span().located_at(field.span()), view.clone());
    again.set_span(span);
    quote_spanned!(span=> .__sgl_state().#field.allow(&#again))
}

/// A bare `Ref` may be that of `std::cell`.
fn is_sgl_ref(path: &syn::Path) -> bool {
    let words: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
    matches!(words[..], [first, last] if first == "sgl" && last == "Ref")
}

fn is_plain(pattern: &Pat) -> bool {
    matches!(pattern, Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none())
}

impl Walk for Views {
    type Role = bool;

    fn scopes(&mut self) -> &mut Scopes<bool> {
        &mut self.scopes
    }

    fn role(&mut self, _: Origin<'_>) -> bool {
        false
    }

    fn expr(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Field(field) => {
                if let Some(name) = as_ident(&field.base) {
                    let is_view = self.scopes.get(name) == Some(&true);
                    let set = if is_view {
                        &mut self.seen
                    } else {
                        &mut self.doubted
                    };
                    set.insert(Name::of(name));
                }
                self.walk_expr(expr);
            }
            Expr::Let(inner) => {
                let found = found_by_get(&inner.pat, &inner.expr);
                self.walk_expr(expr);
                found.iter().for_each(|name| self.scopes.bind(name, true));
            }
            _ => self.walk_expr(expr),
        }
    }

    fn element_role(&mut self, parts: &Loop<'_>) -> bool {
        parts.entities().is_some() && is_plain(parts.pattern)
    }

    fn block(&mut self, block: &mut Block) {
        self.scoped(|this| {
            for statement in &mut block.stmts {
                this.walk_stmt(statement);
                if let syn::Stmt::Local(local) = statement
                    && let Some(init) = local.init.as_ref().filter(|_| local.attrs.is_empty())
                    && let Some(name) = found_by_get(&local.pat, &init.expr)
                {
                    this.scopes.bind(&name, true);
                }
            }
        });
    }

    fn item(&mut self, item: &mut syn::Item) {
        let words = words_in(item.to_token_stream());
        self.doubted.extend(words.iter().map(Name::of));
    }
}

/// The `name` in `Some(name) = world.get(..)`.
fn found_by_get(pattern: &Pat, value: &Expr) -> Option<Ident> {
    let (Pat::TupleStruct(some), Expr::MethodCall(call)) = (pattern, peel(value)) else {
        return None;
    };
    match some.elems.first()? {
        pattern @ Pat::Ident(name) if is_plain(pattern) => {
            is_named(&call.receiver, names::WORLD).then(|| name.ident.clone())
        }
        _ => None,
    }
}

/// In an update, asks before each assignment to a field of `self`.
pub(super) struct Writes;

impl VisitMut for Writes {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let place = match &*expr {
            Expr::Assign(inner) if inner.attrs.is_empty() => &inner.left,
            Expr::Binary(inner) if inner.attrs.is_empty() && is_compound_assignment(inner.op) => {
                &inner.left
            }
            _ => return,
        };
        if let Some(field) = field_of_self(place) {
            let span = generated_at(syn::spanned::Spanned::span(&field.member));
            let question = quote_spanned!(span=> #field.writer().allow(()););
            *expr = Expr::Verbatim(quote!({ #question #expr }));
        }
    }
}

fn field_of_self(place: &Expr) -> Option<&syn::ExprField> {
    match peel(place) {
        Expr::Field(field) if is_named(&field.base, names::SELF) => Some(field),
        Expr::Field(field) => field_of_self(&field.base),
        _ => None,
    }
}
