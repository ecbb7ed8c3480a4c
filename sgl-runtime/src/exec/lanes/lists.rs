//! For each asker, a list of the elements that the user's own body is to run on.

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::LANES;
use super::batch::{Batch, BatchInput, Job, Work};
use crate::index::Resources;
use crate::storage::Strides;
use crate::support::buffer::Buffer;
use crate::support::scatter::Scatter;

/// An asker with more matches goes without a list, which bounds the memory.
pub const MOST_MATCHES: usize = 512;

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
}

/// What one thread at a time works in.
#[derive(Default)]
#[repr(align(128))]
struct Shelf<Scratch> {
    /// The lists, one after another.
    rows: Vec<u32>,
    scratch: Scratch,
}

/// The elements that lanes have found for each asker.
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
fn free_shelf<T>(shelves: &[Mutex<T>]) -> (usize, MutexGuard<'_, T>) {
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

/// Takes the lists of one tile. A lane that gets none has to look for itself.
pub(super) struct TileLists<'a> {
    lists: [List; LANES],
    rows: &'a mut Vec<u32>,
    shelf: u16,
}

impl TileLists<'_> {
    #[inline(always)]
    pub fn set(&mut self, lane: usize, rows: &[u32]) {
        let start = u32::try_from(self.rows.len()).ok();
        let Some(start) = start.filter(|_| rows.len() <= MOST_MATCHES) else {
            return;
        };
        let (len, shelf) = (rows.len() as u16, self.shelf);
        self.lists[lane] = List { start, len, shelf };
        if len > 0 {
            self.rows.extend_from_slice(rows);
        }
    }
}

/// Sets the lists of one tile, with working memory that consecutive tiles share.
type ListTile<'a, Scratch> = dyn Fn(&mut Job<'_>, &mut Scratch, &mut TileLists<'_>) + Sync + 'a;

/// Has the executor run `batch`, and keeps what `list_tile` finds.
pub(super) fn collect<Scratch: Default + Send>(
    input: &BatchInput<'_>,
    batch: &Batch<'_>,
    list_tile: &ListTile<'_, Scratch>,
) -> (Matches, Work) {
    let Resources { pool, threads } = input.resources;
    let mut lists = pool.tabulate(threads, input.askers.rows(), |_| List::NONE);
    let shelves = Vec::from_iter((0..threads.count()).map(|_| Mutex::<Shelf<_>>::default()));
    let (strides, places) = (Strides::of(&lists), Scatter::new(&mut lists));
    let run = |mut job: Job<'_>| {
        strides.prefetch(job.askers);
        let (number, mut shelf) = free_shelf(&shelves);
        let Shelf { rows, scratch } = &mut *shelf;
        let mut tile = TileLists {
            lists: [List::NONE; LANES],
            rows,
            shelf: number as u16,
        };
        list_tile(&mut job, scratch, &mut tile);
        let mut answered = 0;
        for (&row, &list) in job.askers.iter().zip(&tile.lists) {
            answered += u64::from(list.shelf != List::NONE.shelf);
            // SAFETY: an executor puts each asker into at most one job: tiles and blocks are all
            // cut from one sorted list of distinct rows.
            unsafe { places.change(row as usize, |place| *place = list) };
        }
        answered
    };
    let work = input.executor.run_batch(&Batch {
        run: &run,
        ..*batch
    });
    let shelves = shelves.into_iter().map(Mutex::into_inner);
    let shelves = shelves
        .map(|it| it.unwrap_or_else(PoisonError::into_inner).rows)
        .collect();
    (Matches { lists, shelves }, work)
}
