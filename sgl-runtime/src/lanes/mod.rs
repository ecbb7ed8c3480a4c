//! Runs an accum-loop's body for 16 askers at once.
//!
//! The lanes are askers, not elements: nearby askers test the same candidate together. Each still
//! folds its own values in order, so no bit depends on the width of the vectors. The body is the
//! user's scalar code, which the compiler vectorises inside a function cloned per instruction set.

mod answer;
mod ask;
mod batch;
mod capture;
mod errands;
mod fold;
mod kernel;
mod locals;
mod outward;
mod spread;
mod sweep;
mod tiling;

pub(crate) use batch::{Batch, Work};
pub(crate) use capture::Plain;
pub use capture::{Capture, CaptureCopy, CaptureNoCopy, CaptureNoPlain, CapturePlain};
pub use kernel::{Kernel, Lanes, threshold};
pub(crate) use locals::SavedLocals;
pub(crate) use sweep::{Field, Settle, sweep};

/// With fewer, the compiler unrolls the loop over lanes before it can vectorise it.
pub(crate) const LANES: usize = 16;
