//! A loop's closures as functions of copies, which any thread can run for any asker.

use std::any::Any;
use std::hint::black_box;

use super::ask::{Ask, Purpose};
use super::batch::{Batch, Job, Rounds, Work};
use super::capture::Captured;
use super::fold::{Candidate, fold_tile};
use super::spread::Spread;
use crate::combine::{Accumulators, LaneAccumulators};
use crate::index::{Keys, Run};
use crate::loops::Whole;
use crate::shape::{KeyMatch, Probe};
use crate::support::buffer::Buffer;
use crate::support::scatter::Scatter;
use crate::support::threads::Threads;

/// Lists of `(asker, its locals)`.
type SavedLocals = Vec<Box<dyn Any + Send>>;

/// A [`Kernel`] without its types.
pub trait Lanes<A: Accumulators> {
    fn is_usable(&self) -> bool;
    fn save_locals(&self, asker: u32, saved: &mut SavedLocals);
    /// Sets the results of the batch's askers, by row. Some may get none.
    fn answer(
        &self,
        batch: &Batch<'_>,
        saved: &SavedLocals,
        empty: &A,
        whole: Whole<'_, A>,
        answers: &mut [Option<A::Memo>],
    ) -> Work;
}

/// The copies are of the asker's fields, the element's fields, the asker's locals, and values that
/// all askers share.
pub struct Kernel<Reads, Locals, Constants, Searches, Body> {
    /// Copy an asker's fields, and an element's.
    reads: Reads,
    locals: Locals,
    constants: Constants,
    /// Give an asker's probe, compare its keys with an element's, and give a lane's [`bar`].
    searches: Searches,
    /// The most values that one element sends to one accumulator.
    sends: u32,
    body: Body,
}

impl<ReadAsker, ReadElement, Locals: Captured, Constants: Captured, Probing, Compare, Bar, Body>
    Kernel<(ReadAsker, ReadElement), Locals, Constants, (Probing, Compare, Bar), Body>
{
    #[inline(always)]
    pub fn new<A: LaneAccumulators, Asker, Element>(
        _: &A,
        reads: (ReadAsker, ReadElement),
        (locals, constants): (Locals, Constants),
        sends: u32,
        body: Body,
        searches: (Probing, Compare, Bar),
    ) -> Self
    where
        ReadAsker: Fn(u32) -> Asker,
        ReadElement: Fn(u32) -> Element,
        Body: Fn(&Asker, &Element, &Locals::Value, &Constants::Value, &A::Sent),
        Probing: Fn(u32, &Locals::Value, &Constants::Value) -> Option<Probe>,
        Compare: Fn(u32, &Locals::Value, &Constants::Value, u32) -> KeyMatch,
        Bar: Fn(A::Lane) -> f64,
    {
        Self {
            reads,
            locals,
            constants,
            searches,
            sends,
            body,
        }
    }
}

/// The key that the lane of an `argmin` holds, as a number.
#[inline(always)]
pub fn bar<K>(lane: Option<(K, u32)>, measure: impl FnOnce(&K) -> f64) -> f64 {
    lane.map_or(f64::INFINITY, |(key, _)| measure(&key))
}

impl<A, Asker, Element, ReadAsker, ReadElement, Locals, Constants, Probing, Compare, Bar, Body>
    Lanes<A> for Kernel<(ReadAsker, ReadElement), Locals, Constants, (Probing, Compare, Bar), Body>
where
    A: LaneAccumulators,
    Asker: Copy,
    Element: Copy + Send + Sync,
    ReadAsker: Fn(u32) -> Asker + Sync,
    ReadElement: Fn(u32) -> Element + Sync,
    Locals: Captured<Stored: 'static>,
    Constants: Captured,
    Body: Fn(&Asker, &Element, &Locals::Value, &Constants::Value, &A::Sent) + Sync,
    Probing: Fn(u32, &Locals::Value, &Constants::Value) -> Option<Probe> + Sync,
    Compare: Fn(u32, &Locals::Value, &Constants::Value, u32) -> KeyMatch + Sync,
    Bar: Fn(A::Lane) -> f64 + Sync,
{
    fn is_usable(&self) -> bool {
        Locals::FITS && Constants::FITS
    }

    #[inline]
    fn save_locals(&self, asker: u32, saved: &mut SavedLocals) {
        if size_of::<Locals::Stored>() == 0 || !Locals::FITS {
            return;
        }
        let entry = (asker, self.locals.store());
        match saved
            .last_mut()
            .and_then(|list| list.downcast_mut::<Vec<_>>())
        {
            Some(list) => list.push(entry),
            None => {
                // Large at once, so that allocations do not grow with every doubling.
                let mut list = Vec::with_capacity(1024);
                list.push(entry);
                saved.push(Box::new(list));
            }
        }
    }

    fn answer(
        &self,
        batch: &Batch<'_>,
        saved: &SavedLocals,
        empty: &A,
        whole: Whole<'_, A>,
        answers: &mut [Option<A::Memo>],
    ) -> Work {
        let ((read_asker, read_element), (probe, compare, bar)) = (&self.reads, &self.searches);
        let (body, constants, sends) = (&self.body, self.constants.store(), u64::from(self.sends));
        let (pool, threads) = (batch.shop.pool, batch.shop.threads);
        let locals = &*by_row(saved, self.locals.store(), batch);
        let rows = batch.rows();
        let candidates = pool.tabulate(threads, rows.map_or(batch.elements, <[_]>::len), |place| {
            let row = rows.map_or(place as u32, |rows| rows[place]);
            Candidate {
                element: read_element(row),
                row,
            }
        });
        let asking = |rows: &[u32], keys: &Keys, purpose: Purpose, asks: &mut [Ask]| {
            // In a tight loop of their own, the cache misses overlap.
            rows.iter().for_each(|&row| {
                black_box((read_asker(row), locals[row as usize]));
            });
            for (&row, ask) in rows.iter().zip(asks) {
                let (locals, constants) = (
                    &Locals::load(locals[row as usize]),
                    &Constants::load(constants),
                );
                match probe(row, locals, constants) {
                    Some(probe) => ask.set(&probe, keys, purpose, |other| {
                        compare(row, locals, constants, other)
                    }),
                    None => ask.class = None,
                }
            }
        };

        let places = Scatter::new(answers);
        let give = |row: u32, memo: Option<A::Memo>| {
            // SAFETY: the batch hands each asker out once.
            unsafe { places.change(row as usize, |answer| *answer = memo) };
            memo.is_some()
        };
        let run_tile: &(dyn Fn(&[u32], &mut dyn Rounds, &A) -> u64 + Sync) =
            &|askers, rounds, core| {
                askers.iter().for_each(|&row| places.prefetch(row as usize));
                // Spare lanes repeat a real asker, so they cannot panic where it would not.
                let spread = Spread::new(|lane| {
                    let row = askers[lane.min(askers.len() - 1)];
                    (read_asker(row), locals[row as usize])
                });
                let folded = fold_tile::<A, _, _, _>(
                    &spread,
                    &constants,
                    &candidates,
                    rounds,
                    bar,
                    #[inline(always)]
                    |&(asker, locals), element, &constants, sent| {
                        body(
                            &asker,
                            element,
                            &Locals::load(locals),
                            &Constants::load(constants),
                            sent,
                        );
                    },
                );
                let memo =
                    |lane| core.memo_with(folded.totals.get(lane), sends * folded.candidates);
                (askers.iter().enumerate())
                    .map(|(lane, &row)| u64::from(give(row, memo(lane))))
                    .sum()
            };
        let settle = |row, total: &A, fringe: &[Run]| match fringe {
            [] => give(row, Some(total.memo())),
            _ => run_tile(&[row], &mut Some(fringe), total) == 1,
        };
        batch.run(
            &asking,
            &|field| {
                whole.contribute.map_or_else(Work::default, |contribute| {
                    contribute.sweep(field, empty, &settle)
                })
            },
            &|Job {
                  askers,
                  rounds,
                  nodes,
              }| {
                let mut core = empty.clone();
                if let Some(summaries) = whole.summaries {
                    summaries.add_nodes(&mut core, nodes);
                }
                run_tile(askers, rounds, &core)
            },
        )
    }
}

/// The askers' locals. Rows that do not ask get `filler`.
fn by_row<T: Copy + Send + Sync + 'static>(
    saved: &SavedLocals,
    filler: T,
    batch: &Batch<'_>,
) -> Buffer<T> {
    let threads = if size_of::<T>() == 0 {
        Threads::ONE
    } else {
        batch.shop.threads
    };
    let mut locals = batch
        .shop
        .pool
        .tabulate(threads, batch.askers.rows(), |_| filler);
    for list in saved
        .iter()
        .filter_map(|list| list.downcast_ref::<Vec<(u32, T)>>())
    {
        list.iter()
            .for_each(|&(asker, stored)| locals[asker as usize] = stored);
    }
    locals
}
