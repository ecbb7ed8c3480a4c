//! The battle example, from the moment when the armies have met.

mod export;
#[allow(dead_code, reason = "the example also draws and judges the battle")]
#[path = "../../../../examples/battle/sim.rs"]
mod sim;

use crate::scripted::Scripted;
use crate::workload::{Goal, Rivals, Workload};
use harness::agreement::Tolerance;
use peers::battle;
use sgl::World;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// By now the front ranks are fighting, healing, falling and looting.
const OPENING_TICKS: usize = 40;

pub fn workload() -> Workload {
    Workload {
        name: "battle",
        size: 20_000,
        steps: 3,
        // A unit at the very edge of sight may round either way.
        tolerance: Tolerance {
            error: 1e-4,
            outliers: 0.001,
        },
        script: |size| {
            Scripted::new(
                engaged(size),
                |world| world.tick(sim::steps()),
                |world| export::field(world).observe(),
            )
        },
        peers: battle::peers(|size| export::start(engaged(size))),
        goals: vec![Goal::times_as_fast(0.6, Rivals::HandWritten)],
    }
}

/// The world that every contender starts from. The opening is played once for each size.
fn engaged(size: usize) -> World {
    static PLAYED: Mutex<BTreeMap<usize, World>> = Mutex::new(BTreeMap::new());
    let play = || {
        let mut world = sim::setup(size as u32, 1);
        for _ in 0..OPENING_TICKS {
            world.tick(sim::steps());
        }
        world
    };
    PLAYED
        .lock()
        .expect("no opening panicked")
        .entry(size)
        .or_insert_with(play)
        .clone()
}
