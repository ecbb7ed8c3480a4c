//! Looks in one index for each case of a condition with `||`, and visits what any of them gives.

use super::prune::BoundedExecutor;
use super::{BOX, Bands, Enclosure, boxes_cost};
use crate::exec::lanes::{Batch, Work};
use crate::exec::statistics::{GRID_ELEMENT, PRUNE_ASKER, PRUNED_PAIR};
use crate::exec::{
    Build, BuildSide, Executor, Geometry, Join, Mode, Operator, Statistics, Strategy, Visitor,
};
use crate::formula::Goal;
use crate::index::{Found, IndexUse};
use crate::query::Query;

/// Sorting one candidate, which is how one that two cases give is found.
const SORTED_CANDIDATE: f64 = 10.0;

/// The elements as a formula, or one case of it, places them.
pub struct Placement {
    pub side: BuildSide,
    pub enclosure: Enclosure,
}

/// The cost of `count` indexes that give an asker these many `matches` between them, apart from the steps of its boxes.
pub fn alternatives_cost(stats: &Statistics, count: usize, matches: f64) -> f64 {
    let each = stats.building_cost(GRID_ELEMENT) + stats.runs * (PRUNE_ASKER + BOX);
    count as f64 * each + stats.runs * matches * (PRUNED_PAIR * stats.weight + SORTED_CANDIDATE)
}

pub struct Alternatives;

impl Operator for Alternatives {
    fn strategy(&self) -> Strategy {
        Strategy::Prune
    }

    fn applies(&self, _: &Join<'_>, mode: Mode) -> bool {
        // Askers that are near each other in one index are far apart in the next.
        mode == Mode::PerAsker
    }

    fn serves(&self, geometry: Geometry) -> bool {
        geometry == Geometry::Alternatives
    }

    fn cost(&self, stats: &Statistics, mode: Mode) -> f64 {
        alternatives_cost(stats, stats.alternatives, stats.matches()) + boxes_cost(stats, mode)
    }

    fn build(&self, join: &Join<'_>, build: &mut Build<'_>) -> Box<dyn Executor> {
        let mut first = build.take_placed();
        let others = std::mem::take(&mut first.enclosure.alternatives);
        let index = |placed| {
            let bands = Bands::build(join, build, placed, Goal::MeetCondition, IndexUse::Points);
            BoundedExecutor(bands)
        };
        let all = [first].into_iter().chain(others).map(index);
        Box::new(AlternativesExecutor(all.collect()))
    }
}

struct AlternativesExecutor(Vec<BoundedExecutor>);

impl Executor for AlternativesExecutor {
    fn run(&self, query: &Query<'_>, visitor: &mut dyn Visitor) -> u64 {
        Found::with_spare(|all| {
            all.rows.clear();
            for case in &self.0 {
                all.visited += case.with_candidates(query, |rows| all.rows.extend(&*rows));
            }
            all.rows.sort_unstable();
            all.rows.dedup();
            (self.0[0].0.all[0].side).visit_rows(query, &mut all.rows, visitor);
        })
    }

    fn rows(&self) -> Option<&[u32]> {
        None
    }

    fn run_batch(&self, _: &Batch<'_>) -> Work {
        unreachable!("it only applies to one asker at a time")
    }
}
