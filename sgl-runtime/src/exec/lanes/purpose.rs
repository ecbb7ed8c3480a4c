//! What a kernel's lanes work out, and what is kept of it for the script.

use std::marker::PhantomData;
use std::ops::Range;

use super::answer::{Folds, answer, with_batch};
use super::batch::{BatchInput, Work};
use super::lists::Matches;
use super::matches::{self, Tests};
use super::shortlist::Scores;
use super::transpose::{Gathers, Transposed};
use crate::combine::{Accumulator, Accumulators, Flags, LaneAccumulators};
use crate::exec::Contributions;
use crate::index::Resources;
use crate::query::Askers;
use crate::storage::{Effects, Tables};
use crate::support::buffer::Buffer;
use crate::support::threads::Threads;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KernelKind {
    /// The loop's own accumulators.
    Accumulates,
    /// The totals that the loop sends to the effects of `self`.
    SendsToAsker,
    /// The totals that each element is sent.
    SendsToElement,
    /// Which pairs pass the loop's conditions.
    Tests,
    /// Which of those have the best keys.
    Ranks,
}

/// What a batch has worked out.
pub enum Answers<Memo: Copy> {
    /// Each asker's result.
    Memos(Buffer<Option<Memo>>),
    /// For each asker, whether its sends are in the [`Delivery`].
    Sent(Buffer<bool>),
    Matches(Matches),
}

impl<Memo: Copy> Answers<Memo> {
    pub fn has(&self, asker: usize) -> bool {
        match self {
            Self::Memos(memos) => memos[asker].is_some(),
            Self::Sent(sent) => sent[asker],
            Self::Matches(matches) => matches.of(asker).is_some(),
        }
    }
}

/// Adds a batch's totals to the effects.
pub type Delivery = Box<dyn Fn(&mut Recipients<'_>) + Send + Sync>;

/// Where a [`Delivery`] goes.
pub struct Recipients<'a> {
    pub(crate) tables: &'a Tables,
    pub(crate) effects: &'a mut Effects,
    pub(crate) threads: Threads,
}

/// Whether any of these rows was sent something for the effect with this number.
pub type WasSent<'a> = &'a dyn Fn(Range<usize>, u32) -> bool;

/// A batch to run, and room for what comes of it.
pub struct Task<'a, A: Accumulators> {
    pub input: &'a BatchInput<'a>,
    pub contributions: &'a Contributions<'a, A>,
    /// It may hold those of an earlier batch, for other askers.
    pub answers: &'a mut Option<Answers<A::Memo>>,
    pub delivery: &'a mut Option<Delivery>,
}

pub trait Purpose {
    /// The loop's, and those that the kernel's body sends to.
    type Accumulators: Accumulators;
    type Lanes: LaneAccumulators;

    fn kind(&self) -> KernelKind;
    fn has_sent(lane: <Self::Lanes as LaneAccumulators>::Lane) -> bool;

    /// For a ranking whose key needs no measuring, that key, negated if the greatest wins.
    #[inline(always)]
    fn own_key(_: <Self::Lanes as LaneAccumulators>::Lane) -> Option<f32> {
        None
    }

    /// `sends` is the most values that one pair sends to one accumulator.
    fn answer<P, Asker, Element, Locals>(
        &self,
        program: &P,
        locals: &[Locals],
        sends: u32,
        task: Task<'_, Self::Accumulators>,
    ) -> Work
    where
        P: Folds<Self::Lanes, Element, Locals>
            + Tests<Element, Locals>
            + Scores<Element, Locals>
            + Gathers<Self::Lanes, Asker, Locals>,
        Asker: Copy + Send + Sync,
        Element: Copy + Send + Sync,
        Locals: Sync;
}

/// The kernel is a copy of an accum-loop's body.
pub struct Accumulating<A>(PhantomData<fn() -> A>);

impl<A> Accumulating<A> {
    #[inline(always)]
    pub fn new(_: &A) -> Self {
        Self(PhantomData)
    }
}

impl<A: LaneAccumulators> Purpose for Accumulating<A> {
    type Accumulators = A;
    type Lanes = A;

    fn kind(&self) -> KernelKind {
        KernelKind::Accumulates
    }

    fn has_sent(_: A::Lane) -> bool {
        true
    }

    fn answer<P, Asker, Element, Locals>(
        &self,
        program: &P,
        locals: &[Locals],
        sends: u32,
        task: Task<'_, A>,
    ) -> Work
    where
        P: Folds<A, Element, Locals>,
        Element: Copy + Send + Sync,
        Locals: Sync,
    {
        accumulate(program, locals, sends, task)
    }
}

fn accumulate<A: LaneAccumulators, Element: Copy + Send + Sync, Locals: Sync>(
    program: &dyn Folds<A, Element, Locals>,
    locals: &[Locals],
    sends: u32,
    task: Task<'_, A>,
) -> Work {
    let (input, Resources { pool, threads }) = (task.input, task.input.resources);
    let mut memos = match task.answers.take() {
        Some(Answers::Memos(memos)) => memos,
        _ => pool.tabulate(threads, input.askers.rows(), |_| None),
    };
    let work = answer(
        program,
        input,
        locals,
        sends,
        task.contributions,
        &mut memos,
    );
    *task.answers = Some(Answers::Memos(memos));
    work
}

/// The effects that a kernel sends to, as nested pairs that end in `()`.
pub trait EffectList: Send + Sync + 'static {
    type Accumulators: LaneAccumulators;
    /// Whether each is a total, whose sends may be grouped in any way.
    const ARE_TOTALS: bool;

    fn start(&self) -> Self::Accumulators;
    fn copy(&self) -> Self;
    /// Adds `memo(row)` to each entity. `number` is that of the list's first effect.
    fn deliver(
        &self,
        memo: impl Fn(usize) -> Option<<Self::Accumulators as Accumulators>::Memo> + Sync,
        was_sent: WasSent<'_>,
        number: u32,
        to: &mut Recipients<'_>,
    );
}

/// The kernel sends to some effects of `self` or of the element, and sets a flag for each. Where
/// those are not all totals, or there are none, only the flags count, and they mark the matches.
pub struct Outputting<A, List, const TO_ELEMENT: bool>(List, PhantomData<fn() -> A>);

impl<A, List, const TO_ELEMENT: bool> Outputting<A, List, TO_ELEMENT> {
    #[inline(always)]
    pub fn new(_: &A, effects: List) -> Self {
        Self(effects, PhantomData)
    }
}

type Flagged<List> = (Accumulator<Flags>, <List as EffectList>::Accumulators);
type Totals<List> = Buffer<Option<<Flagged<List> as Accumulators>::Memo>>;

/// An empty list of effects that are not totals.
pub struct OnlyTests;

macro_rules! empty_lists {
    ($($ty:ty = $value:expr, $are_totals:literal;)*) => {$(
        impl EffectList for $ty {
            type Accumulators = ();
            const ARE_TOTALS: bool = $are_totals;
            fn start(&self) {}
            fn copy(&self) -> Self {
                $value
            }
            fn deliver(&self, _: impl Fn(usize) -> Option<()>, _: WasSent<'_>, _: u32, _: &mut Recipients<'_>) {}
        }
    )*};
}

empty_lists! {
    () = (), true;
    OnlyTests = OnlyTests, false;
}

impl<A: Accumulators, List: EffectList, const TO_ELEMENT: bool> Purpose
    for Outputting<A, List, TO_ELEMENT>
{
    type Accumulators = A;
    type Lanes = Flagged<List>;

    fn kind(&self) -> KernelKind {
        match (List::ARE_TOTALS, TO_ELEMENT) {
            (false, _) => KernelKind::Tests,
            (true, false) => KernelKind::SendsToAsker,
            (true, true) => KernelKind::SendsToElement,
        }
    }

    #[inline(always)]
    fn has_sent(lane: <Self::Lanes as LaneAccumulators>::Lane) -> bool {
        lane.0.0 != 0
    }

    fn answer<P, Asker, Element, Locals>(
        &self,
        program: &P,
        locals: &[Locals],
        sends: u32,
        task: Task<'_, A>,
    ) -> Work
    where
        P: Folds<Self::Lanes, Element, Locals>
            + Tests<Element, Locals>
            + Gathers<Self::Lanes, Asker, Locals>,
        Asker: Copy + Send + Sync,
        Element: Copy + Send + Sync,
        Locals: Sync,
    {
        // Constants, so that only one of the three is compiled.
        if const { !List::ARE_TOTALS } {
            let (matches, work) = matches::find(program, task.input, locals);
            *task.answers = Some(Answers::Matches(matches));
            return work;
        }
        let empty = (Accumulator::of(Flags::EMPTY), self.0.start());
        let outcome = if const { TO_ELEMENT } {
            send_to_elements(program, task.input, locals, sends, &empty)
        } else {
            Some(send_to_askers(program, task.input, locals, sends, &empty))
        };
        outcome.map_or_else(
            Work::default,
            |Sends {
                 totals,
                 askers,
                 work,
             }| {
                *task.answers = Some(Answers::Sent(askers));
                *task.delivery = Some(delivery(self.0.copy(), totals));
                work
            },
        )
    }
}

fn delivery<List: EffectList>(list: List, totals: Totals<List>) -> Delivery {
    Box::new(move |to| {
        let was_sent = |rows: Range<usize>, number: u32| {
            (totals[rows].iter().flatten()).any(|memo| memo.0.0 >> number & 1 != 0)
        };
        list.deliver(|row| totals[row].map(|memo| memo.1), &was_sent, 0, to);
    })
}

struct Sends<Memo: Copy> {
    /// By the target's row.
    totals: Buffer<Option<Memo>>,
    /// Whose sends those are.
    askers: Buffer<bool>,
    work: Work,
}

fn send_to_askers<A: LaneAccumulators, Element: Copy + Send + Sync, Locals: Sync>(
    program: &dyn Folds<A, Element, Locals>,
    input: &BatchInput<'_>,
    locals: &[Locals],
    sends: u32,
    empty: &A,
) -> Sends<A::Memo> {
    let (Resources { pool, threads }, rows) = (input.resources, input.askers.rows());
    let mut totals = pool.tabulate(threads, rows, |_| None);
    let contributions = &Contributions::none(empty);
    let work = answer(program, input, locals, sends, contributions, &mut totals);
    Sends {
        askers: pool.tabulate(threads, rows, |row| totals[row].is_some()),
        totals,
        work,
    }
}

/// `None` unless it worked for every element, as no asker could then make up the rest.
fn send_to_elements<A: LaneAccumulators, Asker: Copy + Send + Sync, Locals: Sync>(
    program: &dyn Gathers<A, Asker, Locals>,
    input: &BatchInput<'_>,
    locals: &[Locals],
    sends: u32,
    empty: &A,
) -> Option<Sends<A::Memo>> {
    let (Resources { pool, threads }, rows) = (input.resources, input.askers.rows());
    let executor = with_batch(program, input, locals, |it| input.executor.transposed(&it))?;
    let senders = executor.rows()?;
    let transposed = BatchInput {
        executor: &*executor,
        askers: Askers::all(input.elements),
        elements: senders.len(),
        strides: input.element_strides,
        element_strides: input.strides,
        ..*input
    };
    let nothing = empty.memo();
    let mut totals = pool.tabulate(threads, input.elements, |_| Some(nothing));
    let (program, contributions) = (&Transposed { program, locals }, &Contributions::none(empty));
    let no_locals = &vec![(); input.elements];
    let work = answer(
        program,
        &transposed,
        no_locals,
        sends,
        contributions,
        &mut totals,
    );
    let mut askers = pool.tabulate(threads, rows, |_| senders.len() == rows);
    if senders.len() < rows {
        senders.iter().for_each(|&row| askers[row as usize] = true);
    }
    totals.iter().all(Option::is_some).then(|| Sends {
        totals,
        askers,
        work: Work {
            answered: transposed.elements as u64,
            ..work
        },
    })
}
