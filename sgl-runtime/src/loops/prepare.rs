//! What happens at a loop that has no plan yet.

use std::mem;
use std::sync::{OnceLock, PoisonError};

use super::summaries::Summaries;
use super::{Loop, SiteKey};
use crate::combine::Accumulators;

use crate::index::Workshop;
use crate::lanes::Batch;
use crate::plan::{Abilities, Ask, LoopPlan, Planning, Run, Strategy, choose};
use crate::support::buffer::Buffer;
use crate::support::erased::Erased;
use crate::tick::{Cx, Sink};

/// By asker.
pub(super) type Answers<A> = Buffer<Option<<A as Accumulators>::Memo>>;
pub(super) type Memos<A> = Vec<OnceLock<(<A as Accumulators>::Memo, Run)>>;

impl<A: Accumulators> Loop<'_, A> {
    /// Stops the script here, unless the asker's own conditions say that the loop finds nothing.
    #[inline(always)]
    pub(super) fn stop(self, key: SiteKey, cx: &mut Cx<'_>) {
        let forced = cx.script.forced;
        let ask = match self.shapes {
            Some(shapes) if forced != Some(Strategy::Scan) => shapes.probe.ask(),
            _ => Some(Ask::ANYTHING),
        };
        let Some(ask) = ask else { return };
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
    fn plan(self, request: &mut Planning<'_>, forced: Option<Strategy>) -> LoopPlan {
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

        let mut covers = Vec::new();
        if let Some(lanes) = lanes.filter(|_| plan.choice.in_lanes) {
            let probe = self
                .shapes
                .filter(|_| search.is_some())
                .and_then(|shapes| shapes.probe.probe());
            let shop = Workshop {
                threads: shop.threads.or_for(plan.choice.cost),
                ..shop
            };
            let (asks, elements, choice) = (request.asks, self.elements, &plan.choice);
            let batch = Batch {
                asks,
                elements,
                choice,
                probe,
                shop,
                visited: Default::default(),
                covers: Default::default(),
            };
            let answers: Answers<A> = lanes.answer(&batch, mem::take(&mut request.arrivals.locals));
            covers = batch
                .covers
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner);
            plan.lane_visits = batch.visited.into_inner();
            plan.answers = Some(Erased::owned(answers));
            plan.guessed_classes = search
                .filter(|search| !search.keys.is_empty())
                .map(|search| {
                    let class = |row| search.keys.class_by_hash(asks.get(row)?.hashes);
                    shop.pool.tabulate(shop.threads, asks.rows(), |row| {
                        class(row).unwrap_or_default()
                    })
                });
        }
        if plan.choice.strategy == Strategy::Aggregate
            && let (Some(search), Some(contribute)) = (search, self.contribute)
        {
            let mut summaries = Summaries::new(&search.index, self.empty, contribute, shop.threads);
            summaries.add_tiles(&covers, request.asks.rows(), self.empty, shop);
            // SAFETY: contributions borrow only from the world and the step (see
            // `Loop::contributions`), and a plan is dropped when its script has run.
            plan.summaries = Some(unsafe { Erased::new(summaries) });
        }
        if A::HAS_MEMO && plan.answers.is_none() && self.site.is_replayed && !request.is_last {
            let memos: Memos<A> = (0..request.asks.rows()).map(|_| OnceLock::new()).collect();
            plan.memos = Some(Erased::owned(memos));
        }
        plan
    }
}
