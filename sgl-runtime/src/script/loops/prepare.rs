//! What happens at a loop that has no plan yet.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use super::Loop;
use crate::combine::Accumulators;
use crate::exec::{
    Answers, BatchInput, Contributions, Delivery, Geometry, Join, Lanes, Mode, SavedLocals,
    Strategy, Task, Work,
};
use crate::index::{Index, Resources};
use crate::output::Effort;
use crate::planner::{BatchRunner, Kernels, LoopPlan, Request, Variant, no_lanes, plan_loop};
use crate::query::{Askers, KernelInputs, Reuse, SiteKey, Stop, UNPROVEN};
use crate::script::context::{Cx, Sink};
use crate::script::replay::{Planning, Samples};
use crate::storage::Strides;
use crate::support::any_box::AnyBox;
use crate::support::buffer::Buffer;

/// The results that a batch has worked out.
pub(super) struct Answered<Memo: Copy> {
    pub answers: Answers<Memo>,
    /// The columns that the body reads of an element, for when it is run on one.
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
        let is_reached_once = !cx.is_repeated && key.path.is_whole();
        cx.waiting = 1;
        match &mut cx.sink {
            Sink::Surveying(survey) => {
                let arrivals = survey.arrive(key, cx.asker);
                if let Some(lanes) = self.lanes.filter(|_| is_reached_once) {
                    if key.site.kernel == Ok(KernelInputs::Arguments) {
                        arrivals.listed.push(cx.asker);
                    }
                    lanes.save_locals(cx.asker, &mut arrivals.locals);
                }
            }
            Sink::Planning(planning) if planning.arrivals.key == key => match &mut planning.samples
            {
                Samples::Taking(sample) => sample.add(&self.query),
                Samples::None | Samples::Taken(_) => {
                    let lanes = self
                        .lanes_or_reason()
                        .and_then(|lanes| match is_reached_once {
                            true => Ok(lanes),
                            false => Err(no_lanes::REPEATED),
                        });
                    planning.plan = self.plan(planning, lanes, forced);
                }
            },
            _ => {}
        }
    }

    /// The loop's kernel, or why it has none that can run.
    fn lanes_or_reason(&self) -> Result<UsableLanes<'_, A>, &'static str> {
        self.query.site.kernel?;
        let lanes = self.lanes.ok_or(match self.query.obstacle {
            Some(UNPROVEN) => UNPROVEN,
            _ => no_lanes::LOCALS,
        })?;
        let kind = lanes.kind().ok_or(no_lanes::LOCALS)?;
        let hoisting = self
            .hoisting_lanes
            .and_then(|(lanes, hoisting)| Some((lanes, lanes.kind()?, hoisting)));
        Ok(UsableLanes {
            as_written: lanes,
            hoisting: hoisting.map(|(lanes, ..)| lanes),
            kinds: Kernels {
                as_written: kind,
                effort: hoisting.map_or(lanes, |(lanes, ..)| lanes).effort(),
                hoisting: hoisting.map(|(_, kind, hoisting)| (kind, hoisting)),
            },
        })
    }

    /// `None` if it takes a sample to decide.
    #[cold]
    fn plan(
        &self,
        planning: &mut Planning<'_>,
        lanes: Result<UsableLanes<'_, A>, &'static str>,
        forced: Option<Strategy>,
    ) -> Option<LoopPlan> {
        let summarise = self.contribute.map(|contribute| {
            move |index: &Index, mode, threads| {
                contribute.summarise(self.empty, index, mode, threads)
            }
        });
        // A forced scan must run nothing but the user's own loop.
        let probe = (forced != Some(Strategy::Scan))
            .then(|| self.query.probe())
            .flatten();
        let join = Join {
            query: &self.query,
            padding: None,
            geometry: match probe.is_some() && self.query.formula.is_some() {
                true => Geometry::Undecided,
                false => Geometry::Shapes,
            },
            probe,
            summarise: summarise.as_ref().map(|summarise| summarise as _),
        };
        let mut kernel = lanes.map(|usable| KernelRunner {
            usable,
            locals: &planning.arrivals.locals,
            contributions: Contributions {
                empty: self.empty,
                contribute: self.contribute,
            },
            answers: None,
            delivery: None,
        });
        let request = Request {
            key: planning.arrivals.key,
            askers: planning.askers,
            runs: planning.arrivals.runs,
            sample: planning.samples.taken(),
            forced,
            indexes: planning.indexes,
            resources: planning.resources,
        };
        let mut plan = plan_loop(
            &join,
            kernel
                .as_mut()
                .map(|kernel| kernel as _)
                .map_err(|why| *why),
            request,
        )?;
        let is_run_again = self.query.site.reuse == Reuse::AcrossSurveys && !planning.is_last;
        if A::HAS_MEMO && plan.mode == Mode::PerAsker && is_run_again {
            let memos: Memos<A> = (0..planning.askers.rows())
                .map(|_| OnceLock::new())
                .collect();
            plan.memos = Some(AnyBox::new(memos));
        }
        if let Ok(KernelRunner {
            answers: Some(answers),
            delivery,
            ..
        }) = kernel
        {
            let strides = (self.query.element_columns).strides(self.query.site.element_reads);
            planning.answers = Some(AnyBox::new(Answered { answers, strides }));
            planning.delivery = delivery;
        }
        Some(plan)
    }
}

struct UsableLanes<'a, A> {
    as_written: &'a dyn Lanes<A>,
    hoisting: Option<&'a dyn Lanes<A>>,
    kinds: Kernels,
}

struct KernelRunner<'a, A: Accumulators> {
    usable: UsableLanes<'a, A>,
    locals: &'a SavedLocals,
    contributions: Contributions<'a, A>,
    /// `None` until a batch runs.
    answers: Option<Answers<A::Memo>>,
    delivery: Option<Delivery>,
}

impl<A: Accumulators> BatchRunner for KernelRunner<'_, A> {
    fn kernels(&self) -> Kernels {
        self.usable.kinds
    }

    fn run(&mut self, variant: Variant, input: &BatchInput<'_>) -> Option<Work> {
        let task = Task {
            input,
            contributions: &self.contributions,
            answers: &mut self.answers,
            delivery: &mut self.delivery,
        };
        let (
            UsableLanes {
                as_written,
                hoisting,
                ..
            },
            locals,
        ) = (&self.usable, self.locals);
        let Some(lanes) = hoisting.filter(|_| variant == Variant::Hoisting) else {
            return Some(as_written.answer(locals, task));
        };
        // The plain loop may never get to what panicked. If it does, it panics again.
        let work = catch_unwind(AssertUnwindSafe(|| lanes.answer(locals, task)));
        if work.is_err() {
            (self.answers, self.delivery) = (None, None);
        }
        work.ok()
    }

    fn mark_unanswered(&self, askers: Askers<'_>, resources: Resources<'_>) -> Buffer<Stop> {
        let answers = self.answers.as_ref();
        askers.mark(|row| answers.is_none_or(|it| !it.has(row)), resources)
    }
}
