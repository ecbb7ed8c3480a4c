//! Chooses between a loop's kernel as written and one that hoists. The second also does any ranking, even
//! with nothing to hoist, if the first only tests.

use crate::exec::{BatchInput, KernelKind, Operator, Statistics, Strategy, Work};
use crate::index::Resources;
use crate::query::{Askers, Hoisting, Stop};
use crate::support::buffer::Buffer;

/// With fewer pairs than this for each entity, many would have their early values worked out in vain.
const LEAST_PAIRS: f64 = 2.0;

/// A loop's kernels, with room for the askers' results.
pub trait BatchRunner {
    fn kernels(&self) -> Kernels;
    /// `None` if a kernel that hoists has panicked. No asker then has a result.
    fn run(&mut self, variant: Variant, input: &BatchInput<'_>) -> Option<Work>;
    /// Marks those of `askers` that have no result yet, for [`Askers::marked`].
    fn mark_unanswered(&self, askers: Askers<'_>, resources: Resources<'_>) -> Buffer<Stop>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    AsWritten,
    Hoisting,
}

#[derive(Clone, Copy)]
pub struct Kernels {
    pub as_written: KernelKind,
    pub hoisting: Option<(KernelKind, Hoisting)>,
    /// That of the [preferred](Self::preferred) one, as so many sums of one number.
    pub effort: u32,
}

/// Whether most entities are expected in some pair that passes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Density {
    Dense,
    Sparse,
}

impl Density {
    pub fn of(stats: &Statistics) -> Self {
        let entities = stats.runs + stats.indexed;
        match stats.runs * stats.matches() < LEAST_PAIRS * entities {
            true => Self::Sparse,
            false => Self::Dense,
        }
    }
}

pub fn suits(kind: KernelKind, operator: &dyn Operator) -> bool {
    match kind {
        KernelKind::Accumulates => true,
        KernelKind::Ranks => operator.strategy() != Strategy::Aggregate,
        _ => operator.only_prunes(),
    }
}

impl Kernels {
    /// The kind that an operator is chosen for.
    pub fn preferred(self) -> KernelKind {
        self.hoisting.map_or(self.as_written, |(kind, _)| kind)
    }

    /// Those to try with `operator`, in turn.
    pub fn to_try(
        self,
        operator: &dyn Operator,
        density: Density,
    ) -> impl Iterator<Item = (Variant, KernelKind)> {
        let as_written =
            suits(self.as_written, operator).then_some((Variant::AsWritten, self.as_written));
        let is_wasted = |hoisting| {
            hoisting == Hoisting::Early && density == Density::Sparse && as_written.is_some()
        };
        let hoisting = self.hoisting.filter(|&(_, hoisting)| !is_wasted(hoisting));
        (hoisting
            .map(|(kind, _)| (Variant::Hoisting, kind))
            .into_iter())
        .chain(as_written)
    }
}
