//! Runs script code on many threads, with the outputs that one thread would give.
//!
//! A wave runs consecutive chunks of items at once, each into a log, and then applies the logs in
//! order. Chunks shrink when their items send a lot, so memory is bounded however many sends
//! there are.

use std::mem;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::context::{Cx, Items, ScriptEnv, Sink};
use super::solo::Solo;
use crate::output::{Log, Outbox, Output, OwnSends, Recording, SendLog};

/// Chunks are sized for logs of about this length, which stay in cache.
const SENDS_PER_CHUNK: usize = 1 << 13;
/// The first chunks are sized so that at worst a log gets about this long.
const MOST_FIRST_SENDS: f64 = (SendLog::CAPACITY / 8) as f64;
/// How many items run without a log after one of them has overflowed a log by itself.
const DIRECT_ITEMS: usize = 64;

/// How to begin, before it is known how much the items send.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    /// For items that may each send about this often, and likely much less.
    SendingUpTo(f64),
    /// For items that are likely to do little but send once.
    Solo,
}

/// Has `run` cover `askers`, which are all the entities of one type and only send to themselves.
pub(crate) fn run_apart(
    env: ScriptEnv<'_>,
    output: &mut Output,
    askers: Range<usize>,
    run: &Items<'_>,
) {
    let (first, askers) = (askers.start, askers.len());
    let effects = Mutex::new(mem::take(&mut output.effects));
    let run_rows = |rows: Range<usize>, outbox: &mut Outbox| {
        // SAFETY: each task has rows of its own.
        let sends = unsafe { OwnSends::new(&effects, rows.clone()) };
        run(
            first + rows.start..first + rows.end,
            &mut Cx::new(env, Sink::Own(sends, outbox)),
        );
    };
    if env.threads.is_one() {
        run_rows(0..askers, &mut output.outbox);
    } else {
        let mut logs = output.take_logs(env.threads);
        let size = askers.div_ceil(logs.len());
        env.threads
            .each(&mut logs[..askers.div_ceil(size)], |at, log| {
                run_rows(at * size..askers.min((at + 1) * size), &mut log.outbox)
            });
        logs.iter_mut()
            .for_each(|log| output.outbox.append(&mut log.outbox));
        output.spare_logs = logs;
    }
    output.effects = effects.into_inner().unwrap_or_else(PoisonError::into_inner);
}

/// Has `run` cover `0..items`. It may see an item twice, but only one run's outputs count.
/// Chunks grow while they send little.
pub(crate) fn run_in_order(
    env: ScriptEnv<'_>,
    output: &mut Output,
    items: usize,
    start: Start,
    run: &Items<'_>,
) {
    let threads = env.threads;
    if threads.is_one() || items < 2 {
        return run(0..items, &mut Cx::writing_to(env, output));
    }
    let mut solo = Solo::new(items);
    let (done, chunk) = match start {
        Start::SendingUpTo(sends) => (0, (MOST_FIRST_SENDS / sends.max(8.0)) as usize),
        Start::Solo => (solo.run(env, output, 0, 1.0, run), SENDS_PER_CHUNK / 2),
    };
    if done < items {
        threads.enter(|| run_waves(env, output, done..items, chunk, solo, run));
    }
}

fn run_waves(
    env: ScriptEnv<'_>,
    output: &mut Output,
    rest: Range<usize>,
    mut chunk: usize,
    mut solo: Solo,
    run: &Items<'_>,
) {
    let (threads, mut done, items) = (env.threads, rest.start, rest.end);
    let mut logs = output.take_logs(threads);
    while done < items {
        let left = items - done;
        chunk = chunk.clamp(1, left.div_ceil(logs.len()));
        let count = left.div_ceil(chunk).min(logs.len());
        let wave = &mut logs[..count];
        threads.each(wave, |at, log| {
            let first = done + at * chunk;
            run(
                first..items.min(first + chunk),
                &mut Cx::new(env, Sink::Logged(log)),
            );
        });

        let whole = wave
            .iter()
            .take_while(|log| log.sends.sends() <= SendLog::CAPACITY)
            .count();
        let most_sends = wave.iter().map(|log| log.sends.sends()).max().unwrap_or(0);
        apply(&mut wave[..whole], env, output);
        for log in &mut *wave {
            log.sends.clear();
            log.outbox.queues.clear();
            log.outbox.counters.clear();
        }
        done = items.min(done + whole * chunk);
        if whole < count && chunk == 1 {
            let end = items.min(done + DIRECT_ITEMS);
            run(done..end, &mut Cx::writing_to(env, output));
            done = end;
        }
        done = solo.run(env, output, done, most_sends as f64 / chunk as f64, run);
        chunk = chunk.saturating_mul(SENDS_PER_CHUNK) / most_sends.max(SENDS_PER_CHUNK / 256);
    }
    output.spare_logs = logs;
}

/// Has `run` cover `0..askers` on this thread, one at a time, and credits each with what it sends.
/// However the real run made them, here each send comes from the body as it is written.
pub(crate) fn record(
    env: ScriptEnv<'_>,
    recording: &mut Recording,
    askers: usize,
    run: &Items<'_>,
    credit: impl Fn(&mut Recording, u32),
) {
    for row in 0..askers {
        run(row..row + 1, &mut Cx::new(env, Sink::Recording(recording)));
        credit(recording, row as u32);
    }
}

fn apply(logs: &mut [Log], env: ScriptEnv<'_>, output: &mut Output) {
    SendLog::fold(logs, &mut output.effects, env.tables, env.threads);
    for log in logs {
        output.outbox.append(&mut log.outbox);
    }
}
