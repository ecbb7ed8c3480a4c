//! Replays a script until all the loops that it reaches have plans.

use std::sync::{Mutex, PoisonError};

use super::choose::reasons;
use super::survey::{Arrivals, Survey};
use super::{Askers, Choice, LoopPlan, Plans, Stop, sample};
use crate::index::{Indexes, Workshop};
use crate::loops::SiteKey;
use crate::shape::Bounds;
use crate::support::buffer::Pool;
use crate::support::erased::Erased;
use crate::tick::{Cx, Items, Running, Sink};

/// In a crowd, enough to notice the few that look much farther than the rest.
fn sample_size(askers: usize) -> usize {
    (askers / 16 + 4).min(16).max(askers / 256).min(128)
}

/// The boxes that a few askers look in. They are only taken once an index may pay.
pub enum Samples {
    None,
    Taking(Vec<Bounds>),
    Taken(Vec<Bounds>),
}

/// A request to plan one loop, for when the script gets there.
pub struct Planning<'c> {
    pub key: SiteKey,
    pub arrivals: Arrivals,
    pub askers: Askers<'c>,
    pub samples: Samples,
    pub shop: Workshop<'c>,
    pub indexes: &'c mut Indexes,
    /// Whether no survey will follow.
    pub is_last: bool,
    pub plan: Option<LoopPlan>,
    pub answers: Option<Erased>,
}

pub struct Planner<'a> {
    pub script: Running<'a>,
    pub askers: usize,
    pub body: &'a Items<'a>,
    pub pool: &'a Pool,
    pub indexes: &'a mut Indexes,
}

impl Planner<'_> {
    /// Every asker gets to the first `certain` loops, which so need no survey. `loops` is how many
    /// there are to plan in all, if that is known. It saves a last survey.
    pub fn plan(mut self, certain: usize, loops: Option<usize>) -> Plans {
        let (mut plans, mut waiting, rows) = (Plans::default(), Vec::new(), self.askers);
        let is_last = |plans: &Plans| loops == Some(plans.loops.len() + 1);
        for _ in 0..certain {
            self.survey(&plans, &mut [Stop::START], None, &mut waiting);
            if let Some(mut arrivals) = waiting.pop() {
                arrivals.runs = rows as u64;
                self.plan_loop(
                    is_last(&plans),
                    &mut plans,
                    arrivals,
                    Askers { rows, stops: None },
                );
            }
        }
        if loops == Some(plans.loops.len()) {
            return plans;
        }
        let stops = &mut *self
            .pool
            .tabulate(self.script.threads, rows, |_| Stop::START);
        let mut released = None;
        while loops != Some(plans.loops.len()) {
            self.survey(&plans, stops, released, &mut waiting);
            // The earliest loop first: by then, everyone who will reach it has.
            let Some(here) = waiting.iter().map(|arrivals| arrivals.key.stop()).min() else {
                break;
            };
            waiting.sort_by_key(|arrivals| arrivals.first);
            for arrivals in waiting.extract_if(.., |arrivals| arrivals.key.stop() == here) {
                self.plan_loop(
                    is_last(&plans),
                    &mut plans,
                    arrivals,
                    Askers {
                        rows,
                        stops: Some((stops, here)),
                    },
                );
            }
            released = Some(here);
        }
        plans
    }

    /// Runs the askers that wait at `released`, or else all, up to their next stop.
    fn survey(
        &self,
        plans: &Plans,
        stops: &mut [Stop],
        released: Option<Stop>,
        waiting: &mut Vec<Arrivals>,
    ) {
        let threads = self.script.threads.or_for(plans.remaining_cost());
        let (body, waiting) = (self.body, Mutex::new(waiting));
        let script = Running {
            plans,
            ..self.script
        };
        let size = stops.len().div_ceil(threads.tasks());
        threads.chunks(stops, size, |first_row, stops| {
            if let Some(released) = released {
                for stop in &mut *stops {
                    *stop = match *stop {
                        Stop::START => Stop::END,
                        stop if stop == released => Stop::START,
                        stop => stop,
                    };
                }
            }
            let rows = first_row..first_row + stops.len();
            let mut cx = Cx::new(script, Sink::Surveying(Survey::new(first_row, stops)));
            body(rows, &mut cx);
            if let Sink::Surveying(survey) = cx.sink {
                survey.merge_into(&mut waiting.lock().unwrap_or_else(PoisonError::into_inner));
            }
        });
    }

    fn plan_loop(
        &mut self,
        is_last: bool,
        plans: &mut Plans,
        arrivals: Arrivals,
        askers: Askers<'_>,
    ) {
        let (key, first, body) = (arrivals.key, arrivals.first as usize, self.body);
        let request = Planning {
            key,
            arrivals,
            askers,
            samples: Samples::None,
            shop: Workshop {
                pool: self.pool,
                threads: self.script.threads,
            },
            indexes: self.indexes,
            is_last,
            plan: None,
            answers: None,
        };
        let script = Running {
            plans,
            ..self.script
        };
        let mut cx = Cx::new(script, Sink::Planning(Box::new(request)));
        body(first..first + 1, &mut cx);
        if let Sink::Planning(request) = &mut cx.sink
            && request.plan.is_none()
        {
            let (rows, count) = (askers.rows(), sample_size(askers.rows()));
            request.samples = Samples::Taking(Vec::with_capacity(count));
            sample(rows, count, |row| askers.has(row).then_some(row))
                .for_each(|row| body(row..row + 1, &mut cx));
            if let Sink::Planning(request) = &mut cx.sink
                && let Samples::Taking(boxes) = &mut request.samples
            {
                request.samples = Samples::Taken(std::mem::take(boxes));
            }
            body(first..first + 1, &mut cx);
        }
        let (plan, answers) = match cx.sink {
            Sink::Planning(request) => (request.plan, request.answers),
            _ => (None, None),
        };
        let plan = plan.unwrap_or_else(|| LoopPlan::new(Choice::scan(reasons::IMPURE)));
        plans.add(key, plan, answers);
    }
}
