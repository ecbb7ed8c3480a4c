//! Keeps a script on one thread for as long as that is quicker than logging its sends.
//!
//! A script that does little but send spends longer on a log than on itself. Only a clock can tell
//! how little that is, and one may be used here since both ways give the same outputs.

use std::time::Duration;

use super::context::{Cx, Items, ScriptEnv, Sink};
use crate::output::{DirectSends, Output};
use crate::support::clock::{HAS_CLOCK, Stopwatch};
use crate::support::threads::{Threads, split_from};

/// With fewer items, even one may be a large share of the work.
const LEAST_ITEMS: usize = split_from(4096);
/// The clock is read at least this often, in case later items cost more.
const LONGEST_STRETCH: usize = 1 << 15;
/// Nanoseconds for writing a send to a log, and reading it on another core.
const LOGGED_SEND: f64 = 6.0;
/// Nanoseconds that it may lose before it gives up: about what waking the threads would cost, and a
/// little for each item, since the first sends find the cache cold.
const PATIENCE: f64 = 10_000.0;
const PATIENCE_PER_ITEM: f64 = 0.25;

/// Runs the first of `0..items` without a log, and returns how many.
pub(super) fn run(env: ScriptEnv<'_>, output: &mut Output, items: usize, run: &Items<'_>) -> usize {
    if items < LEAST_ITEMS || !HAS_CLOCK {
        return 0;
    }
    let patience = PATIENCE + items as f64 * PATIENCE_PER_ITEM;
    let mut cx = Cx::new(env, Sink::Direct(DirectSends::new(output)));
    let (mut stopwatch, mut time, mut done) = (Stopwatch::start(), Duration::ZERO, 0);
    while done < items
        && let Sink::Direct(sends) = &cx.sink
        && loss(time, sends.count(), env.threads) <= patience
    {
        let end = items.min(done + (done * 2).clamp(1, LONGEST_STRETCH));
        run(done..end, &mut cx);
        (done, time) = (end, time + stopwatch.lap());
    }
    done
}

/// How many nanoseconds all threads would have saved on work that took `time` on one.
fn loss(time: Duration, sends: u64, threads: Threads) -> f64 {
    let alone = time.as_secs_f64() * 1e9;
    alone - (alone + sends as f64 * LOGGED_SEND) / threads.count() as f64
}
