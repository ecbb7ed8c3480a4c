//! The numbers that costs are computed from, and the costs that several operators have in common.
//!
//! Costs are rough nanoseconds on one core. The figures are constants and the arithmetic is exact
//! on every platform, so a plan never depends on the machine.

use super::LANES;
use crate::query::Conditions;

/// One candidate of an index: its geometric test, and the body if it is close.
pub const PRUNED_PAIR: f64 = 6.0;
/// One candidate through all lanes of a tile, in a kernel that adds up no more than [`LIGHT_EFFORT`] numbers.
pub const TILE_STEP: f64 = 6.0;
const LIGHT_EFFORT: u32 = 3;
/// The fixed cost of an index, however small.
pub const ANY_INDEX: f64 = 3000.0;
/// Putting one element into a grid.
pub const GRID_ELEMENT: f64 = 8.0;
/// Finding the candidates of one tile in a grid.
pub const GRID_TILE: f64 = 200.0;
/// Putting one element into a tree.
pub const TREE_ELEMENT: f64 = 40.0;
/// Copying the fields of one element for a kernel.
pub const GATHER_ELEMENT: f64 = 2.0;
/// One asker's probe, and finding where it starts in an index.
pub const PRUNE_ASKER: f64 = 120.0;

const LIBRARY_CALL: f64 = 8.0;
const READ_ELEMENT: f64 = 10.0;
const CLASSIFY_ELEMENT: f64 = 25.0;
const TILED_ASKER: f64 = 20.0;
const KEYED_ASKER: f64 = 10.0;

/// With this few askers, no index repays its building.
pub const FEW_ASKERS: usize = 3;
/// How many ticks an index is expected to serve if no update writes what it is built from.
const TICKS_SERVED: f64 = 64.0;

/// One loop's work in numbers.
#[derive(Clone, Copy)]
pub struct Statistics {
    /// How often the loop will run, over all askers.
    pub runs: f64,
    pub elements: f64,
    /// The elements that pass the filters and that an index can place.
    pub indexed: f64,
    /// Those that pass the filters and that it cannot, so that every asker has to test them.
    pub unindexed: f64,
    /// The share of the indexed elements that lie in an asker's box.
    pub box_share: f64,
    /// The share that has an asker's key.
    pub key_share: f64,
    /// The share that does not have an asker's label.
    pub label_share: f64,
    /// The share of the askers that have one asker's key and label.
    pub class_share: f64,
    /// The share of the elements in the largest box of a tile.
    pub tile_share: f64,
    /// How much the largest box of a tile exceeds the smallest, as a multiple of the mean box.
    pub unevenness: f64,
    /// The share in a part of the index that mixes an asker's own label with others.
    pub stray_share: f64,
    /// Whether there are many labels that each hold an area, so that like askers stand together.
    pub has_territories: bool,
    /// How many parts of the index an asker looks in.
    pub parts: f64,
    /// On how many axes the askers' boxes leave out some elements.
    pub dims: usize,
    /// The same for pricing a grid's tiles. Until the elements are read, a region is taken to have two.
    pub tile_dims: usize,
    /// How many steps of a formula's program give one asker's box.
    pub box_steps: f64,
    /// How many indexes an asker looks in, one for each case of the condition.
    pub alternatives: usize,
    /// The share of the cost of reading and indexing the elements that this tick has to repay.
    pub build_share: f64,
    /// What a pair costs, as a multiple of that in a light loop. It holds with and without lanes.
    pub weight: f64,
    /// What each candidate costs in calls, which lanes have to make one by one.
    pub calling: f64,
}

impl Statistics {
    /// The best case for an index, which is assumed until the elements have been read.
    pub fn unmeasured(runs: u64, elements: usize, conditions: &Conditions) -> Self {
        Self {
            runs: runs as f64,
            elements: elements as f64,
            indexed: if conditions.filters > 0 {
                0.0
            } else {
                elements as f64
            },
            unindexed: 0.0,
            box_share: 0.0,
            key_share: 1.0,
            label_share: 1.0,
            class_share: 1.0,
            tile_share: 0.0,
            unevenness: 0.0,
            stray_share: 0.0,
            has_territories: false,
            parts: 1.0,
            dims: 0,
            tile_dims: 0,
            box_steps: 0.0,
            alternatives: 1,
            build_share: 1.0,
            weight: 1.0,
            calling: f64::from(conditions.calls) * LIBRARY_CALL,
        }
    }

    /// Prices a kernel that adds up so many numbers for each pair.
    pub fn expect_effort(&mut self, effort: u32) {
        self.weight = f64::from(effort.max(LIGHT_EFFORT)) / f64::from(LIGHT_EFFORT);
    }

    /// One candidate through all lanes of this loop's kernel.
    pub fn tile_step(&self) -> f64 {
        TILE_STEP * self.weight + self.calling * LANES as f64
    }

    /// Spreads the cost of an index over later ticks. The host or another tick's updates may change
    /// the elements after all, and very few askers would lose too much by that.
    pub fn expect_reuse(&mut self) {
        if self.runs > FEW_ASKERS as f64 {
            self.build_share = 1.0 / TICKS_SERVED;
        }
    }

    /// Describes `count` indexes as one, given the sums of their `matches` and of their `box_steps`. They have no box
    /// in common, so their matches count as elements that every asker tests.
    pub fn expect_alternatives(&mut self, count: usize, matches: f64, box_steps: f64) {
        *self = Self {
            alternatives: count,
            box_share: 0.0,
            unindexed: matches,
            box_steps,
            ..*self
        };
    }

    /// The cost of an index that takes `per_element` to build.
    pub fn building_cost(&self, per_element: f64) -> f64 {
        self.indexed * per_element * self.build_share
    }

    /// The elements that an index cannot rule out for one asker.
    pub fn matches(&self) -> f64 {
        self.indexed * self.box_share * self.key_share * self.label_share + self.unindexed
    }

    /// The same loop turned round, so that the elements look for askers. That ignores keys.
    pub fn transposed(&self) -> Self {
        Self {
            runs: self.indexed + self.unindexed,
            elements: self.runs,
            indexed: self.runs,
            unindexed: 0.0,
            key_share: 1.0,
            label_share: 1.0,
            class_share: 1.0,
            build_share: 1.0,
            ..*self
        }
    }

    /// The elements with an asker's key and without its label.
    pub fn selected(&self) -> f64 {
        self.indexed * self.key_share * self.label_share
    }

    /// The askers that have one asker's key and label, and so may share its tile.
    pub fn class_size(&self) -> f64 {
        (self.runs * self.class_share).max(1.0)
    }

    /// The cost of reading the elements' coordinates, and of grouping them once per comparison.
    pub fn measuring_cost(&self, comparisons: usize) -> f64 {
        ANY_INDEX
            + self.elements * READ_ELEMENT * self.build_share
            + self.building_cost(comparisons as f64 * CLASSIFY_ELEMENT)
    }

    /// The cost of gathering the elements and of grouping the askers into tiles.
    pub fn tiling_cost(&self) -> f64 {
        let has_keys = self.key_share * self.label_share < 1.0;
        self.indexed * GATHER_ELEMENT
            + self.runs * (TILED_ASKER + if has_keys { KEYED_ASKER } else { 0.0 })
    }
}

/// The tiles that askers make over a grid. Lengths are in units of the mean distance between elements.
pub struct Tiles {
    pub count: f64,
    /// How much longer the box around a tile is than one asker's, counting the cells that it cuts.
    pub margin: f64,
}

impl Tiles {
    /// Askers share a tile if they stand within `reach` of each other on each of `dims` axes.
    pub fn new(stats: &Statistics, reach: f64, dims: usize) -> Self {
        let askers_per_element = stats.class_size() / stats.selected().max(1.0);
        let per_tile = (askers_per_element * power(reach, dims))
            .clamp(1.0, stats.class_size().min(LANES as f64));
        Self {
            count: (stats.runs / per_tile).ceil(),
            margin: root((per_tile - 1.0) / askers_per_element, dims) + 1.0,
        }
    }
}

/// The inverse of [`root`].
pub fn power(value: f64, degree: usize) -> f64 {
    (0..degree.max(1)).fold(1.0, |power, _| power * value)
}

/// About the `degree`th root. `cbrt` may differ between platforms; `sqrt` does not.
pub fn root(value: f64, degree: usize) -> f64 {
    match degree {
        0 | 1 => value,
        2 => value.sqrt(),
        _ => (0..6).fold(1.0, |guess: f64, _| (value * guess).sqrt().sqrt()),
    }
}
