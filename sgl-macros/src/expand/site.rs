//! What the runtime is told about a loop over a type. Its `Site` explains the fields.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Member;
use syn::ext::IdentExt;

use super::body::Script;
use crate::analyse::field_sets::FieldSet;
use crate::analyse::{Analysis, Fact, Facts, Flow, calls_for_each_pair};
use crate::names::Runtime;
use crate::tree::{Expr, Loop, Sequel};

/// What a loop's body does. A body that fits several kinds has the last of them.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BodyKind {
    Outputs,
    /// It sends to its own accumulators and nowhere else.
    OnlyAccumulates,
    Accumulates,
    Nests,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reuse {
    None,
    AcrossSurveys,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KernelInputs {
    Fields,
    FieldsAndLocals,
    Arguments,
}

/// Where a site stands in its script. The runtime's `Site` explains the fields.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub order: u32,
    pub reported_with: u32,
    pub sequel: Sequel,
}

pub(super) struct Site {
    body: BodyKind,
    /// A variant of the runtime's `VisitOrder`.
    visit_order: TokenStream,
    pub reuse: Reuse,
    pub kernel: Result<KernelInputs, &'static str>,
    filters: u32,
    gates: u32,
    calls: u32,
    /// A variant of the runtime's `TorusScope`.
    torus: TokenStream,
    pub fields: Option<String>,
    pub inputs: FieldSet,
    obstacle: Option<&'static str>,
    asker_reads: BTreeSet<String>,
    element_reads: BTreeSet<String>,
}

impl Site {
    pub fn new(facts: &Facts<'_>, analysis: &Analysis<'_>) -> Self {
        let source = analysis.flow.source;
        let sends_outward =
            (facts.accumulators.iter()).any(|it| source.accumulator_named(it).is_none());
        let has_effects = facts.has(Fact::Effects);
        let shows_order = sends_outward || (has_effects && !analysis.only_affects_the_element());
        Self {
            body: if facts.has(Fact::Searches) {
                BodyKind::Nests
            } else if source.accumulators.is_empty() && facts.accumulators.is_empty() {
                BodyKind::Outputs
            } else if has_effects || sends_outward {
                BodyKind::Accumulates
            } else {
                BodyKind::OnlyAccumulates
            },
            visit_order: if shows_order {
                quote!(ById)
            } else {
                quote!(Any)
            },
            reuse: Reuse::None,
            kernel: Err("it has errors"),
            filters: analysis.filters.len() as u32,
            gates: analysis.gates.len() as u32,
            calls: calls_for_each_pair(analysis),
            torus: if analysis.has_own_torus() {
                quote!(PerAsker)
            } else {
                quote!(Shared)
            },
            fields: None,
            inputs: None,
            obstacle: analysis.obstacle(),
            asker_reads: BTreeSet::new(),
            element_reads: BTreeSet::new(),
        }
    }

    /// Not for an editor, which can only complete a name if the code before it does not depend on it.
    pub fn note_reads(&mut self, flow: &Flow<'_>, facts: &Facts<'_>) {
        flow.source.body.for_each(&mut |expr| {
            let (owner, name) = match expr {
                Expr::MethodCall(call) => (&call.receiver, &call.method),
                Expr::Field(field) => match &field.member {
                    Member::Named(name) => (&field.base, name),
                    Member::Unnamed(_) => return,
                },
                _ => return,
            };
            if owner.is_asker() {
                self.asker_reads.insert(name.unraw().to_string());
            } else if flow.is_element(owner) {
                self.element_reads.insert(name.unraw().to_string());
            }
        });
        // A send reads it without naming it.
        (self.element_reads).extend(facts.has(Fact::Effects).then(|| "id".to_owned()));
    }

    pub fn only_accumulates(&self) -> bool {
        self.body == BodyKind::OnlyAccumulates
    }

    pub fn is_planned(&self) -> bool {
        self.obstacle.is_none() || self.kernel.is_ok() || self.reuse == Reuse::AcrossSurveys
    }

    /// Whether to plan it, it is enough to know that every asker gets there.
    pub fn needs_no_survey(&self) -> bool {
        self.is_planned()
            && self.gates == 0
            && matches!(self.kernel, Ok(KernelInputs::Fields) | Err(_))
            && self.body != BodyKind::Nests
    }

    pub fn emit(
        &self,
        source: &Loop,
        Place {
            order,
            reported_with,
            sequel,
        }: Place,
        script: &Script<'_>,
    ) -> TokenStream {
        let runtime = script.runtime;
        let Self {
            visit_order,
            filters,
            gates,
            calls,
            torus,
            asker_reads,
            element_reads,
            ..
        } = self;
        let body = match self.body {
            BodyKind::Outputs => quote!(Outputs),
            BodyKind::OnlyAccumulates | BodyKind::Accumulates => quote!(Accumulates),
            BodyKind::Nests => quote!(Nests),
        };
        let reuse = match self.reuse {
            Reuse::None => quote!(None),
            Reuse::AcrossSurveys => quote!(AcrossSurveys),
        };
        let sequel = match sequel {
            Sequel::Unknown => quote!(Unknown),
            Sequel::NextLoop => quote!(NextLoop),
            Sequel::End => quote!(End),
        };
        let kernel = match self.kernel {
            Err(reason) => quote!(Err(#reason)),
            Ok(KernelInputs::Fields) => quote!(Ok(#runtime::KernelInputs::Fields)),
            Ok(KernelInputs::FieldsAndLocals) => {
                quote!(Ok(#runtime::KernelInputs::FieldsAndLocals))
            }
            Ok(KernelInputs::Arguments) => quote!(Ok(#runtime::KernelInputs::Arguments)),
        };
        let [fields, obstacle] = [self.fields.as_deref(), self.obstacle]
            .map(|text| text.map_or_else(|| quote!(None), |text| quote!(Some(#text))));
        let inputs = field_set(&self.inputs, runtime);
        // With the user's own span, these give the loop's line even inside a `macro_rules!`.
        let file = quote_spanned!(source.keyword=> ::core::file!());
        let keywords = [&source.keyword].into_iter().chain(&source.fused_with);
        let lines = keywords.map(|&keyword| quote_spanned!(keyword=> ::core::line!()));
        let proviso = script.resolution.as_ref().map(|it| quote!(.provided(#it)));
        quote! {
            #runtime::Site {
                file: #file,
                lines: &[#(#lines),*],
                order: #order,
                reported_with: #reported_with,
                sequel: #runtime::Sequel::#sequel,
                body: #runtime::BodyKind::#body,
                visit_order: #runtime::VisitOrder::#visit_order,
                reuse: #runtime::Reuse::#reuse,
                kernel: ::core::result::Result::#kernel,
                conditions: #runtime::Conditions {
                    filters: #filters,
                    gates: #gates,
                    calls: #calls,
                    torus: #runtime::TorusScope::#torus,
                    fields: ::core::option::Option::#fields,
                    inputs: #inputs,
                    obstacle: ::core::option::Option::#obstacle,
                },
                asker_reads: &[#(#asker_reads),*],
                element_reads: &[#(#element_reads),*],
            }
            #proviso
        }
    }
}

pub(super) fn field_set(fields: &FieldSet, runtime: &Runtime) -> TokenStream {
    match fields {
        Some(names) => quote!(#runtime::FieldSet::Only(&[#(#names),*])),
        None => quote!(#runtime::FieldSet::Unknown),
    }
}
