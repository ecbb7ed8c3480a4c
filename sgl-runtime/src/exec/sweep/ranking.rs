//! Some elements in order on both axes, which turns a probe into a [`RankBox`].

use super::SweepExecutor;
use super::rank_box::{Located, NO_RANK, RankBox, Span};
use super::seams::Spacing;
use crate::exec::lanes::LaneProbe;
use crate::index::{Exclusions, Ranks, Resources, Run, places_in};
use crate::shape::{DIMS, Faces};
use crate::support::buffer::{Buffer, Pool};
use crate::support::threads::Threads;

pub(super) struct Ranking<'a> {
    selected: &'a [Run],
    exclusions: &'a Exclusions,
    axes: [usize; 2],
    /// Around all elements, on the axis that is not ranked.
    depth: Faces,
    spacing: Spacing,
    /// Its members are numbered as they come in `selected`.
    along: Ranks,
    /// The inverse of those members, if askers have to find themselves.
    along_of_member: Option<Buffer<u32>>,
    /// Its members are ranks along the sweep, and so are the indices of the two lists below.
    pub across: Ranks,
    pub across_of: Buffer<u32>,
    pub places: Buffer<u32>,
}

impl<'a> Ranking<'a> {
    pub fn new(sweep: &'a SweepExecutor, selected: &'a [Run], resources: Resources<'_>) -> Self {
        let (index, axes) = (&*sweep.side.index, sweep.axes);
        let (rows, points) = (index.rows(), index.points());
        let (count, Resources { pool, threads }) = (places_in(selected) as usize, resources);
        let places = &*pool.fill(threads, count, count, |_, mut places| {
            (selected.iter().cloned().flatten()).for_each(|place| places.push(place));
        });
        let entries = &*points.entries;
        let positions = &*pool.tabulate(threads, count, move |member| {
            let position = &entries[rows[places[member] as usize] as usize].position;
            [position[axes[0]], position[axes[1]]]
        });
        let room = &points.room();
        let along = Ranks::new(count, |at| positions[at][0], room, axes[0], resources);
        let members = &*along.members;
        let coordinates = &*pool.tabulate(threads, count, |at| positions[members[at] as usize][1]);
        let across = Ranks::new(count, |at| coordinates[at], room, axes[1], resources);
        let third = DIMS - axes[0] - axes[1];
        Self {
            selected,
            exclusions: &sweep.exclusions,
            axes,
            depth: [points.bounds.low[third], points.bounds.high[third]],
            spacing: Spacing::new(count),
            along_of_member: (sweep.exclusions.rule_out_self()).then(|| inverse(members, pool)),
            across_of: inverse(&across.members, pool),
            places: pool.tabulate(threads, count, |rank| places[members[rank] as usize]),
            along,
            across,
        }
    }

    /// Starts to fetch what [`Self::rank_box`] will read.
    #[inline(always)]
    pub fn locate(&self, probe: &LaneProbe) -> [Located; 2] {
        [
            Span::locate(&self.along, probe, self.axes[0]),
            Span::locate(&self.across, probe, self.axes[1]),
        ]
    }

    /// `None` if the box cannot be swept.
    #[inline(always)]
    pub fn rank_box(&self, row: u32, probe: &LaneProbe, located: [Located; 2]) -> Option<RankBox> {
        let (inner, axes) = (&probe.sure.inner, self.axes);
        let third = DIMS - axes[0] - axes[1];
        if inner.is_empty() || inner.low[third] > self.depth[0] || inner.high[third] < self.depth[1]
        {
            return None;
        }
        let along = Span::new(&self.along, probe, axes[0], located[0])?;
        Some(RankBox {
            row,
            along,
            across: Span::new(&self.across, probe, axes[1], located[1])?,
            own: self.own_rank(probe).unwrap_or(NO_RANK),
            cuts: self.spacing.cuts(along.start, along.end),
        })
    }

    /// The rank across of the element that `u != self` rules out.
    #[inline(always)]
    fn own_rank(&self, probe: &LaneProbe) -> Option<u32> {
        let along_of = self.along_of_member.as_ref()?;
        let place = self.exclusions.own_place(probe.own_row)?;
        let at = self.selected.iter().position(|run| run.contains(&place))?;
        let member =
            places_in(&self.selected[..at]) as usize + (place - self.selected[at].start) as usize;
        Some(self.across_of[along_of[member] as usize])
    }
}

fn inverse(permutation: &[u32], pool: &Pool) -> Buffer<u32> {
    let mut buffer = pool.tabulate(Threads::ONE, permutation.len(), |_| 0);
    let inverse = &mut *buffer;
    ((0..).zip(permutation)).for_each(|(at, &to)| inverse[to as usize] = at);
    buffer
}
