//! The innermost loop of a kernel, in the form that the optimiser vectorises most reliably.
//!
//! Given a constant count, it unrolls a short body before it tries to vectorise it, and leaves it
//! scalar. If it only knows that there are no lanes or a vector of them, it makes one vector step of the
//! loop, and keeps the totals in registers.

use std::hint::{assert_unchecked, black_box};

use super::lane_array::{LaneArray, Layout};
use super::{HALF, LANES};

/// Which lanes a loop covers, and how.
#[derive(Clone, Copy)]
pub(super) enum Form {
    FirstHalf,
    /// All, with a lane from each half in every turn. It suits vectors of half a tile.
    Paired,
    Whole,
    /// All, with a constant count. It suits a long body.
    Unrolled,
}

#[derive(Clone, Copy)]
pub(super) struct LaneLoop {
    form: Form,
    turns: usize,
    /// A number that is no lane, although the optimiser cannot tell.
    no_lane: usize,
}

/// Lets a body keep the places where its paths meet apart, so that each value is masked only once.
#[derive(Clone, Copy)]
pub struct Joins {
    /// Below [`LANES`]. The compiler drops an assumption unless it is about a value that is in use.
    lane: usize,
    /// Always [`LANES`], although in a [`LaneLoop`] the compiler cannot tell.
    no_lane: usize,
}

impl Joins {
    /// Its marks are constant, so they fold away at once and paths merge as they would without them.
    pub(super) const MERGED: Self = Self {
        lane: 0,
        no_lane: LANES,
    };

    /// An assumption that stays in its place until the loop is vectorised, and then compiles to nothing. It
    /// differs for each `number`, and from that in [`LaneLoop::each`], or it would be dropped as known.
    #[inline(always)]
    pub fn mark(self, number: u16) {
        // SAFETY: the left side is below `LANES`, and the right side above it.
        unsafe { assert_unchecked(self.lane != self.no_lane + 1 + usize::from(number)) };
    }
}

impl LaneLoop {
    #[inline(always)]
    pub fn new(form: Form) -> Self {
        let turns = match form {
            Form::FirstHalf | Form::Paired => black_box(HALF) & HALF,
            Form::Whole => black_box(LANES) & LANES,
            Form::Unrolled => LANES,
        };
        Self {
            form,
            turns,
            no_lane: black_box(LANES),
        }
    }

    #[inline(always)]
    pub fn joins(self, lane: usize) -> Joins {
        assert!(lane < LANES);
        let no_lane = self.no_lane;
        Joins { lane, no_lane }
    }

    /// Visits each lane with its value.
    #[inline(always)]
    pub fn each<T: Copy, L: Layout>(
        self,
        values: &LaneArray<T, L>,
        mut visit: impl FnMut(usize, &T),
    ) {
        let mut step = {
            #[inline(always)]
            |lane: usize| {
                // A check of the bound would give the count away.
                // SAFETY: `new` allows `LANES` turns, or half as many with a lane from each half.
                unsafe { assert_unchecked(lane < LANES) };
                let value = values.get(lane);
                // No load is moved past this into a branch of the body, where it would need a mask.
                // SAFETY: as above, and `black_box` returns what it is given.
                unsafe { assert_unchecked(lane != self.no_lane) };
                visit(lane, &value);
            }
        };
        for lane in 0..self.turns {
            step(lane);
            if let Form::Paired = self.form {
                step(lane + HALF);
            }
        }
    }
}
