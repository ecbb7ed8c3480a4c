//! Replays a script until all the loops that it reaches have plans.

use std::sync::{Mutex, PoisonError};

use super::context::{Cx, Items, ScriptEnv, Sink};
use super::survey::{Arrivals, Survey};
use crate::exec::Delivery;
use crate::index::{Indexes, Resources};
use crate::planner::{LoopPlan, Plans, Sample};
use crate::query::{Askers, Sequel, Stop};
use crate::support::any_box::AnyBox;
use crate::support::buffer::Pool;
use crate::support::sample::sample;
use crate::support::sort::sort_few;

/// How many askers to sample. It grows with their number, so that it notices the few that look much
/// farther than the rest.
fn sample_size(askers: usize) -> usize {
    (askers / 32 + 4).min(16).max(askers / 256).min(128)
}

/// A sample of the askers is only taken once an index may pay.
pub enum Samples {
    None,
    Taking(Sample),
    Taken(Sample),
}

impl Samples {
    pub fn taken(&self) -> Option<&Sample> {
        match self {
            Self::Taken(sample) => Some(sample),
            Self::None | Self::Taking(_) => None,
        }
    }
}

/// A request to plan one loop, for when the script gets there.
pub struct Planning<'c> {
    pub arrivals: Arrivals,
    pub askers: Askers<'c>,
    pub samples: Samples,
    pub resources: Resources<'c>,
    pub indexes: &'c mut Indexes,
    /// Whether no survey will follow.
    pub is_last: bool,
    pub plan: Option<LoopPlan>,
    pub answers: Option<AnyBox>,
    pub delivery: Option<Delivery>,
}

/// The askers that waited at a loop which now has a plan.
#[derive(Clone, Copy)]
struct Release {
    stop: Stop,
    sequel: Sequel,
    first: u32,
    runs: u64,
}

impl Release {
    fn of(arrivals: &Arrivals) -> Self {
        Self {
            stop: arrivals.key.stop(),
            sequel: arrivals.key.site.sequel,
            first: arrivals.first,
            runs: arrivals.runs,
        }
    }
}

pub struct Replay<'a> {
    pub env: ScriptEnv<'a>,
    pub askers: usize,
    pub body: &'a Items<'a>,
    pub pool: &'a Pool,
    pub indexes: &'a mut Indexes,
}

impl Replay<'_> {
    /// Every asker reaches the first `certain` loops, so those need no survey. `loops` is how many
    /// there are to plan in all, if that is known; it saves the last survey, which would find none.
    pub fn plan(mut self, certain: usize, loops: Option<usize>) -> Plans {
        let (mut plans, mut waiting, rows) = (Plans::default(), Vec::new(), self.askers);
        let is_last = |plans: &Plans| loops == Some(plans.count() + 1);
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
        if loops == Some(plans.count()) {
            return plans;
        }
        let stops = &mut *self.pool.tabulate(self.env.threads, rows, |_| Stop::START);
        let mut released = None;
        while loops != Some(plans.count()) {
            self.move_on(&plans, stops, released, &mut waiting);
            // The earliest loop first: by then, everyone who will reach it has.
            let Some(here) = waiting.iter().map(|arrivals| arrivals.key.stop()).min() else {
                break;
            };
            sort_few(&mut waiting, |arrivals| arrivals.first);
            for arrivals in waiting.extract_if(.., |arrivals| arrivals.key.stop() == here) {
                // One `do` may lead to several loops, and a batch must have only its own askers.
                let listed = (!arrivals.listed.is_empty()).then(|| {
                    let mut marks = self.pool.tabulate(self.env.threads, rows, |_| Stop::END);
                    (arrivals.listed.iter()).for_each(|&row| marks[row as usize] = here);
                    marks
                });
                released = Some(Release::of(&arrivals));
                let askers = Askers::at(listed.as_deref().unwrap_or(stops), here);
                self.plan_loop(is_last(&plans), &mut plans, arrivals, askers);
            }
        }
        plans
    }

    /// Takes the askers that have been released, or else all, to their next stop. It only runs them
    /// if they may differ in that.
    fn move_on(
        &self,
        plans: &Plans,
        stops: &mut [Stop],
        released: Option<Release>,
        waiting: &mut Vec<Arrivals>,
    ) {
        let Some((from, to)) =
            released.and_then(|it| Some((it.stop, self.next_stop(plans, it, waiting)?)))
        else {
            return self.survey(plans, stops, released.map(|it| it.stop), waiting);
        };
        (stops.iter_mut()).for_each(|stop| *stop = if *stop == from { to } else { *stop });
    }

    /// Where all the released askers go, if they go to one place and need not be asked for anything
    /// there. They are then counted in `waiting`.
    fn next_stop(
        &self,
        plans: &Plans,
        released: Release,
        waiting: &mut Vec<Arrivals>,
    ) -> Option<Stop> {
        match released.sequel {
            Sequel::Unknown => return None,
            Sequel::End => return Some(Stop::END),
            Sequel::NextLoop => {}
        }
        let (first, mut found) = (released.first as usize, Vec::new());
        self.run_survey(plans, first, &mut [Stop::START])
            .merge_into(&mut found);
        let mut next = found.pop().filter(|next| {
            let site = next.key.site;
            next.key.stop().0 == released.stop.0 + 1 && !site.needs_each_asker()
        })?;
        let stop = next.key.stop();
        next.runs = released.runs;
        next.merge_into(waiting);
        Some(stop)
    }

    fn run_survey<'s>(
        &'s self,
        plans: &'s Plans,
        first_row: usize,
        stops: &'s mut [Stop],
    ) -> Survey<'s> {
        let (env, rows) = (
            ScriptEnv { plans, ..self.env },
            first_row..first_row + stops.len(),
        );
        let mut cx = Cx::new(env, Sink::Surveying(Survey::new(first_row, stops)));
        (self.body)(rows, &mut cx);
        match cx.sink {
            Sink::Surveying(survey) => survey,
            _ => unreachable!("a run keeps its sink"),
        }
    }

    /// Runs the askers that wait at `released`, or else all, up to their next stop.
    fn survey(
        &self,
        plans: &Plans,
        stops: &mut [Stop],
        released: Option<Stop>,
        waiting: &mut Vec<Arrivals>,
    ) {
        let threads = self.env.threads.or_for(plans.remaining_cost());
        let waiting = Mutex::new(waiting);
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
            let survey = self.run_survey(plans, first_row, stops);
            survey.merge_into(&mut waiting.lock().unwrap_or_else(PoisonError::into_inner));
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
            arrivals,
            askers,
            samples: Samples::None,
            resources: Resources {
                pool: self.pool,
                threads: self.env.threads,
            },
            indexes: self.indexes,
            is_last,
            plan: None,
            answers: None,
            delivery: None,
        };
        let env = ScriptEnv { plans, ..self.env };
        let mut cx = Cx::new(env, Sink::Planning(Box::new(request)));
        body(first..first + 1, &mut cx);
        if let Sink::Planning(request) = &mut cx.sink
            && request.plan.is_none()
        {
            let (rows, count) = (askers.rows(), sample_size(askers.rows()));
            request.samples = Samples::Taking(Sample::default());
            sample(rows, count, |row| askers.has(row).then_some(row))
                .for_each(|row| body(row..row + 1, &mut cx));
            if let Sink::Planning(request) = &mut cx.sink
                && let Samples::Taking(taken) = &mut request.samples
            {
                request.samples = Samples::Taken(std::mem::take(taken));
            }
            body(first..first + 1, &mut cx);
        }
        let (plan, answers, delivery) = match cx.sink {
            Sink::Planning(request) => (request.plan, request.answers, request.delivery),
            _ => (None, None, None),
        };
        let plan = plan.unwrap_or_else(LoopPlan::for_impure_script);
        plans.add(key, plan, answers, delivery);
    }
}
