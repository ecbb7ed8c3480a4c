//! A loop's closures as functions of copied values, which any thread can run for any asker.
//!
//! Each closure or adapter in this file is compiled for every loop of a game, so there are few.

use std::marker::PhantomData;

use super::answer::{Candidates, Folds, Probes};
use super::batch::Work;
use super::fold::{Candidate, Folding, KeyTests, fold_tile, row_in};
use super::lane_array::{LaneArray, Room};
use super::lane_loop::Joins;
use super::locals::{SavedLocals, by_row};
use super::matches::{Hits, Tests, test_tile};
use super::probes::{LaneProbe, ProbePart};
use super::purpose::{KernelKind, Purpose, Task};
use super::shortlist::{RANKING_EFFORT, Scores, Search, score_tile};
use super::transpose::Gathers;
use crate::combine::{Accumulators, Best, LaneAccumulators};
use crate::formula::{InputLanes, Inputs};
use crate::index::{Keys, Picked};
use crate::query::{Captured, Rows};
use crate::shape::{KeyMatch, Probe};
use crate::support::buffer::Filler;

/// A kernel without the types of its closures.
pub trait Lanes<A: Accumulators> {
    /// `None` unless everything that it captures can be copied.
    fn kind(&self) -> Option<KernelKind>;
    /// The work of adding up what one pair sends, as so many sums of one number.
    fn effort(&self) -> u32;
    fn save_locals(&self, asker: u32, saved: &mut SavedLocals);
    /// Runs a batch. Some of its askers may get no answer.
    fn answer(&self, saved: &SavedLocals, task: Task<'_, A>) -> Work;
}

type Sent<K> = <<K as Purpose>::Lanes as LaneAccumulators>::Sent;
type Lane<K> = <<K as Purpose>::Lanes as LaneAccumulators>::Lane;

/// Where generated code makes a `Lanes`.
pub enum Kernel {}

impl Kernel {
    /// - `captures` are the asker's locals, and the values that all askers share.
    /// - `reads` copy what the body needs of an asker, and of an element.
    /// - `sends` is the most values that one element sends to one accumulator.
    /// - `body` may leave out its comparisons of keys if they are passed. [`HasKeys`] says whether it has any.
    /// - `searches` give an asker's probe, compare its keys with an element's, put its inputs of
    ///   the formula, and give a lane's [`threshold`].
    #[inline(always)]
    #[allow(
        clippy::new_ret_no_self,
        reason = "the kernel's own type cannot be named"
    )]
    pub fn new<K, Asker, Element, Locals, Constants, const HAS_KEYS: bool>(
        purpose: K,
        captures: (Locals, Constants),
        reads: (
            impl Fn(u32, &Locals::Value, &Constants::Value) -> Asker + Sync,
            impl Fn(u32, &Constants::Value) -> Element + Sync,
        ),
        sends: u32,
        _: HasKeys<HAS_KEYS>,
        body: impl Fn(&Asker, &Element, &Locals::Value, &Constants::Value, KeyTests, Joins, &Sent<K>)
        + Sync,
        searches: (
            impl Fn(u32, &Locals::Value, &Constants::Value) -> Option<Probe> + Sync,
            impl Fn(u32, &Locals::Value, &Constants::Value, u32) -> KeyMatch + Sync,
            impl Fn(u32, &Locals::Value, &Constants::Value, &mut Inputs<'_>) + Sync,
            impl Fn(Lane<K>) -> f64 + Sync,
        ),
    ) -> impl Lanes<K::Accumulators>
    where
        K: Purpose,
        Asker: Copy + Send + Sync,
        Element: Copy + Send + Sync,
        Locals: Captured<Stored: 'static>,
        Constants: Captured,
    {
        Bound {
            purpose,
            locals: captures.0.store(),
            sends,
            program: Closures::<_, _, _, _, _, _, HAS_KEYS> {
                reads,
                body,
                searches,
                constants: captures.1.store(),
                types: PhantomData::<fn() -> (K, Locals, Constants)>,
            },
        }
    }
}

/// Whether a kernel's body compares keys or labels.
pub struct HasKeys<const HAS_KEYS: bool>;

/// The key that the lane of a nearest search holds, as a number.
#[inline(always)]
pub fn threshold<K: Copy>(lane: Best<K>, measure: impl FnOnce(&K) -> f64) -> f64 {
    lane.get().map_or(f64::INFINITY, |(key, _)| measure(&key))
}

/// A kernel with the locals of the asker that made it.
struct Bound<K, P, Locals> {
    purpose: K,
    program: P,
    locals: Locals,
    sends: u32,
}

impl<K, P, Locals> Lanes<K::Accumulators> for Bound<K, P, Locals>
where
    K: Purpose,
    P: Copies
        + Folds<K::Lanes, <P as Copies>::Element, Locals>
        + Tests<<P as Copies>::Element, Locals>
        + Scores<<P as Copies>::Element, Locals>
        + Gathers<K::Lanes, (<P as Copies>::Asker, Locals), Locals>,
    Locals: Copy + Send + Sync + 'static,
{
    fn kind(&self) -> Option<KernelKind> {
        P::CAPTURES_FIT.then(|| self.purpose.kind())
    }

    fn effort(&self) -> u32 {
        match self.purpose.kind() {
            KernelKind::Tests => 0,
            KernelKind::Ranks => RANKING_EFFORT,
            _ => K::Lanes::effort(),
        }
    }

    #[inline]
    fn save_locals(&self, asker: u32, saved: &mut SavedLocals) {
        if size_of::<Locals>() > 0 && P::CAPTURES_FIT {
            saved.save(asker, self.locals);
        }
    }

    fn answer(&self, saved: &SavedLocals, task: Task<'_, K::Accumulators>) -> Work {
        let locals = by_row(saved, self.locals, task.input);
        (self.purpose).answer::<P, (P::Asker, Locals), P::Element, Locals>(
            &self.program,
            &locals,
            self.sends,
            task,
        )
    }
}

/// What a program copies out of the script.
trait Copies {
    type Asker: Copy + Send + Sync;
    type Element: Copy + Send + Sync;
    const CAPTURES_FIT: bool;
}

/// The two closures that copy entities.
trait Reads<Locals, Constants>: Sync {
    type Asker: Copy + Send + Sync;
    type Element: Copy + Send + Sync;
    fn asker(&self, row: u32, locals: &Locals, constants: &Constants) -> Self::Asker;
    fn element(&self, row: u32, constants: &Constants) -> Self::Element;
}

impl<Locals, Constants, Asker, Element, F, G> Reads<Locals, Constants> for (F, G)
where
    Asker: Copy + Send + Sync,
    Element: Copy + Send + Sync,
    F: Fn(u32, &Locals, &Constants) -> Asker + Sync,
    G: Fn(u32, &Constants) -> Element + Sync,
{
    type Asker = Asker;
    type Element = Element;

    #[inline(always)]
    fn asker(&self, row: u32, locals: &Locals, constants: &Constants) -> Asker {
        self.0(row, locals, constants)
    }

    #[inline(always)]
    fn element(&self, row: u32, constants: &Constants) -> Element {
        self.1(row, constants)
    }
}

/// The four closures that say what an asker looks for.
trait Searches<Locals, Constants, Lane>: Sync {
    fn probe(
        &self,
        row: u32,
        captures: (&Locals, &Constants),
        keys: &Keys,
        part: ProbePart,
        probe: &mut LaneProbe,
    );
    fn inputs(&self) -> &impl Fn(u32, &Locals, &Constants, &mut Inputs<'_>);
    fn threshold(&self) -> &impl Fn(Lane) -> f64;
}

impl<Locals, Constants, Lane, F, G, I, H> Searches<Locals, Constants, Lane> for (F, G, I, H)
where
    F: Fn(u32, &Locals, &Constants) -> Option<Probe> + Sync,
    G: Fn(u32, &Locals, &Constants, u32) -> KeyMatch + Sync,
    I: Fn(u32, &Locals, &Constants, &mut Inputs<'_>) + Sync,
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
    fn inputs(&self) -> &impl Fn(u32, &Locals, &Constants, &mut Inputs<'_>) {
        &self.2
    }

    #[inline(always)]
    fn threshold(&self) -> &impl Fn(Lane) -> f64 {
        &self.3
    }
}

/// The part of a kernel that threads share.
struct Closures<K, R, Body, S, Locals, Constants: Captured, const HAS_KEYS: bool> {
    reads: R,
    body: Body,
    searches: S,
    constants: Constants::Stored,
    types: Marker<(K, Locals, Constants)>,
}

/// Names `T` without holding one, and so is `Sync` whatever `T` is.
type Marker<T> = PhantomData<fn() -> T>;

impl<K, R, Body, S, Locals, Constants, const HAS_KEYS: bool>
    Closures<K, R, Body, S, Locals, Constants, HAS_KEYS>
where
    R: Reads<Locals::Value, Constants::Value>,
    Locals: Captured,
    Constants: Captured,
{
    /// `locals` holds those of all askers, by row.
    #[inline(always)]
    fn asker(&self, row: u32, locals: &[Locals::Stored]) -> (R::Asker, Locals::Stored) {
        let (own, constants) = (locals[row as usize], Constants::load(self.constants));
        (self.reads.asker(row, &Locals::load(own), &constants), own)
    }

    #[inline(always)]
    fn element(&self, row: u32) -> R::Element {
        self.reads.element(row, &Constants::load(self.constants))
    }
}

/// Implements traits for [`Closures`], all under the same bounds. Of their methods, a loop only
/// compiles those that its purpose calls.
macro_rules! for_closures {
    ($(impl $trait:path { $($items:tt)* })*) => {$(
        impl<K, R, Body, S, Locals, Constants, const HAS_KEYS: bool> $trait
            for Closures<K, R, Body, S, Locals, Constants, HAS_KEYS>
        where
            K: Purpose,
            R: Reads<Locals::Value, Constants::Value>,
            Body: Fn(&R::Asker, &R::Element, &Locals::Value, &Constants::Value, KeyTests, Joins, &Sent<K>)
                + Sync,
            S: Searches<Locals::Value, Constants::Value, Lane<K>>,
            Locals: Captured,
            Constants: Captured,
        {
            $($items)*
        }
    )*};
}

for_closures! {
    impl Copies {
        type Asker = R::Asker;
        type Element = R::Element;
        // A body that captured a variable itself would give every asker the first one's value.
        const CAPTURES_FIT: bool = Locals::FITS && Constants::FITS && size_of::<Body>() == 0;
    }

    impl Probes<Locals::Stored> {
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
                self.searches.probe(row, (locals, constants), keys, part, probe);
            }
        }

        fn inputs(&self, rows: &[u32], locals: &[Locals::Stored], inputs: &mut InputLanes<'_>) {
            let constants = &Constants::load(self.constants);
            for (&row, inputs) in rows.iter().zip(&mut inputs.lanes) {
                let locals = &Locals::load(locals[row as usize]);
                self.searches.inputs()(row, locals, constants, inputs);
            }
        }
    }

    impl Candidates<R::Element, Locals::Stored> {
        fn gather(&self, rows: Rows<'_>, mut candidates: Filler<'_, Candidate<R::Element>>) {
            for row in rows {
                let element = self.element(row);
                candidates.push(Candidate { element, row });
            }
        }
    }

    impl Folds<K::Lanes, R::Element, Locals::Stored> {
        fn fold(
            &self,
            askers: &[u32],
            locals: &[Locals::Stored],
            folding: Folding<'_, K::Lanes, R::Element>,
        ) -> u64 {
            let body = &self.body;
            fold_tile::<_, _, _, _, HAS_KEYS>(
                askers,
                |row| self.asker(row, locals),
                &self.constants,
                folding,
                self.searches.threshold(),
                #[inline(always)]
                |&(asker, locals), element, &constants, keys, joins, sent| {
                    let (locals, constants) = (Locals::load(locals), Constants::load(constants));
                    body(&asker, element, &locals, &constants, keys, joins, sent);
                },
            )
        }
    }

    impl Tests<R::Element, Locals::Stored> {
        fn test(
            &self,
            askers: &[u32],
            locals: &[Locals::Stored],
            candidates: Picked<'_, Candidate<R::Element>>,
            hits: &mut [Hits],
        ) {
            let body = &self.body;
            let mut room = Room::EMPTY;
            let askers = LaneArray::new_in(&mut room, |lane| self.asker(row_in(askers, lane), locals));
            test_tile(
                askers,
                &self.constants,
                candidates,
                hits,
                #[inline(always)]
                |&(asker, locals), element, &constants| {
                    let (locals, constants) = (Locals::load(locals), Constants::load(constants));
                    let sent = K::Lanes::nothing_sent(false);
                    body(&asker, element, &locals, &constants, KeyTests::Needed, Joins::MERGED, &sent);
                    K::has_sent(K::Lanes::absorb(K::Lanes::empty_lane(), sent, 0))
                },
            );
        }
    }

    impl Scores<R::Element, Locals::Stored> {
        fn score(
            &self,
            askers: &[u32],
            locals: &[Locals::Stored],
            search: &mut Search<'_, R::Element>,
        ) {
            let (body, measure) = (&self.body, self.searches.threshold());
            let mut room = Room::EMPTY;
            let askers = LaneArray::new_in(&mut room, |lane| self.asker(row_in(askers, lane), locals));
            search(&|candidates, keys| score_tile(
                askers,
                &self.constants,
                candidates,
                keys,
                #[inline(always)]
                |&(asker, locals), element, &constants| {
                    let (locals, constants) = (Locals::load(locals), Constants::load(constants));
                    let sent = K::Lanes::nothing_sent(false);
                    body(&asker, element, &locals, &constants, KeyTests::Needed, Joins::MERGED, &sent);
                    let lane = K::Lanes::absorb(K::Lanes::empty_lane(), sent, 0);
                    let key = K::own_key(lane).unwrap_or_else(|| measure(lane) as f32);
                    if K::has_sent(lane) { key } else { f32::NAN }
                },
            ));
        }
    }

    impl Gathers<K::Lanes, (R::Asker, Locals::Stored), Locals::Stored> {
        fn gather_askers(
            &self,
            rows: Rows<'_>,
            locals: &[Locals::Stored],
            mut askers: Filler<'_, Candidate<(R::Asker, Locals::Stored)>>,
        ) {
            for row in rows {
                let element = self.asker(row, locals);
                askers.push(Candidate { element, row });
            }
        }

        fn fold_elements(
            &self,
            elements: &[u32],
            folding: Folding<'_, K::Lanes, (R::Asker, Locals::Stored)>,
        ) -> u64 {
            let body = &self.body;
            // An index of askers ignores keys.
            fold_tile::<_, _, _, _, false>(
                elements,
                |row| self.element(row),
                &self.constants,
                folding,
                self.searches.threshold(),
                #[inline(always)]
                |element, &(asker, locals), &constants, keys, joins, sent| {
                    let (locals, constants) = (Locals::load(locals), Constants::load(constants));
                    body(&asker, element, &locals, &constants, keys, joins, sent);
                },
            )
        }
    }
}
