//! Measures time, where the platform can.

use std::time::{Duration, Instant};

/// Without a host to ask, WebAssembly has no clock, and `Instant::now` panics.
pub const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

pub struct Stopwatch(Option<Instant>);

impl Stopwatch {
    pub fn start() -> Self {
        Self(HAS_CLOCK.then(Instant::now))
    }

    /// The time since the start or the last lap, for one reading of the clock.
    pub fn lap(&mut self) -> Duration {
        let Some(last) = &mut self.0 else {
            return Duration::ZERO;
        };
        let before = std::mem::replace(last, Instant::now());
        *last - before
    }
}
