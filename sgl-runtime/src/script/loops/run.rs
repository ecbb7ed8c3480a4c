//! Runs one loop for one asker.

use super::prepare::Memos;
use super::shortcut::recall;
use super::{Body, Loop, lone};
use crate::combine::{Accumulators, NearestState};
use crate::exec::{Strategy, Summaries, Visitor};
use crate::output::{Effort, LoopCounts};
use crate::planner::LoopPlan;
use crate::query::{BodyKind, Rows, SiteKey};
use crate::script::Cx;

impl<A: Accumulators> Body<'_, A> {
    #[inline]
    fn visit(&mut self, rows: Rows<'_>, accumulators: &mut A, cx: &mut Cx<'_>) {
        match self {
            Self::Local(body) => body(rows, accumulators, cx),
            Self::Shared(body) => body(rows, accumulators, cx),
        }
    }
}

impl<A: Accumulators> Loop<'_, A> {
    #[inline(never)]
    pub(super) fn start(&self, body: &mut Body<'_, A>, cx: &mut Cx<'_>) -> A {
        let key = SiteKey {
            site: self.query.site,
            path: cx.path,
        };
        let plan = cx.env.plans.get(key);
        if plan.is_none() && key.site.is_planned() && cx.outbox().is_none() {
            self.stop(key, cx);
            return self.empty.clone();
        }
        let (accumulators, effort) = self.evaluate(plan, body, cx);
        if let Some(outbox) = cx.outbox() {
            outbox.counters.add(&LoopCounts {
                key,
                entity: self.query.entity,
                runs: 1,
                effort,
            });
        }
        accumulators
    }

    /// Whether the conditions on the asker alone show that the loop finds nothing.
    #[inline]
    pub(super) fn fails_gates(&self, cx: &Cx<'_>) -> bool {
        cx.env.forced != Some(Strategy::Scan) && self.gate.is_some_and(|gate| !gate())
    }

    #[inline]
    fn evaluate(
        &self,
        plan: Option<&LoopPlan>,
        body: &mut Body<'_, A>,
        cx: &mut Cx<'_>,
    ) -> (A, Effort) {
        let kept =
            plan.and_then(|plan| Some(&plan.memos.as_ref()?.get::<Memos<A>>()?[cx.asker as usize]));
        if let Some(&(memo, effort)) = kept.and_then(|kept| kept.get()) {
            let visit =
                &mut |rows: Rows<'_>, alone: &mut A, cx: &mut Cx<'_>| body.visit(rows, alone, cx);
            return (recall(self.empty, memo, visit, cx), effort);
        }
        let mut accumulators = self.empty.clone();
        // A replay drops outputs, so it can skip a loop that has nothing else.
        let is_needed = cx.outbox().is_some() || self.query.site.body != BodyKind::Outputs;
        let mut effort = Effort::default();
        if is_needed && !self.fails_gates(cx) {
            let visitor = &mut AskerVisitor {
                of: self,
                body,
                accumulators: &mut accumulators,
                cx,
            };
            effort = Effort::visiting(match plan {
                Some(plan) => plan.executor.run(&self.query, visitor),
                None => {
                    visitor.visit(Rows::all(self.query.elements));
                    self.query.elements as u64
                }
            });
        }
        if let Some(kept) = kept {
            let _ = kept.set((accumulators.memo(), effort));
        }
        (accumulators, effort)
    }
}

struct AskerVisitor<'a, 'body, 'cx, A> {
    of: &'a Loop<'a, A>,
    body: &'a mut Body<'body, A>,
    accumulators: &'a mut A,
    cx: &'a mut Cx<'cx>,
}

impl<A: Accumulators> Visitor for AskerVisitor<'_, '_, '_, A> {
    fn visit(&mut self, rows: Rows<'_>) {
        let (site, empty) = (self.of.query.site, self.of.empty);
        self.cx.repeating(rows.len(), |cx| match self.body {
            Body::Local(body) => body(rows, self.accumulators, cx),
            Body::Shared(body) => lone::visit(site, rows, empty, *body, self.accumulators, cx),
        });
    }

    #[inline]
    fn nearest_state(&self) -> NearestState {
        self.of
            .nearest_state
            .map_or(NearestState::UNKNOWN, |state| state(self.accumulators))
    }

    fn offer(&mut self, row: u32) -> NearestState {
        self.body.visit(Rows::one(row), self.accumulators, self.cx);
        self.nearest_state()
    }

    fn add_summaries(&mut self, summaries: &Summaries, nodes: &[u32], places: &[u32]) -> bool {
        self.of.contribute.is_some_and(|contribute| {
            contribute.add(self.of.empty, summaries, nodes, places, self.accumulators)
        })
    }
}
