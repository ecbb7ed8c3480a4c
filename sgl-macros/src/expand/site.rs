//! What the runtime is told about a loop over a type. Its `Site` explains the fields.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;

use crate::analyse::{Analysis, Facts};
use crate::names::{self, Runtime};
use crate::parse::tokens::is_punct;
use crate::scopes::{Name, names_bound_by};
use crate::syntax::Loop;

pub(super) struct Site {
    pub needs_draws: bool,
    has_accumulators: bool,
    /// Besides its own accumulators.
    has_outputs: bool,
    shows_order: bool,
    has_inner_loops: bool,
    pub is_replayed: bool,
    pub has_kernel: bool,
    pub has_locals: bool,
    filters: u32,
    gates: u32,
    has_own_torus: bool,
    pub fields: Option<String>,
    asker_reads: BTreeSet<String>,
    element_reads: BTreeSet<String>,
    obstacle: Option<&'static str>,
}

impl Site {
    pub fn new(parts: &Loop<'_>, facts: &Facts, analysis: &Analysis<'_>) -> Self {
        let is_own = |name: &Ident| {
            parts
                .accumulators
                .iter()
                .any(|accumulator| Name::of(&accumulator.name) == Name::of(name))
        };
        let sends_outward = !facts.accumulators.iter().all(is_own);
        Self {
            needs_draws: facts.needs_draws,
            has_accumulators: !(parts.accumulators.is_empty() && facts.accumulators.is_empty()),
            has_outputs: facts.has_effects || sends_outward,
            shows_order: sends_outward
                || (facts.has_effects && !analysis.only_affects_the_element()),
            has_inner_loops: facts.has_inner_loops,
            is_replayed: false,
            has_kernel: false,
            has_locals: false,
            filters: analysis.filters.len() as u32,
            gates: analysis.gates.len() as u32,
            has_own_torus: analysis.has_own_torus(),
            fields: None,
            asker_reads: BTreeSet::new(),
            element_reads: BTreeSet::new(),
            obstacle: analysis.obstacle(),
        }
    }

    /// Not for an editor, which can only complete a name if the code before it does not depend on it.
    pub fn note_reads(&mut self, parts: &Loop<'_>, facts: &Facts) {
        let element = names_bound_by(parts.pattern);
        each_field(parts.body.to_token_stream(), &mut |owner, field| {
            if owner == names::SELF {
                self.asker_reads.insert(field);
            } else if element.contains(owner) {
                self.element_reads.insert(field);
            }
        });
        // A send reads it without naming it.
        self.element_reads
            .extend(facts.has_effects.then(|| "id".to_owned()));
    }

    pub fn only_accumulates(&self) -> bool {
        self.has_accumulators && !self.has_outputs && !self.has_inner_loops
    }

    pub fn is_planned(&self) -> bool {
        self.obstacle.is_none() || self.has_kernel || self.is_replayed
    }

    /// Whether to plan it, it is enough to know that every asker gets there.
    pub fn needs_no_survey(&self) -> bool {
        self.is_planned() && !(self.gates > 0 || self.has_locals || self.has_inner_loops)
    }

    pub fn emit(&self, keyword: Span, order: u32, runtime: &Runtime) -> TokenStream {
        let body = match (self.has_inner_loops, self.has_accumulators) {
            (true, _) => quote!(Nests),
            (false, true) => quote!(Accumulates),
            (false, false) => quote!(Outputs),
        };
        let pick = |condition, yes, no| if condition { yes } else { no };
        let visit_order = pick(self.shows_order, quote!(ById), quote!(Any));
        let reuse = pick(self.is_replayed, quote!(AcrossSurveys), quote!(None));
        let torus = pick(self.has_own_torus, quote!(PerAsker), quote!(Shared));
        let inputs = pick(self.has_locals, quote!(FieldsAndLocals), quote!(Fields));
        let kernel = pick(
            self.has_kernel,
            quote!(Some(#runtime::KernelInputs::#inputs)),
            quote!(None),
        );
        let (filters, gates) = (self.filters, self.gates);
        let (asker_reads, element_reads) = (&self.asker_reads, &self.element_reads);
        let [fields, obstacle] = [self.fields.as_deref(), self.obstacle]
            .map(|text| text.map_or_else(|| quote!(None), |text| quote!(Some(#text))));
        // With the user's own span, these give the loop's line even inside a `macro_rules!`.
        let place = quote_spanned!(keyword=> file: ::core::file!(), line: ::core::line!());
        quote! {
            #runtime::Site {
                #place,
                order: #order,
                body: #runtime::BodyKind::#body,
                visit_order: #runtime::VisitOrder::#visit_order,
                reuse: #runtime::Reuse::#reuse,
                kernel: ::core::option::Option::#kernel,
                conditions: #runtime::Conditions {
                    filters: #filters,
                    gates: #gates,
                    torus: #runtime::TorusScope::#torus,
                    fields: ::core::option::Option::#fields,
                    obstacle: ::core::option::Option::#obstacle,
                },
                asker_reads: &[#(#asker_reads),*],
                element_reads: &[#(#element_reads),*],
            }
        }
    }
}

/// Visits each `owner.field`, going by spelling alone.
fn each_field(code: TokenStream, visit: &mut impl FnMut(&Ident, String)) {
    let tokens: Vec<_> = code.into_iter().collect();
    for at in 0..tokens.len() {
        match &tokens[at..] {
            [TokenTree::Group(group), ..] => each_field(group.stream(), visit),
            [TokenTree::Ident(owner), dot, TokenTree::Ident(field), ..]
                if is_punct(Some(dot), '.') =>
            {
                visit(owner, field.unraw().to_string())
            }
            _ => {}
        }
    }
}
