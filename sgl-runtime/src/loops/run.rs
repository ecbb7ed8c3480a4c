//! One asker's way through a loop.

use std::cell::RefCell;

use super::prepare::Memos;
use super::shortcut::recall;
use super::summaries::Summaries;
use super::{Body, BodyKind, Loop, Rows, SiteKey, VisitOrder, lone};
use crate::combine::Accumulators;
use crate::index::{Found, Selection};
use crate::plan::{Effort, LoopPlan, Search, Strategy};
use crate::shape::{KeyMatch, Probe};
use crate::storage::Strides;
use crate::support::erased::Erased;
use crate::tick::Cx;

/// More would push each other out of the cache.
const PREFETCHED_ROWS: usize = 64;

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

/// What one asker wants from an index.
struct Question<'a, A> {
    search: &'a Search,
    summaries: Option<&'a Summaries<A>>,
    strides: &'a Strides,
    probe: &'a Probe,
    selection: Selection,
}

impl<A: Accumulators> Loop<'_, A> {
    #[inline(never)]
    pub(super) fn start(&self, body: &mut Body<'_, A>, cx: &mut Cx<'_>) -> A {
        let key = SiteKey {
            site: self.site,
            path: cx.path,
        };
        let plan = cx.script.plans.get(key);
        if plan.is_none() && self.site.is_planned() && cx.outbox().is_none() {
            self.stop(key, cx);
            return self.empty.clone();
        }
        let (accumulators, run) = self.work_out(plan, body, cx);
        if let Some(outbox) = cx.outbox() {
            outbox.tallies.count(key, self.entity, run);
        }
        accumulators
    }

    /// Whether the asker's own conditions say that the loop finds nothing.
    #[inline]
    pub(super) fn is_shut(&self, cx: &Cx<'_>) -> bool {
        cx.script.forced != Some(Strategy::Scan) && self.gate.is_some_and(|gate| !gate())
    }

    #[inline]
    fn work_out(
        &self,
        plan: Option<&LoopPlan>,
        body: &mut Body<'_, A>,
        cx: &mut Cx<'_>,
    ) -> (A, Effort) {
        let kept =
            plan.and_then(|plan| Some(&plan.memos.as_ref()?.get::<Memos<A>>()?[cx.asker as usize]));
        if let Some(&(memo, run)) = kept.and_then(|kept| kept.get()) {
            let visit =
                &mut |rows: Rows<'_>, alone: &mut A, cx: &mut Cx<'_>| body.visit(rows, alone, cx);
            return (recall(self.empty, memo, visit, cx), run);
        }
        let mut accumulators = self.empty.clone();
        let matters = cx.outbox().is_some() || self.site.body != BodyKind::Outputs;
        let run = match plan {
            _ if !matters || self.is_shut(cx) => Effort::default(),
            Some(plan) if plan.choice.search.is_some() => {
                self.ask(plan, body, &mut accumulators, cx)
            }
            // A scan in lanes has counted this asker's pairs, even though its lane overflowed.
            Some(plan) if plan.choice.in_lanes => Effort {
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

    /// Goes by the index.
    fn ask(
        &self,
        plan: &LoopPlan,
        body: &mut Body<'_, A>,
        accumulators: &mut A,
        cx: &mut Cx<'_>,
    ) -> Effort {
        let (Some(search), Some(shapes)) = (&plan.choice.search, self.shapes) else {
            return self.scan(body, accumulators, cx);
        };
        let Some(probe) = &mut (shapes.probe)() else {
            return Effort::default();
        };
        if probe.period != search.index.points().period {
            probe.lose_bearings();
        }
        let summaries = plan
            .summaries
            .as_ref()
            .and_then(Erased::get::<Summaries<A>>);
        let compare = |row| {
            shapes
                .keys
                .map_or_else(KeyMatch::default, |keys| (keys.with_asker)(row))
        };
        let question = Question {
            search,
            summaries,
            strides: &plan.strides,
            probe,
            selection: search.keys.select(probe, compare),
        };
        self.search(plan.choice.strategy, &question, body, accumulators, cx)
    }

    fn scan(&self, body: &mut Body<'_, A>, accumulators: &mut A, cx: &mut Cx<'_>) -> Effort {
        self.visit(Rows::all(self.elements), body, accumulators, cx);
        Effort {
            visited: self.elements as u64,
            looked: true,
        }
    }

    fn visit(&self, rows: Rows<'_>, body: &mut Body<'_, A>, accumulators: &mut A, cx: &mut Cx<'_>) {
        cx.repeating(rows.len(), |cx| match body {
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
    ) -> Effort {
        let Question {
            search,
            summaries,
            strides,
            probe,
            selection,
        } = question;
        let index = &*search.index;
        let wild = index.wild_rows();

        if strategy == Strategy::Nearest
            && let (Some(tree), Some(nearest_state), Some(origin)) =
                (index.tree(), self.nearest_state, &probe.origin)
            && origin.is_tame
        {
            let region = probe.found.region.then(|| probe.region());
            let visited = tree.nearest(
                origin,
                region,
                selection,
                nearest_state(accumulators),
                &mut |row| {
                    body.visit(Rows::one(row), accumulators, cx);
                    nearest_state(accumulators)
                },
            );
            if !wild.is_empty() {
                body.visit(Rows::listed(wild), accumulators, cx);
            }
            return Effort {
                visited: visited + wild.len() as u64,
                looked: true,
            };
        }

        let visited = with_lists(|found| {
            if let (Some(tree), Some(summaries)) = (index.tree(), summaries) {
                tree.cover(probe, selection, &search.exclusions, found);
                summaries.add_to(accumulators, index, found);
                found.rows.extend_from_slice(wild);
                found.visited += wild.len() as u64;
            } else {
                index.prune(probe.region(), selection, found);
            }
            strides.prefetch(&found.rows[..found.rows.len().min(PREFETCHED_ROWS)]);
            if A::NEEDS_ORDER || self.site.visit_order == VisitOrder::ById {
                found.rows.sort_unstable();
            }
            if !found.rows.is_empty() {
                self.visit(Rows::listed(&found.rows), body, accumulators, cx);
            }
        });
        Effort {
            visited,
            looked: true,
        }
    }
}
