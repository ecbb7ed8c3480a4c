//! The two common cases of a loop. They are inlined into the script, and run before it creates the
//! closures that all other cases need.

use super::prepare::Answered;
use crate::combine::Accumulators;
use crate::exec::Answers;
use crate::query::{BodyKind, Rows, Site, SiteKey};
use crate::script::context::{Cx, Sink};

/// A winning element is prefetched this many askers before it is needed.
const AHEAD: usize = 12;

/// The loop's result if the lanes have worked it out, or `empty` if a survey stops here.
#[inline(always)]
pub fn shortcut<A: Accumulators>(
    site: &'static Site,
    empty: &A,
    body: &mut impl FnMut(Rows<'_>, &mut A, &mut Cx<'_>),
    cx: &mut Cx<'_>,
) -> Option<A> {
    let Some(answered) = answered::<A>(site, cx) else {
        return stop_survey(site, empty, cx);
    };
    let Answers::Memos(memos) = &answered.answers else {
        return None;
    };
    if let Some(&Some(later)) = memos.get(cx.asker as usize + AHEAD) {
        A::each_rerun(later, &|row| answered.strides.prefetch(&[row]));
    }
    let memo = memos[cx.asker as usize]?;
    Some(recall(empty, memo, body, cx))
}

/// The same for a loop whose kernel sends to effects, or only tests its conditions.
#[inline(always)]
pub fn shortcut_to_outputs<A: Accumulators>(
    site: &'static Site,
    empty: &A,
    body: &mut impl FnMut(Rows<'_>, &mut A, &mut Cx<'_>),
    cx: &mut Cx<'_>,
) -> Option<A> {
    let Some(answered) = answered::<A>(site, cx) else {
        return stop_survey(site, empty, cx);
    };
    let rows = rows_to_visit(answered, site, cx)?;
    let mut accumulators = empty.clone();
    if !rows.is_empty() {
        cx.repeating(
            rows.len(),
            #[inline(always)]
            |cx| body(Rows::listed(rows), &mut accumulators, cx),
        );
    }
    Some(accumulators)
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

#[inline(always)]
fn stop_survey<A: Accumulators>(site: &'static Site, empty: &A, cx: &mut Cx<'_>) -> Option<A> {
    let path = cx.path;
    if site.is_planned()
        && !site.survey_needs_closures()
        && let Sink::Surveying(survey) = &mut cx.sink
        && survey.follow(SiteKey { site, path }, cx.asker)
    {
        cx.waiting = 1;
        return Some(empty.clone());
    }
    None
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
