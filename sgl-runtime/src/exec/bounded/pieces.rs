//! Cuts the empty middle out of a box that spans an axis. Near an edge of a world that wraps, an
//! asker looks at both ends of it, and the same goes for a condition with `||` between two places.
//!
//! The box is worked out again for each of 16 slices of the axis, which the solvers call shaving.

use crate::exec::lanes::LANES;
use crate::formula::{Interval, Machine};
use crate::shape::{Bounds, DIMS, Position, per_axis};

/// An axis is only cut if the box is this many times as long on it as is usual.
const LEAST_EXCESS: f64 = 1.5;

/// All boxes that have one of up to two ranges on each axis.
pub struct Pieces([[Interval; 2]; DIMS]);

impl Pieces {
    pub fn whole(bounds: &Bounds) -> Self {
        Self(per_axis(|axis| {
            [
                Interval::new(bounds.low[axis], bounds.high[axis]),
                Interval::EMPTY,
            ]
        }))
    }

    /// The axes on which `bounds` covers most of `room`, although a box of the `usual` size would not.
    pub fn spanned(bounds: &Bounds, room: &Bounds, usual: Position) -> [bool; DIMS] {
        let overlap = bounds.intersection(room);
        per_axis(|axis| {
            overlap.extent(axis) > (room.extent(axis) * 0.5).max(usual[axis] * LEAST_EXCESS)
        })
    }

    /// Cuts `bounds` on the `spanned` axes. `machine` runs a program of limits for the inputs in
    /// `axes`, and has the same inputs in all its lanes.
    pub fn of(
        bounds: &Bounds,
        spanned: [bool; DIMS],
        axes: &[usize],
        machine: &mut Machine<'_, LANES>,
    ) -> Self {
        let mut pieces = Self::whole(bounds);
        for (axis, &input) in axes.iter().enumerate().filter(|&(axis, _)| spanned[axis]) {
            let before = machine.get(input, 0);
            let range = before.meet(pieces.0[axis][0]);
            let edge = |at: usize| match at {
                LANES => range.high,
                _ => (range.low + (range.high - range.low) * (at as f64 / LANES as f64))
                    .min(range.high),
            };
            let slice = |lane: usize| Interval::new(edge(lane), edge(lane + 1));
            (0..LANES).for_each(|lane| machine.set(input, lane, slice(lane)));
            machine.run();
            let is_empty = |it: Interval| it.low > it.high;
            let found = (0..LANES)
                .filter(|&lane| !(0..axes.len()).any(|at| is_empty(machine.result(at, lane))))
                .map(|lane| machine.result(axis, lane).meet(slice(lane)));
            pieces.0[axis] = split_at_widest_gap(found.filter(|&it| !is_empty(it)));
            machine.fill(input, before);
        }
        pieces
    }

    /// No two of them have a point in common.
    pub fn iter(&self) -> impl Iterator<Item = Bounds> + Clone {
        let count = |axis: usize| 1 + usize::from(self.0[axis][1].low <= self.0[axis][1].high);
        let counts = per_axis(count);
        (0..counts.iter().product()).map(move |number: usize| {
            let choices = [number, number / counts[0], number / (counts[0] * counts[1])];
            let ranges = per_axis(|axis| self.0[axis][choices[axis] % counts[axis]]);
            Bounds {
                low: ranges.map(|it| it.low),
                high: ranges.map(|it| it.high),
            }
        })
    }

    /// One box of the same size, for estimates.
    pub fn pushed_together(&self) -> Bounds {
        Bounds {
            low: self.0.map(|[first, _]| first.low),
            high: (self.0).map(|[first, second]| first.high + (second.high - second.low).max(0.0)),
        }
    }
}

/// Two ranges that cover all of `ranges`, which ascend. The second may be empty.
fn split_at_widest_gap(mut ranges: impl Iterator<Item = Interval>) -> [Interval; 2] {
    let Some(mut all) = ranges.next() else {
        return [Interval::EMPTY; 2];
    };
    let mut gap = Interval::new(0.0, 0.0);
    for range in ranges {
        if range.low - all.high > gap.high - gap.low {
            gap = Interval::new(all.high, range.low);
        }
        all.high = range.high;
    }
    if gap.low < gap.high {
        [
            Interval::new(all.low, gap.low),
            Interval::new(gap.high, all.high),
        ]
    } else {
        [all, Interval::EMPTY]
    }
}
