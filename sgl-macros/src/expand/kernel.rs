//! Emits a second copy of an accum-loop's body that reads only copies, and so can run in lanes.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Block, Expr, Index, Macro};

use super::body::{Lowering, accumulator_send};
use super::loops::Locals;
use super::shapes::Indexing;
use crate::analyse::{Facts, Role};
use crate::names::{self, Runtime, list, list_item, local};
use crate::scopes::{Name, Scopes, names_bound_by, words_in};
use crate::syntax::{Loop, Send, as_ident, owner_of_id, peel};
use crate::walk::{Origin, Walk};

/// Where a name from outside the body gets its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Asker,
    Element,
    Local,
    Constant,
}

/// The distinct expressions that the body reads from one source.
#[derive(Default)]
struct Reads(Vec<(Name, String, TokenStream)>);

impl Reads {
    fn number(&mut self, root: &Ident, expr: TokenStream) -> usize {
        let (root, text) = (Name::of(root), expr.to_string());
        self.0
            .iter()
            .position(|(known_root, known, _)| (known_root, known) == (&root, &text))
            .unwrap_or_else(|| {
                self.0.push((root, text, expr));
                self.0.len() - 1
            })
    }

    fn exprs(&self) -> impl DoubleEndedIterator<Item = &TokenStream> {
        self.0.iter().map(|(.., expr)| expr)
    }
}

struct Rewriter<'a> {
    runtime: &'a Runtime,
    outer: &'a Scopes<Role>,
    locals: &'a Locals,
    element: Vec<Name>,
    scopes: Scopes<()>,
    /// By [`Source`].
    reads: [Reads; 4],
    /// Whether the fields of `self` and of the element are copies too. Only the body's are.
    copies_fields: bool,
    /// Binds the views that the body uses whole.
    prelude: Vec<(Source, TokenStream)>,
    /// The names that the body's contexts have for the copies.
    aliases: Vec<(Source, Ident)>,
    is_possible: bool,
}

pub(super) struct Kernel {
    pub code: TokenStream,
    /// Whether it reads locals that differ between askers.
    pub has_locals: bool,
}

pub(super) fn emit(
    parts: &Loop<'_>,
    facts: &Facts,
    indexing: &Indexing,
    locals: &Locals,
    lowering: &Lowering<'_>,
) -> Option<Kernel> {
    let fits = parts
        .accumulators
        .iter()
        .all(|accumulator| accumulator.combinator.fits_lanes());
    if !fits || facts.has_loops || facts.needs_draws || facts.defies_copying {
        return None;
    }
    let mut rewriter = Rewriter {
        runtime: lowering.runtime,
        outer: &lowering.scopes,
        locals,
        element: names_bound_by(parts.pattern).iter().map(Name::of).collect(),
        scopes: Scopes::default(),
        reads: Default::default(),
        copies_fields: true,
        prelude: Vec::new(),
        aliases: Vec::new(),
        is_possible: true,
    };
    let body = rewriter.closure_body(parts.body.clone());
    rewriter.copies_fields = false;
    let (runtime, option) = (lowering.runtime, quote!(::core::option::Option));
    let mut copy = |code: &Option<TokenStream>, otherwise| match code {
        Some(code) => syn::parse2(quote!({ #code }))
            .ok()
            .map(|block| rewriter.closure_body(block)),
        None => Some(otherwise),
    };
    let probe = copy(&indexing.probe, quote!(#option::None))?;
    let comparison = copy(
        &indexing.comparison,
        quote!(::core::default::Default::default()),
    )?;
    let bar = indexing
        .bar
        .clone()
        .unwrap_or_else(|| quote!(::core::primitive::f64::INFINITY));
    if !rewriter.is_possible {
        return None;
    }

    let asker = lowering.asker;
    let Locals {
        empty,
        totals,
        row,
        other,
        search,
        ..
    } = locals;
    let [askers, kernel, world] = ["__sgl_askers", "__sgl_kernel", names::WORLD].map(local);
    let [of_asker, of_element, of_locals, of_constants] =
        rewriter.reads.each_ref().map(Reads::exprs);
    let of_locals = list(of_locals.map(|expr| quote!((&&#runtime::Capture(&#expr)).__sgl_local())));
    let of_constants =
        list(of_constants.map(|expr| quote!((&&#runtime::Capture(&#expr)).__sgl_constant())));
    let copies = [
        Source::Asker,
        Source::Element,
        Source::Local,
        Source::Constant,
    ]
    .map(|source| local(source.name()));
    let names = list(
        parts
            .accumulators
            .iter()
            .map(|accumulator| &accumulator.name),
    );
    let (sends, u32) = (
        facts.accumulators.len() as u32,
        quote!(::core::primitive::u32),
    );
    let ([.., own, shared], inline) = (&copies, names::inline());
    let enter_element = locals.enter(parts, row);
    let enter = quote!(let #asker = #askers.at(#row););
    let code = quote! {
        let #askers = #world.rows_like(&#asker);
        let #kernel = #runtime::Kernel::new(
            &#empty,
            (
                move |#row: #u32| { #enter (#(#of_asker,)* (),) },
                move |#row: #u32| { #enter_element (#(#of_element,)* (),) },
            ),
            (#of_locals, #of_constants),
            #sends,
            #inline
            |#(#copies,)* #totals| { let #names = #totals; #body },
            (
                #inline
                move |#row, #own, #shared| { #enter #probe },
                move |#row, #own, #shared, #other| { #enter #comparison },
                move |#totals| #bar,
            ),
        );
        #search.lanes(&#kernel, #askers);
    };
    Some(Kernel {
        code,
        has_locals: !rewriter.reads[Source::Local as usize].0.is_empty(),
    })
}

impl Source {
    fn name(self) -> &'static str {
        [
            "__sgl_of_asker",
            "__sgl_of_element",
            "__sgl_of_locals",
            "__sgl_of_constants",
        ][self as usize]
    }
}

/// The variable at the root of `a.b.c`.
fn root_of(expr: &Expr) -> Option<&Ident> {
    match peel(expr) {
        Expr::Field(field) => root_of(&field.base),
        other => as_ident(other),
    }
}

impl Rewriter<'_> {
    /// The statements of `block`, reading copies.
    fn closure_body(&mut self, mut block: Block) -> TokenStream {
        self.block(&mut block);
        let aliases = self.aliases.drain(..).map(|(source, alias)| {
            let copies = local(source.name());
            quote!(let #alias = #copies;)
        });
        let (prelude, body) = (
            self.prelude.drain(..).map(|(_, binding)| binding),
            block.stmts,
        );
        quote!(#(#aliases)* #(#prelude)* #(#body)*)
    }

    /// `None` for the body's own names, and for items.
    fn source(&mut self, name: &Ident) -> Option<Source> {
        match self.outer.get(name) {
            _ if self.scopes.get(name).is_some() => None,
            _ if name == names::SELF => self.copies_fields.then_some(Source::Asker),
            _ if self.element.contains(&Name::of(name)) => Some(Source::Element),
            Some(Role::Parameter | Role::Constant) => Some(Source::Constant),
            Some(Role::Varying) => Some(Source::Local),
            role => {
                self.is_possible &=
                    role.is_none() && !self.outer.has_lookalike(name) && name != names::WORLD;
                None
            }
        }
    }

    fn view(&mut self, expr: &Expr) -> Option<(Source, Ident)> {
        let name = as_ident(expr)?;
        self.source(name)
            .filter(|source| matches!(source, Source::Asker | Source::Element))
            .map(|source| (source, name.clone()))
    }

    /// The copy of `expr`, which ends where `end` does.
    fn copy(&mut self, source: Source, root: &Ident, expr: TokenStream, end: Span) -> TokenStream {
        let number = self.reads[source as usize].number(root, expr);
        // With exactly the span of `expr`, an error here is the body's own, and is printed once.
        let (copies, span) = (
            Ident::new(&format!("{}_here", source.name()), root.span()),
            end,
        );
        if !self
            .aliases
            .iter()
            .any(|(_, alias)| Name::of(alias) == Name::of(&copies))
        {
            self.aliases.push((source, copies.clone()));
        }
        if matches!(source, Source::Local | Source::Constant) {
            let (item, value) = (list_item(number, span), list_item(0, span));
            return quote!(#copies #item #value);
        }
        let index = Index {
            index: number as u32,
            span,
        };
        quote_spanned!(span=> #copies.#index)
    }

    fn bind_view(&mut self, source: Source, name: &Ident) {
        if self.prelude.iter().all(|(bound, _)| *bound != source) {
            let copy = self.copy(source, name, name.to_token_stream(), name.span());
            self.prelude
                .push((source, quote!(let #name = #copy; let _ = &#name;)));
        }
    }

    /// Compares rows in place of ids, as lanes of 32 bits go twice as fast.
    fn identity(&mut self, comparison: &syn::ExprBinary) -> Option<TokenStream> {
        let (left, right, operator) = (&*comparison.left, &*comparison.right, comparison.op);
        let (left, right) = owner_of_id(left)
            .zip(owner_of_id(right))
            .unwrap_or((left, right));
        let (left, right) = (self.view(left)?, self.view(right)?);
        if !matches!(operator, BinOp::Eq(_) | BinOp::Ne(_)) || left.0 == right.0 {
            return None;
        }
        let rows = &self.locals.rows;
        let [left, right] = [left, right].map(|(source, name)| {
            self.copy(source, &name, quote!(#rows.row_of(&#name)), name.span())
        });
        Some(quote!((#left #operator #right)))
    }

    fn rewritten(&mut self, expr: &Expr) -> Option<TokenStream> {
        if let Some(mut send) = Send::of(expr) {
            send.operands().for_each(|operand| self.expr(operand));
            return Some(accumulator_send(&send, self.runtime));
        }
        let (view, end) = match expr {
            Expr::Continue(skip) => {
                return Some(
                    quote_spanned!(names::generated_at(skip.continue_token.span)=> return),
                );
            }
            Expr::Binary(comparison) => return self.identity(comparison),
            Expr::MethodCall(call) => (owner_of_id(expr), call.method.span()),
            Expr::Field(field) => (Some(&*field.base), field.member.span()),
            Expr::Path(_) => (None, expr.span()),
            _ => return None,
        };
        if let Some((source, name)) = view.and_then(|view| self.view(view)) {
            return Some(self.copy(source, &name, expr.to_token_stream(), end));
        }
        let root = root_of(expr)?;
        match self.source(root)? {
            source @ (Source::Local | Source::Constant) => {
                Some(self.copy(source, root, expr.to_token_stream(), end))
            }
            source => {
                if let Expr::Path(_) = expr {
                    self.bind_view(source, root);
                }
                None
            }
        }
    }
}

impl Walk for Rewriter<'_> {
    type Role = ();

    fn scopes(&mut self) -> &mut Scopes<()> {
        &mut self.scopes
    }

    fn role(&mut self, origin: Origin<'_>) {
        self.is_possible &= !matches!(origin, Origin::Doubtful);
    }

    fn expr(&mut self, expr: &mut Expr) {
        match self.rewritten(expr) {
            Some(tokens) => *expr = Expr::Verbatim(tokens),
            None => self.walk_expr(expr),
        }
    }

    /// A macro's tokens stay as they are, so they can only use what is bound under its own name.
    fn macro_call(&mut self, call: &mut Macro) {
        self.is_possible &= call.path.is_ident("matches");
        for word in words_in(call.tokens.clone()) {
            match self.source(&word) {
                Some(source @ (Source::Asker | Source::Element)) => self.bind_view(source, &word),
                Some(Source::Local | Source::Constant) => self.is_possible = false,
                None => self.is_possible &= word != "continue",
            }
        }
    }
}
