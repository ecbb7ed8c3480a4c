//! The effects that a kernel sends to. Generated code calls a method on `&&EffectOf`, and the
//! compiler takes the first of the two traits if the effect is a total.

use std::marker::PhantomData;
use std::ops::Range;

use super::group_send::{Forwards, GroupEffect};
use super::send::Sendable;
use crate::combine::{Accumulator, Accumulators, Fold, Ignored, Regroups};
use crate::exec::{EffectList, Recipients, WasSent};
use crate::query::EntityRows;
use crate::storage::{IsEffect, ViewTable, Viewable};

/// An entity's effect, or a group's, which stands for one of each member.
pub trait MemberEffects: Sendable + Send + Sync + 'static {
    fn duplicate(&self) -> Self;
    /// In the order of the members' rows.
    fn each(&self, visitor: &mut impl EachEffect<Self::Fold>);
}

pub trait EachEffect<F> {
    fn visit<M: IsEffect<Fold = F>>(&mut self, effect: &M);
}

impl<M: IsEffect> MemberEffects for M {
    fn duplicate(&self) -> Self {
        self.copy()
    }

    fn each(&self, visitor: &mut impl EachEffect<M::Fold>) {
        visitor.visit(self);
    }
}

impl<G: Forwards<N>, const N: usize> MemberEffects for GroupEffect<G, N> {
    fn duplicate(&self) -> Self {
        Self::MARKER
    }

    fn each(&self, visitor: &mut impl EachEffect<G::Fold>) {
        G::each_effect(visitor);
    }
}

/// Takes an empty fold from the first member. A total starts alike in all of them.
struct Start<F>(Option<F>);

impl<F> EachEffect<F> for Start<F> {
    fn visit<M: IsEffect<Fold = F>>(&mut self, effect: &M) {
        self.0.get_or_insert_with(|| effect.start());
    }
}

/// Gives each member the totals of its own rows.
struct AddTotals<'a, 'r, Total> {
    total: Total,
    was_sent: &'a dyn Fn(Range<usize>) -> bool,
    first_row: usize,
    to: &'a mut Recipients<'r>,
}

impl<F: Regroups<Output: Send>, Total: Fn(usize) -> Option<F::Memo> + Sync> EachEffect<F>
    for AddTotals<'_, '_, Total>
{
    fn visit<M: IsEffect<Fold = F>>(&mut self, effect: &M) {
        let (first, rows) = (self.first_row, self.to.tables.get::<M::Entity>().count());
        self.first_row += rows;
        // Opening a column marks the effect as sent.
        if (self.was_sent)(first..self.first_row) {
            let (folds, total) = (self.to.effects.column(effect).open(|| rows), &self.total);
            self.to.threads.each_cheap(folds, |row, fold| {
                if let Some(total) = total(first + row) {
                    fold.add_total(total);
                }
            });
        }
    }
}

pub struct EffectOf<M>(M);

impl<M: Sendable> EffectOf<M> {
    #[inline(always)]
    pub fn new<E: Viewable>(_: EntityRows<'_, E>, field: impl FnOnce(E::Fields) -> M) -> Self {
        Self(field(E::FIELDS))
    }
}

/// An effect that lanes add up.
pub struct Totalled<M>(M);
/// An effect whose values only the user's own body can send.
pub struct Deferred<V>(PhantomData<fn(V)>);

pub trait IsTotal<M> {
    fn __sgl_in_lanes(&self) -> Totalled<M>;
}

impl<M: MemberEffects<Fold: Regroups<Output: Send>>> IsTotal<M> for &EffectOf<M> {
    #[inline(always)]
    fn __sgl_in_lanes(&self) -> Totalled<M> {
        Totalled(self.0.duplicate())
    }
}

pub trait IsNoTotal<V> {
    #[inline(always)]
    fn __sgl_in_lanes(&self) -> Deferred<V> {
        Deferred(PhantomData)
    }
}

impl<M: Sendable> IsNoTotal<<M::Fold as Fold>::Value> for EffectOf<M> {}

type Memo<List> = <<List as EffectList>::Accumulators as Accumulators>::Memo;

impl<M: MemberEffects<Fold: Regroups<Output: Send>>, Rest: EffectList> EffectList
    for (Totalled<M>, Rest)
{
    type Accumulators = (Accumulator<M::Fold>, Rest::Accumulators);
    const ARE_TOTALS: bool = Rest::ARE_TOTALS;

    fn start(&self) -> Self::Accumulators {
        let mut start = Start(None);
        self.0.0.each(&mut start);
        let empty = start.0.expect("a group has a member");
        (Accumulator::of(empty), self.1.start())
    }

    fn copy(&self) -> Self {
        (Totalled(self.0.0.duplicate()), self.1.copy())
    }

    fn deliver(
        &self,
        memo: impl Fn(usize) -> Option<Memo<Self>> + Sync,
        was_sent: WasSent<'_>,
        number: u32,
        to: &mut Recipients<'_>,
    ) {
        self.0.0.each(&mut AddTotals {
            total: |row| memo(row).map(|(total, _)| total),
            was_sent: &|rows| was_sent(rows, number),
            first_row: 0,
            to,
        });
        let rest = |row| memo(row).map(|(_, rest)| rest);
        self.1.deliver(rest, was_sent, number + 1, to);
    }
}

impl<V: Send + 'static, Rest: EffectList> EffectList for (Deferred<V>, Rest) {
    type Accumulators = (Accumulator<Ignored<V>>, Rest::Accumulators);
    const ARE_TOTALS: bool = false;

    fn start(&self) -> Self::Accumulators {
        (Accumulator::of(Ignored::EMPTY), self.1.start())
    }

    fn copy(&self) -> Self {
        (Deferred(PhantomData), self.1.copy())
    }

    fn deliver(
        &self,
        _: impl Fn(usize) -> Option<Memo<Self>>,
        _: WasSent<'_>,
        _: u32,
        _: &mut Recipients<'_>,
    ) {
        unreachable!("only totals are delivered")
    }
}
