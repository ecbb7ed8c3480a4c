//! Keeps recursive actions from overflowing the thread's stack.
//!
//! The limit is a number of calls, so that it is the same in every build and on every thread. To
//! make room for that many, all but the outermost calls run on stack segments from the heap.

use super::context::Cx;

/// The `do`s that are running.
#[derive(Default)]
pub(super) struct CallStack {
    pub depth: u32,
    /// Below this address the current segment is nearly full. `None` on the thread's own stack.
    floor: Option<usize>,
}

impl CallStack {
    /// Calls up to this depth stay on the thread's own stack.
    pub const SHALLOW: u32 = 8;
    const DEEPEST: u32 = 100_000;
}

/// Runs the body of the action `name`, with enough stack.
#[cold]
pub(super) fn run_deep(name: &str, cx: &mut Cx<'_>, body: &mut dyn FnMut(&mut Cx<'_>)) {
    assert!(
        cx.calls.depth <= CallStack::DEEPEST,
        "the action `{name}` was reached through more than {} nested `do`s, so its recursion probably never ends; \
         look for a cycle in what it follows, or pass it a depth to count down",
        CallStack::DEEPEST,
    );
    let (outer, here) = (cx.calls.floor, (&raw const name).addr());
    if outer.is_some_and(|floor| here > floor) {
        return body(cx);
    }
    segments::run_on_new(|floor| {
        cx.calls.floor = Some(floor);
        body(cx);
    });
    cx.calls.floor = outer;
}

// These are the targets for which the manifest brings in `corosensei`.
#[cfg(all(
    not(miri),
    any(
        all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
        all(windows, target_arch = "x86_64")
    )
))]
mod segments {
    use std::cell::Cell;

    use corosensei::stack::{DefaultStack, Stack};

    /// Only the pages that are used take memory.
    const SEGMENT_BYTES: usize = 4 << 20;
    /// What every action has for itself and for the functions that it calls.
    const RESERVE_BYTES: usize = 2 << 20;

    thread_local! {
        /// Kept, since mapping a segment costs far more than most actions.
        static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
    }

    /// Runs `work` on an empty segment, and tells it the floor.
    pub fn run_on_new(work: impl FnOnce(usize)) {
        let mut segment = SPARE.take().unwrap_or_else(|| {
            DefaultStack::new(SEGMENT_BYTES)
                .expect("there is memory for a recursive action's stack")
        });
        let floor = segment.limit().get() + RESERVE_BYTES;
        corosensei::on_stack(&mut segment, || work(floor));
        SPARE.set(Some(segment));
    }
}

/// Elsewhere, such as on the web, a program cannot switch stacks.
#[cfg(not(all(
    not(miri),
    any(
        all(unix, any(target_arch = "x86_64", target_arch = "aarch64")),
        all(windows, target_arch = "x86_64")
    )
)))]
mod segments {
    pub fn run_on_new(work: impl FnOnce(usize)) {
        work(0);
    }
}
