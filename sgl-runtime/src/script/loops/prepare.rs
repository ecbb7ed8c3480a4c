//! What happens at a loop that has no plan yet.

use std::sync::OnceLock;

use super::Loop;
use crate::combine::Accumulators;
use crate::exec::{BatchInput, Contributions, Join, Lanes, Mode, SavedLocals, Strategy, Work};
use crate::index::{Index, Resources};
use crate::output::Effort;
use crate::planner::{BatchRunner, LoopPlan, Request, plan_loop};
use crate::query::{Askers, Query, Reuse, SiteKey, Stop};
use crate::script::context::{Cx, Sink};
use crate::script::replay::{Planning, Samples};
use crate::storage::Strides;
use crate::support::any_box::AnyBox;
use crate::support::buffer::Buffer;

/// The results that a batch has worked out.
pub(super) struct Answers<Memo: Copy> {
    pub by_asker: Buffer<Option<Memo>>,
    /// The columns that the body reads of an element, for when a winner is run again.
    pub strides: Strides,
}

/// Each asker's result, once it has run the loop.
pub(super) type Memos<A> = Vec<OnceLock<(<A as Accumulators>::Memo, Effort)>>;

impl<A: Accumulators> Loop<'_, A> {
    /// Stops the script here, unless the asker's gates fail.
    #[inline]
    pub(super) fn stop(&self, key: SiteKey, cx: &mut Cx<'_>) {
        if self.fails_gates(cx) {
            return;
        }
        let forced = cx.env.forced;
        cx.waiting = 1;
        match &mut cx.sink {
            Sink::Surveying(survey) => {
                let arrivals = survey.arrive(key, cx.asker);
                if let Some(lanes) = self.lanes {
                    lanes.save_locals(cx.asker, &mut arrivals.locals);
                }
            }
            Sink::Planning(planning) if planning.arrivals.key == key => match &mut planning.samples
            {
                Samples::Taking(probes) => probes.extend(self.query.probe()),
                Samples::None | Samples::Taken(_) => planning.plan = self.plan(planning, forced),
            },
            _ => {}
        }
    }

    /// `None` if it takes samples to decide.
    #[cold]
    fn plan(&self, planning: &mut Planning<'_>, forced: Option<Strategy>) -> Option<LoopPlan> {
        let summarise = self.contribute.map(|contribute| {
            move |index: &Index, mode, threads| {
                contribute.summarise(self.empty, index, mode, threads)
            }
        });
        let join = Join {
            query: &self.query,
            // A forced scan must run nothing but the user's own loop.
            probe: if forced == Some(Strategy::Scan) {
                None
            } else {
                self.query.probe()
            },
            summarise: summarise.as_ref().map(|summarise| summarise as _),
        };
        let mut kernel = self
            .lanes
            .filter(|lanes| lanes.is_usable())
            .map(|lanes| KernelRunner {
                lanes,
                query: &self.query,
                locals: &planning.arrivals.locals,
                contributions: Contributions {
                    empty: self.empty,
                    contribute: self.contribute,
                },
                answers: None,
            });
        let request = Request {
            key: planning.arrivals.key,
            askers: planning.askers,
            runs: planning.arrivals.runs,
            samples: planning.samples.taken(),
            forced,
            indexes: planning.indexes,
            resources: planning.resources,
        };
        let mut plan = plan_loop(&join, kernel.as_mut().map(|kernel| kernel as _), request)?;
        let is_run_again = self.query.site.reuse == Reuse::AcrossSurveys && !planning.is_last;
        if A::HAS_MEMO && plan.mode == Mode::PerAsker && is_run_again {
            let memos: Memos<A> = (0..planning.askers.rows())
                .map(|_| OnceLock::new())
                .collect();
            plan.memos = Some(AnyBox::new(memos));
        }
        planning.answers = kernel.and_then(|kernel| kernel.answers).map(AnyBox::new);
        Some(plan)
    }
}

struct KernelRunner<'a, A: Accumulators> {
    lanes: &'a dyn Lanes<A>,
    query: &'a Query<'a>,
    locals: &'a SavedLocals,
    contributions: Contributions<'a, A>,
    /// `None` until a batch runs.
    answers: Option<Answers<A::Memo>>,
}

impl<A: Accumulators> BatchRunner for KernelRunner<'_, A> {
    fn run(&mut self, input: &BatchInput<'_>) -> Work {
        let (Resources { pool, threads }, query) = (input.resources, self.query);
        let answers = self.answers.get_or_insert_with(|| Answers {
            by_asker: pool.tabulate(threads, input.askers.rows(), |_| None),
            strides: query.element_columns.strides(query.site.element_reads),
        });
        self.lanes.answer(
            input,
            self.locals,
            &self.contributions,
            &mut answers.by_asker,
        )
    }

    fn mark_unanswered(&self, askers: Askers<'_>, resources: Resources<'_>) -> Buffer<Stop> {
        let answers = self.answers.as_ref();
        let is_unanswered =
            |row: usize| answers.is_none_or(|answers| answers.by_asker[row].is_none());
        askers.mark(is_unanswered, resources)
    }
}
