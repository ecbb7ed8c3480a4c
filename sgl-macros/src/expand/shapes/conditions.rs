//! Turns each shape into calls on the runtime's `Element` and `Probe`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::{Indexing, KeyPair, Operand};
use crate::analyse::{
    Limit, Located, Measure, Metric, Nearest, Pair, ReachForm, Shape, Spelling, Ties,
};
use crate::combinator::Keeps;
use crate::expand::indexed::{Evidence, kind_of};
use crate::names::local;
use crate::tree::ShapeKind;

impl<'a> Indexing<'a> {
    /// A runtime `Distance`, and the tokens that it rests on.
    fn distance(&mut self, measure: &Measure<'a>) -> (TokenStream, Vec<Ident>) {
        let (runtime, slots) = (self.runtime, local("__sgl_slots"));
        let (mut distance, mut tokens) = (quote!(#runtime::Distance::NEW), Vec::new());
        for (pair, spelling) in &measure.parts {
            let (slot, coordinate) = self.slot(pair.element, measure.torus);
            let Operand { token, value } = self.center(pair.asker);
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
            if let Some(torus) = measure.torus {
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

    pub(super) fn shape(&mut self, shape: &'a Shape<'a>) {
        let (runtime, slots) = (self.runtime, local("__sgl_slots"));
        let side_of = |side| {
            let side = Ident::new(&format!("{side:?}"), Span::call_site());
            quote!(#runtime::Side::#side)
        };
        let tokens = match shape {
            Shape::NotSelf => {
                let (rows, asker) = (&self.locals.rows, &self.script.asker);
                return self.on_probe(quote!(other_than(#rows.row_of(&#asker))));
            }
            Shape::NotArgument(view) if self.excluded.is_none() => {
                let row = local("__sgl_excluded");
                self.excluded = Some(view);
                self.on_probe(quote!(other_than(#row)));
                Some(Vec::new())
            }
            Shape::NotArgument(_) => None,
            Shape::Key(pair) => self.key(pair, "key"),
            Shape::Label(pair) => self.key(pair, "label"),
            Shape::Bound(pair, _) | Shape::Within(pair) => {
                let ((slot, coordinate), Operand { token, value }) =
                    (self.slot(pair.element, None), self.of_asker(pair.asker));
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
        match (tokens, kind_of(shape)) {
            (Some(operands), kind @ Some(_)) => self.evidence.push(Evidence { kind, operands }),
            _ => self.on_probe(quote!(unsure())),
        }
    }

    /// A runtime `Limit`. `tokens` starts with the distance's.
    fn limit(
        &mut self,
        limit: &Limit<'a>,
        measure: &Measure<'a>,
        tokens: &mut Vec<Ident>,
    ) -> TokenStream {
        let (runtime, first_term) = (self.runtime, tokens.len());
        let mut sum = quote!(#runtime::Limit::NEW);
        for &term in &limit.terms {
            let Operand { token, value } = self.of_asker(term);
            sum.extend(quote!(.plus(#value)));
            tokens.push(token);
        }
        if let Some((reach, form)) = limit.reach {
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

    fn key(&mut self, pair: &'a Pair<'a>, field: &str) -> Option<Vec<Ident>> {
        let operands: Vec<Located<'a>> = self
            .keys
            .iter()
            .map(|key| key.pair)
            .chain([pair])
            .flat_map(|pair| [pair.element, pair.asker])
            .collect();
        // Comparing replays two sides one inside the other.
        if (field == "label" && self.keys.iter().any(|key| key.field == field))
            || self.analysis.flow.shadows_inputs(&operands)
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
            .zip([pair.element, pair.asker])
            .zip([&mut self.element, &mut self.probe])
        {
            let (token, value) = (token.clone(), value.clone());
            side.add(
                located,
                move |expr| quote!(let #value = #token.hash(&(#expr));),
            );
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
        let status = quote!((&&#runtime::Pair(#element, #asker)).__sgl_keys());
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

    /// Returns a closure that turns the loop's key into a number.
    pub(super) fn nearest(&mut self, nearest: &Nearest<'a>) -> TokenStream {
        let (runtime, mut operands) = (self.runtime, Vec::new());
        if let Some(measure) = &nearest.measure {
            let ((distance, tokens), scale) = (self.distance(measure), scale_of(measure));
            self.on_probe(quote!(nearest(#distance, #runtime::Scale::#scale)));
            operands = tokens;
        }
        self.evidence.push(Evidence {
            kind: Some(ShapeKind::Nearest),
            operands,
        });
        let Operand { token, value } = self.measured_token();
        if let Some(formula) = &mut self.formula {
            formula.key_operand = Some(token.clone());
        }
        let key = match nearest.ties {
            Ties::ById => quote!(#value),
            Ties::ByFurtherParts => quote!(#runtime::first_part(#value)),
        };
        let negation = (nearest.keeps == Keeps::Greatest).then(|| quote!(.negated()));
        quote!(|#value| #token.measure(#key) #negation .or_infinity())
    }
}

fn scale_of(measure: &Measure<'_>) -> TokenStream {
    if measure.metric == Metric::Square {
        quote!(Squared)
    } else {
        quote!(Linear)
    }
}
