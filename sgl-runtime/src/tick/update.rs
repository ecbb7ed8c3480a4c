//! Runs one update over every entity of its type.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::Deref;

use super::step::Stage;
use crate::checks::Allowed;
use crate::id::Id;
use crate::output::Queues;
use crate::random::{Draw, Draws};
use crate::storage::{Effects, Entity, FieldSet, Ref, Tables};
use crate::support::simd;
use crate::support::threads::{Threads, split_from};

/// From this many entities an update uses threads.
const PARALLEL_ROWS: usize = split_from(16_384);

pub struct UpdatePhase<'w> {
    pub(super) tables: &'w mut Tables,
    pub(super) effects: &'w Effects,
    pub(super) queues: &'w mut Queues,
    pub(super) ticks: u64,
}

/// In an update, `self.field` stands for `self.field.value`: a place of the field's own type.
#[repr(transparent)]
pub struct Place<T> {
    pub value: T,
}

impl<T> Place<T> {
    #[inline(always)]
    pub fn of(value: &mut T) -> &mut Self {
        // SAFETY: `Place<T>` is laid out as `T`.
        unsafe { &mut *(&raw mut *value).cast() }
    }

    /// Generated code calls this before an assignment. An effect returns a marker that refuses.
    #[inline(always)]
    pub fn writer(&self) -> Allowed {
        Allowed
    }
}

/// An effect's result. The name is what the compiler shows to whoever writes to one.
pub struct EffectsAreReadOnlyInUpdates<'a, T, Refusal> {
    /// Empty if no update mentions the effect, so it is only indexed when read.
    results: &'a [T],
    row: usize,
    refusal: Refusal,
}

impl<'a, T, Refusal> EffectsAreReadOnlyInUpdates<'a, T, Refusal> {
    #[inline(always)]
    pub fn new(results: &'a [T], row: usize, refusal: Refusal) -> Self {
        Self {
            results,
            row,
            refusal,
        }
    }

    pub fn writer(&self) -> &Refusal {
        &self.refusal
    }
}

impl<T, Refusal> Deref for EffectsAreReadOnlyInUpdates<'_, T, Refusal> {
    type Target = Place<T>;

    #[inline(always)]
    fn deref(&self) -> &Place<T> {
        // SAFETY: `Place<T>` is laid out as `T`.
        unsafe { &*(&raw const self.results[self.row]).cast() }
    }
}

/// Which entity `self` is.
pub struct Identity<E>(Id<E>);

impl<E: Entity> Identity<E> {
    #[inline(always)]
    pub fn id(&self) -> Id<E> {
        self.0
    }

    #[inline(always)]
    pub fn view<'a>(&self, updating: &'a E::Updating<'_>) -> Ref<'a, E> {
        Ref::new(E::__updating_view(updating), self.0, u32::MAX)
    }
}

/// `world.ticks()` in an update.
#[derive(Clone, Copy)]
pub struct Clock(u64);

impl Clock {
    #[inline]
    pub fn ticks(self) -> u64 {
        self.0
    }
}

/// An update's draws, which are numbered as they are made.
pub struct DrawSequence {
    draws: Draws,
    made: u64,
}

impl DrawSequence {
    #[inline]
    pub fn draw(&mut self) -> Draw {
        self.made += 1;
        self.draws.at(self.made - 1)
    }
}

pub struct Update<E, F> {
    /// The names that follow `self.` in the body.
    mentioned: &'static [&'static str],
    written: FieldSet,
    body: F,
    entity: PhantomData<fn() -> E>,
}

impl<E, F: Copy> Clone for Update<E, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E, F: Copy> Copy for Update<E, F> {}

#[inline]
pub fn update<E: Entity, F>(
    body: F,
    mentioned: &'static [&'static str],
    written: FieldSet,
) -> Update<E, F>
where
    F: Fn(E::Updating<'_>, Identity<E>, &mut Queues, Clock, &mut DrawSequence),
{
    Update {
        mentioned,
        written,
        body,
        entity: PhantomData,
    }
}

/// Consecutive rows, and what their updates asked for.
#[repr(align(64))]
struct Share<'a, E: Entity> {
    first: usize,
    ids: &'a [Id<E>],
    columns: E::ColumnsMut<'a>,
    queues: Queues,
}

impl<E: Entity, F> Update<E, F>
where
    F: Fn(E::Updating<'_>, Identity<E>, &mut Queues, Clock, &mut DrawSequence),
{
    #[inline(always)]
    fn run(&self, share: &mut Share<'_, E>, results: E::Results<'_>, clock: Clock, draws: Draws) {
        // Taken again here, so that the compiler knows the lengths and drops the bounds checks.
        let mut columns = E::__take(&mut share.columns, share.ids.len());
        let (first, draws) = (share.first, draws.for_type::<E>());
        for (at, &id) in share.ids.iter().enumerate() {
            let mut draws = DrawSequence {
                draws: draws.for_id(id),
                made: 0,
            };
            (self.body)(
                E::__updating(&mut columns, at, results, first + at),
                Identity(id),
                &mut share.queues,
                clock,
                &mut draws,
            );
        }
    }
}

impl<E: Entity, F> Stage for Update<E, F>
where
    F: Fn(E::Updating<'_>, Identity<E>, &mut Queues, Clock, &mut DrawSequence) + Send + Sync,
{
    fn is_update(&self) -> bool {
        true
    }

    fn list_writes(&self, writes: &mut Vec<(TypeId, FieldSet)>) {
        writes.push((TypeId::of::<E>(), self.written));
    }

    fn finish_effects(&self, tables: &Tables, effects: &mut Effects) {
        E::__finish_effects(effects, tables.get::<E>().ids().len(), self.mentioned);
    }

    fn update(&self, phase: &mut UpdatePhase<'_>, draws: Draws) {
        let (results, clock) = (E::__results(phase.effects), Clock(phase.ticks));
        in_shares::<E>(phase.tables, self.written, phase.queues, &|share| {
            simd::widest(
                self,
                &results,
                share,
                #[inline(always)]
                |this, &results, share, _| this.run(share, results, clock, draws),
            );
        });
    }
}

/// Has `run` cover all entities of a type, and adds what they ask for to `queues`, in order.
fn in_shares<E: Entity>(
    tables: &mut Tables,
    written: FieldSet,
    queues: &mut Queues,
    run: &(dyn Fn(&mut Share<'_, E>) + Sync),
) {
    let (ids, mut columns) = tables.get_mut::<E>().columns_to_update(written);
    let threads = Threads::when(ids.len() >= PARALLEL_ROWS);
    let size = threads.chunk_for(ids.len());
    let mut shares = Vec::with_capacity(ids.len().div_ceil(size));
    for (at, ids) in ids.chunks(size).enumerate() {
        shares.push(Share {
            first: at * size,
            ids,
            columns: E::__take(&mut columns, ids.len()),
            queues: Queues::default(),
        });
    }
    threads.each(&mut shares, |_, share| run(share));
    for share in &mut shares {
        queues.append(&mut share.queues);
    }
}
