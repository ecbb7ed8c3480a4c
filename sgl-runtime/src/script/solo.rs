//! Keeps a script on one thread for as long as that is quicker than logging its sends.
//!
//! A script that does little but send spends longer on a log than on itself. Only a clock can tell
//! how little that is, and one may be used here since both ways give the same outputs.

use super::context::{Cx, Items, ScriptEnv};
use crate::output::Output;
use crate::support::clock::{HAS_CLOCK, Stopwatch};
use crate::support::threads::{Threads, split_from};

/// With fewer items, even one may be a large share of the work.
const LEAST_ITEMS: usize = split_from(4096);
/// The clock is read at least this often, in case later items cost more.
const LONGEST_STRETCH: usize = 1 << 15;
/// Nanoseconds for writing a send to a log, and reading it on another core.
const LOGGED_SEND: f64 = 8.0;
/// Nanoseconds that it may lose before it gives up: about what waking the threads would cost, and a
/// little for each item, since the first sends find the cache cold.
const PATIENCE: f64 = 10_000.0;
const PATIENCE_PER_ITEM: f64 = 0.5;

/// The items of one script that have run without a log, and how long they took.
pub(super) struct Solo {
    items: usize,
    tried: usize,
    nanoseconds: f64,
    /// The nanoseconds for each item in the last stretch.
    last_pace: f64,
}

impl Solo {
    pub fn new(items: usize) -> Self {
        Self {
            items,
            tried: 0,
            nanoseconds: 0.0,
            last_pace: 0.0,
        }
    }

    /// Runs items from `first` on while that seems quicker, and returns where it stopped. Counting
    /// its sends would slow it down, so their number for each item is the caller's guess.
    pub fn run(
        &mut self,
        env: ScriptEnv<'_>,
        output: &mut Output,
        mut first: usize,
        sends_per_item: f64,
        run: &Items<'_>,
    ) -> usize {
        let mut stopwatch = Stopwatch::start();
        while first < self.items && self.is_worthwhile(sends_per_item, env.threads) {
            let count = (self.tried * 2)
                .clamp(1, LONGEST_STRETCH)
                .min(self.items - first);
            run(first..first + count, &mut Cx::writing_to(env, output));
            first += count;
            self.add_stretch(count, stopwatch.lap().as_secs_f64() * 1e9);
        }
        first
    }

    /// One slow stretch does not count, since it may have met a cold column or a stalled thread.
    fn add_stretch(&mut self, items: usize, nanoseconds: f64) {
        let pace = nanoseconds / items as f64;
        self.tried += items;
        self.nanoseconds += pace.min(self.last_pace) * items as f64;
        self.last_pace = pace;
    }

    fn is_worthwhile(&self, sends_per_item: f64, threads: Threads) -> bool {
        let logging = self.tried as f64 * sends_per_item * LOGGED_SEND;
        let shared = (self.nanoseconds + logging) / threads.count() as f64;
        let patience = PATIENCE + self.items as f64 * PATIENCE_PER_ITEM;
        let may_pay = HAS_CLOCK && self.items >= LEAST_ITEMS && sends_per_item >= 1.0;
        may_pay && self.nanoseconds <= shared + patience
    }
}

#[cfg(all(test, feature = "parallel"))]
mod tests {
    use super::*;

    #[test]
    fn it_goes_on_only_while_logs_would_cost_more_than_threads_save() {
        let goes_on = |threads: usize, paces: &[f64], sends_each: f64| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            let mut solo = Solo::new(1_000_000);
            (paces.iter()).for_each(|pace| solo.add_stretch(200_000, 200_000.0 * pace));
            solo.is_worthwhile(sends_each, pool.install(|| Threads::when(true)))
        };
        assert!(goes_on(2, &[4.0; 3], 1.0));
        assert!(!goes_on(8, &[4.0; 3], 1.0));
        assert!(!goes_on(2, &[20.0; 3], 1.0));
        assert!(goes_on(2, &[20.0; 3], 8.0));
        assert!(goes_on(2, &[4.0, 100.0, 4.0], 1.0));
        assert!(!goes_on(2, &[4.0, 100.0, 100.0], 1.0));
    }
}
