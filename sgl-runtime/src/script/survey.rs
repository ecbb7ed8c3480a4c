//! Records, for each asker, the first loop without a plan that it reaches.

use crate::exec::SavedLocals;
use crate::query::{SiteKey, Stop};

/// The askers that stopped at one loop.
pub struct Arrivals {
    pub(super) key: SiteKey,
    pub(super) first: u32,
    /// About how often they will run the loop between them.
    pub runs: u64,
    /// What a kernel needs of their locals: a list per task.
    pub locals: SavedLocals,
    /// Their rows, for a loop in an action that may run in lanes.
    pub listed: Vec<u32>,
}

impl Arrivals {
    pub(super) fn merge_into(mut self, waiting: &mut Vec<Self>) {
        let Some(known) = waiting.iter_mut().find(|known| known.key == self.key) else {
            return waiting.push(self);
        };
        known.first = known.first.min(self.first);
        known.runs = known.runs.saturating_add(self.runs);
        known.locals.append(&mut self.locals);
        known.listed.append(&mut self.listed);
    }
}

/// One task's share of a survey.
pub struct Survey<'c> {
    first_row: usize,
    stops: &'c mut [Stop],
    /// The loop that the last asker stopped at, and the others.
    current: Option<Arrivals>,
    others: Vec<Arrivals>,
}

impl<'c> Survey<'c> {
    pub(super) fn new(first_row: usize, stops: &'c mut [Stop]) -> Self {
        Self {
            first_row,
            stops,
            current: None,
            others: Vec::new(),
        }
    }

    /// Whether the asker in `row` is to run.
    #[inline(always)]
    pub fn admits(&self, row: usize) -> bool {
        self.stops[row - self.first_row] == Stop::START
    }

    /// Stops `asker` at this loop if an earlier one has stopped there, which shows that it has no plan.
    #[inline(always)]
    pub fn follow(&mut self, key: SiteKey, asker: u32) -> Option<&mut Arrivals> {
        if self.current.as_ref()?.key != key && !self.return_to(key) {
            return None;
        }
        self.stops[asker as usize - self.first_row] = key.stop();
        self.current.as_mut()
    }

    /// Makes this loop the current one, if it is among the others.
    #[inline(never)]
    fn return_to(&mut self, key: SiteKey) -> bool {
        let known = self.others.iter_mut().find(|other| other.key == key);
        (known.zip(self.current.as_mut()))
            .map(|(known, last)| std::mem::swap(known, last))
            .is_some()
    }

    #[inline]
    pub fn arrive(&mut self, key: SiteKey, asker: u32) -> &mut Arrivals {
        if self.follow(key, asker).is_none() {
            self.stops[asker as usize - self.first_row] = key.stop();
            self.others.extend(self.current.take());
        }
        self.current.get_or_insert_with(|| Arrivals {
            key,
            first: asker,
            runs: 0,
            locals: SavedLocals::default(),
            listed: Vec::new(),
        })
    }

    /// Notes how often the asker that has just stopped would run its loop.
    #[inline(always)]
    pub fn count(&mut self, runs: u64) {
        if let Some(arrivals) = &mut self.current {
            arrivals.runs = arrivals.runs.saturating_add(runs);
        }
    }

    /// Gives the same result in whatever order the tasks finish.
    pub(super) fn merge_into(self, waiting: &mut Vec<Arrivals>) {
        (self.current.into_iter().chain(self.others)).for_each(|new| new.merge_into(waiting));
    }
}
