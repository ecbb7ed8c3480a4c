//! Emits the closures that describe a loop to an index: the element's side of its conditions, the
//! asker's side, and what is needed to compare keys, to precombine and to search outward.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::body::{Lowering, accumulator_send};
use super::indexed::{Evidence, Requirement, Wanted};
use super::loops::Locals;
use super::replay::Replay;
use crate::analyse::{
    Analysis, Contribution, Limit, Located, Measure, Metric, Pair, ReachForm, Shape, Spelling,
};
use crate::names::{Runtime, list, list_item, local};
use crate::syntax::Loop;
use crate::walk::bound_by;

/// An expression that is read through a runtime `Operand`.
#[derive(Clone)]
struct Operand {
    token: Ident,
    /// The local that holds what was read.
    value: Ident,
}

/// One of the element's coordinates.
struct Slot {
    operand: Operand,
    fingerprint: (u64, Option<u64>),
}

struct KeyPair<'a> {
    pair: &'a Pair,
    element: Ident,
    asker: Ident,
    /// `key` or `label`.
    field: Ident,
}

struct Emitter<'a> {
    analysis: &'a Analysis<'a>,
    runtime: &'a Runtime,
    locals: &'a Locals,
    asker: &'a Ident,
    tokens: Vec<Ident>,
    slots: Vec<Slot>,
    /// The asker's points, by fingerprint.
    centers: Vec<(u64, Operand)>,
    keys: Vec<KeyPair<'a>>,
    has_reach: bool,
    element: Replay<'a>,
    probe: Replay<'a>,
    /// Method calls on the finished `Element`, and statements on the `Probe`.
    element_calls: TokenStream,
    probe_calls: TokenStream,
    /// What runs once the closures have given the operands their types.
    ties: TokenStream,
    confirmations: TokenStream,
    evidence: Vec<Evidence>,
}

fn measures<'a>(analysis: &'a Analysis<'_>) -> impl Iterator<Item = &'a Measure> {
    let balls = analysis.shapes.iter().filter_map(|shape| match shape {
        Shape::Near { measure, .. } => Some(measure),
        _ => None,
    });
    analysis
        .nearest
        .iter()
        .map(|nearest| &nearest.measure)
        .chain(balls)
}

pub(super) fn has_own_torus(analysis: &Analysis<'_>) -> bool {
    measures(analysis)
        .filter_map(|measure| measure.torus.as_ref())
        .any(|torus| analysis.flow.depends(&torus.expr, torus.at).asker)
}

pub(super) fn emit(
    analysis: &Analysis<'_>,
    parts: &Loop<'_>,
    requirements: &[Requirement],
    locals: &Locals,
    lowering: &Lowering<'_>,
) -> TokenStream {
    let runtime = lowering.runtime;
    if let Some(obstacle) = analysis.obstacle() {
        return requirements
            .iter()
            .map(|requirement| requirement.refuse(obstacle))
            .collect();
    }
    let mut emitter = Emitter {
        analysis,
        runtime,
        locals,
        asker: lowering.asker,
        tokens: Vec::new(),
        slots: Vec::new(),
        centers: Vec::new(),
        keys: Vec::new(),
        has_reach: false,
        element: Replay::testing(&analysis.flow, &analysis.filters),
        probe: Replay::testing(&analysis.flow, &analysis.gates),
        element_calls: TokenStream::new(),
        probe_calls: TokenStream::new(),
        ties: TokenStream::new(),
        confirmations: TokenStream::new(),
        evidence: Evidence::without_types(analysis),
    };
    // The first to come get the three axes, the one ball and the one reach.
    let nearest = emitter.nearest();
    let mut shapes: Vec<&Shape> = analysis.shapes.iter().collect();
    shapes.sort_by_key(|shape| match shape {
        Shape::Near {
            limit: Limit { reach: Some(_), .. },
            ..
        } => 0,
        Shape::Near { measure, .. } if measure.metric != Metric::Largest => 1,
        _ => 2,
    });
    shapes.into_iter().for_each(|shape| emitter.shape(shape));

    let closures = [
        emitter.sides(parts),
        emitter.key_comparisons(parts),
        emitter.contributions(parts),
        nearest,
    ];
    let checks = requirements
        .iter()
        .map(|requirement| requirement.check(&emitter.evidence, runtime));
    let Emitter {
        tokens,
        ties,
        confirmations,
        ..
    } = &emitter;
    quote! {
        #(let #tokens = #runtime::Operand::NEW;)*
        #(#closures)*
        #ties
        #confirmations
        #(#checks)*
    }
}

impl<'a> Emitter<'a> {
    fn token(&mut self) -> Operand {
        let number = self.tokens.len();
        let [token, value] =
            ["operand", "value"].map(|name| local(&format!("__sgl_{name}{number}")));
        self.tokens.push(token.clone());
        Operand { token, value }
    }

    fn measured_token(&mut self) -> Operand {
        let operand = self.token();
        let token = &operand.token;
        self.confirmations
            .extend(quote!(#token.confirm((&&#token).__sgl_measurable());));
        operand
    }

    fn measure(&mut self, located: &Located, side: fn(&mut Self) -> &mut Replay<'a>) -> Operand {
        let operand = self.measured_token();
        let (Operand { token, value }, expr) = (&operand, &located.expr);
        side(self).add(located, quote!(let #value = #token.measure(&(#expr));));
        operand
    }

    fn of_asker(&mut self, located: &Located) -> Operand {
        self.measure(located, |this| &mut this.probe)
    }

    /// A distance in a `let` may serve several shapes. Like the body, the probe works it out once,
    /// since that may move a value.
    fn center(&mut self, located: &Located) -> Operand {
        let fingerprint = self.analysis.flow.fingerprint(located);
        if let Some((_, known)) = self.centers.iter().find(|(known, _)| *known == fingerprint) {
            return known.clone();
        }
        let operand = self.of_asker(located);
        self.centers.push((fingerprint, operand.clone()));
        operand
    }

    fn tie(&mut self, method: &str, a: &Ident, b: &Ident) {
        let (runtime, method) = (self.runtime, format_ident!("__sgl_{method}"));
        self.ties
            .extend(quote!((&&#runtime::Tie(#a, #b)).#method();));
    }

    /// The slot's number and token.
    fn slot(&mut self, coordinate: &Located, torus: Option<&Located>) -> (usize, Ident) {
        let flow = &self.analysis.flow;
        let fingerprint = (
            flow.fingerprint(coordinate),
            torus.map(|torus| flow.fingerprint(torus)),
        );
        let slot = self
            .slots
            .iter()
            .position(|slot| slot.fingerprint == fingerprint)
            .unwrap_or_else(|| {
                let operand = self.measure(coordinate, |this| &mut this.element);
                self.slots.push(Slot {
                    operand,
                    fingerprint,
                });
                self.slots.len() - 1
            });
        (slot, self.slots[slot].operand.token.clone())
    }

    /// A runtime `Distance`, and the tokens that it rests on.
    fn distance(&mut self, measure: &Measure) -> (TokenStream, Vec<Ident>) {
        let (runtime, slots) = (self.runtime, local("__sgl_slots"));
        let (mut distance, mut tokens) = (quote!(#runtime::Distance::NEW), Vec::new());
        for (pair, spelling) in &measure.parts {
            let (slot, coordinate) = self.slot(&pair.element, measure.torus.as_ref());
            let Operand { token, value } = self.center(&pair.asker);
            self.tie("same", &coordinate, &token);
            tokens.extend([coordinate, token]);
            let spelling = match spelling {
                Spelling::Scalars => quote!(Scalars),
                Spelling::Integers => quote!(Integers),
                Spelling::Vectors => quote!(Vectors),
                Spelling::FloatVectors => quote!(FloatVectors),
                Spelling::Component(part) => quote!(Component(#part)),
            };
            distance.extend(quote!(.along(#slots, #slot, #value, #runtime::Spelling::#spelling)));
            if let Some(torus) = &measure.torus {
                let Operand { token, value } = self.of_asker(torus);
                tokens.push(token);
                distance.extend(quote!(.wrapping(#slots, #slot, #value)));
            }
        }
        (distance, tokens)
    }

    fn on_probe(&mut self, call: TokenStream) {
        let probe = local("__sgl_probe");
        self.probe_calls.extend(quote!(#probe.#call;));
    }

    fn shape(&mut self, shape: &'a Shape) {
        let (runtime, slots) = (self.runtime, local("__sgl_slots"));
        let side_of = |side| {
            let side = Ident::new(&format!("{side:?}"), Span::call_site());
            quote!(#runtime::Side::#side)
        };
        let tokens = match shape {
            Shape::NotSelf => {
                let (rows, asker) = (&self.locals.rows, self.asker);
                return self.on_probe(quote!(other_than(#rows.row_of(&#asker))));
            }
            Shape::Key(pair) => self.key(pair, "key"),
            Shape::Label(pair) => self.key(pair, "label"),
            Shape::Bound(pair, _) | Shape::Within(pair) => {
                let ((slot, coordinate), Operand { token, value }) =
                    (self.slot(&pair.element, None), self.of_asker(&pair.asker));
                self.tie("scalar", &token, &coordinate);
                self.tie("same", &token, &coordinate);
                self.on_probe(match shape {
                    Shape::Bound(_, side) => {
                        let side = side_of(side);
                        quote!(compare(#slots, #slot, #side, #value))
                    }
                    _ => quote!(within(#slots, #slot, #value)),
                });
                Some(vec![coordinate, token])
            }
            Shape::Near {
                limit: Limit { reach: Some(_), .. },
                ..
            } if self.has_reach => None,
            Shape::Near {
                measure,
                side,
                limit,
            } => {
                let (distance, mut tokens) = self.distance(measure);
                let sum = self.limit(limit, measure, &mut tokens);
                let scale = match &limit.reach {
                    Some((_, ReachForm::InSquare)) => quote!(BothSquared),
                    _ => scale_of(measure),
                };
                let side = side_of(side);
                self.on_probe(match measure.metric {
                    Metric::Largest => quote!(cube(#distance, #side, #sum)),
                    Metric::Length | Metric::Square => {
                        quote!(ball(#distance, #runtime::Scale::#scale, #sum))
                    }
                });
                Some(tokens)
            }
        };
        match (tokens, Wanted::of(shape)) {
            (Some(tokens), Some(wanted)) => self.evidence.push(Evidence { wanted, tokens }),
            _ => self.on_probe(quote!(unsure())),
        }
    }

    /// A runtime `Limit`. `tokens` starts with the distance's.
    fn limit(&mut self, limit: &Limit, measure: &Measure, tokens: &mut Vec<Ident>) -> TokenStream {
        let (runtime, first_term) = (self.runtime, tokens.len());
        let mut sum = quote!(#runtime::Limit::NEW);
        for term in &limit.terms {
            let Operand { token, value } = self.of_asker(term);
            sum.extend(quote!(.plus(#value)));
            tokens.push(token);
        }
        if let Some((reach, form)) = &limit.reach {
            let Operand { token, value } = self.measure(reach, |this| &mut this.element);
            self.has_reach = true;
            self.element_calls.extend(match form {
                ReachForm::Plain => quote!(.reach(#value)),
                ReachForm::Square => quote!(.squared_reach(#value)),
                ReachForm::InSquare => quote!(.reach_to_square(#value)),
            });
            sum.extend(quote!(.plus_reach(#token.kind())));
            tokens.push(token);
        }
        // `abs_diff` is the one distance whose type is not its operands'.
        let tie = match measure.parts[0].1 {
            Spelling::Integers => "unsigned",
            _ => "scalar",
        };
        for term in &tokens[first_term..] {
            self.tie(tie, &tokens[0], term);
        }
        sum
    }

    fn key(&mut self, pair: &'a Pair, field: &str) -> Option<Vec<Ident>> {
        let operands: Vec<&Located> = self
            .keys
            .iter()
            .map(|key| key.pair)
            .chain([pair])
            .flat_map(|pair| [&pair.element, &pair.asker])
            .collect();
        // Comparing replays two sides one inside the other.
        if (field == "label" && self.keys.iter().any(|key| key.field == field))
            || self.analysis.flow.shadows_outer_names(&operands)
        {
            return None;
        }
        let (runtime, field, operands) = (
            self.runtime,
            format_ident!("{field}"),
            [self.token(), self.token()],
        );
        for ((Operand { token, value }, located), side) in operands
            .iter()
            .zip([&pair.element, &pair.asker])
            .zip([&mut self.element, &mut self.probe])
        {
            let expr = &located.expr;
            side.add(located, quote!(let #value = #token.hash(&(#expr));));
        }
        let [
            Operand {
                token: element,
                value: element_hash,
            },
            Operand {
                token: asker,
                value: asker_hash,
            },
        ] = operands;
        self.element_calls.extend(quote!(.#field(#element_hash)));
        self.on_probe(quote!(#field(#asker_hash)));
        self.tie("same", &element, &asker);
        let status = quote!((&&#runtime::Tie(#element, #asker)).__sgl_keys());
        self.confirmations
            .extend(quote!(#element.confirm(#status); #asker.confirm(#status);));
        self.keys.push(KeyPair {
            pair,
            element: element.clone(),
            asker,
            field,
        });
        Some(vec![element])
    }

    fn nearest(&mut self) -> TokenStream {
        let Some(nearest) = &self.analysis.nearest else {
            return TokenStream::new();
        };
        let (
            runtime,
            Locals {
                empty,
                totals,
                search,
                ..
            },
        ) = (self.runtime, self.locals);
        let ((distance, tokens), scale) =
            (self.distance(&nearest.measure), scale_of(&nearest.measure));
        self.on_probe(quote!(nearest(#distance, #runtime::Scale::#scale)));
        self.evidence.push(Evidence {
            wanted: Wanted::Nearest,
            tokens,
        });
        let (Operand { token, value }, item) = (
            self.measured_token(),
            list_item(nearest.accumulator, Span::call_site()),
        );
        let closure = local("__sgl_searching");
        quote! {
            let #closure = #runtime::searching(&#empty, |#totals| #totals #item.searching(|#value| #token.measure(#value).or_infinity()));
            #search.nearest(&#closure);
        }
    }

    /// Binds the loop's pattern to the element in `row`.
    fn enter(&self, parts: &Loop<'_>, row: &Ident) -> TokenStream {
        let (rows, pattern) = (&self.locals.rows, &*parts.pattern);
        let names = bound_by(pattern).into_iter().map(|bound| bound.ident);
        quote!(let #pattern = #rows.at(#row); #(let _ = &#names;)*)
    }

    fn sides(&self, parts: &Loop<'_>) -> TokenStream {
        let Self {
            runtime,
            element_calls,
            probe_calls,
            locals: Locals { row, search, .. },
            ..
        } = self;
        let [element, probe, slots] = ["__sgl_element", "__sgl_probe", "__sgl_slots"].map(local);
        let (tokens, values) = (
            self.slots.iter().map(|slot| &slot.operand.token),
            self.slots.iter().map(|slot| &slot.operand.value),
        );
        let (enter, path, option) = (
            self.enter(parts, row),
            self.analysis.path,
            quote!(::core::option::Option),
        );
        let describe = self.element.emit(
            path,
            quote!(return #option::Some(#runtime::Element::new([#(#values),*]) #element_calls);),
        );
        let ask = self.probe.emit(
            path,
            quote! {
                let #slots: &[#runtime::Kind] = &[#(#tokens.kind()),*];
                let mut #probe = #runtime::Probe::NEW;
                #probe_calls
                return #option::Some(#probe);
            },
        );
        // Under an `if`, so that the compiler never calls the `None` unreachable.
        quote! {
            let #element = |#row| { #enter if true { #describe } #option::None };
            let #probe = #runtime::probe(#[inline(always)] || { if true { #ask } #option::None });
            #search.shapes(&#element, &#probe);
        }
    }

    fn key_comparisons(&self, parts: &Loop<'_>) -> TokenStream {
        if self.keys.is_empty() {
            return TokenStream::new();
        }
        let (flow, path, runtime, search) = (
            &self.analysis.flow,
            self.analysis.path,
            self.runtime,
            &self.locals.search,
        );
        let [first, second, result, between, with_asker] =
            ["first", "second", "match", "between", "with_asker"]
                .map(|name| local(&format!("__sgl_{name}")));
        // Holds one side's keys, then replays the element in `second` and compares with its keys.
        let compare = |held_side: for<'k> fn(&'k KeyPair<'a>) -> (&'k Located, &'k Ident)| {
            let (mut holding, mut comparing) = (Replay::new(flow), Replay::new(flow));
            for (number, key) in self.keys.iter().enumerate() {
                let (
                    KeyPair {
                        pair,
                        element,
                        field,
                        ..
                    },
                    (located, token),
                ) = (key, held_side(key));
                let (held, held_expr, expr) = (
                    local(&format!("__sgl_held{number}")),
                    located.expr.clone(),
                    &pair.element.expr,
                );
                comparing.add(
                    &pair.element,
                    quote!(#result.#field &= #element.equals(&(#expr), #token, #held);),
                );
                holding.around(
                    located,
                    move |rest| quote!(match &(#held_expr) { #held => { #rest } }),
                );
            }
            let (enter, comparing) = (
                self.enter(parts, &second),
                comparing.emit(path, TokenStream::new()),
            );
            let both = holding.emit(path, quote!(#enter #comparing));
            quote!(let mut #result = #runtime::KeyMatch { key: true, label: true }; { #both } #result)
        };
        let (elements, asker) = (
            compare(|key| (&key.pair.element, &key.element)),
            compare(|key| (&key.pair.asker, &key.asker)),
        );
        let enter = self.enter(parts, &first);
        quote! {
            let #between = |#first, #second| { #enter #elements };
            let #with_asker = |#second| { #asker };
            #search.keys(&#between, &#with_asker);
        }
    }

    fn contributions(&self, parts: &Loop<'_>) -> TokenStream {
        let Some(contributions) = &self.analysis.contributions else {
            return TokenStream::new();
        };
        let (
            runtime,
            Locals {
                empty,
                totals,
                row,
                search,
                ..
            },
        ) = (self.runtime, self.locals);
        let sends = contributions.iter().map(
            |Contribution {
                 send,
                 at,
                 conditions,
             }| {
                let mut replay = Replay::testing(&self.analysis.flow, conditions);
                send.clone().operands().for_each(|operand| {
                    replay.add(
                        &Located {
                            expr: operand.clone(),
                            at: *at,
                        },
                        TokenStream::new(),
                    )
                });
                let send = accumulator_send(send, runtime);
                replay.emit(*at, quote!(#send;))
            },
        );
        let names: Vec<_> = parts
            .accumulators
            .iter()
            .map(|accumulator| &accumulator.name)
            .collect();
        let (enter, pattern, closure) = (
            self.enter(parts, row),
            list(&names),
            local("__sgl_contribute"),
        );
        quote! {
            let #closure = #runtime::contribution(&#empty, |#row, #totals| {
                let #pattern = #totals;
                #(let _ = &#names;)*
                #enter
                #({ #sends })*
            });
            #search.contributions(&#closure);
        }
    }
}

fn scale_of(measure: &Measure) -> TokenStream {
    if measure.metric == Metric::Square {
        quote!(Squared)
    } else {
        quote!(Linear)
    }
}
