//! Writes the code from one point of a behaviour up to its next waits and cuts.
//!
//! The body is cut wherever a resumed run joins code that can also be reached in another way: after
//! a statement with a wait in it, and at the head of a loop. Only kept locals are alive there, so a
//! segment needs nothing but their slots.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lifetime, Stmt};

use super::REPEATS;
use super::flow::{Flow, Head, Kind, Place, Role, Step, Wait};
use super::leaves::{label, loop_labelled};
use super::locals::{Binding, Fate, bindings_before, lose, slot_of, slot_type, slots};
use super::machine::Machine;
use super::waits::Length;
use super::whole::{first_lap, terminated};
use crate::names::{self, Runtime, local};
use crate::parse::macros::identifiers_in;
use crate::parse::markers::accumulators_after;
use crate::parse::scopes::variables_of;
use crate::tree::RUNS_LEFT;

/// Where a segment starts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Point {
    At(Place),
    /// The condition of the `while` with this number.
    Condition(usize),
}

impl Point {
    pub fn place(self, flow: &Flow) -> Place {
        match self {
            Self::At(place) => place,
            Self::Condition(number) => flow.loops[number].place,
        }
    }
}

/// The loops whose present lap has stopped at a wait.
pub type Rested = BTreeSet<usize>;

pub struct Segment<'m, 'a> {
    pub machine: &'m mut Machine<'a>,
    pub rested: Rested,
    /// The loops that are written as Rust loops, around the code at hand.
    open: Vec<usize>,
}

pub fn generated_label(name: &str) -> Lifetime {
    Lifetime::new(&format!("'{name}"), Span::mixed_site())
}

impl<'m, 'a> Segment<'m, 'a> {
    pub fn new(machine: &'m mut Machine<'a>, rested: Rested) -> Self {
        Self {
            machine,
            rested,
            open: Vec::new(),
        }
    }

    pub fn emit(&mut self, point: Point) -> TokenStream {
        let flow = self.machine.flow;
        let code = match point {
            Point::At(place) => match flow.step(place).map(|step| &step.kind) {
                Some(Kind::Wait(Wait {
                    length: Length::Until(condition),
                    variant,
                })) => {
                    let test = self.test(condition, variant, place);
                    let rest = self.rest_of_block(place.next());
                    quote!(#test #rest)
                }
                _ => self.rest_of_block(place),
            },
            Point::Condition(number) => {
                let inner = &flow.loops[number];
                let Head::While(condition, _) = &inner.head else {
                    return TokenStream::new();
                };
                let (condition, items) = (self.operand(condition), self.items(inner.body));
                let lap = self.rest_of_block(Place::start_of(inner.body));
                let leave = self.go_to(inner.place.next());
                quote!(if #condition { #items #lap } #leave)
            }
        };
        self.in_scope(point.place(flow), code)
    }

    /// Goes on if `condition` holds. The entry clears the new progress if it resumes here, and then
    /// there is nothing to store.
    fn test(&mut self, condition: &Expr, variant: &Ident, place: Place) -> TokenStream {
        let (next, progress) = (local(names::NEXT), &self.machine.behaviour.progress);
        let (condition, stop) = (
            self.operand(condition),
            self.stop(variant, quote!(1), place),
        );
        let holds = local("__sgl_holds");
        quote! {
            let #holds: ::core::primitive::bool = #condition;
            if !#holds {
                if #next.is_none() { return; }
                #stop
            }
            *#next = ::core::option::Option::Some(#progress::Done);
        }
    }

    /// Declares what is in scope at `place`, as far as `code` mentions it.
    fn in_scope(&self, place: Place, mut code: TokenStream) -> TokenStream {
        let flow = self.machine.flow;
        for outer in flow.path_to(place).into_iter().rev() {
            let (block, visible) = (&flow.blocks[outer.block], bindings_before(flow, outer));
            let macros = block.steps[..outer.at].iter().filter_map(macro_definition);
            let mentioned = identifiers_in(quote!(#(#macros)* #code));
            let lost = |variables: &[Ident], fate| -> TokenStream {
                let used = variables.iter().filter(|it| mentioned.contains(it));
                used.map(|variable| lose(variable, fate)).collect()
            };
            let mut scope = self.items(outer.block);
            scope.extend(lost(&block.variables, Fate::Untyped));
            scope.extend(self.lap_variable(outer.block));
            for (at, step) in block.steps[..outer.at].iter().enumerate() {
                let at = Place { at, ..outer };
                let is_visible = visible.iter().any(|(place, _)| *place == at);
                scope.extend(match &step.kind {
                    Kind::Let(binding) if binding.fate == Fate::Kept && is_visible => {
                        let is_used = binding.variables.iter().any(|it| mentioned.contains(it));
                        let otherwise = binding.otherwise.map(|_| {
 quote!({ ::core::panic!("a behaviour's progress holds a value that its `let` does not match") })
 });
                        if is_used {
                            restore(binding, at, otherwise, self.machine.runtime)
                        } else {
                            TokenStream::new()
                        }
                    }
                    Kind::Let(binding) => lost(&binding.variables, binding.fate),
                    Kind::Plain(Stmt::Expr(expr, _)) => {
                        lost(&accumulators_after(expr), Fate::Untyped)
                    }
                    _ => macro_definition(step).unwrap_or_default(),
                });
            }
            code = quote!({ #scope #code });
        }
        code
    }

    /// Those of the body stand around all segments. Of the others each has a copy, and may not use it.
    fn items(&self, block: usize) -> TokenStream {
        let items = self.machine.flow.blocks[block]
            .items
            .iter()
            .filter(|_| block > 0);
        quote!(#(#[allow(dead_code, unused_imports)] #items)*)
    }

    /// Binds the pattern of a `for`, if `block` is its body.
    fn lap_variable(&self, block: usize) -> Option<TokenStream> {
        let flow = self.machine.flow;
        let Role::Lap(number) = flow.blocks[block].role else {
            return None;
        };
        let Head::For(pattern, _) = &flow.loops[number].head else {
            return None;
        };
        let (lap, draws) = (slot_of(flow.loops[number].place), local(names::DRAWS));
        let touch = touch(&variables_of(&mut pattern.clone()));
        Some(quote! {
            let #draws = #draws.for_position(#lap.0 as ::core::primitive::usize);
            let #pattern = #lap.0;
            #touch
        })
    }

    /// The steps from `place` on, and what follows their block.
    fn rest_of_block(&mut self, place: Place) -> TokenStream {
        let (steps, falls_out) = self.steps(place);
        if let Role::Otherwise(_) = self.machine.flow.blocks[place.block].role {
            // The compiler says whether it may come to its end.
            return quote!(let true = false else { #steps }; return);
        }
        if falls_out {
            followed_by(&steps, &self.after(place.block))
        } else {
            steps
        }
    }

    /// A block inside the segment, whose end leads to the code after it as in any Rust.
    fn block(&mut self, block: usize) -> TokenStream {
        let (items, variable) = (self.items(block), self.lap_variable(block));
        let (steps, _) = self.steps(Place::start_of(block));
        quote!({ #items #variable #steps })
    }

    /// The steps from `place` up to a wait or a cut, and whether they reach the end of their block.
    fn steps(&mut self, mut place: Place) -> (TokenStream, bool) {
        let mut code = TokenStream::new();
        while let Some(step) = self.machine.flow.step(place) {
            let own = self.step(step, place);
            place = place.next();
            if self.jumps(step) || !step.exits.goes_on() {
                return (quote!(#code #own), false);
            }
            if step.exits.resumes() {
                code.extend(followed_by(&own, &self.go_to(place)));
                return (code, false);
            }
            code.extend(own);
        }
        (code, true)
    }

    /// Whether the code of `step` always leaves the segment.
    fn jumps(&self, step: &Step) -> bool {
        match step.kind {
            Kind::Wait(_) => true,
            Kind::Let(_) => step.exits.resumes(),
            Kind::Value(_, binding) => self.is_cut_after(binding),
            Kind::Loop(number) => self.machine.flow.loops[number].spans_runs,
            _ => false,
        }
    }

    fn is_cut_after(&self, place: Place) -> bool {
        (self.machine.flow.step(place)).is_some_and(|step| step.exits.resumes())
    }

    fn step(&mut self, step: &Step, place: Place) -> TokenStream {
        match &step.kind {
            Kind::Plain(stmt) => macro_definition(step).unwrap_or_else(|| {
                let mut stmt = stmt.clone();
                self.visit_stmt_mut(&mut stmt);
                terminated(&stmt)
            }),
            Kind::Let(binding) => self.binding(binding, place),
            Kind::Value(value, binding) => {
                let value = self.operand(value);
                match self.is_cut_after(*binding) {
                    true => self.give(value, *binding),
                    false => value,
                }
            }
            Kind::Wait(wait) => match &wait.length {
                Length::Runs(count) => {
                    let count = self.operand(count);
                    self.stop(&wait.variant, count, place)
                }
                Length::Until(_) => self.go_to(place),
            },
            Kind::Block(block) => self.block(*block),
            Kind::If {
                condition,
                then,
                otherwise,
            } => {
                let (condition, then) = (self.operand(condition), self.block(*then));
                let otherwise = otherwise.map(|block| self.block(block)).into_iter();
                quote!(if #condition #then #(else #otherwise)*)
            }
            Kind::Match { value, arms } => {
                let value = self.operand(value);
                let arms = arms.iter().map(|arm| {
                    let (attributes, mut pattern) = (&arm.attributes, arm.pattern.clone());
                    self.visit_pat_mut(&mut pattern);
                    let body = self.block(arm.body);
                    quote!(#(#attributes)* #pattern => #body)
                });
                quote!(match #value { #(#arms)* })
            }
            Kind::Loop(number) if self.machine.flow.loops[*number].spans_runs => {
                self.enter(*number)
            }
            Kind::Loop(number) => self.in_place(*number),
        }
    }

    fn binding(&mut self, binding: &Binding, place: Place) -> TokenStream {
        let syn::Local {
            attrs, pat, init, ..
        } = &binding.local;
        let value = init.as_ref().map(|init| match binding.value {
            Some(block) => self.block(block),
            None => self.operand(&init.expr),
        });
        if self.is_cut_after(place) {
            return value.unwrap_or_default();
        }
        let otherwise = binding.otherwise.map(|block| self.block(block));
        let Some(ty) = binding.kept_type() else {
            let (value, otherwise) = (value.iter(), otherwise.iter());
            return quote!(#(#attrs)* let #pat #(= #value)* #(else #otherwise)*;);
        };
        let (slot, runtime) = (slot_of(place), self.machine.runtime);
        let (ty, restore) = (
            slot_type(ty, runtime),
            restore(binding, place, otherwise, runtime),
        );
        quote!(let #slot: #ty = #value; #restore)
    }

    /// Makes `value` that of the `let` at `place`, and goes on after it.
    fn give(&mut self, value: TokenStream, place: Place) -> TokenStream {
        let ty = match self.machine.flow.step(place).map(|step| &step.kind) {
            Some(Kind::Let(binding)) => binding.kept_type(),
            _ => None,
        };
        let ty = ty.map(|ty| slot_type(ty, self.machine.runtime)).into_iter();
        let (slot, go) = (slot_of(place), self.go_to(place.next()));
        let runtime = self.machine.runtime;
        quote!({ let #slot #(: #ty)* = if true { #value } else { #runtime::never_run() }; #go })
    }

    /// A loop whose laps all start in one run.
    fn in_place(&mut self, number: usize) -> TokenStream {
        let (inner, runtime) = (&self.machine.flow.loops[number], self.machine.runtime);
        let label = label(number, inner.keyword);
        self.open.push(number);
        let body = self.block(inner.body);
        let code = match &inner.head {
            Head::Once | Head::Forever(_) => quote!(#label: loop #body),
            Head::While(condition, _) => {
                let condition = self.operand(condition);
                quote!(#label: while #condition #body)
            }
            Head::For(_, range) => {
                let first = first_lap(&Expr::Verbatim(self.operand(range)), runtime);
                let (lap, pending, repeats) = (
                    slot_of(inner.place),
                    local("__sgl_pending"),
                    generated_label(REPEATS),
                );
                // Declared without a value, so that no plan takes it for a constant.
                quote!({
                    let mut #pending;
                    #pending = #first;
                    #label: while let ::core::option::Option::Some(#lap) = #pending {
                        #pending = #runtime::next_lap(#lap);
                        #repeats: #body
                    }
                })
            }
        };
        self.open.pop();
        code
    }

    /// Starts a loop that spans runs.
    fn enter(&mut self, number: usize) -> TokenStream {
        match &self.machine.flow.loops[number].head {
            Head::For(_, range) => {
                let first = first_lap(&Expr::Verbatim(self.operand(range)), self.machine.runtime);
                self.count(number, first)
            }
            _ => self.start_lap(number),
        }
    }

    /// Starts `lap` of a `for`, or leaves the loop if that is `None`.
    fn count(&mut self, number: usize, lap: TokenStream) -> TokenStream {
        let inner = &self.machine.flow.loops[number];
        let (slot, start) = (slot_of(inner.place), self.start_lap(number));
        let leave = self.go_to(inner.place.next());
        quote!(if let ::core::option::Option::Some(#slot) = #lap { #start } else { #leave })
    }

    pub fn start_lap(&mut self, number: usize) -> TokenStream {
        let inner = &self.machine.flow.loops[number];
        let point = match inner.head {
            Head::While(..) => Point::Condition(number),
            _ => Point::At(Place::start_of(inner.body)),
        };
        let mut rested = self.rested.clone();
        rested.remove(&number);
        self.machine.jump(point, rested)
    }

    fn end_lap(&mut self, number: usize) -> TokenStream {
        let (inner, runtime) = (&self.machine.flow.loops[number], self.machine.runtime);
        match &inner.head {
            Head::Once => self.go_to(inner.place.next()),
            Head::For(..) => {
                let slot = slot_of(inner.place);
                self.count(number, quote!(#runtime::next_lap(#slot)))
            }
            Head::Forever(variant) | Head::While(_, variant) => {
                if self.machine.ends_lap(number, self.rested.contains(&number)) {
                    self.start_lap(number)
                } else {
                    self.stop(variant, quote!(1), inner.place)
                }
            }
        }
    }

    /// What follows the end of `block`.
    fn after(&mut self, block: usize) -> TokenStream {
        match self.machine.flow.blocks[block].role {
            Role::Body => quote!(return),
            Role::Branch(step) => self.go_to(step.next()),
            Role::Value { .. } => quote!(::core::unreachable!("each branch has given its value")),
            Role::Otherwise(_) => quote!({
                let true = false else {};
                return;
            }),
            Role::Lap(number) => self.end_lap(number),
        }
    }

    pub fn go_to(&mut self, place: Place) -> TokenStream {
        match self.machine.flow.step(place) {
            Some(_) => self.machine.jump(Point::At(place), self.rested.clone()),
            None => self.after(place.block),
        }
    }

    /// Ends the run at the wait `variant`, which keeps what is in scope at `place`.
    fn stop(&self, variant: &Ident, runs: TokenStream, place: Place) -> TokenStream {
        let (next, progress) = (local(names::NEXT), &self.machine.behaviour.progress);
        let slots = slots(self.machine.flow, place, self.machine.runtime);
        let (fields, locals) = (
            slots.iter().map(|it| &it.field),
            slots.iter().map(|it| &it.local),
        );
        let runs_left = Ident::new(RUNS_LEFT, Span::call_site());
        quote!({
            *#next = ::core::option::Option::Some(#progress::#variant { #runs_left: #runs, #(#fields: #locals),* });
            return
        })
    }

    fn operand(&mut self, expr: &Expr) -> TokenStream {
        let mut expr = expr.clone();
        self.visit_expr_mut(&mut expr);
        expr.into_token_stream()
    }

    /// The code for a `break`, unless it can stay one.
    fn leave(&mut self, number: usize, value: Option<&Expr>) -> Option<TokenStream> {
        let inner = &self.machine.flow.loops[number];
        let value = value.map_or_else(|| quote!(()), Expr::to_token_stream);
        match inner.binding {
            Some(binding) if self.is_cut_after(binding) => Some(self.give(value, binding)),
            _ if self.open.contains(&number) => None,
            _ => {
                let go = self.go_to(inner.place.next());
                Some(quote!({ let _ = #value; #go }))
            }
        }
    }
}

/// Replaces the jumps that leave the segment.
impl VisitMut for Segment<'_, '_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let code = match expr {
            Expr::Break(jump) => loop_labelled(jump.label.as_ref())
                .and_then(|number| self.leave(number, jump.expr.as_deref()))
                .map(|code| (&jump.attrs, code)),
            Expr::Continue(jump) => loop_labelled(jump.label.as_ref())
                .filter(|number| !self.open.contains(number))
                .map(|number| (&jump.attrs, self.end_lap(number))),
            _ => None,
        };
        if let Some((attributes, code)) = code {
            *expr = Expr::Verbatim(quote!(#(#attributes)* { #code }));
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// The `if` keeps the compiler from calling `jump` unreachable where `code` always leaves.
fn followed_by(code: &TokenStream, jump: &TokenStream) -> TokenStream {
    quote!(if true { #code } #jump)
}

fn macro_definition(step: &Step) -> Option<TokenStream> {
    match &step.kind {
        Kind::Plain(Stmt::Item(item)) => Some(quote!(#[allow(unused_macros)] #item)),
        _ => None,
    }
}

/// Keeps the compiler from calling a variable unused in one segment when another may use it.
fn touch(variables: &[Ident]) -> TokenStream {
    quote!(#(let _ = &#variables;)*)
}

/// Binds the variables of a kept `let` to a copy of its slot.
fn restore(
    binding: &Binding,
    place: Place,
    otherwise: Option<TokenStream>,
    runtime: &Runtime,
) -> TokenStream {
    let (syn::Pat::Type(syn::PatType { pat, ty, .. }), slot) = (&binding.local.pat, slot_of(place))
    else {
        return TokenStream::new();
    };
    let (attributes, ty, touch) = (
        &binding.local.attrs,
        slot_type(ty, runtime),
        touch(&binding.variables),
    );
    let otherwise = otherwise.iter();
    quote!(#(#attributes)* let #pat: #ty = ::core::clone::Clone::clone(&#slot) #(else #otherwise)*; #touch)
}
