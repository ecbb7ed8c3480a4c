//! One class of askers and the elements that it selects, with ranks in place of coordinates.

use super::SweepExecutor;
use super::rank_box::RankBox;
use super::ranking::Ranking;
use super::seams::{PLACES, Seams, Spacing};
use crate::exec::lanes::{ProbePart, Prober, WINDOW};
use crate::index::{Index, Resources, Run, SKIPPED, Sorted, push_run};
use crate::support::buffer::Buffer;
use crate::support::simd;

/// The boxes that are cut at one seam.
#[derive(Clone, Copy)]
pub(super) struct Seam<'a> {
    /// The first after it.
    pub rank: u32,
    all: &'a [RankBox],
    chosen: &'a [u32],
}

impl<'a> Seam<'a> {
    #[inline(always)]
    pub fn queries(self) -> impl ExactSizeIterator<Item = &'a RankBox> {
        self.chosen.iter().map(move |&at| &self.all[at as usize])
    }

    #[inline(always)]
    pub fn query(self, at: usize) -> &'a RankBox {
        &self.all[self.chosen[at] as usize]
    }
}

pub struct RankSpace<'a> {
    index: &'a Index,
    /// The place of each element, by its rank along the sweep.
    places: Buffer<u32>,
    /// From a rank on one axis to that on the other.
    pub(super) across_of: Buffer<u32>,
    along_of: Buffer<u32>,
    queries: Buffer<RankBox>,
    by_seam: Sorted,
    /// For the passes before the sweeps.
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
        let ranking = Ranking::new(sweep, selected, resources);
        let queries = rank_boxes(&ranking, prober, askers, resources);
        let seams = Seams::through(queries.iter().map(|query| query.cuts));
        let seam = |at: usize| seams.of(queries[at].cuts).unwrap_or(SKIPPED);
        Self {
            index: &sweep.side.index,
            places: ranking.places,
            across_of: ranking.across_of,
            along_of: ranking.across.members,
            by_seam: Sorted::by(queries.len(), PLACES, seam, resources),
            queries,
            resources,
        }
    }

    pub(super) fn elements(&self) -> usize {
        self.places.len()
    }

    /// The row of the element with this rank along the sweep.
    #[inline]
    pub(super) fn row(&self, rank: usize) -> u32 {
        self.index.rows()[self.places[rank] as usize]
    }

    /// The seams that some box is cut at.
    pub(super) fn seams(&self) -> impl Iterator<Item = Seam<'_>> {
        let spacing = Spacing::new(self.elements());
        let seam = move |place| Seam {
            rank: spacing.rank(place),
            all: &self.queries,
            chosen: self.by_seam.of(place),
        };
        (0..PLACES).map(seam).filter(|seam| !seam.chosen.is_empty())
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
        let ends = (across.fringe().map(|rank| self.along_of[rank as usize]))
            .filter(|rank| (along.start..along.end).contains(rank));
        let places = (along.fringe().chain(ends)).map(|rank| self.places[rank as usize]);
        runs.extend(places.map(|place| place..place + 1));
    }
}

fn rank_boxes(
    ranking: &Ranking<'_>,
    prober: Prober<'_>,
    askers: &[u32],
    Resources { pool, threads }: Resources<'_>,
) -> Buffer<RankBox> {
    let size = threads.chunk_for(askers.len());
    pool.fill(threads, askers.len(), size, |first, mut queries| {
        let rows = &askers[first..][..queries.room()];
        let mut later = rows.chunks(WINDOW).skip(1);
        prober.in_windows(rows, ProbePart::SureRegion, |rows, probes| {
            later.next().inspect(|next| prober.strides.prefetch(next));
            simd::widest(
                ranking,
                &probes,
                &mut queries,
                #[inline(always)]
                |ranking, &probes, queries, _| {
                    // In a loop of its own, where the cache misses overlap.
                    let mut located = [[[0; 2]; 2]; WINDOW];
                    for (located, probe) in located.iter_mut().zip(probes) {
                        *located = ranking.locate(probe);
                    }
                    for ((&row, probe), &located) in rows.iter().zip(probes).zip(&located) {
                        let query = ranking.rank_box(row, probe, located);
                        queries.push(query.unwrap_or(RankBox::LEFT_OUT));
                    }
                },
            );
        });
    })
}
