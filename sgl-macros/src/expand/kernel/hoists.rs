//! Emits what a kernel works out once for each entity, and puts that in the place of the body's own code.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Index, Member, Token};

use super::copier::Copier;
use super::copies::Source;
use super::lets::Lets;
use crate::analyse::{Depends, Facts, Hoist, Hoists};
use crate::expand::loops::Locals;
use crate::expand::proofs;
use crate::expand::replay::{Print, Replay, may_assign};
use crate::names::{Runtime, list, local};
use crate::tree::{Arguments, Call, Expr, Field, Group, Pattern, Variable};

/// Learns the type of a hoist from the body as written, where the code around it may decide that.
fn tag(hoist: usize) -> Ident {
    local(&format!("__sgl_hoist_tag{hoist}"))
}

/// The variable that has a held value while an entity is copied.
fn slot(held: usize) -> Ident {
    local(&format!("__sgl_held{held}"))
}

/// Learns whether a value can be held.
fn verdict(held: usize) -> Ident {
    local(&format!("__sgl_verdict{held}"))
}

fn entrance() -> Ident {
    local("__sgl_entrance")
}

/// A place has a type of its own, and may not be moved.
fn is_place(expr: &Expr) -> bool {
    matches!(expr, Expr::Name(_) | Expr::Field(_)) || expr.as_index().is_some()
}

/// The spans of the first and the last token of `expr`. An error in code that lies between the same two
/// is the body's own, and is printed once.
fn ends(expr: &Expr) -> [Span; 2] {
    let tokens = Vec::from_iter(expr.to_token_stream());
    [tokens.first(), tokens.last()].map(|it| it.map_or_else(Span::call_site, |it| it.span()))
}

/// Where a copy of the body has its hoists. One with them in their place gives them their types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Printing {
    InPlace,
    Hoisted,
}

/// A value that the copy of an entity holds.
struct Slot {
    hoist: usize,
    /// The hoist itself, or what is read of the variables of its `let`.
    expr: Expr,
}

pub(super) struct Hoister<'h, 'a> {
    hoists: &'h Hoists<'a>,
    runtime: &'a Runtime,
    pub printing: Printing,
    tagged: Vec<usize>,
    held: Vec<Slot>,
    has_inlined: bool,
}

impl<'h, 'a> Hoister<'h, 'a> {
    pub fn new(hoists: &'h Hoists<'a>, runtime: &'a Runtime) -> Self {
        Self {
            hoists,
            runtime,
            printing: Printing::InPlace,
            tagged: Vec::new(),
            held: Vec::new(),
            has_inlined: false,
        }
    }

    /// Whether the two copies have come out differently.
    pub fn has_effect(&self) -> bool {
        self.has_inlined || !self.held.is_empty()
    }

    /// Changes `copies` to suit what is being printed. A hoist is known by its address, so they are walked beside
    /// their `originals`.
    pub fn substitute(
        &mut self,
        originals: Vec<&Expr>,
        copies: Vec<&mut Expr>,
        copier: &mut Copier<'_>,
    ) {
        for (original, copy) in originals.into_iter().zip(copies) {
            let whole = self.hoists.number_of(original);
            let is_let = whole.is_some_and(|it| self.hoists.all[it].binding.is_some());
            let is_path = matches!(original, Expr::Name(_) | Expr::Field(_));
            let of_let =
                (original.root().filter(|_| is_path)).and_then(|it| self.hoists.binder_of(it));
            match (self.printing, whole.or(of_let)) {
                (Printing::Hoisted, Some(hoist)) if is_let && self.may_not_fit(hoist) => {
                    *copy = self.hold(hoist, &Expr::Verbatim(quote!(true)), copier);
                }
                (_, Some(_)) if is_let => {}
                (Printing::InPlace, Some(_)) if is_place(original) => {}
                (Printing::InPlace, Some(hoist)) => *copy = self.with_tag(hoist, copy.take()),
                (Printing::Hoisted, Some(hoist)) => *copy = self.hold(hoist, original, copier),
                (_, None) => self.substitute_in(original, copy, copier),
            }
        }
    }

    /// Whether a hoisted `let` is a condition. An entity that fails it holds `false`, as a blank.
    fn may_not_fit(&self, hoist: usize) -> bool {
        (self.hoists.all[hoist].binding)
            .is_some_and(|step| self.hoists.flow.steps[step].is_condition())
    }

    fn substitute_in(&mut self, original: &Expr, copy: &mut Expr, copier: &mut Copier<'_>) {
        let Some(body) = self.hoists.opened(original) else {
            return self.substitute(original.children(), copy.children_mut(), copier);
        };
        let mut inlined = body.clone();
        self.substitute(vec![body], vec![&mut inlined], copier);
        if self.printing == Printing::Hoisted {
            self.has_inlined = true;
            // A function need not use all that it is given.
            let names = Facts::of(original).free.into_iter();
            let own = names
                .filter(|it| self.hoists.flow.is_local(it) && self.hoists.binder_of(it).is_none());
            let (own, inlined) = (own.map(|it| &it.ident), copier.print(&inlined));
            *copy = Expr::Verbatim(quote!(({ #(let _ = #own;)* }, #inlined).1));
            return;
        }
        self.substitute(original.children(), copy.children_mut(), copier);
        let (call, inlined) = (copier.print(copy), copier.print(&inlined));
        let types = proofs::only_for_types(quote!(let _ = #inlined;), self.runtime);
        *copy = Expr::Verbatim(quote!((#types, #call).1));
    }

    /// What has to change about the `let`s around all that has been substituted.
    pub fn lets(&self) -> Lets<'a> {
        let flow = &self.hoists.flow;
        let hoisted = self.hoists.all.iter().filter_map(|it| it.binding);
        let patterns = hoisted.filter_map(|step| flow.steps[step].pattern());
        Lets {
            dropped: patterns
                .flat_map(|it| &it.variables)
                .map(|it| it.id)
                .collect(),
            witnessed: self.witnessed().iter().map(|it| it.id).collect(),
            runtime: self.runtime,
        }
    }

    /// `(shown(value, |it| /* shows the tag its type */)).0`. As an argument, its temporaries live on.
    fn with_tag(&mut self, hoist: usize, value: Expr) -> Expr {
        (self.tagged).extend((!self.tagged.contains(&hoist)).then_some(hoist));
        let ([first, last], name, runtime) = (ends(&value), local("__sgl_value"), self.runtime);
        let agree = proofs::agree(&tag(hoist), quote!(#name), runtime);
        let call = Call {
            callee: Expr::Verbatim(quote!(#runtime::shown)),
            paren: Default::default(),
            args: Arguments::from_iter([value, Expr::Verbatim(quote!(|#name| { #agree }))]),
            inlined: None,
            is_exact: false,
        };
        let group = Group {
            delimiter: Delimiter::Parenthesis,
            span: first,
            inner: Expr::Call(Box::new(call)),
        };
        Expr::Field(Box::new(Field {
            base: Expr::Group(Box::new(group)),
            guard: TokenStream::new(),
            dot: Token![.](last),
            member: Member::Unnamed(Index {
                index: 0,
                span: last,
            }),
        }))
    }

    fn hold(&mut self, hoist: usize, expr: &Expr, copier: &mut Copier<'_>) -> Expr {
        let text = expr.to_token_stream().to_string();
        let is_same =
            |it: &Slot| it.hoist == hoist && it.expr.to_token_stream().to_string() == text;
        let number = self.held.iter().position(is_same).unwrap_or_else(|| {
            self.held.push(Slot {
                hoist,
                expr: expr.clone(),
            });
            self.held.len() - 1
        });
        let place = copier.held(
            source_of(&self.hoists.all[hoist]),
            &slot(number),
            ends(expr),
        );
        let [first, last] = ends(expr);
        Expr::Verbatim(match is_place(expr) {
            true => quote_spanned!(last=> #place.0),
            false => {
                let copy = quote_spanned!(first=> (#place.0,));
                quote_spanned!(last=> #copy.0)
            }
        })
    }

    fn replay(&self, hoist: &Hoist<'a>) -> Replay<'h> {
        let mut replay = Replay::new(&self.hoists.flow, self.runtime).testing(&hoist.guards);
        match hoist.binding {
            Some(step) => replay.take(step),
            None => replay.need(hoist.value),
        }
        replay
    }

    /// The variables whose types the hoists have to be told.
    pub fn witnessed(&self) -> Vec<&'a Variable> {
        let replays = self
            .held
            .iter()
            .map(|it| self.replay(&self.hoists.all[it.hoist]));
        let steps = replays.flat_map(|it| Vec::from_iter(it.steps()));
        steps
            .flat_map(|step| self.hoists.flow.steps[step].inferred_variables())
            .collect()
    }

    /// Statements that work out all that one entity holds.
    pub fn work_out(&self, source: Source, copier: &mut Copier<'_>) -> TokenStream {
        let (runtime, mut code) = (self.runtime, TokenStream::new());
        let of_source = |(_, hoist): &(usize, &Hoist<'_>)| source_of(hoist) == source;
        for (number, hoist) in self.hoists.all.iter().enumerate().filter(of_source) {
            let held = self.held.iter().enumerate();
            let held = Vec::from_iter(held.filter(|(_, it)| it.hoist == number));
            if held.is_empty() {
                continue;
            }
            let stores = held
                .iter()
                .map(|&(at, held)| self.store(at, held, copier))
                .collect();
            let end = hoist.binding.or(hoist.value.at);
            let replay = may_assign(self.replay(hoist).emit(end, stores, copier));
            let slots = Vec::from_iter(held.iter().map(|&(at, _)| slot(at)));
            code.extend(quote! {
                #(let mut #slots = ::core::option::Option::None;)*
                #replay
                #(let #slots = #runtime::or_blank(#slots);)*
            });
        }
        code
    }

    fn store(&self, number: usize, held: &Slot, copier: &mut Copier<'_>) -> TokenStream {
        let (runtime, value, name) = (self.runtime, copier.print(&held.expr), local("__sgl_value"));
        // What is looked up may have no size, and a field may lie in a packed struct.
        let can_borrow = held
            .expr
            .as_index()
            .is_some_and(|it| !matches!(it.table.peel(), Expr::Field(_)));
        let reference = match can_borrow {
            true => quote!(&#value),
            false => quote!(&(#value,).0),
        };
        let agree = (self.tagged.contains(&held.hoist))
            .then(|| proofs::agree(&tag(held.hoist), quote!(#name), runtime));
        let (slot, verdict) = (slot(number), verdict(number));
        quote!(match #reference { #name => {
            #agree
            #slot = ::core::option::Option::Some((&&#runtime::Hoisted(#name)).__sgl_hold(#verdict));
        } })
    }

    /// The first statement of each closure that hoists.
    pub fn enter(&self) -> TokenStream {
        let (runtime, entrance) = (self.runtime, entrance());
        quote!(#runtime::enter_hoisting(#entrance);)
    }

    /// Statements that name the `hoisting` kernel `name`, and one that offers it to the loop.
    pub fn define(
        &self,
        name: &Ident,
        as_written: TokenStream,
        hoisting: TokenStream,
    ) -> [TokenStream; 2] {
        let (runtime, entrance, search) = (self.runtime, entrance(), Locals::new().search);
        let tags = self.tagged.iter().map(|&it| tag(it));
        let verdicts = Vec::from_iter((0..self.held.len()).map(verdict));
        let all = list(&verdicts);
        let is_early = self
            .held
            .iter()
            .any(|it| self.hoists.all[it.hoist].is_early);
        let timing = if is_early {
            quote!(Early)
        } else {
            quote!(Needed)
        };
        let definition = quote! {
            #(let #tags = #runtime::Witness::NEW;)*
            #(let #verdicts = #runtime::Witness::NEW;)*
            let #entrance = #runtime::Witness::NEW;
            let _ = #as_written;
            let #name = #hoisting;
        };
        [
            definition,
            quote!(#search.hoisting_lanes(&#name, #runtime::Hoisting::#timing, #all, #entrance);),
        ]
    }
}

fn source_of(hoist: &Hoist<'_>) -> Source {
    match hoist.side {
        Depends::Element => Source::Element,
        _ => Source::Asker,
    }
}

/// Prints the parts of a body in either way.
pub(super) struct Substituting<'p, 'h, 'a> {
    pub hoister: &'p mut Hoister<'h, 'a>,
    pub copier: &'p mut Copier<'h>,
}

impl Print for Substituting<'_, '_, '_> {
    fn print(&mut self, expr: &Expr) -> TokenStream {
        let mut copy = expr.clone();
        (self.hoister).substitute(vec![expr], vec![&mut copy], self.copier);
        if self.hoister.printing == Printing::Hoisted {
            self.hoister.lets().mend_in(&mut copy);
        }
        self.copier.print(&copy)
    }

    fn drops(&self, pattern: &Pattern) -> bool {
        self.hoister.printing == Printing::Hoisted && self.hoister.lets().drops(pattern)
    }
}
