//! The elements' side of a join, before and after it is indexed. The spatial operators share it.

use std::sync::Arc;

use super::{Build, Join, Visitor};
use crate::index::{Fit, Found, Index, IndexUse, Keys, Points, Resources, Selection, Sieve};
use crate::query::{Query, Rows, VisitOrder};
use crate::shape::{Position, Probe, Region};
use crate::storage::Strides;

/// More would push each other out of the cache.
const PREFETCHED_ROWS: usize = 64;

/// The elements' coordinates and keys, as the planner read them.
pub struct BuildSide {
    pub points: Arc<Points>,
    pub keys: Arc<Keys>,
    /// One asker's probe, for the shapes and the metric that all askers have in common.
    pub probe: Probe,
    /// The usual size of an asker's box. It is infinite on an axis that boxes do not limit.
    pub extent: Position,
    pub fit: Fit,
}

/// A [`BuildSide`] with an index.
pub struct IndexedSide {
    pub index: Arc<Index>,
    /// Only if the index was asked for with one. Otherwise what the askers see would depend on which
    /// loops had run before.
    sieve: Option<Arc<Sieve>>,
    pub keys: Arc<Keys>,
    pub probe: Probe,
    pub extent: Position,
    pub usage: IndexUse,
    fit: Fit,
    /// The columns that the body reads of an element.
    strides: Strides,
}

impl Build<'_> {
    /// For an operator that only applies to loops with a probe.
    pub fn take_side(&mut self) -> BuildSide {
        self.side
            .take()
            .expect("the planner reads the elements of a loop with a probe")
    }

    /// Indexes `side`, unless an earlier loop or tick has built an index that serves.
    pub fn index(&mut self, join: &Join<'_>, side: BuildSide, usage: IndexUse) -> IndexedSide {
        let (query, resources) = (join.query, self.resources);
        let cache = query.element_columns.cache();
        let index = (self.indexes).over(side.points, usage, side.fit, cache, resources);
        self.used.push(Arc::clone(&index));
        IndexedSide {
            sieve: matches!(usage, IndexUse::Points(_))
                .then(|| index.sieve(resources))
                .flatten(),
            index,
            keys: side.keys,
            probe: side.probe,
            extent: side.extent,
            usage,
            fit: side.fit,
            strides: query.element_columns.strides(query.site.element_reads),
        }
    }
}

impl IndexedSide {
    /// An index over askers, for a loop that has been turned round.
    pub fn of_askers(askers: Points, extent: Position, resources: Resources<'_>) -> Self {
        let usage = IndexUse::Runs(extent);
        Self {
            index: Index::build(askers, usage, resources),
            usage,
            sieve: None,
            fit: Fit::Close,
            keys: Arc::new(Keys::NONE),
            probe: Probe::NEW,
            extent,
            strides: Strides::default(),
        }
    }

    /// Calls `search` with the asker's probe and the parts of the index that its keys select.
    /// Returns the work that `search` counted, or 0 if the asker's gates fail.
    #[inline(always)]
    pub fn with_probe(
        &self,
        query: &Query<'_>,
        search: impl FnOnce(&Probe, &Selection) -> u64,
    ) -> u64 {
        let Some(probe) = &mut query.probe() else {
            return 0;
        };
        if probe.period != self.index.points().period {
            probe.make_unbounded();
        }
        search(
            probe,
            &self.keys.select(probe, |row| query.compare_keys(row)),
        )
    }

    /// Whether the parts that an asker selects, and the unindexed elements, all pass its keys.
    pub fn settles_keys(&self, probe: &Probe) -> bool {
        self.keys.are_exact_for(probe) && self.index.unindexed_run().is_empty()
    }

    /// Sets `found.rows` to the selected elements that may be in `region`.
    #[inline]
    pub fn prune(&self, region: &Region, selection: &Selection, found: &mut Found) {
        (self.index).prune(region, selection, self.sieve.as_deref(), found);
    }

    /// The sieve, also where only tiles gain from one. Few tiles would not repay making it.
    pub fn sieve_for_tiles(&self, resources: Resources<'_>) -> Option<Arc<Sieve>> {
        let is_needed = self.fit == Fit::Close && self.index.is_coarse_for(self.extent);
        (self.sieve.clone()).or_else(|| is_needed.then(|| self.index.sieve(resources))?)
    }

    /// Visits every selected element that may lie in the probe's region.
    #[inline]
    pub fn visit_region(
        &self,
        query: &Query<'_>,
        probe: &Probe,
        selection: &Selection,
        visitor: &mut dyn Visitor,
    ) -> u64 {
        Found::with_spare(|found| {
            self.prune(probe.region(), selection, found);
            self.visit_rows(query, &mut found.rows, visitor);
        })
    }

    /// Visits `rows`, after sorting them if the loop needs that.
    #[inline]
    pub fn visit_rows(&self, query: &Query<'_>, rows: &mut [u32], visitor: &mut dyn Visitor) {
        self.strides
            .prefetch(&rows[..rows.len().min(PREFETCHED_ROWS)]);
        if query.visit_order == VisitOrder::ById {
            rows.sort_unstable();
        }
        if !rows.is_empty() {
            visitor.visit(Rows::listed(rows));
        }
    }
}
