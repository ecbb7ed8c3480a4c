//! Replaces the new statements in a script's body with calls into the runtime.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Block, Expr, PatType, Stmt, Token};

use crate::analyse::{Depends, Facts, Role};
use crate::names::{self, Runtime, generated_at, local};
use crate::parse::Kind;
use crate::scopes::{Scopes, words_in};
use crate::syntax::{Do, Loop, Send, is_named, peel};
use crate::walk::{Origin, Walk};

pub struct Lowering<'a> {
    pub(super) kind: Kind,
    pub(super) asker: &'a Ident,
    pub(super) runtime: &'a Runtime,
    pub(super) scopes: Scopes<Role>,
    /// Whether loops get the copies that an index and lanes need: not if the code will never run.
    pub(super) plans: bool,
    /// How many loops are around the code at hand, and how many copies of it they make.
    pub(super) depth: usize,
    pub(super) copies: u32,
    /// The loops over types and the `do`s: in the whole body, and so far.
    pub(super) searches: u32,
    pub(super) order: u32,
    pub(super) planned_loops: u32,
    pub(super) certain_loops: u32,
    /// Whether the statement at hand is a loop that every asker gets to.
    pub(super) is_certain: bool,
    pub(super) nests: bool,
    /// Whether a local so far may be one that threads cannot share.
    pub(super) has_unshareable: bool,
    /// Whether the body defines a macro, which can reach its locals without naming them.
    pub(super) defines_macros: bool,
    calls: u32,
    sends_to_others: bool,
}

impl<'a> Lowering<'a> {
    /// Rewrites `block`, and returns its `Outline`.
    pub fn run(
        kind: Kind,
        params: &Punctuated<PatType, Token![,]>,
        asker: &'a Ident,
        block: &mut Block,
        runtime: &'a Runtime,
        plans: bool,
    ) -> TokenStream {
        let searches = Facts::of_block(block).searches;
        let scopes = Scopes::default();
        let mut this = Self {
            kind,
            asker,
            runtime,
            scopes,
            plans,
            depth: 0,
            copies: 1,
            searches,
            order: 0,
            planned_loops: 0,
            certain_loops: 0,
            is_certain: false,
            nests: false,
            has_unshareable: false,
            defines_macros: words_in(quote!(#block))
                .iter()
                .any(|word| word == "macro_rules"),
            calls: 0,
            sends_to_others: false,
        };
        // An action's arguments differ from call to call.
        let role = if kind == Kind::Action {
            Role::Varying
        } else {
            Role::Parameter
        };
        params
            .iter()
            .for_each(|param| this.bind_pattern(&mut param.pat.clone(), &role));
        let mut may_have_left = kind != Kind::Script;
        for stmt in &mut block.stmts {
            this.is_certain = !may_have_left && matches!(stmt, Stmt::Expr(Expr::ForLoop(_), _));
            may_have_left = may_have_left || may_leave(stmt);
            this.walk_stmt(stmt);
        }
        let Self {
            planned_loops,
            certain_loops,
            nests,
            calls,
            ..
        } = this;
        let loops = searches - calls;
        let nesting = if nests { quote!(Nested) } else { quote!(Flat) };
        let sends = if this.sends_to_others || calls > 0 {
            quote!(Anyone)
        } else {
            quote!(OnlySelf)
        };
        quote!(#runtime::Outline { loops: #loops, planned_loops: #planned_loops, certain_loops: #certain_loops, calls: #calls, nesting: #runtime::Nesting::#nesting, sends: #runtime::SendTargets::#sends })
    }

    fn send(&mut self, mut send: Send, attributes: &[syn::Attribute]) -> TokenStream {
        send.operands().for_each(|operand| self.expr(operand));
        let Expr::Field(mut field) = send.place.clone() else {
            let call = accumulator_send(&send, self.runtime);
            return quote!({ #(#attributes)* #call; });
        };
        self.expr(&mut field.base);
        let (target, effect, span) = (
            &field.base,
            &field.member,
            generated_at(field.member.span()),
        );
        let (cx, fields, runtime) = (
            local(names::CX),
            Ident::new("__sgl_fields", effect.span()),
            self.runtime.at(span),
        );
        let is_own = is_named(target, names::SELF);
        self.sends_to_others |= !is_own;
        let aim = Ident::new(if is_own { "send_to_self" } else { "send_to" }, span);
        let (method, operands, more_attributes) = (
            send_method(&send),
            send_operands(&send, self.runtime),
            &field.attrs,
        );
        quote_spanned!(span=> { #(#attributes)* #(#more_attributes)* #runtime::#aim(&#target, |#fields| #fields.#effect.allow(())).#method(#operands, #cx); })
    }

    fn call(&mut self, mut action: Do, attributes: &[syn::Attribute]) -> TokenStream {
        self.expr(&mut action.call);
        let runtime = self.runtime.at(action.keyword);
        let (call, number, order) = (&action.call, self.calls, self.order);
        (self.calls, self.order) = (number + 1, order + 1);
        let ([cx, world, draws], leave) = (
            [names::CX, names::WORLD, names::DRAWS].map(local),
            leave_if_waiting(),
        );
        quote_spanned!(generated_at(action.keyword)=> { #(#attributes)* #runtime::Action::call(#call, #number, #order, #cx, #world, #draws); #leave })
    }
}

/// Whether an asker may not get past `stmt`, other than by a panic.
fn may_leave(stmt: &Stmt) -> bool {
    let block = Block {
        brace_token: Default::default(),
        stmts: vec![stmt.clone()],
    };
    Facts::of_block(&block).has_strange_macros
        || words_in(quote!(#stmt)).iter().any(|word| word == "return")
}

fn needs_context(expr: &Expr) -> bool {
    let facts = Facts::of(expr);
    facts.has_effects || facts.has_inner_loops
}

/// Follows anything that may have met a loop without a plan.
pub(super) fn leave_if_waiting() -> TokenStream {
    let cx = local(names::CX);
    quote!(if #cx.is_waiting() { return; })
}

fn send_method(send: &Send) -> Ident {
    send.key.as_ref().map_or_else(
        || Ident::new("send", generated_at(send.arrow)),
        |key| Ident::new("send_by", generated_at(key.by)),
    )
}

fn send_operands(send: &Send, runtime: &Runtime) -> TokenStream {
    let vetted = |operand: &Expr| {
        let span = generated_at(operand.span());
        let method = send
            .vetting
            .as_ref()
            .map(|name| Ident::new(&name.to_string(), span));
        let runtime = runtime.at(span);
        method.map_or_else(
            || quote!(#operand),
            |method| quote_spanned!(span=> #runtime::Given(#operand).#method(::core::option::Option::None)),
        )
    };
    let (value, key) = match &send.key {
        Some(key) => (send.value.to_token_stream(), Some(vetted(&key.expr))),
        None => (vetted(&send.value), None),
    };
    let key = key.iter();
    // In a block, a wrong type is reported as in a `let`, with no word of the method it goes to.
    quote!({ #value } #(, { #key })*)
}

/// The same in a loop's body, its kernel and its contributions.
pub(super) fn accumulator_send(send: &Send, runtime: &Runtime) -> TokenStream {
    let (name, method, operands) = (&send.place, send_method(send), send_operands(send, runtime));
    quote_spanned!(generated_at(send.arrow)=> #name.#method(#operands))
}

/// The attributes before a send or a `do`.
fn attributes_of(expr: &Expr) -> Vec<syn::Attribute> {
    let Expr::Assign(assign) = expr else {
        return Vec::new();
    };
    let on_marker = match &*assign.left {
        Expr::Path(path) if path.path.is_ident(names::DO) => &path.attrs[..],
        _ => &[],
    };
    [&assign.attrs[..], on_marker].concat()
}

impl Walk for Lowering<'_> {
    type Role = Role;

    fn scopes(&mut self) -> &mut Scopes<Role> {
        &mut self.scopes
    }

    fn role(&mut self, origin: Origin<'_>) -> Role {
        let value = match origin {
            Origin::Value(value) => value,
            Origin::Elsewhere | Origin::Result => return Role::Varying,
            Origin::Doubtful | Origin::Accumulator(_) => return Role::Unknown,
        };
        let is_unshareable = may_be_unshareable(value);
        self.has_unshareable |= is_unshareable && self.depth == 0;
        // What traits a closure has is not known in time to pick code by them.
        if matches!(peel(value), Expr::Closure(_)) {
            return Role::Unknown;
        }
        let facts = Facts::of(value);
        let is_constant = facts.is_pure()
            && facts
                .free
                .iter()
                .all(|name| Depends::of_outer(name, &self.scopes).is_free_of_asker());
        if is_constant && !is_unshareable {
            Role::Constant
        } else {
            Role::Varying
        }
    }

    fn line(&mut self, expr: &mut Expr) {
        match expr {
            Expr::ForLoop(inner) => *expr = Expr::Verbatim(self.lower_loop(Loop::of(inner))),
            Expr::Group(group) if matches!(*group.expr, Expr::ForLoop(_)) => {
                self.line(&mut group.expr)
            }
            _ => self.expr(expr),
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let lowered = if let Some(send) = Send::of(expr) {
            self.send(send, &attributes_of(expr))
        } else if let Some(action) = Do::of(expr) {
            self.call(action, &attributes_of(expr))
        } else if let Expr::ForLoop(inner) = expr {
            let lowered = self.scoped(|this| this.lower_loop(Loop::of(inner)));
            quote!({ #lowered })
        } else if let Expr::MethodCall(call) = expr
            && is_named(&call.receiver, names::CX)
            && call.args.first().is_some_and(needs_context)
        {
            // The argument first, as the call would already have borrowed the context.
            let name = local("__sgl_argument");
            let mut argument = std::mem::replace(&mut call.args[0], Expr::Verbatim(quote!(#name)));
            self.expr(&mut argument);
            quote!({ let #name = #argument; #call })
        } else {
            return self.walk_expr(expr);
        };
        *expr = Expr::Verbatim(lowered);
    }
}

/// Threads share the constants that an index reads. One of these may not be `Sync`, and is treated
/// as the asker's own.
fn may_be_unshareable(value: &Expr) -> bool {
    words_in(quote!(#value)).iter().any(|word| {
        [
            "Rc", "Cell", "RefCell", "OnceCell", "LazyCell", "Box", "dyn",
        ]
        .iter()
        .any(|name| word == name)
    })
}
