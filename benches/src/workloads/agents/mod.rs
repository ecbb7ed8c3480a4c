//! Random activation: each agent requests its turn with a random key.

pub mod pasture;
pub mod schelling;

use crate::scripted::Scripted;
use crate::workload::{Goal, Rivals, Workload};
use harness::agreement::{STEPS, Tolerance};
use harness::peer::Peer;
use peers::agents::{Opening, PLAIN, Turn};
use sgl::Step;

fn workload(name: &'static str, script: fn(usize) -> Scripted, peers: Vec<Peer>) -> Workload {
    Workload {
        name,
        size: 100_000,
        // The first is one that the peer repeats, and the median leaves it out.
        steps: 9,
        tolerance: Tolerance::EXACT,
        script,
        peers,
        goals: vec![Goal::within(3.0, Rivals::Named(PLAIN))],
    }
}

/// `twin` has the name, the draws and the requests of the real step, and so the same luck. Its
/// transaction only emits each turn.
fn opening<Agent: Copy + Send + Sync + 'static>(
    mut sim: Scripted,
    twin: impl Step,
) -> Opening<Agent> {
    let record = |_| {
        let outcome = sim.world.clone().tick(&twin);
        sim.tick();
        outcome.events::<Turn<Agent>>().to_vec()
    };
    (0..STEPS).map(record).collect()
}
