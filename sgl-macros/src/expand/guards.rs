//! Asks each field that a body reads or assigns whether it may, so that an effect can answer with a
//! whole sentence. The questions do nothing at run time; the entity's attribute generates the answers.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Member, Pat, Type};

use crate::names::{self, generated_at};
use crate::tokens::{self, continues_a_name, is_punct, macro_before, starts_a_call};
use crate::tree::{
    Block, Body, Expr, Field, MacroKind, Pattern, Source, Stmt, VariableId, WorldPart,
};

/// Turns each `view.field` in a script into `view.<may read field?>.field`.
pub(super) fn guard_reads(body: &mut Body) {
    let mut views = Views::default();
    for param in &body.params {
        if matches!(&param.syntax, Pat::Type(typed) if is_sgl_ref(&typed.ty)) {
            views.add(param);
        }
    }
    views.add_lets(&body.block);
    body.block.for_each(&mut |expr| views.add_declared_by(expr));
    body.block
        .children_mut()
        .into_iter()
        .for_each(|it| views.guard(it));
}

/// The variables that are plainly a `Ref`.
#[derive(Default)]
struct Views(HashSet<VariableId>);

impl Views {
    fn add(&mut self, pattern: &Pattern) {
        self.0.extend(pattern.as_variable().map(|it| it.id));
    }

    /// The `name` in `Some(name) = world.get(..)`.
    fn add_if_found(&mut self, pattern: &Pattern, value: &Expr) {
        if let (Pat::TupleStruct(some), Expr::MethodCall(call)) = (&pattern.syntax, value.peel())
            && matches!(some.elems.first(), Some(Pat::Ident(it)) if it.by_ref.is_none() && it.subpat.is_none())
            && call
                .receiver
                .as_name()
                .is_some_and(|it| it.is_world(WorldPart::Reader))
        {
            self.0.extend(pattern.variables.first().map(|it| it.id));
        }
    }

    /// The `name` in `name = world.single()`.
    fn add_if_single(&mut self, pattern: &Pattern, value: &Expr) {
        if let Expr::MethodCall(call) = value.peel()
            && call.method == "single"
            && (call.receiver.as_name()).is_some_and(|it| it.is_world(WorldPart::Reader))
        {
            self.add(pattern);
        }
    }

    fn add_lets(&mut self, block: &Block) {
        for stmt in &block.stmts {
            if let Stmt::Let(binding) = stmt
                && let Some((_, value)) = &binding.value
            {
                self.add_if_found(&binding.pattern, value);
                self.add_if_single(&binding.pattern, value);
            }
        }
    }

    fn add_declared_by(&mut self, expr: &Expr) {
        match expr {
            Expr::Test(test) => self.add_if_found(&test.pattern, &test.value),
            Expr::Loop(inner) if matches!(inner.source, Source::Entities(_)) => {
                self.add(&inner.pattern)
            }
            _ => {}
        }
        expr.blocks().into_iter().for_each(|it| self.add_lets(it));
    }

    fn guard(&self, expr: &mut Expr) {
        match expr {
            Expr::Field(field) => {
                if let (Expr::Name(view), Member::Named(member)) = (&field.base, &field.member)
                    && (view.is_asker()
                        || view
                            .variable()
                            .is_some_and(|it| self.0.contains(&it.id) && !view.follows_macro))
                {
                    field.guard = question(&view.ident, member);
                }
            }
            Expr::Macro(call) if call.kind == MacroKind::Standard && is_format(&call.syntax) => {
                call.syntax.tokens = guard_asker(std::mem::take(&mut call.syntax.tokens));
            }
            _ => {}
        }
        expr.children_mut()
            .into_iter()
            .for_each(|it| self.guard(it));
    }
}

/// A bare `Ref` may be that of `std::cell`.
fn is_sgl_ref(ty: &Type) -> bool {
    let Type::Path(ty) = ty else { return false };
    let names: Vec<_> = ty.path.segments.iter().map(|it| &it.ident).collect();
    matches!(names[..], [first, last] if first == "sgl" && last == "Ref")
}

/// Other macros may quote their arguments, and the question with them.
fn is_format(call: &syn::Macro) -> bool {
    const FORMATS: [&str; 6] = ["eprint", "eprintln", "format", "panic", "print", "println"];
    FORMATS.iter().any(|name| call.path.is_ident(name))
}

/// Guards each `self.field` in a macro's arguments.
fn guard_asker(arguments: TokenStream) -> TokenStream {
    let tokens: Vec<_> = arguments.into_iter().collect();
    let mut output = TokenStream::new();
    for (at, token) in tokens.iter().enumerate() {
        let before = &tokens[..at];
        match &tokens[at..] {
            [TokenTree::Group(group), ..] if macro_before(before).is_none() => {
                let inside = guard_asker(group.stream());
                output.extend([tokens::group(group.delimiter(), inside, group.span())]);
            }
            [
                TokenTree::Ident(view),
                dot,
                TokenTree::Ident(field),
                after @ ..,
            ] if view == names::SELF
                && is_punct(Some(dot), '.')
                && !continues_a_name(before)
                && !starts_a_call(after) =>
            {
                output.extend([token.clone()]);
                output.extend(question(view, field));
            }
            _ => output.extend([token.clone()]),
        }
    }
    output
}

/// In the user's own context, so that `view.field` keeps its span in the compiler's messages.
fn question(view: &Ident, field: &Ident) -> TokenStream {
    let (span, mut again) = (view.span().located_at(field.span()), view.clone());
    again.set_span(span);
    quote_spanned!(span=> .__sgl_state().#field.allow(&#again))
}

/// In an update, asks before each assignment to a field of `self`.
pub(super) fn guard_writes(expr: &mut Expr) {
    let assignment = match expr {
        // A `cfg` on the statement has to cover the question too, so it does without.
        Expr::Attributed(_, inner) => {
            return inner.children_mut().into_iter().for_each(guard_writes);
        }
        Expr::Assign(assignment) => assignment,
        _ => return expr.children_mut().into_iter().for_each(guard_writes),
    };
    guard_writes(&mut assignment.value);
    if let Some(Field {
        base, dot, member, ..
    }) = field_of_asker(&assignment.place)
    {
        let question =
            quote_spanned!(generated_at(member.span())=> #base #dot #member.writer().allow(()););
        *expr = Expr::Verbatim(quote!({ #question #expr }));
    }
}

fn field_of_asker(place: &Expr) -> Option<&Field> {
    match place.peel() {
        Expr::Field(field) if field.base.is_asker() => Some(field),
        Expr::Field(field) => field_of_asker(&field.base),
        _ => None,
    }
}
