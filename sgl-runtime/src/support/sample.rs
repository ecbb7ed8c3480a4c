//! Evenly spread samples.

use super::hash;

/// An item that `get` gives in each of up to `most` equal stretches of `0..len`. Each is searched
/// from another place, since entities are often spawned in a repeating pattern.
pub fn sample<T>(
    len: usize,
    most: usize,
    get: impl Fn(usize) -> Option<T>,
) -> impl Iterator<Item = T> {
    let stretch = len.div_ceil(most).max(1);
    (0..len).step_by(stretch).filter_map(move |first| {
        let end = len.min(first + stretch);
        let start = first + (hash::mix(0, first as u64) % (end - first) as u64) as usize;
        (start..end).chain(first..start).find_map(&get)
    })
}

pub fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
