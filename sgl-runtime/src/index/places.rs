//! Candidates as one list. A kernel's loop over runs would be two loops, and the compiler then keeps
//! its totals in registers less well, and the processor misjudges the end of each run.

use super::Run;
use crate::support::simd;

/// This many places are tested at a time.
pub(super) const WINDOW: usize = 16;
/// This many are written at a time if none is tested. Most runs are no longer.
const STRIDE: usize = 32;

/// Places in an index's order. It is kept between searches for its capacity.
#[derive(Default)]
pub struct Places {
    /// The list, and spare slots after it.
    slots: Vec<u32>,
    len: usize,
    /// Every place in the list is below this.
    end: u32,
}

/// For each byte, the positions of its set bits and how many there are.
struct SetBits {
    positions: [[u32; 8]; 256],
    counts: [u8; 256],
}

static SET_BITS: SetBits = {
    let (mut positions, mut counts, mut at) = ([[0; 8]; 256], [0; 256], 0);
    while at < 256 * 8 {
        let (byte, bit) = (at / 8, at % 8);
        if byte >> bit & 1 == 1 {
            positions[byte][counts[byte] as usize] = bit as u32;
            counts[byte] += 1;
        }
        at += 1;
    }
    SetBits { positions, counts }
};

impl Places {
    #[inline]
    pub fn as_slice(&self) -> &[u32] {
        &self.slots[..self.len]
    }

    /// Lists all places in `runs`.
    pub fn set(&mut self, runs: &[Run]) {
        simd::widest(
            &runs,
            &(),
            self,
            #[inline(always)]
            |runs, (), this, _| {
                this.set_by::<STRIDE>(runs, |first, count, slots| {
                    *slots = std::array::from_fn(|at| first.wrapping_add(at as u32));
                    count as usize
                });
            },
        );
    }

    /// Lists those that pass. `passed` gives a bit for each of [`WINDOW`] places, from a first one on.
    #[inline(always)]
    pub(super) fn set_to_passed(&mut self, runs: &[Run], passed: impl Fn(u32) -> u32) {
        self.set_by::<WINDOW>(
            runs,
            #[inline(always)]
            |first, count, slots| {
                let (passed, mut kept) = (passed(first) & ((1 << count) - 1), 0);
                for half in [0, 8] {
                    let byte = usize::from((passed >> half) as u8);
                    let places = SET_BITS.positions[byte].map(|at| first.wrapping_add(half + at));
                    slots[kept..kept + 8].copy_from_slice(&places);
                    kept += usize::from(SET_BITS.counts[byte]);
                }
                kept
            },
        );
    }

    /// `write` is given the first of up to `N` places and their count. It starts the slots with some of
    /// them, and returns how many.
    #[inline(always)]
    fn set_by<const N: usize>(
        &mut self,
        runs: &[Run],
        write: impl Fn(u32, u32, &mut [u32; N]) -> usize,
    ) {
        self.len = 0;
        let (mut len, mut end) = (0, 0);
        for run in runs {
            let mut first = run.start;
            while first < run.end {
                let Some(slots) = self.slots[len..].first_chunk_mut() else {
                    self.grow();
                    continue;
                };
                let count = (run.end - first).min(N as u32);
                len += write(first, count, slots);
                first += count;
            }
            end = end.max(run.end);
        }
        (self.len, self.end) = (len, end);
    }

    /// Lists the places of `other` in the order of their `rows`. `scratch` is kept for its capacity.
    pub fn set_sorted(&mut self, other: &Self, rows: &[u32], scratch: &mut Vec<u64>) {
        let with_row = |&place: &u32| u64::from(rows[place as usize]) << 32 | u64::from(place);
        scratch.clear();
        scratch.extend(other.as_slice().iter().map(with_row));
        scratch.sort_unstable();
        self.slots.clear();
        self.slots.extend(scratch.iter().map(|&both| both as u32));
        (self.len, self.end) = (other.len, other.end);
    }

    #[cold]
    fn grow(&mut self) {
        self.slots.resize((self.slots.len() * 2).max(256), 0);
    }

    /// The items at these places.
    #[inline(always)]
    pub fn of<'a, T>(&'a self, items: &'a [T]) -> Picked<'a, T> {
        assert!(self.end as usize <= items.len());
        let places = self.as_slice();
        Picked { places, items }
    }
}

/// Some of `items`. All of `places` are within them.
pub struct Picked<'a, T> {
    places: &'a [u32],
    items: &'a [T],
}

impl<'a, T> Picked<'a, T> {
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let items = self.items;
        // A check would be a way out of a kernel's loop, before which it has to store its totals.
        // SAFETY: `Places` only lists places below its `end`, which `of` compared with the items.
        (self.places.iter()).map(move |&place| unsafe { items.get_unchecked(place as usize) })
    }

    #[inline(always)]
    pub fn chunks(&self, size: usize) -> impl Iterator<Item = Self> + use<'a, T> {
        let items = self.items;
        (self.places.chunks(size)).map(move |places| Self { places, items })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_lists_what_lies_in_the_runs_and_passes() {
        let (mut places, items) = (Places::default(), Vec::from_iter(0..200_u32));
        let is_kept = |place: &u32| place % 3 == 2 || place % 7 == 1;
        for runs in [
            &[150..200, 0..0, 3..4, 10..26, 40..57][..],
            &[8..9, 5..6],
            &[],
        ] {
            let all = runs.iter().cloned().flatten();
            places.set(runs);
            assert!(places.of(&items).iter().copied().eq(all.clone()));
            let bit = |first, at| u32::from(is_kept(&(first + at))) << at;
            places.set_to_passed(runs, |first| (0..32).map(|at| bit(first, at)).sum());
            let chunks = places.of(&items).chunks(5).flat_map(|it| it.iter());
            assert!(chunks.copied().eq(all.filter(is_kept)));
        }
    }

    #[test]
    #[should_panic(expected = "items.len()")]
    fn too_few_items_are_refused() {
        let mut places = Places::default();
        places.set(&[4..9, 0..2]);
        places.of(&[0; 8]);
    }
}
