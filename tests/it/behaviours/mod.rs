//! Behaviours: scripts that span ticks.

mod locals;
mod loops;
mod model;
#[cfg(feature = "serde")]
mod saves;
mod ticks;
