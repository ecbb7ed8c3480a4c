//! The interface between the planner and the operators.
//!
//! Nothing here is generic. An operator reaches the user's code only through [`Query`], [`Visitor`]
//! and [`Batch`], so it is compiled once rather than for each loop.

use std::borrow::Cow;
use std::sync::Arc;

use super::lanes::{Batch, Work};
use super::{BuildSide, Enclosure, Statistics, Strategy, Summaries};
use crate::combine::NearestState;
use crate::formula::Goal;
use crate::index::{Index, Indexes, Resources};
use crate::query::{Query, Rows, TorusScope};
use crate::shape::{Padding, Period, Probe, Shape};
use crate::support::threads::Threads;

/// One algorithm for finding the elements that each asker's body has to see.
pub trait Operator: Sync {
    /// What the plan calls it, and what `force_strategy` selects it by.
    fn strategy(&self) -> Strategy;

    /// Whether it gives the result of the naive loop. `mode` is `Lanes` only if there is a kernel.
    fn applies(&self, join: &Join<'_>, mode: Mode) -> bool;

    /// Whether it can work with elements that are placed in this way.
    fn serves(&self, geometry: Geometry) -> bool {
        matches!(geometry, Geometry::Shapes | Geometry::Undecided)
    }

    /// Whether its batch only hands out candidates, so that any kind of kernel will do.
    fn only_prunes(&self) -> bool {
        false
    }

    /// The time to build and to run for all askers, in rough nanoseconds on one core. It may only
    /// use arithmetic that is exact on every platform.
    fn cost(&self, statistics: &Statistics, mode: Mode) -> f64;

    /// Does the work that all askers share. It is only called on the operator that was chosen.
    fn build(&self, join: &Join<'_>, build: &mut Build<'_>) -> Box<dyn Executor>;

    /// Whether its batch may leave so many askers unanswered that they need a plan of their own.
    fn is_partial(&self) -> bool {
        false
    }

    /// What follows the strategy's name in the plan, once a batch has run.
    fn batch_label(&self) -> &'static str {
        "in lanes"
    }
}

/// An operator that has been built for one loop in one tick.
pub trait Executor: Send + Sync {
    /// Runs the loop for one asker, and returns the pairs tested plus the index nodes read. In
    /// `Lanes` mode, only the askers that the batch left unanswered come here.
    fn run(&self, query: &Query<'_>, visitor: &mut dyn Visitor) -> u64;

    /// The element's row at each place that a batch refers to. `None` if places are rows.
    fn rows(&self) -> Option<&[u32]>;

    /// Whether a batch's candidates all have the key, and lack the label, of their tile's askers.
    /// `probe` is any asker's.
    fn settles_keys(&self, _probe: &Probe) -> bool {
        false
    }

    /// Runs the loop for all askers at once. It must put each asker into at most one job.
    fn run_batch(&self, batch: &Batch<'_>) -> Work;

    /// An executor for the loop turned round: its batch has the elements for askers, and its rows
    /// are the askers of `batch`.
    fn transposed(&self, _batch: &Batch<'_>) -> Option<Box<dyn Executor>> {
        None
    }
}

/// How askers go through a loop.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    /// Each by itself, when its script reaches the loop.
    PerAsker,
    /// All ahead of the script, in tiles that go through the loop's kernel.
    Lanes,
}

/// What gives the elements their coordinates, and each asker its region.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Geometry {
    Shapes,
    /// The loop has a formula, which has not been tried yet.
    Undecided,
    /// The formula, which can tell what achieves this goal.
    Formula(Goal),
    /// The formula, in another way for each case of its condition.
    Alternatives,
}

/// A loop to be planned: a join of askers with elements.
#[derive(Clone, Copy)]
pub struct Join<'a> {
    /// As the first asker reached it.
    pub query: &'a Query<'a>,
    /// That asker's probe, which shows the shapes that all askers have.
    pub probe: Option<Probe>,
    pub geometry: Geometry,
    /// Set once the elements have been read, if their reaches are alike.
    pub padding: Option<Padding>,
    /// `None` if what the elements send depends on the asker.
    pub summarise: Option<&'a Summarise<'a>>,
}

/// Precombines what the elements under each node of an index send.
type Summarise<'a> = dyn Fn(&Index, Mode, Threads) -> Summaries + 'a;

impl Join<'_> {
    /// Whether one box around a tile's askers covers all that they look for.
    pub fn can_share_boxes(&self) -> bool {
        self.query.site.conditions.torus == TorusScope::Shared
            && self
                .probe
                .as_ref()
                .is_some_and(|probe| !probe.has(Shape::Reach))
    }

    /// The same for an operator that applies [`Self::padding`].
    pub fn can_share_padded_boxes(&self) -> bool {
        let probe = self
            .probe
            .map(|it| self.padding.map_or(it, |padding| it.padded(padding)));
        Self { probe, ..*self }.can_share_boxes()
    }

    pub fn padded<'p>(&self, probes: &'p [Probe]) -> Cow<'p, [Probe]> {
        match self.padding {
            Some(padding) => probes.iter().map(|it| it.padded(padding)).collect(),
            None => probes.into(),
        }
    }

    /// Whether it measures no distance on a torus.
    pub fn is_flat(&self) -> bool {
        self.probe
            .as_ref()
            .is_none_or(|probe| probe.period == Period::NONE)
    }
}

/// What an operator builds from, and what it reports back.
pub struct Build<'a> {
    /// The chosen mode. An operator may lower it to `PerAsker` after seeing its index.
    pub mode: Mode,
    /// The elements, if the planner read them. It does for every operator but a scan, provided that
    /// the loop has a probe.
    pub side: Option<BuildSide>,
    /// Goes with `side` if a formula has placed the elements.
    pub enclosure: Option<Enclosure>,
    pub(crate) indexes: &'a mut Indexes,
    pub resources: Resources<'a>,
    /// The indexes that it has been given.
    pub used: Vec<Arc<Index>>,
}

/// One asker's body and accumulators.
pub trait Visitor {
    /// Runs the body on the elements in `rows`.
    fn visit(&mut self, rows: Rows<'_>);

    /// What a nearest search has found so far.
    fn nearest_state(&self) -> NearestState;

    /// Runs the body on one element, and returns [`Self::nearest_state`].
    fn offer(&mut self, row: u32) -> NearestState;

    /// Adds what whole nodes and single places send. It does nothing and returns false if the
    /// summaries were made for other types, as can happen in a generic action.
    fn add_summaries(&mut self, summaries: &Summaries, nodes: &[u32], places: &[u32]) -> bool;
}
