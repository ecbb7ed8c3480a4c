//! One running state per entity and effect.

use std::any::Any;
use std::mem;

use super::effect::{IsEffect, OutputOf};
use crate::combine::{Fold, overflow};
use crate::id::short_type_name;
use crate::support::threads::Threads;
use crate::support::type_map::TypeMap;

/// From this many entities, turning states into results in a second buffer is shared between threads.
const PARALLEL_ROWS: usize = 1 << 16;

/// Generic over the fold alone, which many effects have in common.
pub(crate) struct Column<F: Fold> {
    name: EffectName,
    empty: F,
    /// All empty between ticks.
    folds: Vec<F>,
    results: Vec<F::Output>,
    /// Whether a value reached a live entity and has not been handed to an update.
    pub is_pending: bool,
    finished: bool,
}

/// A column with its effect's type, which is its key in the map.
struct ColumnOf<M: IsEffect>(Column<M::Fold>);

impl<F: Fold<Output: Send>> Column<F> {
    /// Whether results take the place of their states, as those of a sum of floats can. Collecting a
    /// `Vec` into one of the same layout keeps its buffer in practice, which halves the memory that a
    /// tick goes through. It is done on one thread.
    const IS_FINISHED_IN_PLACE: bool = size_of::<F>() == size_of::<F::Output>()
        && align_of::<F>() == align_of::<F::Output>()
        && !mem::needs_drop::<F::Output>();

    fn new(name: EffectName, empty: F) -> Self {
        Self {
            name,
            empty,
            folds: Vec::new(),
            results: Vec::new(),
            is_pending: false,
            finished: false,
        }
    }

    /// The states of all entities, about to be sent to. `rows` counts them.
    #[inline(always)]
    pub fn open(&mut self, rows: impl FnOnce() -> usize) -> &mut Vec<F> {
        if !self.is_pending {
            self.is_pending = true;
            self.fit(rows());
        }
        &mut self.folds
    }

    #[cold]
    pub fn fit(&mut self, rows: usize) -> &mut [F] {
        self.folds.resize_with(rows, || self.empty.clone());
        &mut self.folds
    }

    fn finish(&mut self, rows: usize) {
        if mem::replace(&mut self.finished, true) {
            return;
        }
        self.fit(rows);
        self.is_pending = false;
        let (name, empty) = (self.name, &self.empty);
        let finish = |fold: F| fold.finish().unwrap_or_else(|| name.overflow());
        if Self::IS_FINISHED_IN_PLACE {
            self.results = mem::take(&mut self.folds).into_iter().map(finish).collect();
            return;
        }
        self.results.resize_with(rows, || finish(empty.clone()));
        let threads = Threads::when(rows >= PARALLEL_ROWS);
        threads.zip(&mut self.folds, &mut self.results, |folds, results| {
            for (fold, result) in folds.iter_mut().zip(results) {
                *result = finish(mem::replace(fold, empty.clone()));
            }
        });
    }

    fn end_tick(&mut self) {
        if mem::take(&mut self.finished) && Self::IS_FINISHED_IN_PLACE {
            let results = mem::take(&mut self.results).into_iter();
            self.folds = results.map(|_| self.empty.clone()).collect();
        }
        // Other plain results stay, to be overwritten.
        if mem::needs_drop::<F::Output>() {
            self.results.clear();
        }
    }
}

trait AnyColumn: Any + Send + Sync {
    fn pending(&self) -> Option<EffectName>;
    fn end_tick(&mut self);
}

/// For messages.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EffectName {
    pub entity: &'static str,
    pub field: &'static str,
}

impl EffectName {
    fn of<M: IsEffect>(effect: &M) -> Self {
        Self {
            entity: short_type_name::<M::Entity>(),
            field: effect.name(),
        }
    }

    #[cold]
    fn overflow(&self) -> ! {
        let Self { entity, field } = self;
        overflow(format_args!("the effect `{field}` of a `{entity}`"))
    }
}

impl<M: IsEffect> AnyColumn for ColumnOf<M> {
    fn pending(&self) -> Option<EffectName> {
        self.0.is_pending.then_some(self.0.name)
    }

    fn end_tick(&mut self) {
        self.0.end_tick();
    }
}

/// The columns of all effects that have been used.
#[derive(Default)]
pub struct Effects(TypeMap<dyn AnyColumn>);

impl Effects {
    #[inline(always)]
    pub(crate) fn column<M: IsEffect>(&mut self, effect: &M) -> &mut Column<M::Fold> {
        let typed: &mut ColumnOf<M> = self.0.get_or_insert(|| {
            let name = EffectName::of(effect);
            Box::new(ColumnOf::<M>(Column::new(name, effect.start())))
        });
        &mut typed.0
    }

    /// Works out the results of `effect`, if it is among the fields that an update mentions.
    pub fn finish<M: IsEffect>(&mut self, effect: &M, rows: usize, mentioned: &[&str]) {
        if mentioned.contains(&effect.name()) {
            self.column(effect).finish(rows);
        }
    }

    /// Only meaningful after [`Self::finish`].
    pub fn results<M: IsEffect>(&self, _: &M) -> &[OutputOf<M>] {
        self.0
            .get::<ColumnOf<M>>()
            .map_or(&[], |typed| &typed.0.results)
    }

    /// A copy of one entity's state, as long as no effect is finished.
    pub(super) fn fold_of<M: IsEffect>(&self, effect: &M, row: u32) -> M::Fold {
        let folds = self.0.get::<ColumnOf<M>>().map(|typed| &typed.0.folds);
        let fold = folds.and_then(|folds| folds.get(row as usize));
        fold.cloned().unwrap_or_else(|| effect.start())
    }

    /// What [`Self::finish`] would work out for one entity.
    pub fn result_of<M: IsEffect>(&self, effect: &M, row: u32) -> OutputOf<M> {
        let result = self.fold_of(effect, row).finish();
        result.unwrap_or_else(|| EffectName::of(effect).overflow())
    }

    /// An effect that was sent and that no update has asked for.
    pub(crate) fn pending(&self) -> Option<EffectName> {
        self.0.values().filter_map(AnyColumn::pending).min()
    }

    pub(crate) fn end_tick(&mut self) {
        self.0.values_mut().for_each(AnyColumn::end_tick);
    }
}
