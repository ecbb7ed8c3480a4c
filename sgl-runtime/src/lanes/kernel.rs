//! The loop over candidates and lanes.

use std::any::Any;

use super::batch::{Batch, Rounds, Winners};
use super::capture::Captured;
use super::spread::Spread;
use super::{LANES, simd};
use crate::combine::{Accumulators, LaneAccumulators};

use crate::support::buffer::Buffer;
use crate::support::scatter::Scatter;

/// Lists of `(asker, its locals)`.
type SavedLocals = Vec<Box<dyn Any + Send>>;

/// A [`Kernel`] without its types.
pub trait Lanes<A: Accumulators> {
    fn is_usable(&self) -> bool;
    fn save_locals(&self, asker: u32, saved: &mut SavedLocals);
    /// Each asker's result, by row.
    fn answer(&self, batch: &Batch<'_>, saved: SavedLocals) -> Buffer<Option<A::Memo>>;
}

/// A loop's body as a function of copies: of the asker's fields, the element's fields, the
/// asker's locals, and values that all askers share.
pub struct Kernel<ReadAsker, ReadElement, Locals, Constants, Body> {
    read_asker: ReadAsker,
    read_element: ReadElement,
    locals: Locals,
    constants: Constants,
    /// The most values that one element sends to one accumulator.
    sends: u32,
    body: Body,
}

impl<ReadAsker, ReadElement, Locals: Captured, Constants: Captured, Body>
    Kernel<ReadAsker, ReadElement, Locals, Constants, Body>
{
    #[inline(always)]
    pub fn new<A: LaneAccumulators, Asker, Element>(
        _: &A,
        (read_asker, read_element): (ReadAsker, ReadElement),
        (locals, constants): (Locals, Constants),
        sends: u32,
        body: Body,
    ) -> Self
    where
        ReadAsker: Fn(u32) -> Asker,
        ReadElement: Fn(u32) -> Element,
        Body: Fn(&Asker, &Element, &Locals::Value, &Constants::Value, &A::Sent),
    {
        Self {
            read_asker,
            read_element,
            locals,
            constants,
            sends,
            body,
        }
    }
}

#[derive(Clone, Copy)]
struct Candidate<Element> {
    element: Element,
    row: u32,
}

impl<A, Asker, Element, ReadAsker, ReadElement, Locals, Constants, Body> Lanes<A>
    for Kernel<ReadAsker, ReadElement, Locals, Constants, Body>
where
    A: LaneAccumulators,
    Asker: Copy,
    Element: Copy + Send + Sync,
    ReadAsker: Fn(u32) -> Asker + Sync,
    ReadElement: Fn(u32) -> Element + Sync,
    Locals: Captured<Stored: 'static>,
    Constants: Captured,
    Body: Fn(&Asker, &Element, &Locals::Value, &Constants::Value, &A::Sent) + Sync,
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

    fn answer(&self, batch: &Batch<'_>, saved: SavedLocals) -> Buffer<Option<A::Memo>> {
        let Self {
            read_asker,
            read_element,
            body,
            ..
        } = self;
        let (pool, threads) = (batch.shop.pool, batch.shop.threads);
        let (any_locals, constants, sends) = (
            self.locals.store(),
            self.constants.store(),
            u64::from(self.sends),
        );
        let mut locals = pool.tabulate(threads, batch.asks.rows(), |_| any_locals);
        for list in saved
            .iter()
            .filter_map(|list| list.downcast_ref::<Vec<(u32, Locals::Stored)>>())
        {
            list.iter()
                .for_each(|&(asker, stored)| locals[asker as usize] = stored);
        }
        drop(saved);
        let rows = batch.rows();
        let candidates = pool.tabulate(threads, batch.candidates(), |place| {
            let row = rows.map_or(place as u32, |rows| rows[place]);
            Candidate {
                element: read_element(row),
                row,
            }
        });

        let mut answers = pool.tabulate(threads, batch.asks.rows(), |_| None);
        let places = Scatter::new(&mut answers);
        batch.for_each_tile(&|askers, rounds| {
            askers.iter().for_each(|&row| places.prefetch(row as usize));
            let folded = fold_tile::<A, _, _, _>(
                // Spare lanes repeat a real asker, so they cannot panic where it would not.
                |lane| {
                    let row = askers[lane.min(askers.len() - 1)];
                    (read_asker(row), locals[row as usize])
                },
                &constants,
                &candidates,
                rounds,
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
            for (lane, &row) in askers.iter().enumerate() {
                let memo = A::lane_memo(folded.totals.get(lane), sends * folded.candidates);
                // SAFETY: no asker is in two tiles.
                unsafe { places.change(row as usize, |answer| *answer = memo) };
            }
        });
        answers
    }
}

struct Folded<A: LaneAccumulators> {
    totals: Spread<A::Lane>,
    candidates: u64,
}

/// Folds the candidates of each round into each lane's total.
#[inline(always)]
fn fold_tile<A: LaneAccumulators, Asker: Copy, Element: Copy, Constants>(
    asker: impl Fn(usize) -> Asker,
    constants: &Constants,
    candidates: &[Candidate<Element>],
    rounds: &mut dyn Rounds,
    body: impl Fn(&Asker, &Element, &Constants, &A::Sent),
) -> Folded<A> {
    let step = {
        #[inline(always)]
        |total, asker: &Asker, candidate: &Candidate<Element>, constants: &Constants| {
            let sent = A::nothing_sent();
            body(asker, &candidate.element, constants, &sent);
            A::absorb(total, sent, candidate.row)
        }
    };
    let askers = Spread::new(asker);
    let mut folded = Folded {
        totals: Spread::new(|_| A::empty_lane()),
        candidates: 0,
    };
    let mut winners: Winners = [None; LANES];
    while let Some(runs) = rounds.next(&winners) {
        folded.candidates += runs.iter().map(|run| run.len() as u64).sum::<u64>();
        let totals = &mut folded.totals;
        // Unoptimised, spreading each step is only a cost. The steps and their order are the same.
        if cfg!(debug_assertions) {
            for lane in 0..LANES {
                let (asker, mut total) = (askers.get(lane), totals.get(lane));
                for run in runs {
                    for candidate in &candidates[run.start as usize..run.end as usize] {
                        total = step(total, &asker, candidate, constants);
                    }
                }
                totals.set(lane, total);
            }
        } else {
            simd::widest(
                constants,
                &askers,
                totals,
                #[inline(always)]
                |constants, askers, totals| {
                    for run in runs {
                        for &candidate in &candidates[run.start as usize..run.end as usize] {
                            for lane in 0..LANES {
                                totals.set(
                                    lane,
                                    step(
                                        totals.get(lane),
                                        &askers.get(lane),
                                        &candidate,
                                        constants,
                                    ),
                                );
                            }
                        }
                    }
                },
            );
        }
        for (lane, winner) in winners.iter_mut().enumerate() {
            *winner = A::winner(folded.totals.get(lane));
        }
    }
    folded
}
