//! One class of askers and the elements that it selects, with ranks in place of coordinates.

use super::SweepExecutor;
use super::seams::{Cuts, PLACES, Seams, Spacing};
use crate::exec::lanes::{LaneProbe, ProbePart, Prober, WINDOW};
use crate::index::{Index, Ranks, Resources, Run, SKIPPED, Sorted, places_in, push_run};
use crate::shape::DIMS;
use crate::support::buffer::Buffer;
use crate::support::threads::Threads;

/// A box with more elements within rounding of one of its sides gets no answer.
const MOST_FRINGE: u8 = 8;
const NO_RANK: u32 = u32::MAX;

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

    /// Where the searches for the two faces of a probe start.
    #[inline(always)]
    fn locate(ranks: &Ranks, probe: &LaneProbe, axis: usize) -> [u32; 2] {
        let inner = &probe.sure.inner;
        [
            ranks.locate(inner.low[axis]),
            ranks.locate(inner.high[axis]),
        ]
    }

    #[inline(always)]
    fn new(ranks: &Ranks, probe: &LaneProbe, axis: usize, located: [u32; 2]) -> Option<Self> {
        let (inner, outer) = (&probe.sure.inner, &probe.bounds);
        let (low, high) = (inner.low[axis], inner.high[axis]);
        let start = ranks.count(located[0], move |at| at < low);
        let end = ranks.count(located[1], move |at| at <= high);
        let is_low = |&at: &f64| at >= outer.low[axis];
        let is_high = |&at: &f64| at <= outer.high[axis];
        let mut fringes = [0, 0];
        if is_low(&ranks.around(start)[0]) | is_high(&ranks.around(end)[1]) {
            let sorted = ranks.coordinates();
            fringes = [
                fringe(sorted[..start as usize].iter().rev().map(is_low))?,
                fringe(sorted[end as usize..].iter().map(is_high))?,
            ];
        }
        (start <= end).then_some(Self {
            start,
            end,
            fringes,
        })
    }

    fn fringe(self) -> impl Iterator<Item = u32> {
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
    own: u32,
    cuts: Cuts,
}

impl RankBox {
    /// For a box that cannot be swept.
    const LEFT_OUT: Self = Self {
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

pub struct RankSpace<'a> {
    index: &'a Index,
    /// The place of each element.
    places: Buffer<u32>,
    ranks: [Ranks; 2],
    /// From a rank on one axis to that on the other.
    pub(super) across_of: Buffer<u32>,
    pub(super) along_of: Buffer<u32>,
    queries: Buffer<RankBox>,
    by_seam: Sorted,
    pub(super) resources: Resources<'a>,
}

impl<'a> RankSpace<'a> {
    pub(super) fn new(
        sweep: &'a SweepExecutor,
        prober: Prober<'_>,
        askers: &[u32],
        selected: &[Run],
        resources: Resources<'a>,
    ) -> Self {
        let (index, axes, Resources { pool, threads }) =
            (&*sweep.side.index, sweep.axes, resources);
        let (rows, entries, bounds) = (
            index.rows(),
            &*index.points().entries,
            &index.points().bounds,
        );
        let count = places_in(selected) as usize;
        let places = pool.fill(threads, count, count, |_, mut places| {
            selected
                .iter()
                .cloned()
                .flatten()
                .for_each(|place| places.push(place));
        });
        let positions = pool.tabulate(threads, count, |member| {
            let position = &entries[rows[places[member] as usize] as usize].position;
            [position[axes[0]], position[axes[1]]]
        });
        let ranks = [0, 1].map(|at| {
            let coordinate = |member: usize| positions[member][at];
            Ranks::new(
                count,
                coordinate,
                &index.points().room(),
                axes[at],
                resources,
            )
        });
        drop(positions);
        let [along, across] = &ranks;
        let across_of_member = inverse(count, |rank| across.members[rank], resources);
        let across_of = pool.tabulate(threads, count, |rank| {
            across_of_member[along.members[rank] as usize]
        });
        let along_of = inverse(count, |rank| across_of[rank], resources);

        let (spacing, third) = (Spacing::new(count), DIMS - axes[0] - axes[1]);
        let query = |row: u32, probe: &LaneProbe, located: [[u32; 2]; 2]| {
            let inner = &probe.sure.inner;
            if inner.is_empty()
                || inner.low[third] > bounds.low[third]
                || inner.high[third] < bounds.high[third]
            {
                return None;
            }
            let (along, across) = (
                Span::new(along, probe, axes[0], located[0])?,
                Span::new(across, probe, axes[1], located[1])?,
            );
            let own = sweep
                .exclusions
                .own_place(probe.own_row)
                .and_then(|place| member_at(selected, place));
            Some(RankBox {
                row,
                along,
                across,
                own: own.map_or(NO_RANK, |member| across_of_member[member]),
                cuts: spacing.cuts(along.start, along.end),
            })
        };
        let queries = pool.fill(
            threads,
            askers.len(),
            threads.chunk_for(askers.len()),
            |first, mut queries| {
                let rows = &askers[first..][..queries.room()];
                prober.in_windows(rows, ProbePart::SureRegion, |rows, probes| {
                    // In a loop of its own, where the cache misses overlap.
                    let mut located = [[[0; 2]; 2]; WINDOW];
                    for (located, probe) in located.iter_mut().zip(probes) {
                        *located = [
                            Span::locate(along, probe, axes[0]),
                            Span::locate(across, probe, axes[1]),
                        ];
                    }
                    for ((&row, probe), &located) in rows.iter().zip(probes).zip(&located) {
                        queries.push(query(row, probe, located).unwrap_or(RankBox::LEFT_OUT));
                    }
                });
            },
        );
        let seams = Seams::through(queries.iter().map(|query| query.cuts));
        let seam = |at: usize| seams.of(queries[at].cuts).unwrap_or(SKIPPED);
        let by_seam = Sorted::by(queries.len(), PLACES, seam, resources);
        Self {
            index,
            places,
            ranks,
            across_of,
            along_of,
            queries,
            by_seam,
            resources,
        }
    }

    pub(super) fn elements(&self) -> usize {
        self.places.len()
    }

    /// The row of the element with this rank along the sweep.
    #[inline]
    pub(super) fn row(&self, rank: usize) -> u32 {
        self.index.rows()[self.place(0, rank as u32) as usize]
    }

    #[inline]
    fn place(&self, axis: usize, rank: u32) -> u32 {
        self.places[self.ranks[axis].members[rank as usize] as usize]
    }

    /// The seams that some box is cut at.
    pub(super) fn seams(&self) -> impl Iterator<Item = usize> {
        (0..PLACES).filter(|&seam| !self.by_seam.of(seam).is_empty())
    }

    /// The first rank after a seam, and the boxes that are cut there.
    pub(super) fn at_seam(&self, seam: usize) -> (u32, Buffer<RankBox>) {
        let (chosen, all) = (self.by_seam.of(seam), &*self.queries);
        let query = |at: usize| all[chosen[at] as usize];
        let queries = (self.resources.pool).tabulate(Threads::ONE, chosen.len(), query);
        (Spacing::new(self.elements()).rank(seam), queries)
    }

    /// Sets `runs` to the places that only the loop's body can decide on.
    #[inline(always)]
    pub(super) fn fringe(&self, query: &RankBox, runs: &mut Vec<Run>) {
        runs.clear();
        if query.has_fringe() {
            self.add_fringe(query, runs);
        }
        push_run(runs, self.index.unindexed_run());
    }

    #[cold]
    fn add_fringe(&self, RankBox { along, across, .. }: &RankBox, runs: &mut Vec<Run>) {
        let sides = along.fringe().map(|rank| self.place(0, rank));
        let ends = across
            .fringe()
            .filter(|&rank| (along.start..along.end).contains(&self.along_of[rank as usize]));
        runs.extend(
            sides
                .chain(ends.map(|rank| self.place(1, rank)))
                .map(|place| place..place + 1),
        );
    }
}

/// How many of the next ranks may pass, unless that is too many.
#[cold]
fn fringe(may_pass: impl Iterator<Item = bool>) -> Option<u8> {
    (0..=MOST_FRINGE)
        .zip(may_pass.chain([false]))
        .find(|&(_, may_pass)| !may_pass)
        .map(|(count, _)| count)
}

/// Where `place` comes among the places of `runs`.
#[inline]
fn member_at(runs: &[Run], place: u32) -> Option<usize> {
    let at = runs.iter().position(|run| run.contains(&place))?;
    Some(places_in(&runs[..at]) as usize + (place - runs[at].start) as usize)
}

fn inverse(
    len: usize,
    permutation: impl Fn(usize) -> u32,
    resources: Resources<'_>,
) -> Buffer<u32> {
    let mut inverse = resources.pool.tabulate(Threads::ONE, len, |_| 0);
    (0..len).for_each(|at| inverse[permutation(at) as usize] = at as u32);
    inverse
}
