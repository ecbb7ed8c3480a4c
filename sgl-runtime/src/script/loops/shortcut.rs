//! The two common cases of a loop. They are inlined into the script, and run before it creates the
//! closures that all other cases need.

use super::prepare::Answered;
use crate::combine::Accumulators;
use crate::exec::Answers;
use crate::query::{BodyKind, KernelInputs, Rows, Site, SiteKey};
use crate::script::context::{Cx, Sink};

/// A winning element is prefetched this many askers before it is needed.
const AHEAD: usize = 12;

/// The loop's result if the lanes have worked it out, or `empty` if a survey stops here. `locals`
/// gives those of the asker that the kernel captures, as they are stored.
#[inline(always)]
pub fn shortcut<A: Accumulators, Given: Copy, Locals: 'static>(
    site: &'static Site,
    empty: &A,
    given: Given,
    body: &mut impl FnMut(Given, Rows<'_>, &mut A, &mut Cx<'_>),
    locals: impl FnOnce() -> Locals,
    cx: &mut Cx<'_>,
) -> Option<A> {
    let Some(answered) = answered::<A>(site, cx) else {
        return stop_survey(site, locals, cx).then(|| empty.clone());
    };
    let Answers::Memos(memos) = &answered.answers else {
        return None;
    };
    if let Some(&Some(later)) = memos.get(cx.asker as usize + AHEAD) {
        A::each_rerun(later, &|row| answered.strides.prefetch(&[row]));
    }
    let memo = memos[cx.asker as usize]?;
    let body = &mut {
        #[inline(always)]
        |rows: Rows<'_>, alone: &mut A, cx: &mut Cx<'_>| body(given, rows, alone, cx)
    };
    Some(recall(empty, memo, body, cx))
}

/// The same for a loop whose kernel sends to effects, or lists elements for the body.
#[inline(always)]
pub fn shortcut_to_outputs<A: Accumulators, Given: Copy, Locals: 'static>(
    site: &'static Site,
    empty: &A,
    given: Given,
    body: &mut impl FnMut(Given, Rows<'_>, &mut A, &mut Cx<'_>),
    locals: impl FnOnce() -> Locals,
    cx: &mut Cx<'_>,
) -> Option<A> {
    let Some(answered) = answered::<A>(site, cx) else {
        return stop_survey(site, locals, cx).then(|| empty.clone());
    };
    let rows = rows_to_visit(answered, site, cx)?;
    let mut accumulators = empty.clone();
    if !rows.is_empty() {
        cx.repeating(
            rows.len(),
            #[inline(always)]
            |cx| body(given, Rows::listed(rows), &mut accumulators, cx),
        );
    }
    Some(accumulators)
}

/// The one of those two that suits the kernel which ran.
#[inline(always)]
pub fn either_shortcut<A: Accumulators, Given: Copy, Locals: 'static>(
    site: &'static Site,
    empty: &A,
    given: Given,
    body: &mut impl FnMut(Given, Rows<'_>, &mut A, &mut Cx<'_>),
    locals: impl FnOnce() -> Locals,
    cx: &mut Cx<'_>,
) -> Option<A> {
    match answered::<A>(site, cx).map(|it| &it.answers) {
        Some(Answers::Memos(_)) => shortcut(site, empty, given, body, locals, cx),
        _ => shortcut_to_outputs(site, empty, given, body, locals, cx),
    }
}

/// What the batch has left for this asker's body. `None` if it has to look for itself.
#[inline(always)]
fn rows_to_visit<'a, Memo: Copy>(
    answered: &'a Answered<Memo>,
    site: &Site,
    cx: &mut Cx<'_>,
) -> Option<&'a [u32]> {
    let asker = cx.asker as usize;
    match &answered.answers {
        // A replay drops outputs, so it can skip a loop that has nothing else.
        _ if site.body == BodyKind::Outputs && cx.outbox().is_none() => Some(&[]),
        Answers::Matches(matches) => {
            if let Some(later) = matches.of(asker + 2) {
                answered.strides.prefetch(&later[..later.len().min(AHEAD)]);
            }
            matches.of(asker)
        }
        // An explanation needs each send by itself.
        Answers::Sent(sent) if sent[asker] && !matches!(cx.sink, Sink::Recording(_)) => Some(&[]),
        Answers::Sent(_) | Answers::Memos(_) => None,
    }
}

#[inline(always)]
fn answered<'c, A: Accumulators>(
    site: &'static Site,
    cx: &Cx<'c>,
) -> Option<&'c Answered<A::Memo>> {
    if site.kernel.is_err() {
        return None;
    }
    let path = cx.path;
    cx.env.plans.answers(SiteKey { site, path })?.get()
}

/// In a survey, stops the script and saves its locals, unless that takes the loop's closures.
#[inline(always)]
fn stop_survey<Locals: 'static>(
    site: &'static Site,
    locals: impl FnOnce() -> Locals,
    cx: &mut Cx<'_>,
) -> bool {
    let (path, asker) = (cx.path, cx.asker);
    let stops = site.is_planned()
        && !site.needs_closures_to_stop()
        && match &mut cx.sink {
            Sink::Surveying(survey) => survey.follow(SiteKey { site, path }, asker),
            _ => None,
        }
        .is_some_and(|arrivals| {
            // The first asker went the long way, which starts a list if the kernel can use one.
            site.kernel != Ok(KernelInputs::FieldsAndLocals)
                || arrivals.locals.save_like_last(asker, locals())
        });
    if stops {
        cx.waiting = 1;
    }
    stops
}

/// Rebuilds a loop's result, by running `body` on the elements whose values it keeps.
#[inline(always)]
pub(super) fn recall<A: Accumulators>(
    empty: &A,
    memo: A::Memo,
    body: &mut impl FnMut(Rows<'_>, &mut A, &mut Cx<'_>),
    cx: &mut Cx<'_>,
) -> A {
    let mut accumulators = empty.clone();
    accumulators.recall(memo, &mut {
        #[inline(always)]
        |row| {
            let mut alone = empty.clone();
            body(Rows::one(row), &mut alone, cx);
            alone
        }
    });
    accumulators
}
