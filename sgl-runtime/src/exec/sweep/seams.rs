//! Chooses where boxes are cut. A seam costs a sweep on each side, so there are as few as will do.

/// The most gaps that the seams leave. A box that is narrower than one may get no answer.
const GAPS: u32 = 512;
pub(super) const PLACES: usize = GAPS as usize + 1;

/// The places at which one box may be cut. It has none if `first` is after `last`.
#[derive(Clone, Copy)]
pub(super) struct Cuts {
    first: u16,
    last: u16,
}

impl Cuts {
    pub const NONE: Self = Self { first: 1, last: 0 };
}

/// The places for seams: evenly spaced ranks, from the first to the end.
#[derive(Clone, Copy)]
pub(super) struct Spacing {
    elements: u32,
    /// The logarithm of the gap, which spares each box two divisions.
    shift: u32,
}

impl Spacing {
    pub fn new(elements: usize) -> Self {
        let elements = elements as u32;
        let shift = elements.div_ceil(GAPS).next_power_of_two().ilog2();
        Self { elements, shift }
    }

    /// The first rank after a seam at `place`.
    pub fn rank(self, place: usize) -> u32 {
        ((place as u64) << self.shift).min(self.elements.into()) as u32
    }

    /// For a box with the ranks from `start` up to `end`.
    #[inline(always)]
    pub fn cuts(self, start: u32, end: u32) -> Cuts {
        let last = match start {
            // It then has only one half.
            0 => 0,
            _ if end == self.elements => GAPS,
            _ => end >> self.shift,
        };
        Cuts {
            first: start.div_ceil(1 << self.shift) as u16,
            last: last as u16,
        }
    }
}

pub(super) struct Seams {
    places: Vec<u32>,
    /// For each place, and one more, how many seams lie before it.
    before: [u32; PLACES + 1],
}

impl Seams {
    /// The fewest that cut all `boxes`. Each is as late as the boxes that are still uncut allow.
    pub fn through(boxes: impl Iterator<Item = Cuts>) -> Self {
        // By the last place of a box, the latest of their first ones.
        let mut latest_first = [None; PLACES];
        for Cuts { first, last } in boxes.filter(|it| it.first <= it.last) {
            let latest = &mut latest_first[usize::from(last)];
            *latest = Some(u32::from(first)).max(*latest);
        }
        let (mut places, mut before) = (Vec::new(), [0; PLACES + 1]);
        for (place, first) in latest_first.into_iter().enumerate() {
            if first > places.last().copied() {
                places.push(place as u32);
            }
            before[place + 1] = places.len() as u32;
        }
        Self { places, before }
    }

    /// Where a box is cut. Of several seams, it takes the one whose number ends in the most zero bits,
    /// so that wide boxes agree on a few.
    #[inline(always)]
    pub fn of(&self, Cuts { first, last }: Cuts) -> Option<u32> {
        let skipped = self.before[usize::from(first)];
        let reached = self.before[usize::from(last) + 1];
        // Counted from 1, its seams are those after `skipped`, up to `reached`.
        (skipped < reached).then(|| {
            let roundest = reached & u32::MAX << (skipped ^ reached).ilog2();
            self.places[roundest as usize - 1]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::hash;

    #[test]
    fn each_box_is_cut_within_itself_and_like_boxes_share_few_seams() {
        let spacing = Spacing::new(10_000);
        for (widths, most_seams) in [(2000..2001, 7), (50..6000, PLACES)] {
            let boxes = Vec::from_iter((0..500).map(|at| {
                let start = (hash::mix(1, at) % 10_000) as u32;
                let width = widths.start + hash::mix(2, at) as u32 % widths.len() as u32;
                (start, 10_000.min(start + width))
            }));
            let seams = Seams::through(boxes.iter().map(|&(start, end)| spacing.cuts(start, end)));
            assert!(seams.places.len() <= most_seams, "{:?}", seams.places);
            for (start, end) in boxes {
                let place = seams.of(spacing.cuts(start, end)).unwrap();
                assert!((start..=end).contains(&spacing.rank(place as usize)));
            }
            assert_eq!(seams.of(Cuts::NONE), None);
        }
    }
}
