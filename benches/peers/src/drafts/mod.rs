//! Common models, as twenty lines of plain Rust on one thread would run them.

mod cell_list;
pub mod discs;
pub mod graphs;
pub mod spheres;

use harness::sim::{Observation, Sim};

/// A state, and the two functions that make it a simulation.
pub struct Plain<State> {
    state: State,
    step: fn(&mut State),
    observe: fn(&State) -> Vec<Observation>,
}

impl<State: Send> Sim for Plain<State> {
    fn step(&mut self) {
        (self.step)(&mut self.state);
    }

    fn observe(&self) -> Vec<Observation> {
        (self.observe)(&self.state)
    }
}
