//! One asker's way through a loop.

use std::cell::RefCell;

use super::prepare::{Answers, Memos};
use super::summaries::Summaries;
use super::{Body, Loop, Rows, SiteKey, lone};
use crate::combine::Accumulators;
use crate::index::{Found, Selection};
use crate::plan::{LoopPlan, Run, Search, Strategy};
use crate::shape::{KeyMatch, Probe};
use crate::support::erased::Erased;
use crate::tick::Cx;

thread_local! {
    /// One per level of nesting.
    static SPARE: RefCell<Vec<Found>> = const { RefCell::new(Vec::new()) };
}

/// Lends `search` lists that earlier searches have grown, and returns the work it counts in them.
pub(crate) fn with_lists(search: impl FnOnce(&mut Found)) -> u64 {
    let mut found = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
    found.visited = 0;
    search(&mut found);
    let visited = found.visited;
    SPARE.with_borrow_mut(|spare| spare.push(found));
    visited
}

impl<A: Accumulators> Body<'_, A> {
    #[inline]
    fn visit(&mut self, rows: Rows<'_>, accumulators: &mut A, cx: &mut Cx<'_>) {
        match self {
            Self::Local(body) => body(rows, accumulators, cx),
            Self::Shared(body) => body(rows, accumulators, cx),
        }
    }
}

/// The lanes have counted their own work.
const ANSWERED: Run = Run {
    visited: 0,
    looked: true,
};

/// What one asker wants from an index.
struct Question<'a, A> {
    search: &'a Search,
    summaries: Option<&'a Summaries<A>>,
    probe: &'a Probe,
    selection: Selection,
}

#[inline(always)]
fn recall<A: Accumulators>(empty: &A, memo: A::Memo, body: &mut Body<'_, A>, cx: &mut Cx<'_>) -> A {
    let mut accumulators = empty.clone();
    accumulators.recall(memo, &mut |row| {
        let mut alone = empty.clone();
        body.visit(Rows::one(row), &mut alone, cx);
        alone
    });
    accumulators
}

impl<A: Accumulators> Loop<'_, A> {
    /// The two ways that most askers take are inlined, and need few of the loop's closures.
    #[inline(always)]
    pub(super) fn start(self, body: &mut Body<'_, A>, cx: &mut Cx<'_>) -> A {
        let key = SiteKey {
            site: self.site,
            path: cx.path,
        };
        let (plan, empty, entity) = (cx.script.plans.get(key), self.empty, self.entity);
        if plan.is_none() && self.site.is_planned && cx.outbox().is_none() {
            self.stop(key, cx);
            return empty.clone();
        }
        let answer = plan.and_then(|plan| self.answer(plan, cx.asker as usize));
        let (accumulators, run) = match (plan, answer) {
            (Some(plan), Some(memo)) if plan.summaries.is_none() => {
                (recall(empty, *memo, body, cx), ANSWERED)
            }
            _ => self.work_out(plan, answer, body, cx),
        };
        if let Some(outbox) = cx.outbox() {
            outbox.tallies.count(key, entity, run);
        }
        accumulators
    }

    /// What the lanes found for `asker`, unless a clash of hashes misled them.
    #[inline(always)]
    fn answer<'p>(&self, plan: &'p LoopPlan, asker: usize) -> Option<&'p A::Memo> {
        let memo = plan.answers.as_ref()?.get::<Answers<A>>()?[asker].as_ref()?;
        let Some(classes) = &plan.guessed_classes else {
            return Some(memo);
        };
        let (search, keys) = (plan.choice.search.as_ref()?, self.shapes?.keys?);
        search
            .keys
            .confirms(classes[asker], keys.with_asker)
            .then_some(memo)
    }

    #[inline(never)]
    fn work_out(
        self,
        plan: Option<&LoopPlan>,
        answer: Option<&A::Memo>,
        body: &mut Body<'_, A>,
        cx: &mut Cx<'_>,
    ) -> (A, Run) {
        let kept =
            plan.and_then(|plan| Some(&plan.memos.as_ref()?.get::<Memos<A>>()?[cx.asker as usize]));
        if let Some(&(memo, run)) = kept.and_then(|kept| kept.get()) {
            return (recall(self.empty, memo, body, cx), run);
        }
        let mut accumulators = self.empty.clone();
        let matters =
            cx.outbox().is_some() || self.site.has_accumulators || self.site.has_inner_loops;
        let run = match plan {
            _ if !matters => Run::default(),
            Some(plan) if plan.choice.search.is_some() => {
                self.ask(plan, answer, body, &mut accumulators, cx)
            }
            // A scan in lanes has counted this asker's pairs, even though its lane overflowed.
            Some(plan) if plan.answers.is_some() => Run {
                visited: 0,
                ..self.scan(body, &mut accumulators, cx)
            },
            _ => self.scan(body, &mut accumulators, cx),
        };
        if let Some(kept) = kept {
            let _ = kept.set((accumulators.memo(), run));
        }
        (accumulators, run)
    }

    /// Goes by the index. For `Aggregate`, the lanes' `answer` lacks what its tile took whole.
    fn ask(
        &self,
        plan: &LoopPlan,
        answer: Option<&A::Memo>,
        body: &mut Body<'_, A>,
        accumulators: &mut A,
        cx: &mut Cx<'_>,
    ) -> Run {
        let (Some(search), Some(shapes)) = (&plan.choice.search, self.shapes) else {
            return self.scan(body, accumulators, cx);
        };
        let Some(probe) = &mut shapes.probe.probe() else {
            return Run::default();
        };
        if probe.period != search.index.points().period {
            probe.lose_bearings();
        }
        let summaries = plan
            .summaries
            .as_ref()
            .and_then(Erased::get::<Summaries<A>>);
        if let Some(&memo) = answer
            && let Some(core) =
                summaries.and_then(|summaries| summaries.core(cx.asker, probe.region()))
        {
            *accumulators = recall(self.empty, memo, body, cx);
            accumulators.merge(core);
            return ANSWERED;
        }
        let compare = |row| {
            shapes
                .keys
                .map_or_else(KeyMatch::default, |keys| (keys.with_asker)(row))
        };
        let question = Question {
            search,
            summaries,
            probe,
            selection: search.keys.select(probe, compare),
        };
        self.search(plan.choice.strategy, &question, body, accumulators, cx)
    }

    fn scan(&self, body: &mut Body<'_, A>, accumulators: &mut A, cx: &mut Cx<'_>) -> Run {
        let may_skip = self.site.has_gates && cx.script.forced != Some(Strategy::Scan);
        if may_skip
            && self
                .shapes
                .is_some_and(|shapes| shapes.probe.ask().is_none())
        {
            return Run::default();
        }
        self.visit(Rows::all(self.elements), body, accumulators, cx);
        Run {
            visited: self.elements as u64,
            looked: true,
        }
    }

    fn visit(&self, rows: Rows<'_>, body: &mut Body<'_, A>, accumulators: &mut A, cx: &mut Cx<'_>) {
        cx.repeating(rows.places.len(), |cx| match body {
            Body::Local(body) => body(rows, accumulators, cx),
            Body::Shared(body) => lone::visit(self.site, rows, self.empty, *body, accumulators, cx),
        });
    }

    fn search(
        &self,
        strategy: Strategy,
        question: &Question<'_, A>,
        body: &mut Body<'_, A>,
        accumulators: &mut A,
        cx: &mut Cx<'_>,
    ) -> Run {
        let Question {
            search,
            summaries,
            probe,
            selection,
        } = question;
        let index = &*search.index;
        let wild = index.wild_rows();

        if strategy == Strategy::Nearest
            && let (Some(tree), Some(searching), Some(origin)) =
                (index.tree(), self.searching, &probe.origin)
            && origin.is_tame
        {
            let region = probe.found.region.then(|| probe.region());
            let visited = tree.nearest(
                origin,
                region,
                selection,
                searching(accumulators),
                &mut |row| {
                    body.visit(Rows::one(row), accumulators, cx);
                    searching(accumulators)
                },
            );
            if !wild.is_empty() {
                body.visit(Rows::listed(wild), accumulators, cx);
            }
            return Run {
                visited: visited + wild.len() as u64,
                looked: true,
            };
        }

        let visited = with_lists(|found| {
            if let (Some(tree), Some(summaries)) = (index.tree(), summaries) {
                tree.cover(probe, selection, &search.exclusions, found);
                summaries.add_to(accumulators, found);
                found.rows.extend_from_slice(wild);
                found.visited += wild.len() as u64;
            } else {
                index.prune(probe.region(), selection, found);
            }
            if A::NEEDS_ORDER || self.site.has_outputs {
                found.rows.sort_unstable();
            }
            if !found.rows.is_empty() {
                self.visit(Rows::listed(&found.rows), body, accumulators, cx);
            }
        });
        Run {
            visited,
            looked: true,
        }
    }
}
