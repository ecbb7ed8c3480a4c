//! Replays a script until all the loops that it reaches have plans.

use std::any::Any;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::choose::reasons;
use super::{Choice, LoopPlan, Plans};
use crate::index::{Indexes, Workshop};
use crate::loops::SiteKey;
use crate::shape::{Bounds, DIMS, Probe};
use crate::support::buffer::Pool;
use crate::tick::{Cx, Running, Sink};

/// An asker's question in brief, and where the asker waits.
#[derive(Clone, Copy)]
pub struct Ask {
    low: [f32; DIMS],
    high: [f32; DIMS],
    /// The low half of the key's hash.
    pub key: u32,
    /// The place in the script of the loop that it waits at.
    order: u32,
}

impl Ask {
    const STARTING: u32 = u32::MAX - 1;
    const FINISHED: u32 = u32::MAX;
    pub const ANYTHING: Self = Self {
        low: [f32::NEG_INFINITY; DIMS],
        high: [f32::INFINITY; DIMS],
        key: 0,
        order: Self::STARTING,
    };

    #[inline(always)]
    pub fn of(probe: &Probe) -> Self {
        // Outwards by more than the rounding to `f32`. Infinities are made finite first.
        let outward = |face: f64, sign: f64| {
            let face = if face * sign < -3e38 {
                -3e38 * sign
            } else {
                face
            };
            (face + (face.abs() * 2e-7 + 1e-37) * sign) as f32
        };
        let bounds = probe.region().bounds();
        Self {
            low: bounds.low.map(|face| outward(face, -1.0)),
            high: bounds.high.map(|face| outward(face, 1.0)),
            key: probe.key as u32,
            ..Self::ANYTHING
        }
    }

    #[inline(always)]
    pub fn bounds(&self) -> Bounds {
        Bounds {
            low: self.low.map(f64::from),
            high: self.high.map(f64::from),
        }
    }
}

/// The questions of the askers that wait at one loop, by row.
#[derive(Clone, Copy)]
pub struct Asks<'a> {
    all: &'a [Ask],
    order: u32,
}

impl<'a> Asks<'a> {
    pub fn rows(self) -> usize {
        self.all.len()
    }

    #[inline(always)]
    pub fn get(self, row: usize) -> Option<&'a Ask> {
        Some(&self.all[row]).filter(|ask| ask.order == self.order)
    }
}

/// The askers that stopped at one loop.
pub struct Arrivals {
    key: SiteKey,
    first: u32,
    pub askers: u64,
    /// About how often they will run the loop between them.
    pub runs: u64,
    /// What a kernel needs of their locals: a list per task.
    pub locals: Vec<Box<dyn Any + Send>>,
}

/// What one task has seen in a survey.
#[derive(Default)]
pub struct Survey {
    arrivals: Vec<Arrivals>,
    /// The current asker's entry in `arrivals`, and its question.
    current: Option<(usize, Ask)>,
}

impl Survey {
    #[inline]
    pub fn arrive(&mut self, key: SiteKey, asker: u32, ask: Ask) -> &mut Arrivals {
        let at = self
            .arrivals
            .iter()
            .position(|arrivals| arrivals.key == key)
            .unwrap_or_else(|| {
                self.arrivals.push(Arrivals {
                    key,
                    first: asker,
                    askers: 0,
                    runs: 0,
                    locals: Vec::new(),
                });
                self.arrivals.len() - 1
            });
        self.current = Some((
            at,
            Ask {
                order: key.order(),
                ..ask
            },
        ));
        &mut self.arrivals[at]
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
        let mut asks = self
            .pool
            .tabulate(self.script.threads, self.askers, |_| Ask::ANYTHING);
        let (mut plans, mut waiting, mut released) = (Plans::default(), Vec::new(), Ask::STARTING);
        while loops != Some(plans.0.len()) {
            self.survey(&plans, &mut asks, released, &mut waiting);
            // The earliest loop first: by then, everyone who will reach it has.
            let Some(order) = waiting.iter().map(|arrivals| arrivals.key.order()).min() else {
                break;
            };
            waiting.sort_by_key(|arrivals| arrivals.first);
            for arrivals in waiting.extract_if(.., |arrivals| arrivals.key.order() == order) {
                let key = arrivals.key;
                let is_last = loops == Some(plans.0.len() + 1);
                let plan = self.plan_loop(&plans, arrivals, Asks { all: &asks, order }, is_last);
                plans.0.push((key, plan));
            }
            released = order;
        }
        plans
    }

    /// Runs the askers that wait at `released` up to their next stop.
    fn survey(&self, plans: &Plans, asks: &mut [Ask], released: u32, waiting: &mut Vec<Arrivals>) {
        let (threads, body, waiting) = (self.script.threads, self.body, Mutex::new(waiting));
        let script = Running {
            plans,
            ..self.script
        };
        threads.chunks(
            asks,
            self.askers.div_ceil(threads.tasks()),
            |first, asks| {
                let mut cx = Cx::new(script, Sink::Surveying(Survey::default()));
                for (row, ask) in (first..).zip(asks).filter(|(_, ask)| ask.order == released) {
                    body(row..row + 1, &mut cx);
                    ask.order = Ask::FINISHED;
                    if let (Some(runs), Sink::Surveying(survey)) = (cx.waiting.take(), &mut cx.sink)
                        && let Some((at, asked)) = survey.current.take()
                    {
                        *ask = asked;
                        survey.arrivals[at].askers += 1;
                        survey.arrivals[at].runs = survey.arrivals[at].runs.saturating_add(runs);
                    }
                }
                if let Sink::Surveying(survey) = cx.sink {
                    merge(
                        &mut waiting.lock().unwrap_or_else(PoisonError::into_inner),
                        survey.arrivals,
                    );
                }
            },
        );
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
        known.askers += new.askers;
        known.runs = known.runs.saturating_add(new.runs);
        known.locals.append(&mut new.locals);
    }
}
