//! Each workload in sgl, written as a designer would, and its targets.

mod agents;
#[cfg(feature = "examples")]
pub mod battle;
pub mod boids;
pub mod churn;
pub mod drafts;
#[cfg(feature = "examples")]
#[path = "../../../examples/healers/sim.rs"]
pub mod healers;
pub mod integrate;
pub mod language;
pub mod nearest;
mod particles;
mod scatter;
pub mod wide;

use crate::workload::Workload;

pub fn all() -> Vec<Workload> {
    vec![
        boids::large(),
        particles::workload(),
        particles::by_rsqrt(),
        wide::workload(),
        nearest::mixed(),
        nearest::corners(),
        integrate::workload(),
        scatter::workload(),
        boids::small(),
        #[cfg(feature = "examples")]
        battle::workload(),
        churn::workload(),
        agents::schelling::workload(),
        agents::pasture::workload(),
    ]
}
