//! Wraps the replayed parts of a loop's body in the closures that the runtime takes.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Indexing, KeyPair, NearestKey};
use crate::analyse::field_sets::{FieldSet, read_by};
use crate::analyse::{Contribution, Depends, Fact, Located, Role, Ties};
use crate::expand::loops::{Locals, accumulator_names};
use crate::expand::proofs::{self, Captures};
use crate::expand::replay::{AsWritten, Print, Replay, may_assign};
use crate::expand::sends;
use crate::names::{self, inline, local};
use crate::tree::{Name, Variable};

/// Which side of a key is held while it is compared with the element in `Locals::other`.
#[derive(Clone, Copy)]
enum Held {
    Asker,
    Element,
}

pub struct Closures {
    /// Defines the closures, and hands them to the runtime's `Loop`.
    pub code: TokenStream,
    /// Whether they may be used, if that is in doubt.
    pub proof: Option<TokenStream>,
}

/// A closure that runs for elements, on any thread and with no asker in mind.
struct ElementClosure {
    name: Ident,
    /// Makes the closure, given the statements that it starts with.
    define: Box<dyn Fn(TokenStream) -> TokenStream>,
    /// A closure of the same kind that does nothing.
    stub: TokenStream,
}

impl<'a> Indexing<'a> {
    fn replay(&self) -> Replay<'a> {
        Replay::new(&self.analysis.flow, self.runtime)
    }

    fn contribution_replays(&self) -> impl Iterator<Item = (&'a Contribution<'a>, Replay<'a>)> {
        self.analysis
            .contributions
            .iter()
            .flatten()
            .map(|contribution| {
                let mut replay = self.replay().testing(&contribution.conditions);
                for expr in contribution.send.operands() {
                    let at = contribution.at;
                    replay.add(Located { expr, at }, |_| TokenStream::new());
                }
                (contribution, replay)
            })
    }

    /// The variables whose types the replays have to be told.
    pub fn witnessed(&self) -> Vec<&'a Variable> {
        let mut all: Vec<_> = self
            .element
            .witnessed()
            .chain(self.probe.witnessed())
            .collect();
        (self.contribution_replays()).for_each(|(_, replay)| all.extend(replay.witnessed()));
        all.extend(self.formula.iter().flat_map(|it| it.witnessed()));
        all.sort_by_key(|variable| variable.id);
        all.dedup_by_key(|variable| variable.id);
        all
    }

    /// The variables from outside the loop that the element's closures read.
    fn element_inputs(&self) -> Vec<&'a Name> {
        let mut computed: Vec<_> = self.element.expressions().collect();
        (self.contribution_replays()).for_each(|(_, replay)| computed.extend(replay.expressions()));
        computed.extend(
            self.formula
                .iter()
                .flat_map(|it| it.expressions(Depends::Element)),
        );
        let (flow, inputs) = (&self.analysis.flow, self.analysis.flow.inputs(&computed));
        let is_outer = |name: &&Name| name.variable().is_some_and(|it| !flow.source.declares(it));
        proofs::distinct(inputs.into_iter().filter(is_outer))
    }

    /// What the element's closures should capture, if a macro may have them capture more.
    fn expected_captures(&self, inputs: &[&Name]) -> Option<Captures> {
        let is_in_doubt = self
            .facts
            .has_any(&[Fact::PatternMacros, Fact::StandardMacros])
            || self.facts.free.iter().any(|name| name.follows_macro);
        let ours = [self.locals.rows.clone(), local(names::WORLD)];
        let all = (inputs.iter().map(|name| name.ident.clone()))
            .chain(ours)
            .chain(self.tokens.iter().cloned())
            .chain(self.formula.iter().flat_map(|it| it.tags()))
            .chain(self.witnessed().into_iter().map(proofs::witness));
        is_in_doubt.then(|| Captures(all.collect()))
    }

    pub fn emit(&self) -> Closures {
        let (runtime, tokens, inputs) = (self.runtime, &self.tokens, self.element_inputs());
        let captures = self.expected_captures(&inputs);
        let is_local = |name: &&Name| self.script.roles.get(name) == Some(Role::Constant);
        let locals: Vec<_> = inputs.iter().copied().filter(is_local).collect();
        let verdict = (!locals.is_empty()).then(|| proofs::shareability(&locals, runtime));

        let mut code = quote!(#(let #tokens = #runtime::Operand::NEW;)*);
        code.extend(self.hand_over_search());
        if let Some(formula) = &self.formula {
            let row = &self.locals.row;
            let enter = self.locals.enter(self.analysis.flow.source, row);
            code.extend(formula.types(quote!(let #row = 0; #enter), &mut |it| quote!(#it)));
        }
        let mut proofs = Vec::from_iter(verdict.iter().map(|verdict| quote!(#verdict.holds())));
        let closures = [
            Some(self.element_closure()),
            self.between_elements(),
            self.contribute(),
            self.element_inputs_closure(),
        ];
        for ElementClosure { name, define, stub } in closures.into_iter().flatten() {
            let closure = define(captures.as_ref().map(Captures::pin).unwrap_or_default());
            code.extend(quote!(let #name = #closure;));
            if let Some(captures) = &captures {
                let (proof, holds) = (
                    captures.are_all_of(&name),
                    local(&format!("{name}_is_proven")),
                );
                code.extend(quote!(let #holds = #proof;));
                proofs.push(quote!(#holds));
            }
            code.extend(
                verdict
                    .iter()
                    .map(|verdict| quote!(let #name = #verdict.pick(#name, #stub);)),
            );
        }
        let (hand_over, ties, confirmations) = (self.hand_over(), &self.ties, &self.confirmations);
        Closures {
            code: quote!(#code #hand_over #ties #confirmations),
            proof: proofs.into_iter().reduce(|a, b| quote!(#a && #b)),
        }
    }

    /// Defines the asker's closures, and gives them and the element's to the runtime.
    fn hand_over(&self) -> TokenStream {
        let (runtime, inline) = (self.runtime, inline());
        let Locals { other, search, .. } = &self.locals;
        let [element, between, contribute, probe, gate, with_asker] = [
            "element",
            "between",
            "contribute",
            "probe",
            "gate",
            "with_asker",
        ]
        .map(|name| local(&format!("__sgl_{name}")));
        let probe_body = self.probe_body(&mut AsWritten);
        let mut code = quote! {
            let #probe = #runtime::probe(#inline || { #probe_body });
            #search.shapes(&#element, &#probe);
        };
        if let Some(formula) = &self.formula {
            let [of_element, of_asker, inputs] =
                ["__sgl_element_inputs", "__sgl_asker_inputs", names::INPUTS].map(local);
            let (terms, body) = (
                formula.for_loop(self.fields_beside_formula()),
                self.asker_inputs(&mut AsWritten),
            );
            code.extend(quote! {
                let #of_asker = |#inputs: &mut #runtime::Inputs<'_>| { #body };
                #search.formula(#terms, &#of_element, &#of_asker);
            });
        }
        if !self.analysis.gates.is_empty() {
            code.extend(quote!(let #gate = || #probe().is_some(); #search.gate(&#gate);));
        }
        if let Some(body) = self.comparison_with_asker(&mut AsWritten) {
            code.extend(quote!(let #with_asker = |#other| { #body }; #search.keys(&#between, &#with_asker);));
        }
        if self.analysis.contributions.is_some() {
            code.extend(quote!(#search.contributions(&#contribute);));
        }
        code
    }

    /// Tells the runtime how to read what a search has found. That gives its key's operand a type.
    fn hand_over_search(&self) -> Option<TokenStream> {
        let (runtime, state) = (self.runtime, local("__sgl_state"));
        let Locals {
            empty,
            totals,
            search,
            ..
        } = &self.locals;
        let NearestKey {
            item,
            measure,
            ties,
        } = self.nearest.as_ref()?;
        let ties = (*ties == Ties::ByFurtherParts).then(|| quote!(.with_tie_breaks()));
        Some(quote! {
            let #state = #runtime::nearest_state(&#empty, |#totals| #totals #item.nearest_state(#measure) #ties);
            #search.nearest(&#state);
        })
    }

    /// What else decides the points of a formula: the filters, and with keys all that the shapes read.
    fn fields_beside_formula(&self) -> FieldSet {
        if !self.keys.is_empty() {
            return self.inputs();
        }
        let flow = &self.analysis.flow;
        let filters = self
            .analysis
            .filters
            .iter()
            .map(|&step| flow.steps[step].value());
        read_by(flow, filters.collect::<Option<_>>()?)
    }

    /// The body of a closure that gives the key that a lane's nearest search has to beat.
    pub fn threshold(&self) -> Option<TokenStream> {
        let (runtime, totals) = (self.runtime, &self.locals.totals);
        let NearestKey { item, measure, .. } = self.nearest.as_ref()?;
        Some(quote!(#runtime::threshold(#totals #item, #measure)))
    }

    /// The body of a closure that gives the asker's `Probe`.
    pub fn probe_body(&self, printer: &mut dyn Print) -> TokenStream {
        let (runtime, calls, option) = (
            self.runtime,
            &self.probe_calls,
            quote!(::core::option::Option),
        );
        let [probe, slots] = ["__sgl_probe", "__sgl_slots"].map(local);
        let tokens = self.slots.iter().map(|slot| &slot.operand.token);
        let last = quote! {
            let #slots: &[#runtime::Kind] = &[#(#tokens.kind()),*];
            let mut #probe = #runtime::Probe::NEW;
            #calls
            return #option::Some(#probe);
        };
        let ask = self.probe.emit(self.analysis.path, last, printer);
        let (name, row) = (
            local("__sgl_excluded"),
            self.excluded.map(|it| printer.row_of(it)).into_iter(),
        );
        // Under an `if`, so that the compiler never calls the `None` unreachable.
        quote!(#(let #name = #row;)* if true { #ask } #option::None)
    }

    /// Puts one side's inputs of the formula if `conditions` hold, and gives whether they do.
    fn put_inputs(
        &self,
        side: Depends,
        conditions: &[usize],
        printer: &mut dyn Print,
    ) -> Option<TokenStream> {
        let (puts, passes) = (
            self.formula.as_ref()?.puts(side, printer),
            local("__sgl_passes"),
        );
        let test = self.replay().testing(conditions).emit(
            self.analysis.path,
            quote!(#passes = true;),
            printer,
        );
        let test = may_assign(test);
        Some(quote!(let mut #passes = false; #test if #passes { #puts } #passes))
    }

    /// The body of a closure that puts the asker's inputs of the formula.
    pub fn asker_inputs(&self, printer: &mut dyn Print) -> Option<TokenStream> {
        let body = self.put_inputs(Depends::Asker, &self.analysis.gates, printer)?;
        Some(quote!(let _ = { #body };))
    }

    fn element_inputs_closure(&self) -> Option<ElementClosure> {
        let body = self.put_inputs(Depends::Element, &self.analysis.filters, &mut AsWritten)?;
        let (runtime, row, inputs) = (
            self.runtime.clone(),
            self.locals.row.clone(),
            local(names::INPUTS),
        );
        let enter = self.locals.enter(self.analysis.flow.source, &row);
        Some(ElementClosure {
            name: local("__sgl_element_inputs"),
            stub: quote!(#runtime::element_inputs(|_, _| false)),
            define: Box::new(
                move |start| quote!(#runtime::element_inputs(|#row, #inputs| { #start #enter #body })),
            ),
        })
    }

    fn element_closure(&self) -> ElementClosure {
        let (runtime, calls, option) = (
            self.runtime.clone(),
            &self.element_calls,
            quote!(::core::option::Option),
        );
        let values = self.slots.iter().map(|slot| &slot.operand.value);
        let last = quote!(return #option::Some(#runtime::Element::new([#(#values),*]) #calls););
        let describe = self.element.emit(self.analysis.path, last, &mut AsWritten);
        let (row, inline) = (self.locals.row.clone(), inline());
        let enter = self.locals.enter(self.analysis.flow.source, &row);
        ElementClosure {
            name: local("__sgl_element"),
            stub: quote!(#runtime::element(|_| #option::None)),
            define: Box::new(
                move |start| quote!(#runtime::element(#inline |#row| { #start #enter if true { #describe } #option::None })),
            ),
        }
    }

    /// The body of a closure that holds one side's keys, and compares the other element's with them.
    fn comparison(&self, side: Held, printer: &mut dyn Print) -> Option<TokenStream> {
        let (path, runtime, result) = (self.analysis.path, self.runtime, local("__sgl_match"));
        let (mut holding, mut comparing) = (self.replay(), self.replay());
        for (number, key) in self.keys.iter().enumerate() {
            let KeyPair {
                pair,
                element,
                field,
                ..
            } = key;
            let (located, token) = match side {
                Held::Asker => (pair.asker, &key.asker),
                Held::Element => (pair.element, element),
            };
            let held = local(&format!("__sgl_held{number}"));
            let (compare, rest) = (
                quote!(#result.#field &= #element.equals),
                quote!(#token, #held),
            );
            comparing.add(pair.element, move |expr| quote!(#compare(&(#expr), #rest);));
            holding.around(
                located,
                move |expr, rest| quote!(match &(#expr) { #held => { #rest } }),
            );
        }
        let enter = self
            .locals
            .enter(self.analysis.flow.source, &self.locals.other);
        let comparing = comparing.emit(path, TokenStream::new(), printer);
        let both = holding.emit(path, quote!(#enter #comparing), printer);
        (!self.keys.is_empty())
            .then(|| quote!(let mut #result = #runtime::KeyMatch { key: true, label: true }; { #both } #result))
    }

    /// `None` without keys.
    pub fn comparison_with_asker(&self, printer: &mut dyn Print) -> Option<TokenStream> {
        self.comparison(Held::Asker, printer)
    }

    fn between_elements(&self) -> Option<ElementClosure> {
        let body = self.comparison(Held::Element, &mut AsWritten)?;
        let (row, other) = (self.locals.row.clone(), self.locals.other.clone());
        let (enter, runtime) = (
            self.locals.enter(self.analysis.flow.source, &row),
            self.runtime,
        );
        let u32 = quote!(::core::primitive::u32);
        Some(ElementClosure {
            name: local("__sgl_between"),
            stub: quote!(|_: #u32, _: #u32| #runtime::KeyMatch { key: false, label: false }),
            define: Box::new(move |start| quote!(|#row, #other| { #start #enter #body })),
        })
    }

    fn contribute(&self) -> Option<ElementClosure> {
        self.analysis.contributions.as_ref()?;
        let (runtime, source) = (self.runtime.clone(), self.analysis.flow.source);
        let Locals {
            empty, totals, row, ..
        } = Locals::new();
        let sends = self.contribution_replays().map(|(contribution, replay)| {
            let send = sends::emit(contribution.send, &runtime);
            replay.emit(contribution.at, quote!(#send;), &mut AsWritten)
        });
        let names = source.accumulators.iter().map(|it| &it.name);
        let (enter, pattern) = (self.locals.enter(source, &row), accumulator_names(source));
        let body = quote!(let #pattern = #totals; #(let _ = &#names;)* #enter #({ #sends })*);
        Some(ElementClosure {
            name: local("__sgl_contribute"),
            stub: quote!(#runtime::contribution(&#empty, |_, _| {})),
            define: Box::new(
                move |start| quote!(#runtime::contribution(&#empty, |#row, #totals| { #start #body })),
            ),
        })
    }
}
