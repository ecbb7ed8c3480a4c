//! Tells whether labels hold territories, or are mixed all over the map.
//!
//! A part of the index for a label saves its askers the elements of their own. But every other asker
//! then has one more part to search, and fewer askers to share a tile with. So it only pays if many
//! of an asker's neighbours have its label.

use super::Points;
use super::quantiser::Quantiser;
use crate::shape::{DIMS, per_axis};
use crate::support::sample::sample;

const SAMPLED_ELEMENTS: usize = 256;
/// By the number of axes that the elements spread along. That makes 64 cells.
const CELLS_ALONG: [u32; DIMS + 1] = [1, 64, 8, 4];
/// Three labels reach this share however they are mixed.
const LEAST_ALIKE: f64 = 0.3;

/// Whether neighbours among `points` often have the same label. `label_of` gives that of a row, if
/// it is one that could have a part to itself.
pub(super) fn are_held(points: &Points, label_of: impl Fn(usize) -> Option<u32>) -> bool {
    let bounds = &points.bounds;
    let along = CELLS_ALONG[(0..DIMS).filter(|&axis| bounds.extent(axis) > 0.0).count()];
    let axes = per_axis(|axis| Quantiser::new(bounds.low[axis], bounds.extent(axis), along));
    let located = |row: usize| {
        let entry = &points.entries[row];
        let cell = per_axis(|axis| axes[axis].cell(entry.position[axis]));
        entry.is_indexable().then(|| (cell, label_of(row)))
    };
    let mut sampled = Vec::from_iter(sample(points.entries.len(), SAMPLED_ELEMENTS, located));
    sampled.sort_unstable();
    let pairs = |group: &[_]| group.len() * (group.len() - 1);
    let neighbours: usize = sampled.chunk_by(|a, b| a.0 == b.0).map(pairs).sum();
    let same_label = sampled
        .chunk_by(|a, b| a == b)
        .filter(|it| it[0].1.is_some());
    same_label.map(pairs).sum::<usize>() as f64 >= LEAST_ALIKE * neighbours as f64
}
