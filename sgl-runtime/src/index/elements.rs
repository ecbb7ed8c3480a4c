//! How an index reads a loop's elements. Each call covers many rows, since it is a virtual one.

use super::{Entry, Summary};
use crate::formula::Interval;
use crate::shape::{Element, KeyMatch};

/// This many rows are read at a time, so that what comes of them stays in the nearest cache.
pub(super) const BLOCK: usize = 256;

/// What a loop compares with `==`, and with `!=`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Key,
    Label,
}

impl Comparison {
    #[inline(always)]
    fn pick<T>(self, key: T, label: T) -> T {
        match self {
            Self::Key => key,
            Self::Label => label,
        }
    }
}

/// The element's side of a loop's conditions, by row.
pub trait Elements: Sync {
    /// Sets `hashes` for the rows from `first` on. One is `None` also if no index can place its element.
    fn hash(&self, first: u32, of: Comparison, hashes: &mut [Option<u64>]);
    /// Sets `entries` for the rows from `first` on.
    fn describe(&self, first: u32, entries: &mut [Entry]) -> Summary;
    /// The ranges of what else a formula reads, among the elements described so far.
    fn ranges(&self) -> Vec<Interval> {
        Vec::new()
    }
}

/// The closure gives `None` if the element fails a filter.
impl<F: Fn(u32) -> Option<Element> + Sync> Elements for F {
    fn hash(&self, first: u32, of: Comparison, hashes: &mut [Option<u64>]) {
        for (at, hash) in hashes.iter_mut().enumerate() {
            *hash = match self(first + at as u32) {
                Some(element) if element.is_indexable => Some(of.pick(element.key, element.label)),
                _ => None,
            };
        }
    }

    fn describe(&self, first: u32, entries: &mut [Entry]) -> Summary {
        let mut summary = Summary::EMPTY;
        for (at, entry) in entries.iter_mut().enumerate() {
            *entry = match self(first + at as u32) {
                None => Entry::SKIPPED,
                Some(element) if !element.is_indexable => {
                    summary.unindexed += 1;
                    Entry::UNINDEXED
                }
                Some(element) => {
                    summary.note(&element.position[..element.axes], element.reach);
                    Entry {
                        position: element.position,
                        reach: element.reach.unwrap_or(0.0),
                        part: 0,
                    }
                }
            };
        }
        summary
    }
}

/// Two elements that pass the filters, by their rows.
#[derive(Clone, Copy, Default)]
pub struct Pair(pub u32, pub u32);

/// Compares the keys and labels of two elements.
pub trait CompareElements: Sync {
    fn are_equal(&self, pairs: &[Pair], of: Comparison) -> bool;
    /// Moves those `rows` that differ from `example` to the front, in order, and returns their number.
    fn keep_unequal(&self, rows: &mut [u32], example: u32, of: Comparison) -> usize;
}

impl<F: Fn(u32, u32) -> KeyMatch + Sync> CompareElements for F {
    fn are_equal(&self, pairs: &[Pair], of: Comparison) -> bool {
        for &Pair(first, second) in pairs {
            let same = self(first, second);
            if !of.pick(same.key, same.label) {
                return false;
            }
        }
        true
    }

    fn keep_unequal(&self, rows: &mut [u32], example: u32, of: Comparison) -> usize {
        let mut kept = 0;
        for at in 0..rows.len() {
            let row = rows[at];
            let same = self(row, example);
            rows[kept] = row;
            kept += usize::from(!of.pick(same.key, same.label));
        }
        kept
    }
}
