//! Emits a second copy of a loop's body, or of its conditions, that reads only copies and so can run
//! in lanes.

mod arms;
mod body;
mod copier;
mod copies;
mod hoists;
mod joins;
mod keys;
mod lets;
mod purpose;
mod roots;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use self::body::{Body, Printer};
use self::copier::{Copier, Fields};
use self::copies::{Copies, Source};
use self::hoists::{Hoister, Printing};
use self::purpose::{Purpose, Receiver, Turn};
use super::body::Script;
use super::loops::Locals;
use super::sends;
use super::shapes::Indexing;
use super::site::{KernelInputs, Site};
use crate::analyse::{Analysis, Facts, Hoists, Vetting};
use crate::names::{self, list, local};
use crate::tree::{Kind, Variable};

pub(super) struct Kernel<'a> {
    pub code: TokenStream,
    pub inputs: KernelInputs,
    /// An expression for the variables that it reads from outside the loop.
    pub captures: TokenStream,
    /// An expression for the asker's locals as a survey saves them, if it has to.
    pub saved_locals: Option<TokenStream>,
    pub shortcut: Shortcut,
    only_tests: bool,
    pub vetting: Vetting,
    /// The variables whose types it has to be told.
    pub witnessed: Vec<&'a Variable>,
}

/// The runtime's function that takes what lanes have worked out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shortcut {
    ToMemo,
    ToOutputs,
    /// For a loop whose two kernels differ in that.
    Either,
}

impl ToTokens for Shortcut {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::ToMemo => quote!(shortcut),
            Self::ToOutputs => quote!(shortcut_to_outputs),
            Self::Either => quote!(either_shortcut),
        });
    }
}

/// The kernel as written, and a second that hoists or ranks if that may help. An error says why the loop
/// cannot run in lanes.
pub(super) fn emit<'a>(
    analysis: &'a Analysis<'a>,
    facts: &Facts<'_>,
    site: &Site,
    indexing: Option<&Indexing<'_>>,
    script: &'a Script<'a>,
) -> Result<Kernel<'a>, &'static str> {
    let none = Hoists::none(&analysis.flow);
    let first_of = |turn, hoists: &Hoists<'a>, start: &Copies| {
        let purposes = purpose::choose(analysis, facts, hoists, turn, site, script)?;
        let emit = |it| emit_for(it, turn, analysis, hoists, start.clone(), indexing, script);
        let found = purposes.iter().find_map(emit);
        found.ok_or("it calls `world`, or a closure that a plan cannot follow, where lanes would have to; work that out in a `let` before the loop, or put it behind a condition on both entities")
    };
    let (mut kernel, copies) = first_of(Turn::First, &none, &Copies::default())?;
    let hoists = Hoists::of(&analysis.flow);
    let locals = |copies: &Copies| copies.of(Source::Local).len();
    let may_rank = kernel.only_tests && purpose::only_ranks(analysis, site);
    if (may_rank || !hoists.is_empty())
        && let Ok((hoisting, more)) = first_of(Turn::Second, &hoists, &copies.only_locals())
    {
        if locals(&more) > locals(&copies) {
            (kernel, _) = first_of(Turn::First, &none, &more.only_locals())?;
        }
        kernel.code.extend(hoisting.code);
        kernel.witnessed.extend(hoisting.witnessed);
        if kernel.shortcut != hoisting.shortcut {
            kernel.shortcut = Shortcut::Either;
        }
    }
    Ok(kernel)
}

/// `None` if it would read something that cannot be copied, or has no use for `hoists`.
fn emit_for<'a>(
    purpose: &Purpose<'a>,
    turn: Turn,
    analysis: &'a Analysis<'a>,
    hoists: &Hoists<'a>,
    start: Copies,
    indexing: Option<&Indexing<'_>>,
    script: &'a Script<'a>,
) -> Option<(Kernel<'a>, Copies)> {
    let (source, runtime, locals) = (analysis.flow.source, script.runtime, Locals::new());
    let Locals {
        totals,
        row,
        other,
        search,
        ..
    } = &locals;
    let effects = match purpose {
        Purpose::Send(_, effects) => &effects[..],
        _ => &[],
    };
    let mut printer = Printer {
        purpose,
        flow: &analysis.flow,
        key_tests: indexing.map(Indexing::key_tests).unwrap_or_default(),
        runtime,
        copier: Copier::new(analysis, script, effects, start),
        hoister: Hoister::new(hoists, runtime),
        witnessed: Vec::new(),
    };
    let as_written = printer.print(Printing::InPlace);
    let searches = searches(&mut printer.copier, indexing);
    let hoisting = (turn == Turn::Second).then(|| printer.print(Printing::Hoisted));
    let Printer {
        copier,
        hoister,
        mut witnessed,
        ..
    } = printer;
    if hoisting.is_some() && !hoister.has_effect() && !matches!(purpose, Purpose::Rank) {
        return None;
    }
    witnessed.extend(hoister.witnessed());
    let copies = copier.finish()?;

    let [askers, kernel, world, inputs] =
        ["__sgl_askers", "__sgl_kernel", names::WORLD, names::INPUTS].map(local);
    let [key_tests, joins] = [keys::PARAMETER, joins::PARAMETER].map(local);
    let [of_locals, of_constants] = [Source::Local, Source::Constant].map(|it| copies.of(it));
    let (asker, has_self) = (&script.asker, script.kind == Kind::Script);
    let kernel_inputs = match of_locals.len() {
        _ if !has_self => KernelInputs::Arguments,
        0 => KernelInputs::Fields,
        _ => KernelInputs::FieldsAndLocals,
    };
    let of_locals = copies.locals(runtime);
    let of_constants = list(
        of_constants
            .iter()
            .map(|it| quote!((&&#runtime::Capture(&#it)).__sgl_constant())),
    );
    let captures = quote!((#of_locals, #of_constants));
    let sources = Source::ALL.map(Source::parameter);
    let ([.., own, shared], inline) = (&sources, names::inline());
    let (orders, preludes) = (&copies.orders, &copies.preludes);
    let [find_askers, enter, show_askers] = [
        quote!(let #askers = #world.rows_like(&#asker);),
        quote!(let #asker = #askers.at(#row);),
        quote!(#search.askers(#askers);),
    ]
    .map(|code| has_self.then_some(code));
    let enter_element = locals.enter(source, row);
    // A witness has no size, but a reference to one has.
    let may_witness = !witnessed.is_empty() || hoisting.is_some() || !source.outer_lets.is_empty();
    let capture_mode = may_witness.then(|| quote!(move));
    let Searches {
        probe,
        comparison,
        put_inputs,
        threshold,
    } = searches;
    let threshold = threshold.filter(|_| matches!(purpose, Purpose::Accumulate | Purpose::Rank));
    let threshold = threshold.unwrap_or_else(|| quote!(::core::primitive::f64::INFINITY));
    let (described, sends) = (
        describe(purpose, analysis, script),
        analysis.flow.source.body.sends() as u32,
    );
    let saved_locals = (kernel_inputs == KernelInputs::FieldsAndLocals).then(|| {
        let Locals {
            rows, find_rows, ..
        } = &locals;
        let rows = (!preludes.is_empty()).then(|| quote!(let #rows = #find_rows(#world);));
        quote!(#rows #(#preludes)* #runtime::stored(#of_locals))
    });
    let searches = quote! {
        #inline
        move |#row, #own, #shared| { #enter #probe },
        move |#row, #own, #shared, #other| { #enter #comparison },
        #inline
        move |#row, #own, #shared, #inputs| { #enter #put_inputs },
        move |#totals| #threshold,
    };
    let new_kernel = |body: Body, searches: TokenStream| {
        let Body {
            of_asker,
            of_element,
            statements,
            has_keys,
        } = body;
        quote! {
            #runtime::Kernel::new(
                #described,
                #captures,
                (
                    move |#row, #own, #shared| { #enter #of_asker },
                    move |#row, #shared| { #enter_element #of_element },
                ),
                #sends,
                #runtime::HasKeys::<#has_keys>,
                #inline
                #capture_mode |#(#sources,)* #key_tests, #joins, #totals| { #statements },
                (#searches),
            )
        }
    };
    let [define, offer] = match hoisting {
        Some(hoisting) => {
            let none = quote! {
                |_, _, _| ::core::option::Option::None,
                |_, _, _, _| ::core::default::Default::default(),
                |_, _, _, _| {},
                |_| 0.0,
            };
            hoister.define(
                &kernel,
                new_kernel(as_written, none),
                new_kernel(hoisting, searches),
            )
        }
        None => {
            let value = new_kernel(as_written, searches);
            [
                quote!(let #kernel = #value;),
                quote!(#search.lanes(&#kernel); #show_askers),
            ]
        }
    };
    let code = quote! {
        #find_askers
        #(#preludes)*
        #(let #orders = #runtime::Operand::NEW;)*
        #define
        #(#orders.confirm((&&#orders).__sgl_plain());)*
        if true #(&& #orders.is_confirmed())* {
            #offer
        }
    };
    let kernel = Kernel {
        code,
        inputs: kernel_inputs,
        captures,
        saved_locals,
        shortcut: match purpose {
            Purpose::Accumulate => Shortcut::ToMemo,
            Purpose::Rank | Purpose::Send(..) | Purpose::Test(_) => Shortcut::ToOutputs,
        },
        only_tests: matches!(purpose, Purpose::Test(_)),
        vetting: match purpose {
            Purpose::Accumulate | Purpose::Send(..) if orders.is_empty() => Vetting::ByKernel,
            _ => Vetting::None,
        },
        witnessed,
    };
    Some((kernel, copies))
}

/// The bodies of the closures that say what an asker looks for.
struct Searches {
    probe: TokenStream,
    comparison: TokenStream,
    put_inputs: TokenStream,
    threshold: Option<TokenStream>,
}

fn searches(copier: &mut Copier<'_>, indexing: Option<&Indexing<'_>>) -> Searches {
    Searches {
        probe: copier.closure_body(Fields::InPlace, |copier| match indexing {
            Some(indexing) => indexing.probe_body(copier),
            None => quote!(::core::option::Option::None),
        }),
        comparison: copier.closure_body(Fields::InPlace, |copier| {
            let comparison = indexing.and_then(|it| it.comparison_with_asker(copier));
            comparison.unwrap_or_else(|| quote!(::core::default::Default::default()))
        }),
        put_inputs: copier.closure_body(Fields::InPlace, |copier| {
            indexing
                .and_then(|it| it.asker_inputs(copier))
                .unwrap_or_default()
        }),
        threshold: indexing.and_then(Indexing::threshold),
    }
}

/// The runtime's `Purpose`.
fn describe(purpose: &Purpose<'_>, analysis: &Analysis<'_>, script: &Script<'_>) -> TokenStream {
    let (runtime, Locals { empty, rows, .. }) = (script.runtime, Locals::new());
    let (to_element, effects) = match purpose {
        Purpose::Accumulate => return quote!(#runtime::Accumulating::new(&#empty)),
        Purpose::Rank if analysis.nearest.is_some() => {
            return quote!(#runtime::Shortlisting::for_search(&#empty));
        }
        Purpose::Rank => return quote!(#runtime::Shortlisting::new(&#empty)),
        Purpose::Test(_) => (false, quote!(#runtime::OnlyTests)),
        Purpose::Send(receiver, effects) => {
            let targets = match receiver {
                Receiver::Asker => local("__sgl_askers"),
                Receiver::Element => rows,
            };
            let selectors = effects.iter().map(|effect| sends::selector(effect));
            let effects = selectors
                .map(|it| quote!((&&#runtime::EffectOf::new(#targets, #it)).__sgl_in_lanes()));
            (*receiver == Receiver::Element, list(effects))
        }
    };
    quote!(#runtime::Outputting::<_, _, #to_element>::new(&#empty, #effects))
}
