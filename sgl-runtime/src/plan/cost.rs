//! What each way to run a loop costs, in rough nanoseconds on one core. The figures are constants
//! and the arithmetic is exact on every platform, so that a plan never depends on the machine.

use crate::lanes::LANES;

/// One element through a loop's body, in a scan.
const SCANNED_PAIR: f64 = 1.3;
/// What it adds if the element passes: a mispredicted branch, and the rest of the body.
const PASSING_PAIR: f64 = 4.0;
/// One candidate of an index: its geometric test, and the body if it is close.
const PRUNED_PAIR: f64 = 6.0;
/// One candidate through all lanes of a tile.
const TILE_STEP: f64 = 6.0;

const READ_ELEMENT: f64 = 10.0;
const CLASSIFY_ELEMENT: f64 = 25.0;
const GRID_ELEMENT: f64 = 12.0;
const TREE_ELEMENT: f64 = 40.0;
const GATHER_ELEMENT: f64 = 2.0;
const ANY_INDEX: f64 = 3000.0;

const LANE_ASKER: f64 = 8.0;
const TILED_ASKER: f64 = 25.0;
const PRUNE_ASKER: f64 = 120.0;
const PRUNE_TILE: f64 = 300.0;
const SORTED_ASKER: f64 = 35.0;
const KEYED_ASKER: f64 = 10.0;
const NEAREST_ASKER: f64 = 600.0;
const NEAREST_TILE: f64 = 2000.0;
const AGGREGATE_ASKER: f64 = 140.0;

const LEAF_ELEMENTS: f64 = 11.0;
const TREE_NODE: f64 = 10.0;
const SUMMARY_ELEMENT: f64 = 20.0;
const EDGE_ELEMENT: f64 = 6.0;
const SWEPT_ELEMENT: f64 = 190.0;
const SWEPT_ASKER: f64 = 300.0;
/// The kernel for one asker alone, which it takes if there are wild elements.
const LONE_LANE: f64 = 60.0;

/// One loop's work in numbers.
#[derive(Clone, Copy)]
pub struct Load {
    pub runs: f64,
    pub elements: f64,
    /// The elements that pass the filters, and those of them that no index can rule out.
    pub indexed: f64,
    pub wild: f64,
    /// The share of the indexed elements in an asker's box, with its key, and without its label.
    pub box_share: f64,
    pub key_share: f64,
    pub label_share: f64,
    /// In the largest box of a tile.
    pub tile_share: f64,
    /// In a part that holds an asker's own label among others.
    pub stray_share: f64,
    /// How many parts of the index an asker looks in.
    pub parts: f64,
    pub dims: usize,
    /// Only if the askers' regions are their boxes.
    pub may_sweep: bool,
}

impl Load {
    /// The kindest case for an index, before anything is known about the elements.
    pub fn unmeasured(runs: u64, elements: usize, has_filters: bool) -> Self {
        Self {
            runs: runs as f64,
            elements: elements as f64,
            indexed: if has_filters { 0.0 } else { elements as f64 },
            wild: 0.0,
            box_share: 0.0,
            key_share: 1.0,
            label_share: 1.0,
            tile_share: 0.0,
            stray_share: 0.0,
            parts: 1.0,
            dims: 0,
            may_sweep: false,
        }
    }

    fn matches(&self) -> f64 {
        self.indexed * self.box_share * self.key_share * self.label_share + self.wild
    }

    /// Finding out more: the elements' coordinates, and their classes for each kind of key.
    pub fn reading(&self, comparisons: usize) -> f64 {
        ANY_INDEX
            + self.elements * READ_ELEMENT
            + self.indexed * comparisons as f64 * CLASSIFY_ELEMENT
    }

    pub fn scan(&self) -> f64 {
        self.runs * (self.elements * SCANNED_PAIR + self.matches() * PASSING_PAIR)
    }

    pub fn scan_in_lanes(&self) -> f64 {
        let tiles = (self.runs / LANES as f64).ceil();
        self.elements * (GATHER_ELEMENT + tiles * TILE_STEP) + self.runs * LANE_ASKER
    }

    pub fn prune(&self) -> f64 {
        self.indexed * GRID_ELEMENT + self.runs * (PRUNE_ASKER + self.matches() * PRUNED_PAIR)
    }

    pub fn prune_in_lanes(&self) -> f64 {
        // In spacings of the elements: the side of a box, and how far a tile's askers may spread.
        let cube = |side: f64| (0..self.dims.max(1)).fold(1.0, |volume, _| volume * side);
        let side = root(self.selected() * self.tile_share, self.dims);
        let askers_per_element = self.fellows() / self.selected().max(1.0);
        let per_tile =
            (askers_per_element * cube(side + 3.0)).clamp(1.0, self.fellows().min(LANES as f64));
        let spread = root((per_tile - 1.0) / askers_per_element, self.dims);
        let candidates = cube(side + spread + 1.0).min(self.selected()) + self.wild;
        self.indexed * GRID_ELEMENT
            + self.tiling()
            + (self.runs / per_tile).ceil() * (PRUNE_TILE + candidates * TILE_STEP)
    }

    /// The elements with an asker's key and without its label.
    fn selected(&self) -> f64 {
        self.indexed * self.key_share * self.label_share
    }

    /// The askers with one asker's key and label, which may share its tile.
    fn fellows(&self) -> f64 {
        let label_share = if self.label_share < 1.0 {
            (1.0 - self.label_share).max(1.0 / 16.0)
        } else {
            1.0
        };
        (self.runs * self.key_share * label_share).max(1.0)
    }

    fn tiling(&self) -> f64 {
        let has_keys = self.key_share * self.label_share < 1.0;
        self.indexed * GATHER_ELEMENT
            + self.runs * (TILED_ASKER + if has_keys { KEYED_ASKER } else { 0.0 })
    }

    /// The leaves that the edge of an asker's box cuts.
    fn edge_leaves(&self) -> f64 {
        let leaves = self.matches() / LEAF_ELEMENTS / self.parts;
        self.parts
            * match self.dims {
                0 => 1.0,
                1 => 2.0,
                2 => 4.0 * leaves.sqrt() + 2.0,
                _ => 6.0 * root(leaves * leaves, 3) + 4.0,
            }
    }

    fn walk(&self, leaves: f64) -> f64 {
        (f64::from((self.indexed as u64 / 8 + 1).ilog2()) + 3.0 * leaves) * TREE_NODE
    }

    pub fn aggregate(&self) -> f64 {
        let leaves = self.edge_leaves() + self.matches() * self.stray_share / LEAF_ELEMENTS;
        let each = AGGREGATE_ASKER
            + self.walk(leaves)
            + leaves * LEAF_ELEMENTS * EDGE_ELEMENT
            + self.wild * PRUNED_PAIR;
        self.indexed * (TREE_ELEMENT + SUMMARY_ELEMENT) + self.runs * each
    }

    pub fn aggregate_in_lanes(&self) -> f64 {
        // A tile cannot leave out a label that shares its part with others.
        if self.stray_share > 0.0 {
            return f64::INFINITY;
        }
        self.cover_tiles().min(self.sweep())
    }

    pub fn sweeps(&self) -> bool {
        self.sweep() < self.cover_tiles()
    }

    fn cover_tiles(&self) -> f64 {
        // The edge is as many leaves thick as the tile is wide, and part of one more.
        let leaves_in_tile =
            LANES as f64 / self.fellows() * self.selected() / LEAF_ELEMENTS / self.parts;
        let leaves = self.edge_leaves() * (0.6 + root(leaves_in_tile, self.dims));
        let tile = self.walk(leaves) + (leaves * LEAF_ELEMENTS + self.wild) * TILE_STEP;
        self.indexed * (TREE_ELEMENT + SUMMARY_ELEMENT)
            + self.tiling()
            + self.runs * SORTED_ASKER
            + self.runs / self.fellows().min(LANES as f64) * tile
    }

    fn sweep(&self) -> f64 {
        if !self.may_sweep || self.dims != 2 {
            return f64::INFINITY;
        }
        // Each seam looks over all the elements.
        let (classes, seams) = (self.runs / self.fellows(), 2.0 / self.box_share.sqrt());
        let fringe = if self.wild > 0.0 {
            LONE_LANE + self.wild * TILE_STEP
        } else {
            0.0
        };
        classes * (ANY_INDEX + self.selected() * (SWEPT_ELEMENT + seams))
            + self.runs * (SWEPT_ASKER + fringe)
    }

    pub fn nearest_in_lanes(&self) -> f64 {
        let per_tile =
            (self.fellows() / self.selected().max(1.0) * LANES as f64).clamp(1.0, LANES as f64);
        let tile = NEAREST_TILE + self.wild * TILE_STEP;
        self.indexed * TREE_ELEMENT
            + self.tiling()
            + self.runs * SORTED_ASKER
            + self.runs / per_tile * tile
    }

    pub fn nearest(&self) -> f64 {
        let each = NEAREST_ASKER.min(PRUNE_ASKER * 2.0 + self.matches() * PRUNED_PAIR);
        self.indexed * TREE_ELEMENT + self.runs * (each + self.wild * PRUNED_PAIR)
    }
}

/// About the `degree`th root. `cbrt` may differ between platforms; `sqrt` does not.
fn root(value: f64, degree: usize) -> f64 {
    match degree {
        0 | 1 => value,
        2 => value.sqrt(),
        _ => (0..6).fold(1.0, |guess: f64, _| (value * guess).sqrt().sqrt()),
    }
}
