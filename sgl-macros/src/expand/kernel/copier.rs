//! Rewrites a loop's expressions to read a kernel's copies in place of fields and outer variables.

use std::collections::HashSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{BinOp, Index, Member, Pat};

use super::arms::{self, Arms};
use super::copies::{Copies, Source};
use super::roots::{self, RootTest};
use crate::analyse::{Analysis, Facts, Role, may_compare_borrows};
use crate::combinator::Family;
use crate::expand::body::Script;
use crate::expand::loops::Locals;
use crate::expand::replay::{AsWritten, Print};
use crate::expand::sends;
use crate::names::{self, list_item, local};
use crate::tree::{
    Binary, Block, Expr, Match, Meaning, MethodCall, Name, Send, Target, VariableId,
};

/// How a closure reads the fields of `self` and of the element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fields {
    Copied,
    InPlace,
}

/// A name whose copies have an alias: where they are, and its variable unless it is `self`.
type Aliased = (Source, Option<VariableId>);

pub(super) struct Copier<'a> {
    analysis: &'a Analysis<'a>,
    script: &'a Script<'a>,
    fields: Fields,
    /// The effects that the kernel adds up.
    effects: &'a [&'a Member],
    /// The variables whose `let`s have been hoisted out of the body.
    pub dropped: HashSet<VariableId>,
    /// `None` once the body has read something that cannot be copied.
    copies: Option<Copies>,
    /// For the closure at hand: statements that name the copies in the contexts of the user's
    /// tokens, with what each is for.
    aliases: Vec<(Option<Aliased>, TokenStream)>,
    /// For the closure at hand: statements that bind the views that it uses whole.
    views: Vec<(Source, TokenStream)>,
}

impl Print for Copier<'_> {
    fn print(&mut self, expr: &Expr) -> TokenStream {
        let mut expr = expr.clone();
        self.rewrite(&mut expr);
        expr.into_token_stream()
    }

    fn row_of(&mut self, view: &Name) -> TokenStream {
        self.computed(
            Source::Local,
            view,
            AsWritten::find_row(view),
            view.ident.span(),
        )
    }
}

impl<'a> Copier<'a> {
    pub fn new(
        analysis: &'a Analysis<'a>,
        script: &'a Script<'a>,
        effects: &'a [&'a Member],
        copies: Copies,
    ) -> Self {
        Self {
            analysis,
            script,
            fields: Fields::Copied,
            effects,
            dropped: HashSet::new(),
            copies: Some(copies),
            aliases: Vec::new(),
            views: Vec::new(),
        }
    }

    pub fn finish(self) -> Option<Copies> {
        self.copies
    }

    pub fn take_fields(&mut self, source: Source) -> TokenStream {
        let copies = self.copies.as_mut();
        copies.map(|it| it.take_fields(source)).unwrap_or_default()
    }

    /// The value that is hoisted into `slot`, as code from one of these spans to the other.
    pub fn held(&mut self, source: Source, slot: &Ident, [first, last]: [Span; 2]) -> TokenStream {
        let number = (self.copies.as_mut()).map_or(0, |it| it.number(source, None, quote!(#slot)));
        let alias = Ident::new(&format!("__sgl_hoisted{}", self.aliases.len()), first);
        let parameter = source.parameter();
        (self.aliases).push((None, quote!(let #alias = #parameter; let _ = &#alias;)));
        let index = Index {
            index: number as u32,
            span: last,
        };
        quote_spanned!(last=> #alias.#index)
    }

    /// The statements that `emit` makes, after those that they need.
    pub fn closure_body(
        &mut self,
        fields: Fields,
        emit: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        self.fields = fields;
        let body = emit(self);
        let aliases = self.aliases.drain(..).map(|(_, alias)| alias);
        let views = self.views.drain(..).map(|(_, view)| view);
        quote!(#(#aliases)* #(#views)* #body)
    }

    pub fn statements(&mut self, mut block: Block) -> TokenStream {
        block
            .children_mut()
            .into_iter()
            .for_each(|it| self.rewrite(it));
        block.contents()
    }

    /// `None` for what is read in place: the body's own variables, and items.
    fn source(&mut self, name: &Name) -> Option<Source> {
        let own = self.analysis.flow.source;
        let copied = |source| (self.fields == Fields::Copied).then_some(source);
        match (&name.meaning, self.script.roles.get(name)) {
            (Meaning::Item, _) => None,
            (Meaning::Asker, _) => copied(Source::Asker),
            _ if own.pattern.declares(name) => copied(Source::Element),
            (Meaning::Variable(variable), _) if own.declares(variable) => {
                // Its name would mean nothing here, or another variable.
                if self.fields == Fields::Copied && self.dropped.contains(&variable.id) {
                    self.copies = None;
                }
                None
            }
            (_, Some(Role::Parameter | Role::Constant)) => Some(Source::Constant),
            (_, Some(Role::Varying)) => Some(Source::Local),
            _ => {
                self.copies = None;
                None
            }
        }
    }

    /// `expr`, if it is `self` or the element and its fields are copied.
    fn view<'e>(&mut self, expr: &'e Expr) -> Option<(Source, &'e Name)> {
        let name = expr.as_name()?;
        let source = self.source(name)?;
        matches!(source, Source::Asker | Source::Element).then_some((source, name))
    }

    /// The same, or a parameter that is a view.
    fn entity<'e>(&mut self, expr: &'e Expr) -> Option<(Source, &'e Name)> {
        let name = expr.as_name()?;
        if self.fields == Fields::Copied && self.script.roles.is_view(name) {
            return Some((self.source(name)?, name));
        }
        self.view(expr)
    }

    /// The copy of `expr`, which starts with `root` and ends at `end`.
    fn copy(&mut self, source: Source, root: &Name, expr: TokenStream, end: Span) -> TokenStream {
        let variable = root.variable().map(|it| it.id);
        let number = (self.copies.as_mut()).map_or(0, |it| it.number(source, variable, expr));
        // With exactly the span of `expr`, an error here is the body's own, and is printed once.
        let alias = format!("{}_here", source.name());
        let (alias, parameter) = (Ident::new(&alias, root.ident.span()), source.parameter());
        if self
            .aliases
            .iter()
            .all(|(known, _)| *known != Some((source, variable)))
        {
            (self.aliases).push((
                Some((source, variable)),
                quote!(let #alias = #parameter; let _ = &#alias;),
            ));
        }
        if matches!(source, Source::Local | Source::Constant) {
            let (item, value) = (list_item(number, end), list_item(0, end));
            return quote!(#alias #item #value);
        }
        let index = Index {
            index: number as u32,
            span: end,
        };
        quote_spanned!(end=> #alias.#index)
    }

    /// The same for a value that is computed from an entity, where a capture needs a variable.
    fn computed(
        &mut self,
        source: Source,
        root: &Name,
        value: TokenStream,
        end: Span,
    ) -> TokenStream {
        let (Source::Local | Source::Constant, Some(copies)) = (source, &mut self.copies) else {
            return self.copy(source, root, value, end);
        };
        let name = copies.name_of(root.variable().map(|it| it.id), &value);
        self.copy(source, root, quote!(#name), end)
    }

    fn bind_view(&mut self, source: Source, name: &Name) {
        if self.views.iter().all(|(bound, _)| *bound != source) {
            let (ident, runtime) = (&name.ident, self.script.runtime);
            let copy = self.copy(source, name, quote!(#runtime::Packed(#ident)), ident.span());
            (self.views).push((source, quote!(let #ident = #copy .0; let _ = &#ident;)));
        }
    }

    /// Compares rows in place of ids, as lanes of 32 bits go twice as fast. Rows ascend by id.
    fn identity(&mut self, comparison: &Binary) -> Option<TokenStream> {
        let Binary { left, op, right } = comparison;
        let owners = left.owner_of_id().zip(right.owner_of_id());
        let is_equality = matches!(op, BinOp::Eq(_) | BinOp::Ne(_));
        if !(is_equality || (owners.is_some() && comparison.is_comparison())) {
            return None;
        }
        let (left, right) = owners.unwrap_or((left, right));
        let (left, right) = (self.entity(left)?, self.entity(right)?);
        // Another view may be of another world, so only its equality with an element is known.
        let is_of_argument = [left.0, right.0]
            .iter()
            .any(|it| !matches!(it, Source::Asker | Source::Element));
        if (left.0 == Source::Element) == (right.0 == Source::Element)
            || (is_of_argument && !is_equality)
        {
            return None;
        }
        let rows = Locals::new().rows;
        let [left, right] = [left, right].map(|(source, name)| {
            let ident = &name.ident;
            let row = match source {
                Source::Asker | Source::Element => quote!(#rows.row_of(&#ident)),
                Source::Local | Source::Constant => AsWritten::find_row(name),
            };
            self.computed(source, name, row, ident.span())
        });
        Some(quote!((#left #op #right)))
    }

    /// Compares squares in place of a root, where the types allow that.
    fn without_root(&mut self, comparison: &Binary) -> Option<TokenStream> {
        let RootTest {
            root,
            operands,
            side,
            limit,
        } = roots::recognise(&self.analysis.flow, comparison)
            .filter(|_| self.fields == Fields::Copied)?;
        let operands: Vec<_> = operands.iter().map(|it| self.print(it)).collect();
        let [left, right, limit] =
            [&comparison.left, &comparison.right, limit].map(|it| self.print(it));
        let (runtime, op) = (self.script.runtime, comparison.op);
        Some(quote! {
            (&&#runtime::RootTest(#runtime::#root(#(&(#operands)),*), &(#limit)))
                .__sgl_holds(#runtime::Side::#side, #left #op #right)
        })
    }

    /// Picks an arm by bits that are copied in place of the fields that are matched.
    fn by_bits(&mut self, choice: &Match) -> Option<TokenStream> {
        let flow = &self.analysis.flow;
        let arms = Arms::of(choice).filter(|_| arms::can_leave(&flow.source.body))?;
        let owners = arms.subjects.iter().map(|it| self.view_of_field(it));
        let owners = owners.collect::<Option<Vec<_>>>()?.into_iter().enumerate();
        let bits: Vec<_> = owners
            .map(|(at, (source, name))| {
                let bits = self.with_alias(arms.subjects[at], arms.bits_of(at));
                self.copy(source, name, bits, name.ident.span())
            })
            .collect();
        // The user's own `match` and braces keep their spans, so the compiler prints an arm's error once.
        let mut copy = choice.clone();
        copy.value = Expr::Verbatim(quote!(()));
        for (at, arm) in copy.arms.iter_mut().enumerate() {
            let guard = arm.guard.take().map(|(_, guard)| self.print(&guard));
            let guard = guard.iter();
            arm.guard = arms.masks.get(at).map(|mask| {
                let test = quote!(#(#bits &)* #mask != 0 #(&& (#guard))*);
                (Default::default(), Expr::Verbatim(test))
            });
            arm.pattern.syntax = Pat::Verbatim(quote!(_));
            self.rewrite(&mut arm.body);
        }
        Some(Expr::Match(Box::new(copy)).into_token_stream())
    }

    /// For `map.distance(self.pos, u.pos)` and its like, wraps the points as they are copied.
    fn torus_measure(&mut self, call: &MethodCall) -> Option<TokenStream> {
        let MethodCall {
            receiver,
            method,
            args,
            ..
        } = call;
        let is_measure = ["offset", "distance", "distance_squared"]
            .iter()
            .any(|it| method == it);
        let root = receiver
            .root()
            .filter(|_| is_measure && args.len() == 2 && call.turbofish.is_none())?;
        let points = [&args[0], &args[1]];
        let [from, to] = points.map(|point| self.view_of_field(point));
        let (from, to) = (from?, to?);
        if self.source(root)? != Source::Constant {
            return None;
        }
        let (runtime, copies) = (self.script.runtime, self.copies.as_mut()?);
        let number = copies.number(
            Source::Constant,
            root.variable().map(|it| it.id),
            receiver.to_token_stream(),
        );
        let definition = quote!((&&#runtime::Capture(&#receiver)).__sgl_wrapper());
        let wrapper = local(&format!("__sgl_wrapper{number}"));
        copies.preludes.push(quote!(let #wrapper = #definition;));
        let torus = self.print(receiver);
        let [from, to] = [(from, points[0]), (to, points[1])].map(|((source, name), point)| {
            let wrapped = self.with_alias(point, quote!(#wrapper.wrap(#point)));
            self.copy(source, name, wrapped, point.span())
        });
        Some(quote!((&&#runtime::Capture(&#torus)).__sgl_measurer().#method(#from, #to)))
    }

    /// `code`, which reads `field`, for where the entity is copied.
    fn with_alias(&self, field: &Expr, code: TokenStream) -> TokenStream {
        match self.analysis.flow.alias(field) {
            Some(binding) => quote!({ #binding #code }),
            None => code,
        }
    }

    /// The view whose field `expr` is, or is an alias of, if that is copied.
    fn view_of_field<'e>(&mut self, expr: &'e Expr) -> Option<(Source, &'e Name)>
    where
        'a: 'e,
    {
        let aliased = self
            .analysis
            .flow
            .alias(expr)
            .and_then(|it| it.value.as_ref());
        match aliased.map_or(expr, |(_, value)| value).peel() {
            Expr::Field(field) => self.view(&field.base),
            _ => None,
        }
    }

    fn send(&mut self, send: &mut Send) -> TokenStream {
        let (runtime, family) = (
            self.script.runtime,
            send.accumulator().map(|it| it.combinator.family),
        );
        let drops_value = send.only_key_decides() && self.is_of_views(&send.value);
        let skips_value = send.only_key_decides() && Facts::of(&send.value).only_computes();
        // Code that never runs does not count as using them.
        let names = Facts::of(&send.value).free.into_iter();
        let unused = Vec::from_iter(
            names
                .filter(|it| self.analysis.flow.is_local(it))
                .map(|it| it.ident.clone()),
        );
        (send.operands_mut().skip(drops_value.into())).for_each(|it| self.rewrite(it));
        if let Target::Effect { effect, .. } = &send.target {
            let number = self.effects.iter().position(|it| same_member(it, effect));
            return sends::to_lane(send, number.expect("the kernel lists every effect"));
        }
        // A ranking's lanes can do without keys of other types, and so take no chance on a borrow.
        if send
            .accumulator()
            .is_some_and(|it| it.combinator.compares())
            && (matches!(family, Some(Family::Ranking(_)))
                || may_compare_borrows(&self.analysis.flow))
            && let Some(copies) = &mut self.copies
        {
            let operand = local(&format!("__sgl_order{}", copies.orders.len()));
            let number = copies.number(Source::Constant, None, quote!(#operand));
            copies.orders.push(operand);
            let (constants, span) = (Source::Constant.parameter(), Span::mixed_site());
            let (item, value) = (list_item(number, span), list_item(0, span));
            let order = send
                .key
                .as_mut()
                .map_or(&mut send.value, |key| &mut key.expr);
            *order = Expr::Verbatim(
                quote!(#constants #item #value.keep(#order, #constants #item #value)),
            );
        }
        match (drops_value, skips_value) {
            (true, _) => sends::order_only(send, runtime),
            (_, true) => {
                let offer = sends::order_and_type(send, runtime);
                quote!({ #(let _ = #unused;)* #offer })
            }
            _ => sends::emit(send, runtime),
        }
    }

    /// Whether `expr` is only `self` and the element, their fields and their ids. A kernel need not
    /// even copy such a value, whereas without any other it could have other types or unused names.
    fn is_of_views(&mut self, expr: &Expr) -> bool {
        match expr.peel() {
            Expr::Tuple(_, parts) => parts.iter().all(|it| self.is_of_views(it)),
            Expr::Field(field) => self.is_of_views(&field.base),
            other => self.view(other.owner_of_id().unwrap_or(other)).is_some(),
        }
    }

    fn rewrite(&mut self, expr: &mut Expr) {
        match self.rewritten(expr) {
            Some(tokens) => *expr = Expr::Verbatim(tokens),
            None => expr
                .children_mut()
                .into_iter()
                .for_each(|it| self.rewrite(it)),
        }
    }

    fn rewritten(&mut self, expr: &mut Expr) -> Option<TokenStream> {
        if let Expr::Send(send) = expr {
            return Some(self.send(send));
        }
        // Lanes cannot hold a view that is a parameter, but they can hold the fields that are read of it.
        if let Some(body) = self.script.roles.body_given_a_view(expr) {
            return Some(self.print(body));
        }
        if let Expr::Field(_) = expr
            && expr.contains(|it| matches!(it, Expr::Coerced(..)))
            && let Some(root) = expr.root()
            && matches!(self.source(root), Some(Source::Local | Source::Constant))
        {
            if !self.script.roles.is_view(root) {
                return None;
            }
            drop_coercions(expr);
        }
        let expr = &*expr;
        if let Expr::MethodCall(call) = expr
            && let Some(measure) = self.torus_measure(call)
        {
            return Some(measure);
        }
        let (view, end) = match expr {
            Expr::Continue(skip) => {
                return Some(
                    quote_spanned!(names::generated_at(skip.continue_token.span)=> return),
                );
            }
            Expr::Binary(it) => return self.identity(it).or_else(|| self.without_root(it)),
            Expr::Match(choice) => return self.by_bits(choice),
            Expr::Matches(test) if test.is_of_several() => {
                return self.by_bits(&arms::as_match(test)).map(|it| quote!((#it)));
            }
            Expr::MethodCall(call) => (expr.owner_of_id(), call.method.span()),
            Expr::Field(field) => (Some(&field.base), field.member.span()),
            Expr::Name(name) => (None, name.ident.span()),
            _ => return None,
        };
        let is_id = expr.owner_of_id().is_some();
        if let Some((source, name)) = view.and_then(|view| {
            if is_id {
                self.entity(view)
            } else {
                self.view(view)
            }
        }) {
            return Some(self.computed(source, name, expr.to_token_stream(), end));
        }
        let root = expr.root()?;
        match self.source(root)? {
            source @ (Source::Local | Source::Constant) => {
                Some(self.copy(source, root, expr.to_token_stream(), end))
            }
            source => {
                if let Expr::Name(_) = expr {
                    self.bind_view(source, root);
                }
                None
            }
        }
    }
}

pub(super) fn same_member(a: &Member, b: &Member) -> bool {
    match (a, b) {
        (Member::Named(a), Member::Named(b)) => a.unraw() == b.unraw(),
        _ => a == b,
    }
}

/// Makes a path of fields a place again.
fn drop_coercions(path: &mut Expr) {
    *path = path.peel().clone();
    if let Expr::Field(field) = path {
        drop_coercions(&mut field.base);
    }
}
