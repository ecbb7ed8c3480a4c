//! What happens at a loop that has no plan yet.

use std::mem;
use std::sync::OnceLock;

use super::summaries::Summaries;
use super::{Loop, SiteKey};
use crate::combine::Accumulators;
use crate::index::Workshop;
use crate::lanes::{Batch, Lanes};
use crate::plan::{Abilities, Choice, LoopPlan, Planning, Run, Strategy, Tally, choose};
use crate::support::buffer::Buffer;
use crate::support::erased::Erased;
use crate::tick::{Cx, Sink};

/// By asker.
pub(super) type Answers<A> = Buffer<Option<<A as Accumulators>::Memo>>;
pub(super) type Memos<A> = Vec<OnceLock<(<A as Accumulators>::Memo, Run)>>;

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
            Sink::Planning(request) if request.key == key && request.is_sampling => {
                let shapes = self.shapes.filter(|_| forced != Some(Strategy::Scan));
                let probe = shapes.and_then(|shapes| (shapes.probe)());
                request.boxes.extend(probe.map(|probe| probe.bounds()));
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
        let choice = choose(request, forced, self.elements, self.shapes, abilities);
        let summaries = self.contribute.and_then(|contribute| {
            Summaries::new(&choice, self.empty, contribute, request.shop.threads)
        });
        let in_lanes = lanes
            .filter(|_| choice.in_lanes)
            .map(|lanes| self.run_lanes(lanes, &choice, summaries.as_ref(), request));
        let needs_memos =
            A::HAS_MEMO && in_lanes.is_none() && self.site.is_replayed && !request.is_last;
        let memos = || -> Memos<A> {
            (0..request.askers.rows())
                .map(|_| OnceLock::new())
                .collect()
        };
        LoopPlan {
            choice,
            in_lanes,
            memos: needs_memos.then(|| Erased::owned(memos())),
            // SAFETY: contributions borrow only from the world and the step (see
            // `Loop::contributions`), and a plan is dropped when its script has run.
            summaries: summaries.map(|summaries| unsafe { Erased::new(summaries) }),
        }
    }

    fn run_lanes(
        &self,
        lanes: &dyn Lanes<A>,
        choice: &Choice,
        summaries: Option<&Summaries<A>>,
        request: &mut Planning<'_>,
    ) -> Tally {
        let batch = Batch {
            askers: request.askers,
            elements: self.elements,
            choice,
            shop: Workshop {
                threads: request.shop.threads.or_for(choice.cost),
                ..request.shop
            },
        };
        let locals = mem::take(&mut request.arrivals.locals);
        let (answers, work): (Answers<A>, _) = lanes.answer(&batch, locals, self.empty, summaries);
        request.answers = Some(Erased::owned(answers));
        Tally {
            key: request.key,
            entity: self.entity,
            runs: work.answered,
            total: Run {
                visited: work.visited,
                looked: true,
            },
        }
    }
}
