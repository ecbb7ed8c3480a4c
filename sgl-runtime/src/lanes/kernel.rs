//! A loop's closures as functions of copies, which any thread can run for any asker.

use std::marker::PhantomData;

use super::answer::{Program, answer};
use super::ask::{Ask, Purpose};
use super::batch::{Batch, Rounds, Work};
use super::capture::Captured;
use super::errands::Errands;
use super::fold::{Candidate, Folded, fold_tile};
use super::locals::{SavedLocals, by_row, save};
use super::spread::Spread;
use crate::combine::{Accumulators, LaneAccumulators};
use crate::index::Keys;
use crate::loops::{Rows, Whole};
use crate::shape::{KeyMatch, Probe};
use crate::support::buffer::Filler;

/// A [`Kernel`] without its types.
pub trait Lanes<A: Accumulators> {
    fn is_usable(&self) -> bool;
    fn save_locals(&self, asker: u32, saved: &mut SavedLocals);
    /// Sets the results of the batch's askers, by row. Some may get none.
    fn answer(
        &self,
        batch: &Batch<'_>,
        saved: &SavedLocals,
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
    /// Give an asker's probe, compare its keys with an element's, and give a lane's [`threshold`].
    searches: Searches,
    /// The most values that one element sends to one accumulator.
    sends: u32,
    body: Body,
}

impl<
    ReadAsker,
    ReadElement,
    Locals: Captured,
    Constants: Captured,
    Probing,
    Compare,
    Threshold,
    Body,
> Kernel<(ReadAsker, ReadElement), Locals, Constants, (Probing, Compare, Threshold), Body>
{
    #[inline(always)]
    pub fn new<A: LaneAccumulators, Asker, Element>(
        _: &A,
        reads: (ReadAsker, ReadElement),
        (locals, constants): (Locals, Constants),
        sends: u32,
        body: Body,
        searches: (Probing, Compare, Threshold),
    ) -> Self
    where
        ReadAsker: Fn(u32) -> Asker,
        ReadElement: Fn(u32) -> Element,
        Body: Fn(&Asker, &Element, &Locals::Value, &Constants::Value, &A::Sent),
        Probing: Fn(u32, &Locals::Value, &Constants::Value) -> Option<Probe>,
        Compare: Fn(u32, &Locals::Value, &Constants::Value, u32) -> KeyMatch,
        Threshold: Fn(A::Lane) -> f64,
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
pub fn threshold<K>(lane: Option<(K, u32)>, measure: impl FnOnce(&K) -> f64) -> f64 {
    lane.map_or(f64::INFINITY, |(key, _)| measure(&key))
}

impl<
    A,
    Asker,
    Element,
    ReadAsker,
    ReadElement,
    Locals,
    Constants,
    Probing,
    Compare,
    Threshold,
    Body,
> Lanes<A>
    for Kernel<(ReadAsker, ReadElement), Locals, Constants, (Probing, Compare, Threshold), Body>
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
    Threshold: Fn(A::Lane) -> f64 + Sync,
{
    fn is_usable(&self) -> bool {
        Locals::FITS && Constants::FITS
    }

    #[inline]
    fn save_locals(&self, asker: u32, saved: &mut SavedLocals) {
        if size_of::<Locals::Stored>() > 0 && Locals::FITS {
            save(saved, asker, self.locals.store());
        }
    }

    fn answer(
        &self,
        batch: &Batch<'_>,
        saved: &SavedLocals,
        whole: Whole<'_, A>,
        answers: &mut [Option<A::Memo>],
    ) -> Work {
        let program = Compiled {
            reads: &self.reads,
            searches: &self.searches,
            body: &self.body,
            constants: self.constants.store(),
            captures: PhantomData::<fn() -> (Locals, Constants)>,
        };
        let locals = by_row(saved, self.locals.store(), batch);
        answer(&program, batch, &locals, self.sends, whole, answers)
    }
}

/// The parts of a [`Kernel`] that threads share.
struct Compiled<'a, Reads, Locals, Constants: Captured, Searches, Body> {
    reads: &'a Reads,
    searches: &'a Searches,
    body: &'a Body,
    constants: Constants::Stored,
    captures: PhantomData<fn() -> (Locals, Constants)>,
}

// Each closure or adapter in these is compiled for every loop of a game, with a very long name, so
// they have as few as they can.
impl<
    A,
    Asker,
    Element,
    ReadAsker,
    ReadElement,
    Locals,
    Constants,
    Probing,
    Compare,
    Threshold,
    Body,
> Program<A, Element, Locals::Stored>
    for Compiled<
        '_,
        (ReadAsker, ReadElement),
        Locals,
        Constants,
        (Probing, Compare, Threshold),
        Body,
    >
where
    A: LaneAccumulators,
    Asker: Copy,
    Element: Copy,
    ReadAsker: Fn(u32) -> Asker + Sync,
    ReadElement: Fn(u32) -> Element + Sync,
    Locals: Captured,
    Constants: Captured,
    Body: Fn(&Asker, &Element, &Locals::Value, &Constants::Value, &A::Sent) + Sync,
    Probing: Fn(u32, &Locals::Value, &Constants::Value) -> Option<Probe> + Sync,
    Compare: Fn(u32, &Locals::Value, &Constants::Value, u32) -> KeyMatch + Sync,
    Threshold: Fn(A::Lane) -> f64 + Sync,
{
    fn gather(&self, rows: Rows<'_>, mut candidates: Filler<'_, Candidate<Element>>) {
        for row in rows {
            candidates.push(Candidate {
                element: (self.reads.1)(row),
                row,
            });
        }
    }

    fn ask(
        &self,
        rows: &[u32],
        locals: &[Locals::Stored],
        keys: &Keys,
        purpose: Purpose,
        asks: &mut [Ask],
    ) {
        let ((probe, compare, _), constants) = (self.searches, &Constants::load(self.constants));
        for (&row, ask) in rows.iter().zip(asks) {
            let locals = &Locals::load(locals[row as usize]);
            match probe(row, locals, constants) {
                Some(probe) => ask.set(&probe, keys, purpose, &|other| {
                    compare(row, locals, constants, other)
                }),
                None => ask.class = None,
            }
        }
    }

    fn fold(
        &self,
        askers: &[u32],
        locals: &[Locals::Stored],
        candidates: &[Candidate<Element>],
        rounds: &mut dyn Rounds,
        errands: &Errands,
    ) -> Folded<A> {
        let body = self.body;
        // Spare lanes repeat a real asker, so they cannot panic where it would not.
        let spread = Spread::new(|lane| {
            let row = askers[lane.min(askers.len() - 1)];
            ((self.reads.0)(row), locals[row as usize])
        });
        fold_tile(
            &spread,
            &self.constants,
            candidates,
            rounds,
            errands,
            &self.searches.2,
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
        )
    }
}
