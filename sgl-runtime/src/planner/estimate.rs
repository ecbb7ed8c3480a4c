//! Guesses how much of the elements an asker's box or key holds, from samples.

use crate::exec::{Join, LANES};
use crate::index::{Comparison, Points};
use crate::shape::{Bounds, DIMS, Position, Probe, Shape, per_axis};
use crate::support::hash;
use crate::support::sample::{median, sample};

const SAMPLED_ELEMENTS: usize = 64;
/// Fewer keys than this say too little about how many repeat.
const LEAST_KEYS: usize = 16;

pub struct Estimate {
    /// The median size of a box, as far as it overlaps the elements. Infinite where nearly all
    /// boxes cover them.
    pub extent: Position,
    /// The mean share of the elements in a box.
    pub share: f64,
    /// The same for the largest box among a tile's askers.
    pub tile_share: f64,
    /// How much the largest box of a tile exceeds the smallest, as a multiple of the mean box.
    pub unevenness: f64,
    /// How many axes the boxes really cut.
    pub dims: usize,
}

impl Estimate {
    /// `samples` are the probes of a few askers.
    pub fn new(points: &Points, samples: &[Probe]) -> Self {
        let widths: Position = std::array::from_fn(|axis| points.bounds.extent(axis));
        // From the far end, so that askers seldom meet themselves.
        let entries = &*points.entries;
        let mut elements = Vec::with_capacity(SAMPLED_ELEMENTS);
        elements.extend(sample(
            entries.len(),
            SAMPLED_ELEMENTS.min(entries.len() / 8 + 4),
            |at| Some(entries[entries.len() - 1 - at]).filter(|entry| entry.is_indexable()),
        ));
        let reach = median(elements.iter().map(|entry| entry.reach.into()))
            .filter(|_| samples.iter().any(|probe| probe.has(Shape::Reach)))
            .unwrap_or(0.0);
        let with_reach = |bounds: Bounds| Bounds {
            low: bounds.low.map(|face| face - reach),
            high: bounds.high.map(|face| face + reach),
        };
        let boxes: Vec<Bounds> = samples.iter().map(Probe::bounds).map(with_reach).collect();

        let extent: Position = std::array::from_fn(|axis| {
            // Boxes that miss the elements say nothing about how finely to divide them.
            let overlap = |bounds: &Bounds| match bounds.intersection(&points.bounds).extent(axis) {
                0.0 => bounds.extent(axis).min(widths[axis]),
                extent => extent,
            };
            let mut extents: Vec<f64> = boxes.iter().map(overlap).collect();
            extents.sort_unstable_by(f64::total_cmp);
            // Those who cut an axis that the index ignores would have to test everything along it.
            let cutting = extents.partition_point(|&extent| extent < widths[axis]);
            if cutting * 8 >= extents.len() {
                extents.truncate(cutting);
            }
            extents
                .get(extents.len() / 2)
                .map_or(widths[axis], |&extent| extent)
        });
        let even_share = |bounds: &Bounds| match bounds.intersection(&points.bounds).is_empty() {
            true => 0.0,
            false => bounds.share_of(&points.bounds),
        };
        let hits = |bounds: &Bounds| {
            elements
                .iter()
                .filter(|entry| bounds.contains(&Bounds::at(entry.position)))
                .count()
        };
        // Clusters make boxes fuller than their size suggests. A hit or two may be chance.
        let by_size = boxes.iter().map(even_share).sum::<f64>() / boxes.len().max(1) as f64;
        let by_hits = boxes.iter().map(hits).sum::<usize>().saturating_sub(2) as f64
            / (boxes.len() * elements.len()).max(1) as f64;
        let largest =
            |tile: &[Bounds]| tile.iter().map(even_share).fold(0.0, f64::max) * tile.len() as f64;
        let by_largest = boxes.chunks(LANES).map(largest).sum::<f64>() / boxes.len().max(1) as f64;
        let dims = (0..DIMS)
            .filter(|&axis| extent[axis] < widths[axis])
            .count();
        let extent = per_axis(|axis| {
            if extent[axis] < widths[axis] {
                extent[axis]
            } else {
                f64::INFINITY
            }
        });
        Self {
            extent,
            share: by_size.max(by_hits),
            tile_share: by_largest.max(by_hits),
            unevenness: unevenness(&boxes, widths),
            dims,
        }
    }
}

/// The edges of the map are ignored, since they cut the boxes of one tile alike.
fn unevenness(boxes: &[Bounds], widths: Position) -> f64 {
    let size = |bounds: &Bounds| -> f64 {
        let used = (0..DIMS).filter(|&axis| widths[axis] > 0.0);
        used.map(|axis| (bounds.extent(axis) / widths[axis]).min(1.0))
            .product()
    };
    let excess = |tile: &[Bounds]| {
        let sizes = || tile.iter().map(size);
        (sizes().fold(0.0, f64::max) - sizes().fold(1.0, f64::min)) * tile.len() as f64
    };
    let total: f64 = boxes.iter().map(size).sum();
    boxes.chunks(LANES).map(excess).sum::<f64>() / total.max(f64::MIN_POSITIVE)
}

/// About how many elements have the key of an element, by how often keys repeat among some random ones.
/// `None` if the loop has no key, or few pass its filters.
pub fn usual_group(join: &Join<'_>) -> Option<f64> {
    join.probe.filter(|it| it.has(Shape::Key))?;
    let (elements, rows) = (join.query.shapes?.elements, join.query.elements);
    let draws = 2 * rows.isqrt();
    let key_of = |draw: usize| {
        let (row, mut key) = (hash::mix(1, draw as u64) % rows as u64, [None]);
        elements.hash(row as u32, Comparison::Key, &mut key);
        key[0]
    };
    let mut keys = Vec::from_iter((0..draws).filter_map(key_of));
    keys.sort_unstable();
    let repeats: usize = keys
        .chunk_by(u64::eq)
        .map(|it| it.len() * (it.len() - 1))
        .sum();
    (keys.len() >= LEAST_KEYS).then(|| repeats as f64 / (keys.len() * draws) as f64 * rows as f64)
}
