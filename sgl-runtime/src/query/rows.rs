//! The rows that a loop's body is to visit.

use std::ops::Range;

#[derive(Clone)]
pub struct Rows<'a> {
    places: Range<usize>,
    /// Without it, the places are the rows.
    list: Option<&'a [u32]>,
}

impl<'a> Rows<'a> {
    #[inline]
    pub(crate) fn all(count: usize) -> Self {
        Self {
            places: 0..count,
            list: None,
        }
    }

    #[inline]
    pub(crate) fn one(row: u32) -> Self {
        Self {
            places: row as usize..row as usize + 1,
            list: None,
        }
    }

    #[inline]
    pub(crate) fn listed(rows: &'a [u32]) -> Self {
        Self {
            places: 0..rows.len(),
            list: Some(rows),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.places.len()
    }

    /// Up to `count` of them, after the first `skipped`.
    #[inline]
    pub(crate) fn part(&self, skipped: usize, count: usize) -> Self {
        let first = self.places.start + skipped;
        Self {
            places: first..self.places.end.min(first + count),
            list: self.list,
        }
    }
}

impl Iterator for Rows<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        let place = self.places.next()?;
        Some(match self.list {
            Some(list) => list[place],
            None => place as u32,
        })
    }
}
