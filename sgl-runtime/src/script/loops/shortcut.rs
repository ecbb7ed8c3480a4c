//! The two common cases of a loop. They are inlined into the script, and run before it creates the
//! closures that all other cases need.

use super::prepare::Answers;
use crate::combine::Accumulators;
use crate::query::{Rows, Site, SiteKey};
use crate::script::context::{Cx, Sink};

/// A winning element is prefetched this many askers before it is needed.
const AHEAD: usize = 12;

/// The loop's result if the lanes have worked it out, or `empty` if a survey stops here.
#[inline(always)]
pub fn shortcut<A: Accumulators>(
    site: &'static Site,
    empty: &A,
    mut body: impl FnMut(Rows<'_>, &mut A, &mut Cx<'_>),
    cx: &mut Cx<'_>,
) -> Option<A> {
    if site.kernel.is_some()
        && let Some(answers) = cx.env.plans.answers(site)
    {
        let Answers { by_asker, strides } = answers.get::<Answers<A::Memo>>()?;
        if let Some(&Some(later)) = by_asker.get(cx.asker as usize + AHEAD) {
            A::each_rerun(later, &|row| strides.prefetch(&[row]));
        }
        let memo = by_asker[cx.asker as usize]?;
        return Some(recall(empty, memo, &mut body, cx));
    }
    if site.is_planned()
        && !site.survey_needs_closures()
        && let Sink::Surveying(survey) = &mut cx.sink
        && survey.follow(
            SiteKey {
                site,
                path: cx.path,
            },
            cx.asker,
        )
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
    accumulators.recall(memo, &mut |row| {
        let mut alone = empty.clone();
        body(Rows::one(row), &mut alone, cx);
        alone
    });
    accumulators
}
