//! Replays a script until all the loops that it reaches have plans.

use std::any::Any;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::choose::reasons;
use super::{Ask, Asks, Choice, LoopPlan, Plans};
use crate::index::{Indexes, Workshop};
use crate::loops::SiteKey;

use crate::support::buffer::{Buffer, Pool};
use crate::tick::{Cx, Running, Sink};

/// The askers that stopped at one loop.
#[repr(align(64))]
pub struct Arrivals {
    key: SiteKey,
    first: u32,

    /// About how often they will run the loop between them.
    pub runs: u64,
    /// What a kernel needs of their locals: a list per task.
    pub locals: Vec<Box<dyn Any + Send>>,
}

/// One task's share of a survey.
pub struct Survey<'c> {
    first_row: usize,
    asks: &'c mut [Ask],

    arrivals: Vec<Arrivals>,
    /// The entry of `arrivals` that the current asker stopped at.
    current: usize,
}

impl Survey<'_> {
    /// Whether the asker in `row` is to run.
    #[inline(always)]
    pub fn admits(&self, row: usize) -> bool {
        self.asks[row - self.first_row].order == Ask::STARTING
    }

    #[inline(always)]
    pub fn arrive(&mut self, key: SiteKey, asker: u32, mut ask: Ask) -> &mut Arrivals {
        if self
            .arrivals
            .get(self.current)
            .is_none_or(|arrivals| arrivals.key != key)
        {
            self.turn_to(key, asker);
        }
        ask.order = key.order();
        self.asks[asker as usize - self.first_row] = ask;
        &mut self.arrivals[self.current]
    }

    #[cold]
    fn turn_to(&mut self, key: SiteKey, asker: u32) {
        self.current = self
            .arrivals
            .iter()
            .position(|arrivals| arrivals.key == key)
            .unwrap_or_else(|| {
                self.arrivals.push(Arrivals {
                    key,
                    first: asker,
                    runs: 0,
                    locals: Vec::new(),
                });
                self.arrivals.len() - 1
            });
    }

    /// Notes how often the asker that has just stopped would run its loop.
    #[inline(always)]
    pub fn count(&mut self, runs: u64) {
        let arrivals = &mut self.arrivals[self.current];
        arrivals.runs = arrivals.runs.saturating_add(runs);
    }
}

/// A request to plan one loop, for when the script gets there.
pub struct Planning<'c> {
    pub key: SiteKey,
    pub arrivals: Arrivals,
    pub asks: Asks<'c>,
    pub shop: Workshop<'c>,
    pub indexes: &'c mut Indexes,
    /// Whether no survey will follow.
    pub is_last: bool,
    pub plan: Option<LoopPlan>,
}

pub struct Planner<'a> {
    pub script: Running<'a>,
    pub askers: usize,
    pub body: &'a (dyn Fn(Range<usize>, &mut Cx<'_>) + Sync),
    pub pool: &'a Pool,
    pub indexes: &'a mut Indexes,
}

impl Planner<'_> {
    /// `loops` is how many there are to plan, if that is known. It saves a last survey.
    pub fn plan(mut self, loops: Option<usize>) -> Plans {
        let mut asks = None;
        let (mut plans, mut waiting, mut released) = (Plans::default(), Vec::new(), Ask::STARTING);
        while loops != Some(plans.0.len()) {
            let surveyed = self.survey(&plans, asks.take(), released, &mut waiting);
            let asks = &*asks.insert(surveyed);
            // The earliest loop first: by then, everyone who will reach it has.
            let Some(order) = waiting.iter().map(|arrivals| arrivals.key.order()).min() else {
                break;
            };
            waiting.sort_by_key(|arrivals| arrivals.first);
            for arrivals in waiting.extract_if(.., |arrivals| arrivals.key.order() == order) {
                let key = arrivals.key;
                let is_last = loops == Some(plans.0.len() + 1);
                let plan = self.plan_loop(
                    &plans,
                    arrivals,
                    Asks {
                        all: asks,
                        order,
                        have_origins: false,
                    },
                    is_last,
                );
                plans.0.push((key, plan));
            }
            released = order;
        }
        plans
    }

    /// Runs the askers that wait at `released` up to their next stop.
    fn survey(
        &self,
        plans: &Plans,
        asks: Option<Buffer<Ask>>,
        released: u16,
        waiting: &mut Vec<Arrivals>,
    ) -> Buffer<Ask> {
        let (threads, body, waiting) = (
            self.script.threads.or_for(plans.remaining_cost()),
            self.body,
            Mutex::new(waiting),
        );
        let script = Running {
            plans,
            ..self.script
        };
        let run = |first_row: usize, asks: &mut [Ask]| {
            let rows = first_row..first_row + asks.len();
            let survey = Survey {
                first_row,
                asks,
                arrivals: Vec::new(),
                current: 0,
            };
            let mut cx = Cx::new(script, Sink::Surveying(survey));
            body(rows, &mut cx);
            if let Sink::Surveying(survey) = cx.sink {
                merge(
                    &mut waiting.lock().unwrap_or_else(PoisonError::into_inner),
                    survey.arrivals,
                );
            }
        };
        let size = self.askers.div_ceil(threads.tasks());
        let Some(mut asks) = asks else {
            return self
                .pool
                .tabulate_then(threads, self.askers, size, |_| Ask::ANYTHING, run);
        };
        threads.chunks(&mut asks, size, |first_row, asks| {
            // In a loop of its own, which takes the cache lines from the other threads all at once.
            for Ask { order, .. } in &mut *asks {
                *order = match *order {
                    Ask::STARTING => Ask::FINISHED,
                    order if order == released => Ask::STARTING,
                    order => order,
                };
            }
            run(first_row, asks);
        });
        asks
    }

    fn plan_loop(
        &mut self,
        plans: &Plans,
        arrivals: Arrivals,
        asks: Asks<'_>,
        is_last: bool,
    ) -> LoopPlan {
        let (key, asker) = (arrivals.key, arrivals.first as usize);
        let shop = Workshop {
            pool: self.pool,
            threads: self.script.threads,
        };
        let request = Planning {
            key,
            arrivals,
            asks,
            shop,
            indexes: self.indexes,
            is_last,
            plan: None,
        };
        let mut cx = Cx::new(
            Running {
                plans,
                ..self.script
            },
            Sink::Planning(Box::new(request)),
        );
        (self.body)(asker..asker + 1, &mut cx);
        let plan = match cx.sink {
            Sink::Planning(request) => request.plan,
            _ => None,
        };
        plan.unwrap_or_else(|| LoopPlan::new(Choice::scan(reasons::IMPURE)))
    }
}

/// Gives the same result in whatever order the tasks finish.
fn merge(waiting: &mut Vec<Arrivals>, new: Vec<Arrivals>) {
    for mut new in new {
        let Some(known) = waiting.iter_mut().find(|known| known.key == new.key) else {
            waiting.push(new);
            continue;
        };
        known.first = known.first.min(new.first);

        known.runs = known.runs.saturating_add(new.runs);
        known.locals.append(&mut new.locals);
    }
}
