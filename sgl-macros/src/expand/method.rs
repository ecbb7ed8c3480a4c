//! Emits the formula of one method of `#[sgl::methods]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::formula::Inputs;
use super::proofs;
use super::replay::Print;
use crate::analyse::formula::{self, Input};
use crate::analyse::{Depends, Facts, Flow, Roles, as_expression};
use crate::names::Runtime;
use crate::tree::{Block, Expr, Function, Loop, Pattern, Sequel, Source};

/// An expression that makes the runtime's `Method`. The first parameter of `function` is `self`,
/// as a reference to `entity`.
pub fn method_formula(
    function: &Function,
    entity: &Ident,
    runtime: &Runtime,
) -> Option<TokenStream> {
    let (result, params) = (as_expression(function)?, &function.params);
    let is_view = |it: &Pattern| it.view_type().is_some() && it.as_variable().is_some();
    let other = params.iter().position(is_view);
    let (source, roles) = (
        loop_over(&params[0]),
        Roles::of_method(params, other.map(|at| &params[at])),
    );
    let mut flow = Flow::of(&source, &Facts::default(), &roles);
    let formula = formula::of_method(&mut flow, params, &result)?;

    let inputs = Inputs::new(&flow, &formula, runtime);
    let (sgl, this) = (runtime.public(), &params[0].as_variable()?.ident);
    let field = |(number, input): (usize, &Input<'_>)| {
        let read = inputs.read(number, &mut OnView(&params[0]));
        let safety = if input.may_panic {
            quote!(MayPanic)
        } else {
            quote!(CannotPanic)
        };
        let (at, name, ty) = match (input.depends, other) {
            (Depends::Element, _) => (0, this, quote!(#sgl::Ref<'_, #entity>)),
            (Depends::Asker, Some(at)) => (
                at,
                &params[at].variables[0].ident,
                params[at].view_type().to_token_stream(),
            ),
            _ => return quote!(#runtime::Field::constant(#runtime::Safety::#safety, move || #read)),
        };
        quote!((&&#runtime::Parameter::<#ty>::at(#at)).__sgl_field(#runtime::Safety::#safety, move |#name| #read))
    };
    let fields = formula.inputs.iter().enumerate().map(field);
    let names = params.iter().flat_map(Pattern::idents);
    let enter = quote!(#(let #params = #runtime::never_run();)* #(let _ = &#names;)*);
    let witnesses = proofs::declare_witnesses(&mut inputs.witnessed(), runtime);
    let types = inputs.types(enter, &mut |it| it.into_token_stream());
    let (terms, result) = (
        inputs.terms(|number, _| quote!(Field(#number))),
        formula.result,
    );
    Some(quote!({
        #witnesses
        #types
        #runtime::Method { terms: const { #terms }, result: #result, fields: ::std::vec![#(#fields),*] }
    }))
}

/// An empty loop whose element is `pattern`, and which declares no other variable.
fn loop_over(pattern: &Pattern) -> Loop {
    Loop {
        fused_with: Vec::new(),
        is_slice: false,
        sequel: Sequel::Unknown,
        outer_lets: Vec::new(),
        outer_variables: Default::default(),
        attributes: Vec::new(),
        requirements: Vec::new(),
        label: None,
        keyword: Span::call_site(),
        depth: usize::MAX,
        accumulators: Vec::new(),
        accumulator_variables: Vec::new(),
        counts: Vec::new(),
        repeated_accumulator: None,
        pattern: pattern.clone(),
        in_token: Default::default(),
        source: Source::Entities(Vec::new()),
        body: Block {
            brace: Default::default(),
            stmts: Vec::new(),
        },
        second: None,
    }
}

/// Prints for a `self` that is a view, where `self.field` still has to be a place of its own type.
struct OnView<'a>(&'a Pattern);

impl OnView<'_> {
    /// `is_followed` says that a postfix operator may come next. Needless brackets would raise a lint.
    fn rewrite(&self, expr: &mut Expr, is_followed: bool) {
        if let Expr::Field(field) = expr
            && field.base.as_name().is_some_and(|it| self.0.declares(it))
        {
            let (this, member, span) = (&field.base, &field.member, field.base.span());
            // Through the name that `#[sgl::methods]` imports, so that a failed import is one error.
            let view = Ident::new("__SglView", span);
            let place = quote_spanned!(span=> *#view::__sgl_borrow(&#this).#member);
            *expr = Expr::Verbatim(match is_followed {
                true => quote_spanned!(span=> (#place)),
                false => place,
            });
            return;
        }
        let is_postfix = match expr {
            Expr::Other(other) => matches!(other.syntax, syn::Expr::Index(_)),
            _ => matches!(expr, Expr::Field(_) | Expr::MethodCall(_) | Expr::Call(_)),
        };
        for (at, child) in expr.children_mut().into_iter().enumerate() {
            self.rewrite(child, is_postfix && at == 0);
        }
    }
}

impl Print for OnView<'_> {
    fn print(&mut self, expr: &Expr) -> TokenStream {
        let mut expr = expr.clone();
        self.rewrite(&mut expr, false);
        expr.into_token_stream()
    }
}
