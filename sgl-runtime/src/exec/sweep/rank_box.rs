//! One asker's box, with ranks in place of coordinates.

use super::seams::Cuts;
use crate::exec::lanes::LaneProbe;
use crate::index::Ranks;

/// A box with more elements within rounding of one of its sides gets no answer.
const MOST_FRINGE: u32 = 8;
pub(super) const NO_RANK: u32 = u32::MAX;

/// Where the searches for the two sides of a [`Span`] start.
pub(super) type Located = [u32; 2];

/// The ranks that surely pass on one axis, and how many more on each side may.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
    fringes: [u8; 2],
}

impl Span {
    const EMPTY: Self = Self {
        start: 0,
        end: 0,
        fringes: [0; 2],
    };

    #[inline(always)]
    pub fn locate(ranks: &Ranks, probe: &LaneProbe, axis: usize) -> Located {
        [
            ranks.locate(probe.bounds.low[axis]),
            ranks.locate(probe.sure.inner.high[axis]),
        ]
    }

    #[inline(always)]
    pub fn new(ranks: &Ranks, probe: &LaneProbe, axis: usize, located: Located) -> Option<Self> {
        let (inner, outer) = (&probe.sure.inner, &probe.bounds);
        let [first, start] = ranks.count(
            located[0],
            [outer.low[axis], inner.low[axis]],
            |at, face| at < face,
        );
        let [end, last] = ranks.count(
            located[1],
            [inner.high[axis], outer.high[axis]],
            |at, face| at <= face,
        );
        let (before, after) = (start.wrapping_sub(first), last.wrapping_sub(end));
        ((start <= end) & (before.max(after) <= MOST_FRINGE)).then_some(Self {
            start,
            end,
            fringes: [before as u8, after as u8],
        })
    }

    pub fn fringe(self) -> impl Iterator<Item = u32> {
        let [before, after] = self.fringes.map(u32::from);
        (self.start - before..self.start).chain(self.end..self.end + after)
    }
}

/// One asker's box. It is swept `along` the first axis.
#[derive(Clone, Copy)]
pub(super) struct RankBox {
    pub row: u32,
    pub along: Span,
    pub across: Span,
    /// The rank across of the asker itself, if it is to be left out.
    pub own: u32,
    pub cuts: Cuts,
}

impl RankBox {
    /// For a box that cannot be swept.
    pub const LEFT_OUT: Self = Self {
        row: 0,
        along: Span::EMPTY,
        across: Span::EMPTY,
        own: NO_RANK,
        cuts: Cuts::NONE,
    };

    /// Whether some elements lie within rounding of its sides.
    #[inline(always)]
    pub fn has_fringe(&self) -> bool {
        (self.along.fringes, self.across.fringes) != Default::default()
    }

    #[inline(always)]
    pub fn own(&self) -> Option<u32> {
        (self.across.start..self.across.end)
            .contains(&self.own)
            .then_some(self.own)
    }
}
