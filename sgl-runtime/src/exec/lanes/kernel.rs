//! A loop's closures as functions of copied values, which any thread can run for any asker.
//!
//! Each closure or adapter in this file is compiled for every loop of a game, so there are few.

use std::marker::PhantomData;

use super::answer::{Program, answer};
use super::batch::{BatchInput, Rounds, Work};
use super::fold::{Candidate, Folded, fold_tile};
use super::lane_array::LaneArray;
use super::locals::{SavedLocals, by_row, save};
use super::prefetch_queue::PrefetchQueue;
use super::probes::{LaneProbe, ProbePart};
use crate::combine::{Accumulators, LaneAccumulators};
use crate::exec::Contributions;
use crate::index::Keys;
use crate::query::{Captured, Rows};
use crate::shape::{KeyMatch, Probe};
use crate::support::buffer::Filler;

/// A kernel without the types of its closures.
pub trait Lanes<A: Accumulators> {
    /// Whether everything that it captures can be copied.
    fn is_usable(&self) -> bool;
    fn save_locals(&self, asker: u32, saved: &mut SavedLocals);
    /// Sets the results of the batch's askers, by row. Some may get none.
    fn answer(
        &self,
        input: &BatchInput<'_>,
        saved: &SavedLocals,
        contributions: &Contributions<'_, A>,
        answers: &mut [Option<A::Memo>],
    ) -> Work;
}

/// Where generated code makes a [`Lanes`].
pub enum Kernel {}

impl Kernel {
    /// - `reads` copy the fields that the body reads of an asker, and of an element.
    /// - `captures` are the asker's locals, and the values that all askers share.
    /// - `sends` is the most values that one element sends to one accumulator.
    /// - `searches` give an asker's probe, compare its keys with an element's, and give a lane's
    ///   [`threshold`].
    #[inline(always)]
    #[allow(
        clippy::new_ret_no_self,
        reason = "the kernel's own type cannot be named"
    )]
    pub fn new<A, Asker, Element, Locals, Constants>(
        _: &A,
        reads: (impl Fn(u32) -> Asker + Sync, impl Fn(u32) -> Element + Sync),
        captures: (Locals, Constants),
        sends: u32,
        body: impl Fn(&Asker, &Element, &Locals::Value, &Constants::Value, &A::Sent) + Sync,
        searches: (
            impl Fn(u32, &Locals::Value, &Constants::Value) -> Option<Probe> + Sync,
            impl Fn(u32, &Locals::Value, &Constants::Value, u32) -> KeyMatch + Sync,
            impl Fn(A::Lane) -> f64 + Sync,
        ),
    ) -> impl Lanes<A>
    where
        A: LaneAccumulators,
        Asker: Copy,
        Element: Copy + Send + Sync,
        Locals: Captured<Stored: 'static>,
        Constants: Captured,
    {
        Bound {
            locals: captures.0.store(),
            sends,
            program: Closures {
                reads,
                body,
                searches,
                constants: captures.1.store(),
                captures: PhantomData::<fn() -> (Locals, Constants)>,
            },
        }
    }
}

/// The key that the lane of an `argmin` holds, as a number.
#[inline(always)]
pub fn threshold<K>(lane: Option<(K, u32)>, measure: impl FnOnce(&K) -> f64) -> f64 {
    lane.map_or(f64::INFINITY, |(key, _)| measure(&key))
}

/// A kernel with the locals of the asker that made it.
struct Bound<P, Locals> {
    program: P,
    locals: Locals,
    sends: u32,
}

impl<A, P, Locals> Lanes<A> for Bound<P, Locals>
where
    A: LaneAccumulators,
    P: Program<A, <P as Copies>::Element, Locals> + Copies,
    Locals: Copy + Send + Sync + 'static,
{
    fn is_usable(&self) -> bool {
        P::CAPTURES_FIT
    }

    #[inline]
    fn save_locals(&self, asker: u32, saved: &mut SavedLocals) {
        if size_of::<Locals>() > 0 && P::CAPTURES_FIT {
            save(saved, asker, self.locals);
        }
    }

    fn answer(
        &self,
        input: &BatchInput<'_>,
        saved: &SavedLocals,
        contributions: &Contributions<'_, A>,
        answers: &mut [Option<A::Memo>],
    ) -> Work {
        let locals = by_row(saved, self.locals, input);
        answer(
            &self.program,
            input,
            &locals,
            self.sends,
            contributions,
            answers,
        )
    }
}

/// What a program copies out of the script.
trait Copies {
    type Element: Copy + Send + Sync;
    const CAPTURES_FIT: bool;
}

/// The two closures that copy fields.
trait Reads: Sync {
    type Asker: Copy;
    type Element: Copy + Send + Sync;
    fn asker(&self, row: u32) -> Self::Asker;
    fn element(&self, row: u32) -> Self::Element;
}

impl<Asker: Copy, Element: Copy + Send + Sync, F, G> Reads for (F, G)
where
    F: Fn(u32) -> Asker + Sync,
    G: Fn(u32) -> Element + Sync,
{
    type Asker = Asker;
    type Element = Element;

    #[inline(always)]
    fn asker(&self, row: u32) -> Asker {
        self.0(row)
    }

    #[inline(always)]
    fn element(&self, row: u32) -> Element {
        self.1(row)
    }
}

/// The three closures that say what an asker looks for.
trait Searches<Locals, Constants, Lane>: Sync {
    fn probe(
        &self,
        row: u32,
        captures: (&Locals, &Constants),
        keys: &Keys,
        part: ProbePart,
        probe: &mut LaneProbe,
    );
    fn threshold(&self) -> &impl Fn(Lane) -> f64;
}

impl<Locals, Constants, Lane, F, G, H> Searches<Locals, Constants, Lane> for (F, G, H)
where
    F: Fn(u32, &Locals, &Constants) -> Option<Probe> + Sync,
    G: Fn(u32, &Locals, &Constants, u32) -> KeyMatch + Sync,
    H: Fn(Lane) -> f64 + Sync,
{
    #[inline(always)]
    fn probe(
        &self,
        row: u32,
        (locals, constants): (&Locals, &Constants),
        keys: &Keys,
        part: ProbePart,
        probe: &mut LaneProbe,
    ) {
        match self.0(row, locals, constants) {
            Some(full) => probe.set(&full, keys, part, &|other| {
                self.1(row, locals, constants, other)
            }),
            None => probe.class = None,
        }
    }

    #[inline(always)]
    fn threshold(&self) -> &impl Fn(Lane) -> f64 {
        &self.2
    }
}

/// The part of a kernel that threads share.
struct Closures<R, Body, S, Locals, Constants: Captured> {
    reads: R,
    body: Body,
    searches: S,
    constants: Constants::Stored,
    captures: PhantomData<fn() -> (Locals, Constants)>,
}

impl<R: Reads, Body, S, Locals: Captured, Constants: Captured> Copies
    for Closures<R, Body, S, Locals, Constants>
{
    type Element = R::Element;
    // A body that captured a variable itself would give every asker the first one's value.
    const CAPTURES_FIT: bool = Locals::FITS && Constants::FITS && size_of::<Body>() == 0;
}

impl<A, R, Body, S, Locals, Constants> Program<A, R::Element, Locals::Stored>
    for Closures<R, Body, S, Locals, Constants>
where
    A: LaneAccumulators,
    R: Reads,
    Body: Fn(&R::Asker, &R::Element, &Locals::Value, &Constants::Value, &A::Sent) + Sync,
    S: Searches<Locals::Value, Constants::Value, A::Lane>,
    Locals: Captured,
    Constants: Captured,
{
    fn gather(&self, rows: Rows<'_>, mut candidates: Filler<'_, Candidate<R::Element>>) {
        for row in rows {
            candidates.push(Candidate {
                element: self.reads.element(row),
                row,
            });
        }
    }

    fn probe(
        &self,
        rows: &[u32],
        locals: &[Locals::Stored],
        keys: &Keys,
        part: ProbePart,
        probes: &mut [LaneProbe],
    ) {
        let constants = &Constants::load(self.constants);
        for (&row, probe) in rows.iter().zip(probes) {
            let locals = &Locals::load(locals[row as usize]);
            self.searches
                .probe(row, (locals, constants), keys, part, probe);
        }
    }

    fn fold(
        &self,
        askers: &[u32],
        locals: &[Locals::Stored],
        candidates: &[Candidate<R::Element>],
        rounds: &mut dyn Rounds,
        prefetches: &PrefetchQueue,
    ) -> Folded<A> {
        let body = &self.body;
        // Spare lanes repeat a real asker, so they cannot panic where it would not.
        let askers = LaneArray::new(|lane| {
            let row = askers[lane.min(askers.len() - 1)];
            (self.reads.asker(row), locals[row as usize])
        });
        fold_tile(
            &askers,
            &self.constants,
            candidates,
            rounds,
            prefetches,
            self.searches.threshold(),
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
