//! Some elements in order along one axis, with a quick way from a coordinate to a rank.

use super::quantiser::Quantiser;
use super::{Resources, Sorted};
use crate::shape::Bounds;
use crate::storage::take_rows;
use crate::support::buffer::Buffer;
use crate::support::scatter::prefetch;

/// Few cells hold more than this many, and counting in them needs no branch.
const SMALL_CELL: usize = 4;

#[derive(Clone, Copy)]
struct Ranked {
    coordinate: f64,
    member: u32,
}

pub struct Ranks {
    quantiser: Quantiser,
    starts: Buffer<u32>,
    /// By rank.
    pub coordinates: Buffer<f64>,
    pub members: Buffer<u32>,
}

impl Ranks {
    /// `coordinates` has one for each member, and is not empty.
    pub fn new(
        coordinates: &[f64],
        bounds: &Bounds,
        axis: usize,
        resources: Resources<'_>,
    ) -> Self {
        let (members, coordinate) = (coordinates.len(), |member: usize| coordinates[member]);
        let quantiser = Quantiser::new(bounds.low[axis], bounds.extent(axis), members as u32);
        let Sorted { mut rows, starts } = Sorted::by(
            members,
            members,
            |member| quantiser.cell(coordinate(member)),
            resources,
        );
        let mut sorted = resources
            .pool
            .tabulate(resources.threads, members, |rank| Ranked {
                coordinate: coordinate(rows[rank] as usize),
                member: rows[rank],
            });
        let (size, mut rest) = (resources.threads.chunk_for(members), &mut *sorted);
        let mut shares: Vec<_> = (0..members)
            .step_by(size)
            .map(|first| {
                let starts = &starts[first..=members.min(first + size)];
                (
                    starts,
                    take_rows(&mut rest, (starts[starts.len() - 1] - starts[0]) as usize),
                )
            })
            .collect();
        resources
            .threads
            .each(&mut shares, |_, (starts, share)| sort_cells(starts, share));
        resources
            .threads
            .each_cheap(&mut rows, |rank, member| *member = sorted[rank].member);
        let coordinates = resources
            .pool
            .tabulate(resources.threads, members, |rank| sorted[rank].coordinate);
        Self {
            quantiser,
            starts,
            coordinates,
            members: rows,
        }
    }

    /// Starts to fetch what [`Self::count`] will read.
    #[inline(always)]
    pub fn prefetch(&self, face: f64) {
        let start = self.starts[self.quantiser.cell(face) as usize] as usize;
        prefetch(
            self.coordinates
                .as_ptr()
                .wrapping_add(start)
                .cast::<[f64; SMALL_CELL]>(),
        );
    }

    /// How many coordinates are `is_before`, which holds below `face` and not above it.
    #[inline(always)]
    pub fn count(&self, face: f64, is_before: impl Fn(f64) -> bool) -> u32 {
        let cell = self.quantiser.cell(face) as usize;
        let (start, end) = (self.starts[cell], self.starts[cell + 1]);
        let (later, in_cell) = (&self.coordinates[start as usize..], (end - start) as usize);
        start
            + match later.first_chunk::<SMALL_CELL>() {
                Some(few) if in_cell <= SMALL_CELL => {
                    few.iter().map(|&at| u32::from(is_before(at))).sum()
                }
                _ => later[..in_cell].partition_point(|&at| is_before(at)) as u32,
            }
    }
}

/// Sorts within each of the cells that `starts` marks out. Equal coordinates keep their order.
fn sort_cells(starts: &[u32], all: &mut [Ranked]) {
    for cell in starts.windows(2).filter(|cell| cell[1] - cell[0] > 16) {
        all[(cell[0] - starts[0]) as usize..(cell[1] - starts[0]) as usize]
            .sort_by(|a, b| a.coordinate.total_cmp(&b.coordinate));
    }
    // The small cells all at once: nothing moves out of its own.
    for end in 1..all.len() {
        let (new, mut at) = (all[end], end);
        while at > 0 && all[at - 1].coordinate > new.coordinate {
            all[at] = all[at - 1];
            at -= 1;
        }
        all[at] = new;
    }
}
