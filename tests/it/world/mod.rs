//! The Rust API around scripts: worlds, entities, ids, threads and `Torus`.

mod despawns;
mod entities;
mod host_api;
mod looking_inside;
mod math;
mod panic_recovery;
mod threads;
mod torus;
