//! The purpose of a kernel for `smallest(k)` or `largest(k)`.

use std::marker::PhantomData;

use super::batch::Work;
use super::matches::{self, Tests};
use super::purpose::{Answers, KernelKind, Purpose, Task};
use super::shortlist::{self, MOST_RANKED, Scores};
use crate::combine::combinators::EveryAsker;
use crate::combine::{Accumulator, Best, ByKey, Keeps, Key, Pick, Ranking, fits_a_word};

/// The kernel is a copy of the body of a loop whose only accumulator is a ranking. It sends to a pick
/// with the same keys, which is emptied for each pair.
pub struct Shortlisting<F> {
    room: usize,
    /// Whether its keys can be turned into numbers.
    has_numbers: bool,
    fold: PhantomData<fn() -> F>,
}

impl<F: Keeps> Shortlisting<F> {
    #[inline(always)]
    pub fn new((ranking, ()): &(Accumulator<F>, ())) -> Self {
        Self {
            room: ranking.room(),
            has_numbers: fits_a_word::<F::Order>(),
            fold: PhantomData,
        }
    }

    /// For a search, whose kernel also measures keys of other types.
    #[inline(always)]
    pub fn for_search(empty: &(Accumulator<F>, ())) -> Self {
        Self {
            has_numbers: true,
            ..Self::new(empty)
        }
    }
}

impl<V: Clone + Send + Sync, K: Key, const GREATEST: bool> Purpose
    for Shortlisting<Ranking<V, K, EveryAsker, GREATEST>>
{
    type Accumulators = (Accumulator<Ranking<V, K, EveryAsker, GREATEST>>, ());
    type Lanes = (Accumulator<Pick<ByKey<GREATEST>, V, K>>, ());

    fn kind(&self) -> KernelKind {
        match self.room {
            1..=MOST_RANKED if self.has_numbers => KernelKind::Ranks,
            _ => KernelKind::Tests,
        }
    }

    #[inline(always)]
    fn has_sent((best, ()): (Best<K>, ())) -> bool {
        best.get().is_some()
    }

    #[inline(always)]
    fn own_key((best, ()): (Best<K>, ())) -> Option<f32> {
        best.rounded_key()
            .map(|key| if GREATEST { -key } else { key })
    }

    fn answer<P, Asker, Element, Locals>(
        &self,
        program: &P,
        locals: &[Locals],
        _: u32,
        task: Task<'_, Self::Accumulators>,
    ) -> Work
    where
        P: Scores<Element, Locals> + Tests<Element, Locals>,
        Element: Copy + Send + Sync,
        Locals: Sync,
    {
        let (matches, work) = match self.kind() {
            KernelKind::Ranks => shortlist::find(program, task.input, locals, self.room),
            _ => matches::find(program, task.input, locals),
        };
        *task.answers = Some(Answers::Matches(matches));
        work
    }
}
