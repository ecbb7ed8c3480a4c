//! Finds the elements that an index cannot rule out.

use super::points::Point;
use super::{Found, Index, Run, Selection, Sieve, Structure, Tree, push_run};
use crate::shape::{Bounds, DIMS, Period, Region, RoundedBox};
use crate::support::scatter::prefetch;

/// Askers come in row order, so each one's runs are far from the last one's. A pair of points fills
/// a cache line.
const PREFETCHED_RUNS: usize = 4;
const PREFETCHED_PAIRS: usize = 12;
/// The body tests this many candidates in less time than it takes to set up a sieve.
const FEW_CANDIDATES: u64 = 10;

impl Index {
    /// Sets `found.runs` to places, each once, that include every element of `parts` in `bounds`.
    pub fn runs_in(&self, bounds: &Bounds, parts: impl Iterator<Item = u32>, found: &mut Found) {
        found.runs.clear();
        let mut images = 0;
        for part in parts {
            if self.source.period == Period::NONE {
                self.add_runs(bounds, part, found);
                continue;
            }
            images = 0;
            self.for_each_image(*bounds, 0, &mut |image| {
                images += 1;
                self.add_runs(image, part, found);
            });
        }
        if images > 1 {
            merge(&mut found.runs);
        }
        push_run(&mut found.runs, self.unindexed_run());
    }

    /// [`Self::runs_in`] for `whole`, which is the box around `halves`. Returns whether it has also
    /// set `found.by_half`, which only a grid off a torus does.
    pub fn runs_by_half(
        &self,
        whole: &Bounds,
        halves: &[Bounds; 2],
        parts: impl Iterator<Item = u32>,
        found: &mut Found,
    ) -> bool {
        let (Structure::Grid(grid, _), true) =
            (&self.structure, self.source.period == Period::NONE)
        else {
            self.runs_in(whole, parts, found);
            return false;
        };
        let [first, second] = &mut found.by_half;
        [&mut found.runs, first, second]
            .into_iter()
            .for_each(Vec::clear);
        if !whole.intersection(&self.source.bounds).is_empty() {
            parts.for_each(|part| grid.runs_by_half(whole, halves, part, found));
        }
        let [first, second] = &mut found.by_half;
        for runs in [&mut found.runs, first, second] {
            push_run(runs, self.unindexed_run());
        }
        true
    }

    /// The same for the elements in any of `boxes`, of which none sticks out of a torus.
    pub fn runs_in_any(
        &self,
        boxes: impl Iterator<Item = Bounds>,
        selection: &Selection,
        found: &mut Found,
    ) {
        found.runs.clear();
        let mut count = 0;
        for bounds in boxes {
            count += 1;
            (selection.parts()).for_each(|part| self.add_runs(&bounds, part, found));
        }
        if count > 1 {
            merge(&mut found.runs);
        }
        push_run(&mut found.runs, self.unindexed_run());
    }

    /// Sets `found.rows` to those in `found.runs`.
    #[inline]
    pub fn list_runs(&self, found: &mut Found) {
        found.rows.clear();
        for run in &found.runs {
            let rows = &self.rows[run.start as usize..run.end as usize];
            rows.iter().for_each(|&row| found.rows.push(row));
        }
    }

    #[inline]
    fn add_runs(&self, bounds: &Bounds, part: u32, found: &mut Found) {
        match &self.structure {
            _ if bounds.intersection(&self.source.bounds).is_empty() => {}
            Structure::Grid(grid, _) => grid.runs_in(bounds, part, found),
            Structure::Tree(tree) => tree.runs_in(bounds, part, found),
        }
    }

    /// Visits the pieces that `bounds` falls into on a torus.
    #[inline]
    fn for_each_image(&self, bounds: Bounds, from_axis: usize, visit: &mut impl FnMut(&Bounds)) {
        let sizes = &self.source.period.sizes;
        let sticks_out = |&axis: &usize| {
            sizes[axis].is_finite() && (bounds.low[axis] < 0.0 || bounds.high[axis] >= sizes[axis])
        };
        let Some(axis) = (from_axis..DIMS).find(sticks_out) else {
            return visit(&bounds);
        };
        // Centres are inside the torus, so one turn either way reaches everything.
        for shift in [0.0, sizes[axis], -sizes[axis]] {
            let mut image = bounds;
            image.low[axis] += shift;
            image.high[axis] += shift;
            self.for_each_image(image, axis + 1, visit);
        }
    }

    /// Sets `found.rows` to the selected elements that may be in `region`.
    pub fn prune(
        &self,
        region: &Region,
        selection: &Selection,
        sieve: Option<&Sieve>,
        found: &mut Found,
    ) {
        if let Some(tree) = self.tree() {
            return self.prune_tree(tree, region, selection, found);
        }
        self.runs_in(&region.bounds(), selection.parts(), found);
        let candidates = found.candidates();
        found.visited += candidates;
        if let Some(sieve) = sieve.filter(|_| candidates > FEW_CANDIDATES) {
            let (places, rows) = (&mut found.listed[0], &*self.rows);
            sieve.sift(&RoundedBox::around(region), &found.runs, places);
            found.rows.clear();
            found.rows.extend(places.of(rows).iter());
        } else {
            self.list_runs(found);
        }
    }

    fn prune_tree(&self, tree: &Tree, region: &Region, selection: &Selection, found: &mut Found) {
        found.runs.clear();
        (selection.parts()).for_each(|part| tree.runs_near(region, part, found));
        push_run(&mut found.runs, self.unindexed_run());
        found.visited += found.candidates();
        let points = tree.points();
        match (&region.ball, region.plain_ball()) {
            (_, Some(holds)) => self.filter_runs(points, found, |point| holds(&point.position)),
            (None, _) => self.filter_runs(points, found, |point| {
                region.outer.contains(&Bounds::at(point.position))
            }),
            _ => self.filter_runs(points, found, |point| {
                region.may_hold(&point.position, point.reach)
            }),
        }
    }

    /// Sets `found.rows` to those in `found.runs` that `may_pass`, or that lie beyond `points`.
    #[inline(always)]
    fn filter_runs(&self, points: &[Point], found: &mut Found, may_pass: impl Fn(&Point) -> bool) {
        let testable = |run: &Run| {
            &points[points.len().min(run.start as usize)..points.len().min(run.end as usize)]
        };
        for run in found.runs.iter().take(PREFETCHED_RUNS) {
            testable(run)
                .chunks(2)
                .take(PREFETCHED_PAIRS)
                .for_each(|pair| prefetch(pair.as_ptr().cast::<u8>()));
        }
        found.rows.resize(found.candidates() as usize, 0);
        let (rows, mut kept) = (&mut *found.rows, 0);
        for run in &found.runs {
            let tested = testable(run);
            // Without a branch, which would often be mispredicted.
            for point in tested {
                rows[kept] = point.row;
                kept += usize::from(may_pass(point));
            }
            for &row in &self.rows[run.start as usize + tested.len()..run.end as usize] {
                rows[kept] = row;
                kept += 1;
            }
        }
        found.rows.truncate(kept);
    }
}

/// Sorts `runs`, and joins those that overlap.
fn merge(runs: &mut Vec<Run>) {
    runs.sort_unstable_by_key(|run| run.start);
    runs.dedup_by(|run, earlier| {
        let overlaps = run.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(run.end);
        }
        overlaps
    });
}
