//! Repeats just enough of a loop's body to compute some of its expressions.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::loops::Locals;
use super::proofs::show_witness;
use crate::analyse::{Flow, Located, Position, StepKind};
use crate::names::Runtime;
use crate::tree::{Expr, Name, Pattern, Variable};

/// Turns the user's expressions into tokens. A kernel's makes them read its copies.
pub trait Print {
    fn print(&mut self, expr: &Expr) -> TokenStream;

    /// Which of the loop's rows a view from outside it is.
    fn row_of(&mut self, view: &Name) -> TokenStream {
        AsWritten::find_row(view)
    }

    /// Whether it prints nothing that reads the variables of this `let`. If the pattern may fail, it
    /// prints the value as whether that fits.
    fn drops(&self, _: &Pattern) -> bool {
        false
    }
}

pub struct AsWritten;

impl AsWritten {
    pub fn find_row(view: &Name) -> TokenStream {
        let (rows, view) = (Locals::new().rows, &view.ident);
        quote!(#rows.find_row(&#view))
    }
}

impl Print for AsWritten {
    fn print(&mut self, expr: &Expr) -> TokenStream {
        expr.to_token_stream()
    }
}

/// Wraps a replay that assigns to a variable declared just before it. If the replay has no
/// conditions, lints would call the first value unused, or ask for an `if` expression.
pub fn may_assign(code: TokenStream) -> TokenStream {
    quote!({ if true { #code } })
}

/// Given an expression, and the code that comes after it, makes the code that uses both.
type Wrapper<'a> = Box<dyn Fn(TokenStream, TokenStream) -> TokenStream + 'a>;

pub struct Replay<'a> {
    flow: &'a Flow<'a>,
    runtime: &'a Runtime,
    needed: BTreeSet<usize>,
    /// Each goes where the body has its expression, so that names mean what they do there.
    additions: Vec<(Located<'a>, Wrapper<'a>)>,
}

impl<'a> Replay<'a> {
    pub fn new(flow: &'a Flow<'a>, runtime: &'a Runtime) -> Self {
        Self {
            flow,
            runtime,
            needed: BTreeSet::new(),
            additions: Vec::new(),
        }
    }

    /// Goes on only where these conditions hold.
    pub fn testing(mut self, conditions: &[usize]) -> Self {
        for &at in conditions {
            let step = &self.flow.steps[at];
            if let StepKind::Test { condition, holds } = step.kind {
                // Spelt so that a type error in it is the body's own, and is printed once.
                let skip = (!holds).then(|| quote!({} else));
                let needs_brackets = condition.expr.is_split_as_tail();
                self.around(condition, move |expr, rest| match needs_brackets {
                    true => quote!(if { (#expr) } #skip { #rest }),
                    false => quote!(if { #expr } #skip { #rest }),
                });
            } else {
                self.take(at);
            }
        }
        self
    }

    /// Takes a step that has a pattern.
    pub fn take(&mut self, step: usize) {
        self.needed.insert(step);
        self.needed
            .extend(self.flow.needs(self.flow.steps[step].value()));
    }

    /// Declares the variables that `located` reads.
    pub fn need(&mut self, located: Located<'a>) {
        self.needed.extend(self.flow.needs([located]));
    }

    pub fn around(
        &mut self,
        located: Located<'a>,
        wrapper: impl Fn(TokenStream, TokenStream) -> TokenStream + 'a,
    ) {
        self.need(located);
        self.additions.push((located, Box::new(wrapper)));
    }

    /// Adds a statement that uses `located`.
    pub fn add(
        &mut self,
        located: Located<'a>,
        statement: impl Fn(TokenStream) -> TokenStream + 'a,
    ) {
        self.around(located, move |expr, rest| {
            statement(expr).into_iter().chain(rest).collect()
        });
    }

    /// The steps with patterns that it takes.
    pub fn steps(&self) -> impl Iterator<Item = usize> {
        self.needed.iter().copied()
    }

    /// The variables that it declares and whose types it has to be told.
    pub fn witnessed(&self) -> impl Iterator<Item = &'a Variable> {
        (self.steps()).flat_map(|at| self.flow.steps[at].inferred_variables())
    }

    /// Everything that it computes.
    pub fn expressions(&self) -> impl Iterator<Item = Located<'a>> {
        let values = self
            .needed
            .iter()
            .filter_map(|&at| self.flow.steps[at].value());
        values.chain(self.additions.iter().map(|&(located, _)| located))
    }

    /// The needed steps on the way to `at`, and then `last`.
    pub fn emit(&self, at: Position, last: TokenStream, printer: &mut dyn Print) -> TokenStream {
        let mut code = last;
        for at in self.flow.path_to(at).into_iter().rev() {
            code = self.additions_at(Some(at), code, printer);
            code = self.step(at, code, printer);
        }
        self.additions_at(None, code, printer)
    }

    fn additions_at(
        &self,
        at: Position,
        rest: TokenStream,
        printer: &mut dyn Print,
    ) -> TokenStream {
        let here = self
            .additions
            .iter()
            .filter(|(located, _)| located.at == at);
        here.rfold(rest, |rest, (located, wrap)| {
            wrap(printer.print(located.expr), rest)
        })
    }

    fn step(&self, at: usize, rest: TokenStream, printer: &mut dyn Print) -> TokenStream {
        let step = &self.flow.steps[at];
        // The copy may not use every name, and must not warn where the body does not.
        let enter = |pattern: &Pattern| {
            let names = pattern.idents();
            let witnesses = step
                .inferred_variables()
                .map(|it| show_witness(it, self.runtime));
            quote!(#(let _ = &#names;)* #(#witnesses;)*)
        };
        match step.kind {
            // A constant may be read anywhere, also as part of a type.
            StepKind::Items(block) => {
                let items = block.stmts.iter().filter(|it| it.is_item());
                quote!({ #(#[allow(dead_code)] #items)* #rest })
            }
            _ if !self.needed.contains(&at) => rest,
            StepKind::Let { pattern, .. } if printer.drops(pattern) => rest,
            StepKind::Match { pattern, value } if printer.drops(pattern) => {
                let fits = printer.print(value);
                quote!(if #fits { #rest })
            }
            StepKind::Let { pattern, value } => {
                let (value, enter) = (printer.print(value), enter(pattern));
                quote!(let #pattern = #value; #enter #rest)
            }
            StepKind::Match { pattern, value } => {
                let (value, enter) = (printer.print(value), enter(pattern));
                match &pattern.syntax {
                    syn::Pat::Type(syn::PatType { pat, ty, .. }) => {
                        quote!(match ::core::convert::identity::<#ty>(#value) { #pat => { #enter #rest } _ => {} })
                    }
                    _ => quote!(match (#value) { #pattern => { #enter #rest } _ => {} }),
                }
            }
            StepKind::Excludes { pattern, value } => {
                let (value, names) = (printer.print(value), pattern.idents());
                quote!(match (#value) { #pattern => { #(let _ = &#names;)* } _ => { #rest } })
            }
            // By the user's own method, which compiles whatever the receiver is.
            StepKind::Payload { pattern, call } => {
                let (receiver, method, enter) =
                    (printer.print(&call.receiver), &call.method, enter(pattern));
                let default = (call.args.len() > 1).then(|| quote!(false,));
                quote!(let _ = (#receiver).#method(#default |#pattern| { #enter { #rest } true });)
            }
            StepKind::Test { .. }
            | StepKind::GetsPast(_)
            | StepKind::OpaqueTest
            | StepKind::OpaqueMacro => rest,
        }
    }
}
