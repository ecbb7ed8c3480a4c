//! All askers of one loop, as an operator sees them in `Lanes` mode.

use std::sync::atomic::{AtomicU64, Ordering};

use super::fold::KeyTests;
use super::probes::{LaneProbe, ProbeFn, ProbePart, Prober};
use super::tiling::{Tile, Tiler};
use super::{Finder, LANES};
use crate::exec::build_side::IndexedSide;
use crate::exec::sweep::RankSpace;
use crate::exec::{Executor, Summaries};
use crate::formula::InputLanes;
use crate::index::{Found, Keys, Places, Resources};
use crate::query::{Askers, VisitOrder};
use crate::shape::{Bounds, Padding};
use crate::storage::Strides;
use crate::support::buffer::Buffer;

/// The most askers in one task. A tile never spans two blocks.
const BLOCK: usize = 32 * LANES;

/// In a nearest search, the key that each lane has to beat. It is infinite until the lane has one.
pub type Thresholds = [f64; LANES];

/// Candidates, as places in the index.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    /// How many there were before any were ruled out for some lanes. It is the same on every processor.
    pub count: u64,
    /// For all lanes, unless the second half has its own. Only a kernel that `runs_halves` gets those.
    pub places: &'a Places,
    pub second_half: Option<&'a Places>,
}

impl<'a> Round<'a> {
    #[inline(always)]
    pub fn of(places: &'a Places) -> Self {
        Self {
            count: places.as_slice().len() as u64,
            places,
            second_half: None,
        }
    }

    /// All that lies in `found.runs`.
    #[inline]
    pub fn of_runs(found: &'a mut Found) -> Self {
        found.listed[0].set(&found.runs);
        Self::of(&found.listed[0])
    }
}

/// Hands a kernel its candidates. A search may take several rounds.
pub trait Rounds {
    fn next(&mut self, thresholds: &Thresholds) -> Option<Round<'_>>;

    /// Whether it is known to have no candidates, so that the kernel need not start.
    fn is_empty(&self) -> bool {
        false
    }
}

/// A single round.
impl Rounds for Option<Round<'_>> {
    fn next(&mut self, _: &Thresholds) -> Option<Round<'_>> {
        self.take()
    }

    fn is_empty(&self) -> bool {
        self.is_none_or(|round| round.count == 0)
    }
}

/// Up to [`LANES`] askers, and what they have to look at.
pub struct Job<'a> {
    pub askers: &'a [u32],
    pub rounds: &'a mut dyn Rounds,
    /// The nodes whose elements pass for all of them, and the summaries of that index.
    pub summaries: Option<(&'a Summaries, &'a [u32])>,
}

impl Tile<'_> {
    #[inline]
    pub fn job<'a>(
        &'a self,
        rounds: &'a mut dyn Rounds,
        summaries: Option<(&'a Summaries, &'a [u32])>,
    ) -> Job<'a> {
        Job {
            askers: self.rows,
            rounds,
            summaries,
        }
    }
}

/// What a batch did.
#[derive(Clone, Copy, Default)]
pub struct Work {
    /// The askers that got their result.
    pub answered: u64,
    pub visited: u64,
}

impl Work {
    pub fn add(&mut self, more: Self) {
        self.answered += more.answered;
        self.visited += more.visited;
    }
}

/// What a kernel needs in order to start a [`Batch`].
pub struct BatchInput<'a> {
    pub executor: &'a dyn Executor,
    pub askers: Askers<'a>,
    pub elements: usize,
    /// The columns that the body reads of an asker, and of an element.
    pub strides: Strides,
    pub element_strides: Strides,
    pub visit_order: VisitOrder,
    pub keys: KeyTests,
    pub resources: Resources<'a>,
}

/// A loop's askers and its kernel, without the kernel's types.
pub struct Batch<'a> {
    pub askers: Askers<'a>,
    pub elements: usize,
    pub resources: Resources<'a>,
    /// Whether its kernel takes the halves of a tile in turn.
    pub(super) runs_halves: bool,
    pub(super) strides: &'a Strides,
    pub(super) probe: &'a ProbeFn<'a>,
    pub(super) inputs: &'a (dyn Fn(&[u32], &mut InputLanes<'_>) + Sync),
    pub(super) run: &'a (dyn Fn(Job<'_>) -> u64 + Sync),
    pub(super) sweep: &'a (dyn Fn(&RankSpace<'_>) -> Work + Sync),
}

impl<'a> Batch<'a> {
    /// Runs the kernel, and returns how many of the job's askers got their result.
    #[inline]
    pub fn run(&self, job: Job<'_>) -> u64 {
        (self.run)(job)
    }

    /// [`Self::run`] for the candidates in `found.runs`, and with `summaries` also `found.nodes`.
    #[inline]
    pub fn run_found(
        &self,
        tile: &Tile<'_>,
        found: &mut Found,
        summaries: Option<&Summaries>,
    ) -> u64 {
        found.visited += tile.rows.len() as u64 * found.candidates();
        found.listed[0].set(&found.runs);
        let summaries = summaries.map(|summaries| (summaries, &*found.nodes));
        self.run(tile.job(&mut Some(Round::of(&found.listed[0])), summaries))
    }

    /// [`Self::run`] for those in `found.runs` that may lie in `bounds`.
    pub fn run_within(
        &self,
        tile: &Tile<'_>,
        bounds: &Bounds,
        finder: &Finder<'_>,
        found: &mut Found,
    ) -> u64 {
        let round = finder.within(bounds, tile.probes, found);
        let answered = self.run(tile.job(&mut Some(round), None));
        found.visited += tile.rows.len() as u64 * round.count;
        answered
    }

    /// [`Self::run`] for the elements of `parts` that lie in the tile's box.
    #[inline]
    pub fn run_in_box(
        &self,
        tile: &Tile<'_>,
        finder: &Finder<'_>,
        parts: impl Iterator<Item = u32>,
        found: &mut Found,
    ) -> u64 {
        let round = finder.in_box(tile, parts, self.runs_halves, found);
        let answered = self.run(tile.job(&mut Some(round), None));
        found.visited += tile.rows.len() as u64 * round.count;
        answered
    }

    /// Sweeps over `space` with the loop's own accumulators.
    pub fn sweep(&self, space: &RankSpace<'_>) -> Work {
        (self.sweep)(space)
    }

    /// The same askers and kernel, with other probes.
    pub fn probing_by(&self, probe: &'a ProbeFn<'a>) -> Self {
        Self { probe, ..*self }
    }

    /// Lends the same askers and kernel, with any `padding` added to their balls.
    pub fn padded<T>(&self, padding: Option<Padding>, work: impl FnOnce(&Batch<'_>) -> T) -> T {
        let Some(padding) = padding else {
            return work(self);
        };
        let probe = |rows: &[u32], keys: &Keys, part, probes: &mut [LaneProbe]| {
            (self.probe)(rows, keys, part, probes);
            for probe in &mut probes[..rows.len()] {
                probe.bounds = padding.widen(probe.bounds);
                if part == ProbePart::SureRegion {
                    probe.sure.pad(&padding);
                }
            }
        };
        work(&self.probing_by(&probe))
    }

    /// Sets the probes of the askers in `rows`.
    #[inline]
    pub fn probe(&self, rows: &[u32], keys: &Keys, part: ProbePart, probes: &mut [LaneProbe]) {
        (self.probe)(rows, keys, part, probes);
    }

    /// Reads the inputs of the loop's formula for up to [`LANES`] askers.
    #[inline]
    pub fn read_inputs(&self, rows: &[u32], inputs: &mut InputLanes<'_>) {
        (self.inputs)(rows, inputs);
    }

    pub fn prober(&self, keys: &'a Keys) -> Prober<'a> {
        Prober {
            askers: self.askers,
            probe: self.probe,
            strides: self.strides,
            keys,
        }
    }

    pub fn askers_in_row_order(&self) -> Buffer<u32> {
        self.askers.list(self.resources)
    }

    /// Calls `run` with consecutive blocks of `askers`, in parallel, and adds up the work.
    pub fn in_blocks<'b>(&self, askers: &'b [u32], run: impl Fn(&'b [u32]) -> Work + Sync) -> Work {
        let size = (askers.len() / 32)
            .next_multiple_of(LANES)
            .clamp(4 * LANES, BLOCK);
        let (answered, visited) = (AtomicU64::new(0), AtomicU64::new(0));
        let blocks = &mut vec![(); askers.len().div_ceil(size)];
        self.resources.threads.each(blocks, |block, ()| {
            let work = run(&askers[block * size..askers.len().min((block + 1) * size)]);
            answered.fetch_add(work.answered, Ordering::Relaxed);
            visited.fetch_add(work.visited, Ordering::Relaxed);
        });
        Work {
            answered: answered.into_inner(),
            visited: visited.into_inner(),
        }
    }

    /// Groups nearby askers into tiles, and calls `run` with each, in parallel. It counts its work
    /// in the `Found`, and returns how many askers got their result.
    pub fn in_tiles(
        &self,
        side: &IndexedSide,
        part: ProbePart,
        run: impl Fn(&Tile<'_>, &mut Found) -> u64 + Sync,
    ) -> Work {
        self.in_tiles_with(side, part, || (), |tile, (), found| run(tile, found))
    }

    /// The same, with working memory from `start` that consecutive tiles share.
    pub fn in_tiles_with<Scratch>(
        &self,
        side: &IndexedSide,
        part: ProbePart,
        start: impl Fn() -> Scratch + Sync,
        run: impl Fn(&Tile<'_>, &mut Scratch, &mut Found) -> u64 + Sync,
    ) -> Work {
        let tiler = Tiler::new(self.prober(&side.keys), side, part);
        let order = (!tiler.can_follow_index()).then(|| {
            let askers = self.askers_in_row_order();
            if tiler.can_follow_rows() {
                askers
            } else {
                tiler.order(&askers, self.resources)
            }
        });
        let askers = order.as_deref().unwrap_or(side.index.rows());
        self.in_blocks(askers, |block| {
            let room = &mut [0; BLOCK];
            let block = match order {
                Some(_) => block,
                None => self.askers.among(block, room),
            };
            let (mut answered, scratch) = (0, &mut start());
            let visited = Found::with_spare(|found| {
                tiler.for_each_tile(block, |tile| answered += run(&tile, scratch, found));
            });
            Work { answered, visited }
        })
    }
}
