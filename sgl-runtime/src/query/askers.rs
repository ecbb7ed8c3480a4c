//! The askers that have reached one loop.

use crate::index::Resources;
use crate::support::buffer::Buffer;
use crate::support::threads::Threads;

/// Where an asker waits: the place of a loop in its script, or one of the two ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stop(pub u16);

impl Stop {
    pub(crate) const START: Self = Self(u16::MAX - 1);
    pub(crate) const END: Self = Self(u16::MAX);
}

/// The askers that wait at one loop.
#[derive(Clone, Copy)]
pub struct Askers<'a> {
    pub(crate) rows: usize,
    /// Where each waits, and which of those places this is. Without it, all wait here.
    pub(crate) stops: Option<(&'a [Stop], Stop)>,
}

impl Askers<'_> {
    pub fn all(rows: usize) -> Self {
        Self { rows, stops: None }
    }

    /// Those whose stop is `here`.
    pub fn at(stops: &[Stop], here: Stop) -> Askers<'_> {
        // Without an early exit, so that it is vectorised.
        let are_all = stops.iter().fold(true, |all, &stop| all & (stop == here));
        Askers {
            rows: stops.len(),
            stops: (!are_all).then_some((stops, here)),
        }
    }

    /// The rows of the script's type, whether they wait here or not.
    pub fn rows(self) -> usize {
        self.rows
    }

    /// Marks those of them that `is_left`, for [`Self::marked`].
    pub fn mark(
        self,
        is_left: impl Fn(usize) -> bool + Sync,
        resources: Resources<'_>,
    ) -> Buffer<Stop> {
        let stop = |row| {
            if self.has(row) && is_left(row) {
                Stop::START
            } else {
                Stop::END
            }
        };
        resources.pool.tabulate(resources.threads, self.rows, stop)
    }

    pub fn marked(marks: &[Stop]) -> Askers<'_> {
        Askers {
            rows: marks.len(),
            stops: Some((marks, Stop::START)),
        }
    }

    /// Their rows, in order.
    pub fn list(self, Resources { pool, threads }: Resources<'_>) -> Buffer<u32> {
        let Some((stops, here)) = self.stops else {
            return pool.tabulate(threads, self.rows, |row| row as u32);
        };
        let count = stops
            .iter()
            .map(|&stop| u32::from(stop == here))
            .sum::<u32>();
        let end = stops
            .iter()
            .rposition(|&stop| stop == here)
            .map_or(0, |last| last + 1);
        let mut list = pool.tabulate(Threads::ONE, count as usize, |_| 0);
        keep_waiting(0..end as u32, stops, here, &mut list);
        list
    }

    /// Those of `rows` that wait here. `room` has a place for each of `rows`.
    #[inline(always)]
    pub fn among<'r>(self, rows: &'r [u32], room: &'r mut [u32]) -> &'r [u32] {
        match self.stops {
            Some((stops, here)) => keep_waiting(rows.iter().copied(), stops, here, room),
            None => rows,
        }
    }

    #[inline(always)]
    pub fn has(self, row: usize) -> bool {
        self.stops.is_none_or(|(stops, here)| stops[row] == here)
    }
}

/// Writes those of `rows` that wait `here` to `room`, which needs a spare place unless the last one does.
#[inline(always)]
fn keep_waiting<'r>(
    rows: impl Iterator<Item = u32>,
    stops: &[Stop],
    here: Stop,
    room: &'r mut [u32],
) -> &'r [u32] {
    let mut count = 0;
    // Without a branch, which would often be mispredicted.
    for row in rows {
        room[count] = row;
        count += usize::from(stops[row as usize] == here);
    }
    &room[..count]
}
