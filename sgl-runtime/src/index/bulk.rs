//! Finds the room: where all elements are, apart from a few outliers.

use super::{Entry, Points};
use crate::shape::{Bounds, DIMS, greater, lesser};
use crate::support::sample::sample;

/// One element in this many is sampled, up to the second number.
const SAMPLE_STEP: usize = 16;
const MOST_SAMPLED: usize = 128;
/// This share of the sample is ignored at each end of an axis.
const IGNORED: f64 = 0.03;
/// The rest is widened by this share of its width at each end.
const MARGIN: f64 = 0.2;
/// Outliers may share one cell, and every asker may be there. This many then cost it what a tree would.
const MOST_OUTLIERS: usize = 512;
/// There are at least this many elements for each outlier.
const LEAST_PER_OUTLIER: usize = 16;

/// A room of under half the size of their bounds that leaves out only a few, if there is one.
pub(super) fn trimmed(points: &Points) -> Option<Bounds> {
    let entries = &*points.entries;
    let position = |row: usize| entries[row].is_indexable().then_some(entries[row].position);
    let count = entries.len().div_ceil(SAMPLE_STEP).clamp(1, MOST_SAMPLED);
    let sampled = Vec::from_iter(sample(entries.len(), count, position));
    let ignored = (sampled.len() as f64 * IGNORED).ceil() as usize;
    let mut room = points.bounds;
    for axis in 0..DIMS {
        let mut along = Vec::from_iter(sampled.iter().map(|it| it[axis]));
        along.sort_unstable_by(f64::total_cmp);
        let [low, .., high] = *along.get(ignored..along.len().checked_sub(ignored)?)? else {
            return None;
        };
        let margin = (high - low) * MARGIN;
        room.low[axis] = greater(low - margin, room.low[axis]);
        room.high[axis] = lesser(high + margin, room.high[axis]);
    }
    let is_outlier = |it: &&Entry| it.is_indexable() & !room.contains(&Bounds::at(it.position));
    let most = MOST_OUTLIERS.min(points.indexed / LEAST_PER_OUTLIER);
    (room.share_of(&points.bounds) < 0.5 && entries.iter().filter(is_outlier).count() <= most)
        .then_some(room)
}
