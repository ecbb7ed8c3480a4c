//! The operators that run a loop. Each is one module behind [`Operator`].

mod aggregate;
mod bounded;
mod build_side;
mod lanes;
mod nearest;
mod operator;
mod prune;
mod scan;
mod statistics;
#[warn(missing_docs)]
mod strategy;
mod summaries;
mod sweep;

pub(crate) use bounded::{Anchors, Band, Enclosure, Pieces, Placement, alternatives_cost, box_in};
pub(crate) use build_side::BuildSide;
pub use lanes::{
    Accumulating, EffectList, HasKeys, Kernel, Lanes, OnlyTests, Outputting, Packed, Shortlisting,
    threshold,
};
pub(crate) use lanes::{
    Answers, BatchInput, Delivery, KernelKind, KeyTests, LANES, MOST_MATCHES, Recipients,
    SavedLocals, Task, WasSent, Work,
};
pub(crate) use operator::{Build, Executor, Geometry, Join, Mode, Operator, Visitor};
pub(crate) use scan::ScanExecutor;
pub(crate) use statistics::{FEW_ASKERS, Statistics, root};
pub use strategy::Strategy;
pub(crate) use summaries::{Contribute, Contributions, Summaries};

/// All that the planner chooses from. Of two with equal costs, it takes the earlier.
pub(crate) const OPERATORS: &[&dyn Operator] = &[
    &scan::Scan,
    &prune::Prune,
    &aggregate::Aggregate,
    &sweep::Sweep,
    &nearest::Nearest,
    &bounded::Bounded,
    &bounded::BoundedNearest,
    &bounded::Alternatives,
];
