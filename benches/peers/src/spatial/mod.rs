//! The indexes of the hand-written peers.

pub mod grid;
pub mod kd_tree;

/// The SIMD width of the hand-tuned peers: one AVX2 register.
pub const LANES: usize = 8;
