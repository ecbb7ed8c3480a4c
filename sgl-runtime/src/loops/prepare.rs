//! What happens at a loop that has no plan yet.

use std::sync::OnceLock;

use super::summaries::Whole;
use super::{Loop, Reuse, SiteKey};
use crate::combine::Accumulators;
use crate::index::Workshop;
use crate::lanes::Batch;
use crate::plan::{
    Abilities, Askers, Demand, Effort, LoopPlan, Planning, Samples, Strategy, Tally, choose,
};
use crate::storage::Strides;
use crate::support::buffer::Buffer;
use crate::support::erased::Erased;
use crate::tick::{Cx, Sink};

pub(super) struct Answers<Memo: Copy> {
    pub by_asker: Buffer<Option<Memo>>,
    /// For the elements that are run again.
    pub strides: Strides,
}

/// By asker.
pub(super) type Memos<A> = Vec<OnceLock<(<A as Accumulators>::Memo, Effort)>>;

impl<A: Accumulators> Loop<'_, A> {
    /// Stops the script here, unless the loop is sure to find nothing.
    #[inline]
    pub(super) fn stop(&self, key: SiteKey, cx: &mut Cx<'_>) {
        if self.is_shut(cx) {
            return;
        }
        let forced = cx.script.forced;
        cx.waiting = 1;
        match &mut cx.sink {
            Sink::Surveying(survey) => {
                let arrivals = survey.arrive(key, cx.asker);
                if let Some(lanes) = self.lanes {
                    lanes.save_locals(cx.asker, &mut arrivals.locals);
                }
            }
            Sink::Planning(request) if request.key == key => match &mut request.samples {
                Samples::Taking(boxes) => {
                    let probe = self.shapes.and_then(|shapes| (shapes.probe)());
                    boxes.extend(probe.map(|probe| probe.bounds()));
                }
                Samples::None | Samples::Taken(_) => request.plan = self.plan(request, forced),
            },
            _ => {}
        }
    }

    /// `None` if it takes samples to tell.
    #[cold]
    fn plan(&self, request: &mut Planning<'_>, forced: Option<Strategy>) -> Option<LoopPlan> {
        let mut answers = None;
        let (askers, runs) = (request.askers, request.arrivals.runs);
        let mut plan = self.attempt(
            Demand {
                askers,
                runs,
                forced,
                may_sweep: true,
            },
            request,
            &mut answers,
        )?;
        if let (Some(swept), Some(given)) =
            (plan.in_lanes.filter(|_| plan.choice.sweeps()), &answers)
            && swept.runs < runs
        {
            // Those that the sweep left get a plan of their own.
            let marks = askers.mark(|row| given.by_asker[row].is_none(), request.shop);
            let left = Demand {
                askers: Askers::marked(&marks),
                runs: runs - swept.runs,
                forced,
                may_sweep: false,
            };
            plan = plan.followed_by(self.attempt(left, request, &mut answers)?, left.runs);
        }
        if A::HAS_MEMO
            && !plan.choice.in_lanes
            && self.site.reuse == Reuse::AcrossSurveys
            && !request.is_last
        {
            let memos: Memos<A> = (0..askers.rows()).map(|_| OnceLock::new()).collect();
            plan.memos = Some(Erased::owned(memos));
        }
        request.answers = answers.map(Erased::owned);
        Some(plan)
    }

    /// Chooses a strategy, and does the work that its askers share.
    fn attempt(
        &self,
        demand: Demand<'_>,
        request: &mut Planning<'_>,
        answers: &mut Option<Answers<A::Memo>>,
    ) -> Option<LoopPlan> {
        let lanes = self.lanes.filter(|lanes| lanes.is_usable());
        let abilities = Abilities {
            lanes: lanes.is_some(),
            summaries: self.contribute.is_some(),
        };
        let (askers, elements, contribute) = (demand.askers, self.elements, self.contribute);
        let choice = choose(request, demand, elements, self.shapes, abilities)?;
        let shop = Workshop {
            threads: request.shop.threads.or_for(choice.cost),
            ..request.shop
        };
        let summaries = contribute
            .and_then(|contribute| contribute.summaries(&choice, self.empty, shop.threads));
        let strides = self.columns.strides(self.site.element_reads);
        let in_lanes = lanes.filter(|_| choice.in_lanes).map(|lanes| {
            let answers = &mut answers
                .get_or_insert_with(|| Answers {
                    by_asker: shop.pool.tabulate(shop.threads, askers.rows(), |_| None),
                    strides,
                })
                .by_asker;
            let batch = Batch {
                askers,
                elements,
                choice: &choice,
                strides: self.asker_columns.map_or_else(Strides::default, |columns| {
                    columns.strides(self.site.asker_reads)
                }),
                shop,
            };
            let whole = Whole {
                empty: self.empty,
                summaries: summaries.as_ref(),
                contribute,
            };
            let work = lanes.answer(&batch, &request.arrivals.locals, whole, answers);
            Tally {
                key: request.key,
                entity: self.entity,
                runs: work.answered,
                total: Effort {
                    visited: work.visited,
                    looked: true,
                },
            }
        });
        Some(LoopPlan {
            is_swept: choice.sweeps(),
            choice,
            in_lanes,
            strides,
            memos: None,
            // SAFETY: contributions borrow only from the world and the step (see
            // `Loop::contributions`), and a plan is dropped when its script has run.
            summaries: summaries.map(|summaries| unsafe { Erased::new(summaries) }),
        })
    }
}
