//! Picks one loop's strategy, and builds its index.

use std::sync::Arc;

use super::cost::Load;
use super::estimate::Estimate;
use super::way::{Abilities, Way, cheapest};
use super::{Askers, Planning, Samples, Strategy};
use crate::index::{Exclusions, Fields, Index, Keys, Points, Use};
use crate::loops::{Shapes, Site};
use crate::shape::{DIMS, Position, Probe, per_axis};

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
            site.conditions.obstacle.unwrap_or(SMALL)
        }
    }
}

/// In a larger stack of equal points, only a search by one asker can stop at the first tie.
const LARGEST_STACK: usize = 64;

/// Who a choice is for.
#[derive(Clone, Copy)]
pub struct Demand<'a> {
    pub askers: Askers<'a>,
    /// About how often they will run the loop between them.
    pub runs: u64,
    pub forced: Option<Strategy>,
    pub may_sweep: bool,
}

pub struct Search {
    pub index: Arc<Index>,
    pub keys: Keys,
    /// The proportions of an asker's search: infinite on an axis that does not count.
    pub extent: Position,
    /// Any one asker's, for what they all have in common.
    pub probe: Probe,
    /// Only filled in for `Aggregate`.
    pub exclusions: Exclusions,
    /// The two axes of the askers' boxes, if `Aggregate` is to sweep.
    pub sweep_axes: Option<[usize; 2]>,
}

pub struct Choice {
    pub strategy: Strategy,
    pub in_lanes: bool,
    pub reason: Option<&'static str>,
    pub search: Option<Search>,
    pub indexed: u64,
    /// The estimate, in nanoseconds.
    pub cost: f64,
}

impl Choice {
    pub fn sweeps(&self) -> bool {
        self.search
            .as_ref()
            .is_some_and(|search| search.sweep_axes.is_some())
    }

    pub fn scan(reason: &'static str) -> Self {
        Self {
            strategy: Strategy::Scan,
            in_lanes: false,
            reason: Some(reason),
            search: None,
            indexed: 0,
            cost: 0.0,
        }
    }
}

/// `None` if it needs samples, and the request has none.
pub fn choose(
    request: &mut Planning<'_>,
    Demand {
        runs,
        forced,
        may_sweep,
        ..
    }: Demand<'_>,
    elements: usize,
    shapes: Option<Shapes<'_>>,
    abilities: Abilities,
) -> Option<Choice> {
    let site = request.key.site;
    let probe = shapes
        .filter(|_| forced != Some(Strategy::Scan))
        .and_then(|shapes| (shapes.probe)());
    let applicable = Way::all().filter(|way| way.applies(site, probe.as_ref(), abilities));
    let forced = forced.filter(|&forced| applicable.clone().any(|way| way.strategy == forced));
    let ways = applicable.filter(|way| forced.is_none_or(|forced| way.strategy == forced));
    let scans = ways.clone().filter(|way| way.strategy == Strategy::Scan);
    let load = Load::unmeasured(runs, elements, site.conditions.filters > 0);
    let scan = |way: Option<Way>, reason| {
        Some(Choice {
            in_lanes: way.is_some_and(|way| way.in_lanes),
            cost: way.map_or(0.0, |way| way.cost(&load)),
            ..Choice::scan(reason)
        })
    };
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
                site.conditions.obstacle.unwrap_or(reasons::TYPES)
            },
        );
    };
    let comparisons = usize::from(probe.found.key) + usize::from(probe.found.label);
    if best_scan
        .is_some_and(|scan| scan.cost(&load) <= load.reading(comparisons) + best_index.cost(&load))
    {
        return scan(best_scan, reasons::SMALL);
    }

    let Samples::Taken(boxes) = &request.samples else {
        return None;
    };
    let (points, keys) = read(elements, shapes, &probe, request);
    let estimate = Estimate::new(&points, boxes);
    let load = Load {
        indexed: points.tame as f64,
        wild: points.wild as f64,
        box_share: estimate.share,
        key_share: keys.key_share(),
        label_share: keys.label_share(),
        tile_share: estimate.tile_share,
        stray_share: keys.stray_share(),
        parts: keys.selected_parts(),
        dims: estimate.dims,
        may_sweep: may_sweep && probe.is_box(),
        ..load
    };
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

    let measured = Measured {
        points,
        keys,
        probe,
        extent: estimate.extent,
    };
    Some(measured.into_choice(way, &load, request))
}

/// The elements' coordinates and keys. Plain fields are only read once in a tick.
fn read(
    elements: usize,
    shapes: Shapes<'_>,
    probe: &Probe,
    request: &Planning<'_>,
) -> (Arc<Points>, Keys) {
    let shop = request.shop;
    let fields = request.key.site.conditions.fields.map(|names| Fields {
        entity: shapes.entity,
        names,
    });
    if let Some(points) = fields.and_then(|fields| request.indexes.points_of(fields, probe.period))
    {
        return (points, Keys::NONE);
    }
    let mut points = Points::of_elements(shapes.elements, elements, probe.period, shop);
    points.fields = fields;
    let keys = match shapes.keys.filter(|_| probe.found.key || probe.found.label) {
        Some(keys) => Keys::classify(&points, probe, shapes.elements, keys.between_elements, shop),
        None => Keys::NONE,
    };
    keys.split(&mut points, shop);
    (Arc::new(points), keys)
}

/// What choosing has found out, and building starts from.
struct Measured {
    points: Arc<Points>,
    keys: Keys,
    probe: Probe,
    extent: Position,
}

impl Measured {
    fn into_choice(self, way: Way, load: &Load, request: &mut Planning<'_>) -> Choice {
        let (
            Self {
                points,
                keys,
                probe,
                extent,
            },
            shop,
        ) = (self, request.shop);
        let extent = match probe.origin.filter(|_| way.strategy == Strategy::Nearest) {
            Some(origin) => per_axis(|axis| {
                if origin.ruler.weights[axis] > 0.0 {
                    1.0
                } else {
                    f64::INFINITY
                }
            }),
            None => extent,
        };
        let is_aggregate = way.strategy == Strategy::Aggregate;
        let mut in_lanes = way.in_lanes;
        let mut cut_axes = (0..DIMS).filter(|&axis| extent[axis].is_finite());
        let sweep_axes = (cut_axes.next().zip(cut_axes.next()))
            .filter(|_| is_aggregate && in_lanes && load.sweeps())
            .map(Into::into);
        let usage = match sweep_axes {
            Some(_) => Use::PARTS,
            None => Use {
                extent,
                needs_tree: way.strategy != Strategy::Prune || probe.found.reach,
                one_by_one: !in_lanes,
            },
        };
        let count = (points.tame + points.wild) as u64;
        let (index, is_new) = request.indexes.over(points, usage, shop);
        if way.strategy == Strategy::Nearest {
            in_lanes &= index
                .tree()
                .is_none_or(|tree| tree.largest_stack() <= LARGEST_STACK);
        }
        let exclusions = if is_aggregate {
            Exclusions::new(&index, &keys, &probe, shop)
        } else {
            Exclusions::default()
        };
        Choice {
            strategy: way.strategy,
            in_lanes,
            reason: None,
            search: Some(Search {
                index,
                keys,
                extent,
                probe,
                exclusions,
                sweep_axes,
            }),
            indexed: if is_new { count } else { 0 },
            cost: way.cost(load),
        }
    }
}
