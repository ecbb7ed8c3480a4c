//! Common models as a newcomer writes them, with no thought of how they will run.

mod discs;
mod graphs;
mod spheres;

use crate::scripted::Scripted;
use harness::agreement::Tolerance;
use harness::peer::{Class, Peer};
use harness::sim::Sim;
use peers::drafts as plain;

pub struct Draft {
    pub name: &'static str,
    pub size: usize,
    pub script: fn(usize) -> Scripted,
    pub plain: Peer,
    /// The most time that it should take, as a multiple of the plain Rust's.
    pub limit: f64,
}

/// Rounding can tip a pair over the edge of a range.
pub const TOLERANCE: Tolerance = Tolerance {
    error: 5e-3,
    outliers: 2e-3,
};

fn draft<S: Sim + 'static>(
    name: &'static str,
    size: usize,
    script: fn(usize) -> Scripted,
    plain: fn(usize) -> S,
    limit: f64,
) -> Draft {
    let plain = Peer::new("plain Rust", Class::Plain, plain);
    Draft {
        name,
        size,
        script,
        plain,
        limit,
    }
}

#[rustfmt::skip]
pub fn all() -> Vec<Draft> {
    vec![
        draft("Overlapping discs push each other apart", 20_000, discs::separation, plain::discs::separation, 1.5),
        draft("Vision cones", 20_000, discs::cones, plain::discs::cones, 3.0),
        draft("Swept discs, with a helper function", 20_000, discs::sweeps, plain::discs::sweeps, 3.0),
        draft("Alignment, with trigonometry on each neighbour", 20_000, discs::alignment, plain::discs::alignment, 1.0),
        draft("Following the seven nearest", 20_000, discs::following, plain::discs::following, 1.0),
        draft("Fleeing the nearest threat and keeping apart, in one loop", 20_000, discs::fleeing, plain::discs::fleeing, 1.0),
        draft("Contacts between spheres, each pair once", 32_768, spheres::contacts, plain::spheres::contacts, 2.0),
        draft("A force with a sine in it", 32_768, spheres::ripples, plain::spheres::ripples, 1.2),
        draft("Lennard-Jones on a torus", 32_768, spheres::lennard_jones, plain::spheres::lennard_jones, 1.2),
        draft("Life, with an entity for each cell", 262_144, graphs::life, plain::graphs::life, 4.0),
        draft("Sends along stored links", 100_000, graphs::network, plain::graphs::network, 2.0),
    ]
}
