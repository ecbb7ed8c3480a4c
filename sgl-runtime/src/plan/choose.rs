//! Picks one loop's strategy, and builds its index.

use std::sync::Arc;

use super::cost::Load;
use super::estimate::Estimate;
use super::{Planning, Strategy};
use crate::index::{Index, Keys, Points, Use};
use crate::loops::{Shapes, Site};
use crate::shape::Probe;

/// Why a loop scans, where only the tick can know. The macro words the other reasons.
pub mod reasons {
    use super::{Site, Strategy};

    pub const FORCED: &str = "`force_strategy` asked for it";
    pub const SMALL: &str =
        "so few ask, or there are so few to look at, that an index would cost more than it saves";
    pub const UNSELECTIVE: &str = "most elements pass its conditions, so an index would not save enough; narrow them if you can";
    pub const TYPES: &str = "its conditions are on types that an index does not know; use floats, integers or glam vectors, and one `Eq + Hash` type on both sides of a key";
    pub const IMPURE: &str = "the script did not reach it twice in the same way; scripts must not depend on outside state that changes";

    pub fn without_plan(site: &Site, forced: Option<Strategy>) -> &'static str {
        if forced == Some(Strategy::Scan) {
            FORCED
        } else {
            site.obstacle.unwrap_or(SMALL)
        }
    }
}

/// What the macro could generate for a loop, besides its shapes.
#[derive(Clone, Copy)]
pub struct Abilities {
    pub lanes: bool,
    pub summaries: bool,
}

pub struct Search {
    pub index: Arc<Index>,
    pub keys: Keys,
}

pub struct Choice {
    pub strategy: Strategy,
    pub in_lanes: bool,
    pub reason: Option<&'static str>,
    pub search: Option<Search>,
    pub indexed: u64,
}

impl Choice {
    pub fn scan(reason: &'static str) -> Self {
        Self {
            strategy: Strategy::Scan,
            in_lanes: false,
            reason: Some(reason),
            search: None,
            indexed: 0,
        }
    }
}

#[derive(Clone, Copy)]
struct Way {
    strategy: Strategy,
    in_lanes: bool,
}

impl Way {
    const ALL: [Self; 6] = [
        Self {
            strategy: Strategy::Scan,
            in_lanes: false,
        },
        Self {
            strategy: Strategy::Scan,
            in_lanes: true,
        },
        Self {
            strategy: Strategy::Prune,
            in_lanes: false,
        },
        Self {
            strategy: Strategy::Prune,
            in_lanes: true,
        },
        Self {
            strategy: Strategy::Aggregate,
            in_lanes: false,
        },
        Self {
            strategy: Strategy::Nearest,
            in_lanes: false,
        },
    ];

    fn cost(self, load: &Load) -> f64 {
        match (self.strategy, self.in_lanes) {
            (Strategy::Scan, false) => load.scan(),
            (Strategy::Scan, true) => load.scan_in_lanes(),
            (Strategy::Prune, false) => load.prune(),
            (Strategy::Prune, true) => load.prune_in_lanes(),
            (Strategy::Aggregate, _) => load.aggregate(),
            (Strategy::Nearest, _) => load.nearest(),
        }
    }

    fn applies(self, site: &Site, probe: Option<&Probe>, abilities: Abilities) -> bool {
        let Some(probe) = probe.filter(|_| self.strategy != Strategy::Scan) else {
            return self.strategy == Strategy::Scan && (abilities.lanes || !self.in_lanes);
        };
        let found = probe.found;
        let tiles_can_use = site.has_filters || found.region || found.key;
        match (self.strategy, self.in_lanes) {
            (Strategy::Aggregate, _) => abilities.summaries && !found.impostor,
            (Strategy::Nearest, _) => probe.origin.is_some(),
            (_, true) => abilities.lanes && tiles_can_use && !found.reach && !site.has_own_torus,
            (_, false) => tiles_can_use || found.label,
        }
    }
}

fn cheapest(ways: impl Iterator<Item = Way>, load: &Load) -> Option<Way> {
    ways.min_by(|a, b| a.cost(load).total_cmp(&b.cost(load)))
}

pub fn choose(
    request: &mut Planning<'_>,
    forced: Option<Strategy>,
    elements: usize,
    shapes: Option<Shapes<'_>>,
    abilities: Abilities,
) -> Choice {
    let site = request.key.site;
    let probe = shapes
        .filter(|_| forced != Some(Strategy::Scan))
        .and_then(|shapes| shapes.probe.probe());
    let applicable = Way::ALL
        .into_iter()
        .filter(|way| way.applies(site, probe.as_ref(), abilities));
    let forced = forced.filter(|&forced| applicable.clone().any(|way| way.strategy == forced));
    let ways = applicable.filter(|way| forced.is_none_or(|forced| way.strategy == forced));
    let scans = ways.clone().filter(|way| way.strategy == Strategy::Scan);
    let scan = |way: Option<Way>, reason| Choice {
        in_lanes: way.is_some_and(|way| way.in_lanes),
        ..Choice::scan(reason)
    };

    let load = Load::unmeasured(request.arrivals.runs, elements);
    let best_scan = cheapest(scans, &load);
    let best_index = cheapest(
        ways.clone().filter(|way| way.strategy != Strategy::Scan),
        &load,
    );
    let (Some(best_index), Some(shapes), Some(probe)) = (best_index, shapes, probe) else {
        return scan(
            best_scan,
            if forced.is_some() {
                reasons::FORCED
            } else {
                site.obstacle.unwrap_or(reasons::TYPES)
            },
        );
    };
    if best_scan.is_some_and(|scan| scan.cost(&load) <= load.reading() + best_index.cost(&load)) {
        return scan(best_scan, reasons::SMALL);
    }

    let shop = request.shop;
    let mut points = Points::collect(elements, shapes.element, probe.period, shop);
    let mut keys = match shapes.keys.filter(|_| probe.found.key || probe.found.label) {
        Some(keys) => Keys::classify(&points, &probe, shapes.element, keys.between_elements, shop),
        None => Keys::default(),
    };
    let estimate = Estimate::new(&points, request.asks);
    let load = Load {
        indexed: points.tame as f64,
        wild: points.wild as f64,
        box_share: estimate.share,
        key_share: keys.key_share(),
        label_share: keys.label_share(),
        dims: estimate.dims,
        ..load
    };
    let ways =
        ways.filter(|way| way.strategy == Strategy::Scan || !way.in_lanes || keys.hashes_suffice());
    let way = cheapest(ways, &load).unwrap_or(best_index);
    if way.strategy == Strategy::Scan {
        let passing = load.indexed * load.box_share * load.key_share * load.label_share + load.wild;
        return scan(
            Some(way),
            if passing * 4.0 > load.elements {
                reasons::UNSELECTIVE
            } else {
                reasons::SMALL
            },
        );
    }

    if way.in_lanes {
        keys.ignore_labels();
    }
    keys.split(&mut points, shop);
    let extent = match probe.origin.filter(|_| way.strategy == Strategy::Nearest) {
        Some(origin) => origin
            .weights
            .map(|weight| if weight > 0.0 { 1.0 } else { f64::INFINITY }),
        None => estimate.extent,
    };
    let usage = Use {
        extent,
        needs_tree: way.strategy != Strategy::Prune || probe.found.reach,
        one_by_one: !way.in_lanes,
    };
    let count = (points.tame + points.wild) as u64;
    let (index, is_new) = request.indexes.over(points, usage, shop);
    Choice {
        strategy: way.strategy,
        in_lanes: way.in_lanes,
        reason: None,
        search: Some(Search { index, keys }),
        indexed: if is_new { count } else { 0 },
    }
}
