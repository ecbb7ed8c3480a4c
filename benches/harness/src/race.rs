//! Interleaved timing.

use crate::sim::Sim;
use std::time::Instant;

/// After a first step this long, a round times only one more.
const SLOW_STEP_MS: f64 = 400.0;
/// An entrant with slow steps runs no more rounds than this.
const SLOW_ROUNDS: usize = 3;

/// A named way to start a simulation afresh.
pub struct Entrant<'a> {
    pub name: String,
    start: Box<dyn Fn() -> Box<dyn Sim> + 'a>,
}

impl<'a> Entrant<'a> {
    pub fn new<S: Sim + 'static>(name: &str, start: impl Fn() -> S + 'a) -> Self {
        Self::boxed(name, move || Box::new(start()))
    }

    pub fn boxed(name: &str, start: impl Fn() -> Box<dyn Sim> + 'a) -> Self {
        let (name, start) = (name.to_owned(), Box::new(start));
        Self { name, start }
    }

    pub fn start(&self) -> Box<dyn Sim> {
        (self.start)()
    }
}

#[derive(Clone, Copy)]
pub struct Race {
    pub rounds: usize,
    pub steps: usize,
}

impl Race {
    /// Each entrant's median time per step, in milliseconds.
    ///
    /// In every round each entrant in turn starts afresh, warms up for one step, and is timed for
    /// `steps` more. So all are timed on the same states, and a noisy moment is shared out.
    pub fn run(self, entrants: &[Entrant<'_>]) -> Vec<f64> {
        let mut samples = vec![Vec::new(); entrants.len()];
        for round in 0..self.rounds {
            for (entrant, samples) in entrants.iter().zip(&mut samples) {
                if round >= SLOW_ROUNDS && samples.iter().all(|&ms| ms > SLOW_STEP_MS) {
                    continue;
                }
                let mut sim = entrant.start();
                let is_slow = milliseconds(|| sim.step()) > SLOW_STEP_MS;
                let steps = if is_slow { 1 } else { self.steps };
                samples.extend((0..steps).map(|_| milliseconds(|| sim.step())));
            }
        }
        samples.into_iter().map(median).collect()
    }
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1e3
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    (samples[(samples.len() - 1) / 2] + samples[samples.len() / 2]) / 2.0
}
