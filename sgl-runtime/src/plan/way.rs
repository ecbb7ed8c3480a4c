//! The ways to run a loop, and when each applies.

use super::Strategy;
use super::cost::Load;
use crate::loops::{Site, TorusScope};
use crate::shape::{Period, Probe};

/// What the macro could generate for a loop, besides its shapes.
#[derive(Clone, Copy)]
pub struct Abilities {
    pub lanes: bool,
    pub summaries: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Way {
    pub strategy: Strategy,
    pub in_lanes: bool,
}

impl Way {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        let strategies = [
            Strategy::Scan,
            Strategy::Prune,
            Strategy::Aggregate,
            Strategy::Nearest,
        ];
        strategies
            .into_iter()
            .flat_map(|strategy| [false, true].map(|in_lanes| Self { strategy, in_lanes }))
    }

    pub fn cost(self, load: &Load) -> f64 {
        match (self.strategy, self.in_lanes) {
            (Strategy::Scan, false) => load.scan(),
            (Strategy::Scan, true) => load.scan_in_lanes(),
            (Strategy::Prune, false) => load.prune(),
            (Strategy::Prune, true) => load.prune_in_lanes(),
            (Strategy::Aggregate, false) => load.aggregate(),
            (Strategy::Aggregate, true) => load.aggregate_in_lanes(),
            (Strategy::Nearest, false) => load.nearest(),
            (Strategy::Nearest, true) => load.nearest_in_lanes(),
        }
    }

    pub fn applies(self, site: &Site, probe: Option<&Probe>, abilities: Abilities) -> bool {
        let Some(probe) = probe.filter(|_| self.strategy != Strategy::Scan) else {
            return self.strategy == Strategy::Scan && (abilities.lanes || !self.in_lanes);
        };
        let found = probe.found;
        let can_tile =
            abilities.lanes && !found.reach && site.conditions.torus == TorusScope::Shared;
        let is_flat = probe.period == Period::NONE;
        match self.strategy {
            Strategy::Aggregate => {
                abilities.summaries
                    && !found.impostor
                    && (!self.in_lanes
                        || (can_tile && is_flat && found.region && probe.origin.is_none()))
            }
            Strategy::Nearest => {
                probe.origin.is_some() && (!self.in_lanes || (can_tile && is_flat))
            }
            _ => {
                (site.conditions.filters > 0 || found.region || found.key || found.label)
                    && (!self.in_lanes || can_tile)
            }
        }
    }
}

pub(super) fn cheapest(ways: impl Iterator<Item = Way>, load: &Load) -> Option<Way> {
    ways.min_by(|a, b| a.cost(load).total_cmp(&b.cost(load)))
}
