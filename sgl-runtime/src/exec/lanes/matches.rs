//! Tests a loop's conditions in lanes, and lists for each asker the elements that pass. The user's
//! own body then runs on those alone, so it may do anything.

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::LANES;
use super::answer::{Candidates, gather, with_batch};
use super::batch::{Batch, BatchInput, Job, Work};
use super::fold::Candidate;
use super::lane_array::LaneArray;
use super::lane_loop::{Form, LaneLoop};
use crate::index::{Picked, Places, Resources};
use crate::query::VisitOrder;
use crate::storage::Strides;
use crate::support::buffer::Buffer;
use crate::support::scatter::Scatter;
use crate::support::simd::{self, Level};

/// An asker with more matches goes without a list, which bounds the memory.
pub const MOST_MATCHES: usize = 512;

/// For each lane, a bit for each of 32 candidates.
pub type Hits = [u32; LANES];
const BITS: usize = u32::BITS as usize;

/// A kernel that tells which pairs may have an output.
pub trait Tests<Element, Locals>: Candidates<Element, Locals> {
    /// Fills `hits`, for one tile of askers.
    fn test(
        &self,
        askers: &[u32],
        locals: &[Locals],
        candidates: Picked<'_, Candidate<Element>>,
        hits: &mut [Hits],
    );
}

#[inline(always)]
pub(super) fn test_tile<Asker: Copy, Element: Copy, Constants>(
    askers: &LaneArray<Asker>,
    constants: &Constants,
    candidates: Picked<'_, Candidate<Element>>,
    mut hits: &mut [Hits],
    passes: impl Fn(&Asker, &Element, &Constants) -> bool,
) {
    // Without optimisation, going lane by lane is quicker.
    if cfg!(debug_assertions) {
        #[allow(clippy::needless_range_loop, reason = "a lane is in every word")]
        for lane in 0..LANES {
            let asker = askers.get(lane);
            for (turn, candidate) in candidates.iter().enumerate() {
                let passes = passes(&asker, &candidate.element, constants);
                hits[turn / BITS][lane] |= u32::from(passes) << (turn % BITS);
            }
        }
    } else {
        simd::widest(
            constants,
            askers,
            &mut hits,
            #[inline(always)]
            |constants, askers, hits, level| {
                let lanes = LaneLoop::new(match level {
                    _ if align_of::<Asker>() >= 8 => Form::Unrolled,
                    Level::Avx2 => Form::Paired,
                    _ => Form::Whole,
                });
                for (hits, candidates) in hits.iter_mut().zip(candidates.chunks(BITS)) {
                    let (mut word, mut bit) = ([0; LANES], 1);
                    for &candidate in candidates.iter() {
                        lanes.each(
                            askers,
                            #[inline(always)]
                            |lane, asker| {
                                let passes = passes(asker, &candidate.element, constants);
                                word[lane] |= if passes { bit } else { 0 };
                            },
                        );
                        bit <<= 1;
                    }
                    *hits = word;
                }
            },
        );
    }
}

/// Where one asker's rows are.
#[derive(Clone, Copy)]
struct List {
    start: u32,
    len: u16,
    shelf: u16,
}

impl List {
    const NONE: Self = Self {
        start: 0,
        len: 0,
        shelf: u16::MAX,
    };
    const EMPTY: Self = Self {
        shelf: 0,
        ..Self::NONE
    };
}

/// What one thread at a time works in.
#[derive(Default)]
#[repr(align(128))]
struct Shelf {
    /// The lists, one after another.
    rows: Vec<u32>,
    /// For the tile at hand: the row of each candidate, and which lanes it passed.
    candidates: Vec<u32>,
    hits: Vec<Hits>,
}

/// The elements that passed each asker's conditions.
pub struct Matches {
    lists: Buffer<List>,
    /// Which shelf a list is on depends on the threads, and what it holds does not.
    shelves: Vec<Vec<u32>>,
}

impl Matches {
    /// `None` if the asker has to look for itself.
    #[inline]
    pub fn of(&self, asker: usize) -> Option<&[u32]> {
        let List { start, len, shelf } = *self.lists.get(asker)?;
        if len == 0 {
            return (shelf != List::NONE.shelf).then_some(&[]);
        }
        let rows = self.shelves.get(usize::from(shelf))?;
        Some(&rows[start as usize..][..usize::from(len)])
    }
}

/// A shelf that no other thread has, and its number. There is one for each thread.
fn free_shelf(shelves: &[Mutex<Shelf>]) -> (usize, MutexGuard<'_, Shelf>) {
    thread_local! {
        static LAST: Cell<usize> = const { Cell::new(0) };
    }
    let numbers = (LAST.get()..)
        .take(shelves.len())
        .map(|at| at % shelves.len());
    let free = numbers
        .into_iter()
        .find_map(|at| Some((at, shelves[at].try_lock().ok()?)));
    let (at, shelf) =
        free.unwrap_or_else(|| (0, shelves[0].lock().unwrap_or_else(PoisonError::into_inner)));
    LAST.set(at);
    (at, shelf)
}

impl Shelf {
    fn prepare(&mut self, places: &Places, rows: Option<&[u32]>) {
        self.candidates.clear();
        match rows {
            Some(rows) => self.candidates.extend(places.of(rows).iter()),
            None => self.candidates.extend(places.as_slice()),
        }
        self.hits.clear();
        (self.hits).resize(self.candidates.len().div_ceil(BITS), [0; LANES]);
    }

    /// Adds the list of one lane, as shelf number `shelf`.
    #[inline]
    fn list(&mut self, lane: usize, order: VisitOrder, shelf: usize) -> List {
        let start = self.rows.len();
        for (words, candidates) in self.hits.iter().zip(self.candidates.chunks(BITS)) {
            let mut word = words[lane];
            while word != 0 {
                self.rows.push(candidates[word.trailing_zeros() as usize]);
                word &= word - 1;
            }
        }
        let len = self.rows.len() - start;
        let Some(first) = u32::try_from(start).ok().filter(|_| len <= MOST_MATCHES) else {
            self.rows.truncate(start);
            return List::NONE;
        };
        if order == VisitOrder::ById && len > 1 {
            self.rows[start..].sort_unstable();
        }
        List {
            start: first,
            len: len as u16,
            shelf: shelf as u16,
        }
    }
}

/// Has the executor run its batch.
pub(super) fn find<Element: Copy + Send + Sync, Locals: Sync>(
    program: &dyn Tests<Element, Locals>,
    input: &BatchInput<'_>,
    locals: &[Locals],
) -> (Matches, Work) {
    let candidates = &*gather(program, input);
    with_batch(program, input, locals, |batch| {
        collect(input, &batch, &|askers, places, hits| {
            program.test(askers, locals, places.of(candidates), hits);
        })
    })
}

type Test<'a> = dyn Fn(&[u32], &Places, &mut [Hits]) + Sync + 'a;

fn collect(input: &BatchInput<'_>, batch: &Batch<'_>, test: &Test<'_>) -> (Matches, Work) {
    let Resources { pool, threads } = input.resources;
    let mut lists = pool.tabulate(threads, input.askers.rows(), |_| List::NONE);
    let shelves: Vec<Mutex<Shelf>> = (0..threads.count()).map(|_| Mutex::default()).collect();
    let (strides, places) = (Strides::of(&lists), Scatter::new(&mut lists));
    let (rows, order) = (input.executor.rows(), input.visit_order);
    let run = |job: Job<'_>| {
        strides.prefetch(job.askers);
        let (round, none) = (job.rounds.next(&[f64::INFINITY; LANES]), Places::default());
        let candidates = round.map_or(&none, |it| it.places);
        let (number, mut shelf) = free_shelf(&shelves);
        shelf.prepare(candidates, rows);
        if !shelf.candidates.is_empty() {
            test(job.askers, candidates, &mut shelf.hits);
        }
        let store = |row: u32, list: List| {
            // SAFETY: an executor puts each asker into at most one job: tiles and blocks are all
            // cut from one sorted list of distinct rows.
            unsafe { places.change(row as usize, |place| *place = list) };
        };
        if shelf
            .hits
            .as_flattened()
            .iter()
            .fold(0, |any, word| any | word)
            == 0
        {
            job.askers.iter().for_each(|&row| store(row, List::EMPTY));
            return job.askers.len() as u64;
        }
        let mut answered = 0;
        for (lane, &row) in job.askers.iter().enumerate() {
            let list = shelf.list(lane, order, number);
            answered += u64::from(list.shelf != List::NONE.shelf);
            store(row, list);
        }
        answered
    };
    let work = input.executor.run_batch(&Batch {
        run: &run,
        ..*batch
    });
    let rows = |shelf: Mutex<Shelf>| {
        shelf
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .rows
    };
    let shelves = shelves.into_iter().map(rows).collect();
    (Matches { lists, shelves }, work)
}
