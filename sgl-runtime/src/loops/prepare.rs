//! What happens at a loop that has no plan yet.

use std::mem;
use std::sync::OnceLock;

use super::summaries::Summaries;
use super::{Loop, SiteKey};
use crate::combine::Accumulators;
use crate::index::Exclusions;
use crate::lanes::Tiling;
use crate::plan::{Abilities, Ask, LoopPlan, Planning, Run, Strategy, choose};
use crate::support::buffer::Buffer;
use crate::support::erased::Erased;
use crate::tick::{Cx, Sink};

/// By asker.
pub(super) type Answers<A> = Buffer<Option<<A as Accumulators>::Memo>>;
pub(super) type Memos<A> = Vec<OnceLock<(<A as Accumulators>::Memo, Run)>>;

impl<A: Accumulators> Loop<'_, A> {
    /// Stops the script here, unless the asker's own conditions say that the loop finds nothing.
    pub(super) fn stop(&self, key: SiteKey, cx: &mut Cx<'_>) {
        let forced = cx.script.forced;
        let shapes = self.shapes.filter(|_| forced != Some(Strategy::Scan));
        let Some(ask) = shapes.map_or(Some(Ask::ANYTHING), |shapes| shapes.probe.ask()) else {
            return;
        };
        cx.waiting = Some(1);
        match &mut cx.sink {
            Sink::Surveying(survey) => {
                let arrivals = survey.arrive(key, cx.asker, ask);
                if let Some(lanes) = self.lanes {
                    lanes.save_locals(cx.asker, &mut arrivals.locals);
                }
            }
            Sink::Planning(request) if request.key == key => {
                request.plan = Some(self.plan(request, forced))
            }
            _ => {}
        }
    }

    #[cold]
    fn plan(&self, request: &mut Planning<'_>, forced: Option<Strategy>) -> LoopPlan {
        let lanes = self.lanes.filter(|lanes| lanes.is_usable());
        let abilities = Abilities {
            lanes: lanes.is_some(),
            summaries: self.contribute.is_some(),
        };
        let mut plan = LoopPlan::new(choose(
            request,
            forced,
            self.elements,
            self.shapes,
            abilities,
        ));
        let (shop, search) = (request.shop, plan.choice.search.as_ref());

        if let Some(lanes) = lanes.filter(|_| plan.choice.in_lanes) {
            let mut tiling = Tiling::new(request.asks, self.elements, search, shop);
            let answers: Answers<A> =
                lanes.answer(&mut tiling, mem::take(&mut request.arrivals.locals));
            plan.lane_visits = tiling.visited;
            plan.answers = Some(Box::new(answers));
            return plan;
        }
        if plan.choice.strategy == Strategy::Aggregate
            && let (Some(search), Some(contribute)) = (search, self.contribute)
            && let (Some(tree), Some(probe)) = (
                search.index.tree(),
                self.shapes.and_then(|shapes| shapes.probe.probe()),
            )
        {
            let summaries =
                Summaries::new(&search.index, tree, self.empty, contribute, shop.threads);
            // SAFETY: contributions borrow only from the world and the step (see
            // `Loop::contributions`), and a plan is dropped when its script has run.
            let summaries = unsafe { Erased::new(summaries) };
            plan.summaries = Some((
                summaries,
                Exclusions::new(&search.index, &search.keys, &probe, shop),
            ));
        }
        if A::HAS_MEMO && self.site.is_replayed && !request.is_last {
            let memos: Memos<A> = (0..request.asks.rows()).map(|_| OnceLock::new()).collect();
            plan.memos = Some(Box::new(memos));
        }
        plan
    }
}
