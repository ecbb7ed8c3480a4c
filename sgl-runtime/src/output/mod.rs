//! Where a script's sends, events, spawns, despawns and requests go, and how they keep their order.

mod counters;
mod direct_sends;
mod own_sends;
mod queues;
#[warn(missing_docs)]
mod recording;
mod route;
mod send_log;
pub mod transactions;

use std::mem;

pub(crate) use counters::{Counters, Effort, LoopCounts};
pub(crate) use direct_sends::DirectSends;
pub(crate) use own_sends::OwnSends;
pub use queues::Queues;
pub(crate) use recording::Recording;
pub use recording::{RequestReport, SendReport, Source};
pub(crate) use route::Route;
pub(crate) use send_log::SendLog;

use crate::storage::Effects;
use crate::support::threads::Threads;

/// A script's outputs other than sends.
#[derive(Default)]
pub(crate) struct Outbox {
    pub queues: Queues,
    pub counters: Counters,
}

/// Everything that the scripts of a tick have put out so far.
#[derive(Default)]
pub(crate) struct Output {
    pub effects: Effects,
    pub outbox: Outbox,
    /// Empty logs, kept for their capacity.
    pub spare_logs: Vec<Log>,
}

/// The outputs of one task, held until those of earlier tasks have been applied.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Log {
    pub sends: SendLog,
    pub outbox: Outbox,
}

impl Outbox {
    /// Moves all of `later` to the end of this one.
    pub fn append(&mut self, later: &mut Self) {
        self.queues.append(&mut later.queues);
        self.counters.merge(&later.counters);
        later.counters.clear();
    }
}

impl Output {
    /// One empty log per task.
    pub fn take_logs(&mut self, threads: Threads) -> Vec<Log> {
        let mut logs = mem::take(&mut self.spare_logs);
        logs.resize_with(threads.tasks(), Log::default);
        logs
    }
}
