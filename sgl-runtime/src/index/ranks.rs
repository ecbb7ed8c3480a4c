//! Some elements in order along one axis, with a quick way from a coordinate to a rank.

use super::quantiser::Quantiser;
use super::{Resources, Sorted};
use crate::shape::Bounds;
use crate::storage::take_rows;
use crate::support::buffer::Buffer;
use crate::support::scatter::prefetch;

/// Few cells hold more than this many, and counting in them needs no branch.
const SMALL_CELL: usize = 4;
/// A larger cell is not sorted by insertion.
const LARGE_CELL: u32 = 16;

pub struct Ranks {
    quantiser: Quantiser,
    starts: Buffer<u32>,
    /// By rank. It ends in a small cell of NaN.
    padded: Buffer<f64>,
    pub members: Buffer<u32>,
}

/// The elements of some consecutive cells.
struct Share<'a> {
    starts: &'a [u32],
    coordinates: &'a mut [f64],
    members: &'a mut [u32],
}

impl Ranks {
    /// There is at least one member. It is quickest if few lie outside `bounds`.
    pub fn new(
        count: usize,
        coordinate: impl Fn(usize) -> f64 + Copy + Sync,
        bounds: &Bounds,
        axis: usize,
        resources: Resources<'_>,
    ) -> Self {
        let Resources { pool, threads } = resources;
        let quantiser = Quantiser::new(bounds.low[axis], bounds.extent(axis), count as u32);
        let cell = move |member: usize| quantiser.cell(coordinate(member));
        let Sorted { mut rows, starts } = Sorted::by(count, count, cell, resources);
        let members = &*rows;
        let mut padded = pool.tabulate(threads, count + SMALL_CELL, move |at| {
            (members.get(at)).map_or(f64::NAN, |&it| coordinate(it as usize))
        });
        let (size, mut sorted, mut members) = (threads.chunk_for(count), &mut *padded, &mut *rows);
        let share = |first: usize| {
            let starts = &starts[first..=count.min(first + size)];
            let len = (starts[starts.len() - 1] - starts[0]) as usize;
            Share {
                starts,
                coordinates: take_rows(&mut sorted, len),
                members: take_rows(&mut members, len),
            }
        };
        let mut shares = Vec::from_iter((0..count).step_by(size).map(share));
        threads.each(&mut shares, |_, share| share.sort_cells());
        Self {
            quantiser,
            starts,
            padded,
            members: rows,
        }
    }

    /// Where [`Self::count`] has to start. It also starts to fetch what that will read.
    #[inline(always)]
    pub fn locate(&self, face: f64) -> u32 {
        let start = self.starts[self.quantiser.cell(face) as usize];
        let first = self.padded.as_ptr().wrapping_add(start as usize);
        prefetch(first.cast::<[f64; SMALL_CELL]>());
        start
    }

    /// For each of two faces, how many coordinates are `is_before` it. `start` is what [`Self::locate`] gave for the lower.
    #[inline(always)]
    pub fn count(
        &self,
        start: u32,
        faces: [f64; 2],
        is_before: impl Fn(f64, f64) -> bool,
    ) -> [u32; 2] {
        let later = &self.padded[start as usize..];
        let mut counts = [0, 0];
        for (count, face) in counts.iter_mut().zip(faces) {
            for &at in &later[..SMALL_CELL] {
                *count += u32::from(is_before(at, face));
            }
        }
        if counts[0].max(counts[1]) == SMALL_CELL as u32 {
            counts = faces.map(|face| gallop(later, |at| is_before(at, face)) as u32);
        }
        [start + counts[0], start + counts[1]]
    }
}

/// `partition_point`, in steps that grow from the front.
#[cold]
fn gallop(sorted: &[f64], is_before: impl Fn(f64) -> bool) -> usize {
    let mut end = SMALL_CELL;
    while sorted.get(end).is_some_and(|&at| is_before(at)) {
        end *= 4;
    }
    sorted[..end.min(sorted.len())].partition_point(|&at| is_before(at))
}

impl Share<'_> {
    /// Sorts within each cell. The order of equal coordinates depends on the data alone.
    fn sort_cells(&mut self) {
        let (starts, coordinates, members) =
            (self.starts, &mut *self.coordinates, &mut *self.members);
        for cell in starts.windows(2).filter(|it| it[1] - it[0] > LARGE_CELL) {
            let cell = (cell[0] - starts[0]) as usize..(cell[1] - starts[0]) as usize;
            let mut pairs = Vec::from_iter(cell.clone().map(|at| (coordinates[at], members[at])));
            pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
            (cell.zip(pairs)).for_each(|(at, pair)| (coordinates[at], members[at]) = pair);
        }
        // The small cells all at once: nothing moves out of its own.
        let members = &mut members[..coordinates.len()];
        for end in 1..coordinates.len() {
            let (new, mut at) = ((coordinates[end], members[end]), end);
            while at > 0 && coordinates[at - 1] > new.0 {
                (coordinates[at], members[at]) = (coordinates[at - 1], members[at - 1]);
                at -= 1;
            }
            (coordinates[at], members[at]) = new;
        }
    }
}
