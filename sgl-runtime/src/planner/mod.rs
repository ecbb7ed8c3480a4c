//! Decides how each loop runs, from this tick's data and steps alone.
//!
//! Planning one loop has three stages: `enclose` or `measure` reads the elements if an index may pay, `choose`
//! compares the operators' costs, and `prepare` builds the winner.

mod choose;
mod enclose;
mod estimate;
mod gauge;
mod kernels;
mod measure;
mod padding;
mod plans;
mod prepare;
mod reasons;
#[warn(missing_docs)]
mod report;
mod sample;

pub(crate) use kernels::{BatchRunner, Kernels, Variant};
pub(crate) use plans::{LoopPlan, Plans};
pub(crate) use prepare::{Request, plan_loop};
pub(crate) use reasons::no_lanes;
pub use report::{LoopReport, Plan};
pub(crate) use sample::Sample;
