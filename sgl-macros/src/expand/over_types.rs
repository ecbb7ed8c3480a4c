//! Emits a loop over one or more entity types.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Path;

use super::body::{Lowering, Purpose, Reached, Script, leave_if_waiting};
use super::kernel::Shortcut;
use super::loops::{Locals, accumulator_names};
use super::shapes::Indexing;
use super::site::{Place, Reuse, Site};
use super::{indexed, kernel, proofs};
use crate::analyse::{Analysis, Fact, Facts, Flow, Role, Vetting, may_lend_asker, restated};
use crate::names::{self, local};
use crate::tree::{Expr, Kind, Let, Loop, Meaning, Name, Sequel, Variable, VariableId};

/// What is worked out from a loop before its body is lowered.
struct Prepared {
    site: Site,
    /// Hands the loop's closures to the runtime.
    closures: TokenStream,
    shortcut: Shortcut,
    /// Gives the locals that a survey saves for the kernel.
    saved_locals: Option<TokenStream>,
    /// Whether the body is given a `self` of its own, in place of capturing the script's.
    is_given_asker: bool,
    /// Declares the witnesses of `witnessed`.
    witnesses: TokenStream,
    witnessed: Vec<VariableId>,
    /// For a loop whose elements threads may share out: whether they can share what it reads.
    shareability: Option<TokenStream>,
    /// Goes around the lowered body, and runs it for some rows.
    each_row: Box<dyn FnOnce(TokenStream) -> TokenStream>,
}

/// One part of a loop that has been split.
#[derive(Clone, Copy)]
pub(super) struct PartOfLoop<'a> {
    pub whole: &'a Loop,
    /// What its plan and kernel are made from.
    pub slice: &'a Loop,
    /// The order of the first part's site.
    pub first_order: u32,
}

impl Lowering<'_> {
    pub(super) fn over_types(
        &mut self,
        source: &mut Loop,
        part: Option<PartOfLoop<'_>>,
        types: &[Path],
        reached: Reached,
    ) -> TokenStream {
        let prepared = prepare(self.script, source, part);
        let (first_order, count) = (self.outline.next_order(), types.len() as u32);
        self.count(&prepared.site, source, reached);
        self.witnessed.extend(prepared.witnessed);
        let each_row = (prepared.each_row)(self.lower_body(source, count));

        let Locals {
            empty,
            totals,
            find_rows,
            rows,
            row,
            search,
            ..
        } = Locals::new();
        let [cx, world, draws, visit, later] = [
            names::CX,
            names::WORLD,
            names::DRAWS,
            "__sgl_body",
            "__sgl_later",
        ]
        .map(local);
        let (runtime, closures, witnesses) =
            (self.script.runtime, prepared.closures, prepared.witnesses);
        let shortcut = prepared.shortcut;
        let asker = Vec::from_iter(prepared.is_given_asker.then_some(&self.script.asker));
        let given = quote!((#world, #draws, #(#asker)*));
        let saved_locals = prepared.saved_locals;
        // After lanes, an asker runs it on a few rows at most, and a call would cost more than they do.
        let inline = prepared.site.kernel.is_ok().then(names::inline);
        let (define, borrow, run) = match prepared.shareability {
            Some(verdict) => (
                quote!(let #visit = #runtime::shared_body),
                quote!(&mut &),
                quote!(#runtime::RunLoop::run(#verdict, &#search, #given, &#visit, #cx)),
            ),
            None => (
                quote!(let mut #visit = #runtime::body),
                quote!(&mut),
                quote!(#search.run(#given, &mut { #visit }, #cx)),
            ),
        };

        let mut runs = types.iter().zip(first_order..).map(|(entity, order)| {
            let sequel = match source.sequel {
                Sequel::NextLoop | Sequel::End if order + 1 < first_order + count => {
                    Sequel::NextLoop
                }
                sequel => sequel,
            };
            let reported_with = part.map_or(order, |it| it.first_order + order - first_order);
            let (leave, site) = (
                leave_if_waiting(),
                prepared.site.emit(source, Place { order, reported_with, sequel }, self.script),
            );
            let entity = runtime.checked_by(entity, "is_entity");
            quote! {{
                static __SGL_SITE: #runtime::Site = #site;
                use #runtime::dispatch::*;
                #witnesses
                let #find_rows = |#world| #runtime::Reader::rows::<#entity>(#world);
                #define(&#empty, #given, #inline |#given, #row, #totals, #cx| { let #rows = #find_rows(#world); #each_row });
                let #later = match #runtime::#shortcut(&__SGL_SITE, &#empty, #given, #borrow #visit, || { #saved_locals }, #cx) {
                    ::core::option::Option::Some(#later) => #later,
                    // Copies, which leave the originals in registers.
                    ::core::option::Option::None => {
                        let #given = (#world, #draws, #(#world.view_again(#asker))*);
                        let (#rows, #empty) = (#find_rows(#world), ::core::clone::Clone::clone(&#empty));
                        let mut #search = #runtime::Loop::new(&__SGL_SITE, #rows, &#empty);
                        #closures
                        #run
                    }
                };
                #leave
                #later
            }}
        });
        let first = runs.next();
        quote! {
            let mut #totals = #first;
            #(let #later = #runs; #runtime::Accumulators::then(&mut #totals, &#later);)*
        }
    }

    fn count(&mut self, site: &Site, source: &Loop, reached: Reached) {
        let (outline, count) = (&mut self.outline, source.entity_types() as u32);
        if reached == Reached::Always
            && site.needs_no_survey()
            && outline.certain_loops == outline.next_order()
        {
            outline.certain_loops += count;
        }
        outline.loops += count;
        if site.is_planned() {
            let copies = self.copies.saturating_mul(count);
            outline.planned_loops = outline.planned_loops.saturating_add(copies);
        }
        outline.nested_loops += u32::from(source.depth > 0);
    }
}

pub(super) fn facts_of<'a>(source: &'a Loop, script: &Script<'_>) -> Facts<'a> {
    let mut facts = Facts::of_block(&source.body);
    if script.defines_macros {
        facts.add(Fact::DefiesCopying);
    }
    facts
}

/// The variables of a loop's `outer_lets` whose types other code may settle, as for a variant of a generic enum.
fn inferred_outer_variables(source: &Loop) -> impl Iterator<Item = &Variable> {
    let is_choice = |it: &&Let| matches!(&it.value, Some((_, it)) if matches!(it.peel(), Expr::If(_) | Expr::Match(_)));
    let choices = source.outer_lets.iter().filter(is_choice);
    choices.flat_map(|it| &it.pattern.variables).map(|it| &**it)
}

fn prepare(script: &Script<'_>, written: &Loop, part: Option<PartOfLoop<'_>>) -> Prepared {
    let whole = part.map_or(written, |it| it.whole);
    let source = &restated(
        part.map_or(written, |it| it.slice),
        &script.roles,
        |variable| {
            let is_inferred = inferred_outer_variables(written).any(|it| it.id == variable.id);
            let (name, witness) = (
                &variable.ident,
                is_inferred.then(|| proofs::show_witness(variable, script.runtime)),
            );
            quote!(#witness let _ = &#name;)
        },
    );
    let inferred = Vec::from_iter(inferred_outer_variables(source));
    let (facts, written_facts) = (facts_of(source, script), facts_of(whole, script));
    let analysis = Analysis::of(Flow::of(source, &facts, &script.roles), &facts);
    let mut prepared = Prepared {
        site: Site::new(&facts, &analysis),
        closures: TokenStream::new(),
        shortcut: Shortcut::ToMemo,
        saved_locals: None,
        is_given_asker: false,
        witnesses: TokenStream::new(),
        witnessed: Vec::new(),
        shareability: shareability(script, written, &written_facts),
        each_row: each_row(script, written, &written_facts),
    };
    // Such a loop's result belongs to one asker, and can be worked out ahead of it.
    let stands_alone =
        script.kind == Kind::Script && source.depth == 0 && prepared.site.only_accumulates();
    if stands_alone && (script.searches > 1 || part.is_some()) {
        prepared.site.reuse = Reuse::AcrossSurveys;
    }
    if script.purpose == Purpose::Checking {
        return prepared;
    }
    prepared.site.note_reads(&analysis.flow, &facts);
    let indexing = analysis
        .obstacle()
        .is_none()
        .then(|| Indexing::new(&analysis, &facts, script));
    let kernel = kernel::emit(&analysis, &facts, &prepared.site, indexing.as_ref(), script);
    // A part's kernel says nothing about the other parts' sends.
    let vetting = kernel.as_ref().ok().filter(|_| part.is_none());
    let vetting = vetting.map_or(Vetting::None, |it| it.vetting);
    prepared.is_given_asker = script.kind == Kind::Script
        && !may_lend_asker(
            &Flow::of(whole, &written_facts, &script.roles),
            &written_facts,
            vetting,
        );
    let requirements = indexed::check(
        &analysis,
        &facts,
        indexing.as_ref(),
        &kernel,
        script.runtime,
    );
    let mut proof = script
        .resolution
        .as_ref()
        .map(|resolution| quote!(#resolution));
    let mut witnessed = Vec::new();
    if let Some(indexing) = &indexing {
        witnessed = indexing.witnessed();
        prepared.site.fields = indexing.fields();
        prepared.site.inputs = indexing.inputs();
        let closures = indexing.emit();
        prepared.closures = closures.code;
        proof = (proof.into_iter().chain(closures.proof)).reduce(|a, b| quote!(#a && #b));
    }
    prepared.site.kernel = kernel.map(|kernel| {
        witnessed.extend(kernel.witnessed);
        prepared.closures.extend(kernel.code);
        (prepared.shortcut, prepared.saved_locals) = (kernel.shortcut, kernel.saved_locals);
        kernel.inputs
    });
    prepared.closures.extend(requirements);
    witnessed.extend(&inferred);
    prepared.witnesses = proofs::declare_witnesses(&mut witnessed, script.runtime);
    // The body as written has no `let` for these, so they show their types here.
    (prepared.witnesses).extend(
        inferred
            .iter()
            .map(|it| proofs::show_witness(it, script.runtime)),
    );
    prepared.witnessed = witnessed.iter().map(|variable| variable.id).collect();
    let search = Locals::new().search;
    (prepared.closures).extend(proof.map(|proof| quote!(#search.require(#proof);)));
    prepared
}

/// A script without `self` has one asker, so threads share out the elements of its loops instead.
fn shareability(script: &Script<'_>, source: &Loop, facts: &Facts<'_>) -> Option<TokenStream> {
    let outer = (facts.free.iter().copied())
        .filter(|it| it.variable().is_none_or(|it| !source.declares(it)));
    let is_unknown = |name: &Name| {
        matches!(name.meaning, Meaning::Unknown) || script.roles.get(name) == Some(Role::Closure)
    };
    let is_possible = script.kind == Kind::LoneScript
        && script.purpose == Purpose::Running
        && source.depth == 0
        && !facts.has(Fact::OpaqueMacros)
        && !outer.clone().any(is_unknown);
    let locals = outer.filter(|name| {
        script
            .roles
            .get(name)
            .is_some_and(|it| it != Role::Parameter)
    });
    is_possible.then(|| proofs::shareability(&proofs::distinct(locals), script.runtime))
}

/// The user's loop, over the rows that the runtime gives it.
fn each_row(
    script: &Script<'_>,
    source: &Loop,
    facts: &Facts<'_>,
) -> Box<dyn FnOnce(TokenStream) -> TokenStream> {
    let (
        runtime,
        Locals {
            totals, rows, row, ..
        },
    ) = (script.runtime, Locals::new());
    let [draws, element] = [names::DRAWS, "__sgl_element"].map(local);
    let (label, pattern, names) = (
        source.label.clone(),
        &source.pattern,
        accumulator_names(source),
    );
    let enter = facts
        .has(Fact::Draws)
        .then(|| quote!(let #draws = #draws.for_entity(&#element);));
    let enter = quote! {
        let #element = #rows.at(#row);
        #enter
        #runtime::Accumulators::visit(#totals, #row);
        let #names = #totals;
        let #pattern = #element;
    };
    if script.purpose == Purpose::Checking
        || !facts.has_any(&[Fact::StandardMacros, Fact::OpaqueMacros])
    {
        return Box::new(move |body| quote!(#label for #row in #row { #enter #body }));
    }
    // A `break` or a `return` that a macro hides would make the result depend on the order of the
    // elements. Here it only ends its own element's turn.
    let (leave, once) = (
        facts.has(Fact::Searches).then(leave_if_waiting),
        quote!(#runtime::run_once),
    );
    Box::new(
        move |body| quote!(for #row in #row { #enter #once(|| #label for () in [()] { #body }); #leave }),
    )
}
