//! Runs a loop's body, or its conditions, for 16 askers at once. Every operator's `Lanes` mode is built on this.
//!
//! The lanes are askers, not elements: nearby askers test the same candidate together. Each still
//! folds its own values in order, so no bit depends on the width of the vectors. The body is the
//! user's scalar code, which the compiler vectorises inside a function cloned per instruction set.

mod answer;
mod batch;
mod finder;
mod fold;
mod kernel;
mod lane_array;
mod lane_loop;
mod lists;
mod locals;
mod matches;
mod probes;
mod purpose;
mod shortlist;
mod shortlisting;
mod tiling;
mod transpose;

pub use batch::{Batch, BatchInput, Work};
pub(super) use batch::{Job, Round, Rounds, Thresholds};
pub(super) use finder::Finder;
pub use fold::KeyTests;
pub use kernel::{HasKeys, Kernel, Lanes, threshold};
pub use lane_array::Packed;
pub(crate) use lists::MOST_MATCHES;
pub(crate) use locals::SavedLocals;
pub(super) use probes::{LaneProbe, ProbePart, Prober, WINDOW};
pub use purpose::{
    Accumulating, Answers, Delivery, EffectList, KernelKind, OnlyTests, Outputting, Recipients,
    Task, WasSent,
};
pub use shortlisting::Shortlisting;
pub(super) use tiling::Tile;
pub(super) use transpose::index_askers;

use crate::support::simd::Level;

/// The askers in a tile. It is the same on every processor, so that plans are.
pub(crate) const LANES: usize = 16;
/// With AVX2, totals are taken for this many at a time. They then fit in registers, and each half of
/// a tile only sees the candidates near it. The others would have sent it nothing, so no bit changes.
const HALF: usize = LANES / 2;

#[inline(always)]
fn runs_halves(level: Level) -> bool {
    level == Level::Avx2
}
