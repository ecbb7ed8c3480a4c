//! Prints what a kernel runs for a pair, and what it copies of the two entities for that.

use proc_macro2::TokenStream;
use quote::quote;

use super::copier::{Copier, Fields};
use super::copies::Source;
use super::hoists::{Hoister, Printing, Substituting};
use super::lets::Lets;
use super::purpose::{Purpose, Receiver};
use super::{joins, keys};
use crate::analyse::Flow;
use crate::expand::loops::{Locals, accumulator_names};
use crate::expand::replay::Replay;
use crate::expand::shapes::KeyTest;
use crate::names::Runtime;
use crate::tree::Variable;

/// The bodies of three closures.
pub(super) struct Body {
    pub of_asker: TokenStream,
    pub of_element: TokenStream,
    pub statements: TokenStream,
    /// Whether the statements can skip their comparisons of keys.
    pub has_keys: bool,
}

pub(super) struct Printer<'p, 'a> {
    pub purpose: &'p Purpose<'a>,
    pub flow: &'a Flow<'a>,
    pub key_tests: Vec<KeyTest<'p>>,
    pub runtime: &'a Runtime,
    pub copier: Copier<'p>,
    pub hoister: Hoister<'p, 'a>,
    /// The variables whose types the statements have to be told.
    pub witnessed: Vec<&'a Variable>,
}

impl Printer<'_, '_> {
    pub fn print(&mut self, printing: Printing) -> Body {
        let Self {
            purpose,
            flow,
            key_tests,
            runtime,
            copier,
            hoister,
            witnessed,
        } = self;
        let (source, totals, mut has_keys) = (flow.source, Locals::new().totals, false);
        hoister.printing = printing;
        if printing == Printing::Hoisted {
            copier.dropped = hoister.lets().dropped;
        }
        let statements = copier.closure_body(Fields::Copied, |copier| {
            if let Purpose::Test(checks) = purpose {
                let printer = &mut Substituting { hoister, copier };
                let checks = checks.iter().map(|check| {
                    let replay = Replay::new(flow, runtime).testing(&check.conditions);
                    witnessed.extend(replay.witnessed());
                    replay.emit(check.end(), quote!(#totals.0.send(1);), printer)
                });
                return quote!(#({ #checks })*);
            }
            let mut block = source.body.clone();
            hoister.substitute(source.body.children(), block.children_mut(), copier);
            has_keys = matches!(
                purpose,
                Purpose::Accumulate | Purpose::Send(Receiver::Asker, _)
            ) && keys::make_skippable(&source.body, &mut block, key_tests);
            let mut lets = match printing {
                Printing::Hoisted => Some(hoister.lets()),
                Printing::InPlace => source.is_slice.then(|| Lets::new(runtime)),
            };
            if let Some(lets) = &mut lets {
                if source.is_slice {
                    witnessed.extend(lets.witness_all(&source.body));
                }
                lets.mend(&mut block);
            }
            joins::keep_apart(&mut block);
            let statements = copier.statements(block);
            let names = matches!(purpose, Purpose::Accumulate | Purpose::Rank)
                .then(|| accumulator_names(source));
            let names = names.iter();
            quote!(#(let #names = #totals;)* #statements)
        });
        let enter = (printing == Printing::Hoisted).then(|| hoister.enter());
        let [of_asker, of_element] = [Source::Asker, Source::Element].map(|source| {
            let hoisted = copier.closure_body(Fields::InPlace, |it| hoister.work_out(source, it));
            let fields = copier.take_fields(source);
            quote!(#enter #hoisted #fields)
        });
        Body {
            of_asker,
            of_element,
            statements: quote!(#enter #statements),
            has_keys,
        }
    }
}
