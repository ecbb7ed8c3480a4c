//! Finds where nearly all elements are, if a few are far from the rest. Cells that cover just that
//! room hold those few in the outermost ones.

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
/// If all elements outside the room share one cell, they make at most this many pairs for each element.
const STRAY_PAIRS: u64 = 64;
/// There are at least this many elements for each of those.
const LEAST_PER_STRAY: u64 = 16;

/// Their bounds, unless a room of under half that size leaves out only a few.
pub(crate) fn room_of(points: &Points) -> Bounds {
    trimmed(points).unwrap_or(points.bounds)
}

fn trimmed(points: &Points) -> Option<Bounds> {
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
    let count_strays = || {
        let is_stray = |it: &&Entry| it.is_indexable() & !room.contains(&Bounds::at(it.position));
        entries.iter().filter(is_stray).count() as u64
    };
    let indexed = points.indexed as u64;
    let most_strays = (indexed * STRAY_PAIRS)
        .isqrt()
        .min(indexed / LEAST_PER_STRAY);
    (room.share_of(&points.bounds) < 0.5 && count_strays() <= most_strays).then_some(room)
}
