//! The effects that a kernel sends to. Generated code calls a method on `&&EffectOf`, and the
//! compiler takes the first of the two traits if the effect is a total.

use std::marker::PhantomData;

use super::send::Sendable;
use crate::combine::{Accumulator, Accumulators, Fold, Ignored, Regroups};
use crate::exec::EffectList;
use crate::query::EntityRows;
use crate::storage::{Effects, IsEffect, Viewable};
use crate::support::threads::Threads;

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

impl<M: IsEffect<Fold: Regroups>> IsTotal<M> for &EffectOf<M> {
    #[inline(always)]
    fn __sgl_in_lanes(&self) -> Totalled<M> {
        Totalled(self.0.copy())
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

impl<M: IsEffect<Fold: Regroups>, Rest: EffectList> EffectList for (Totalled<M>, Rest) {
    type Accumulators = (Accumulator<M::Fold>, Rest::Accumulators);
    const ARE_TOTALS: bool = Rest::ARE_TOTALS;

    fn start(&self) -> Self::Accumulators {
        (Accumulator::of(self.0.0.start()), self.1.start())
    }

    fn copy(&self) -> Self {
        (Totalled(self.0.0.copy()), self.1.copy())
    }

    fn deliver(
        &self,
        memo: impl Fn(usize) -> Option<Memo<Self>> + Sync,
        rows: usize,
        sent: u32,
        effects: &mut Effects,
        threads: Threads,
    ) {
        // Opening a column marks the effect as sent.
        if sent & 1 != 0 {
            let folds = effects.column(&self.0.0).open(|| rows);
            threads.each_cheap(folds, |row, fold| {
                if let Some((total, _)) = memo(row) {
                    fold.add_total(total);
                }
            });
        }
        let rest = |row| memo(row).map(|(_, rest)| rest);
        self.1.deliver(rest, rows, sent >> 1, effects, threads);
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
        _: usize,
        _: u32,
        _: &mut Effects,
        _: Threads,
    ) {
        unreachable!("only totals are delivered")
    }
}
