//! Runs one update over every entity of its type.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::Deref;

use super::step::Stage;
use crate::checks::Allowed;
use crate::id::Id;
use crate::output::Queues;
use crate::random::{Draw, Draws, TypeDraws};
use crate::storage::{
    EachMember, Effects, Entity, FieldSet, Includes, Members, Ref, Tables, Viewable, member_types,
};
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

impl<E: Viewable> Identity<E> {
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
pub fn update<E: Viewable, F>(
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

/// What the rows of one entity type have in common.
struct Member<'a, E: Viewable> {
    /// Its tag in the ids of `E`.
    tag: u8,
    results: E::Results<'a>,
    clock: Clock,
    draws: TypeDraws,
}

/// Consecutive rows, and what their updates asked for.
#[repr(align(64))]
struct Share<'a, E: Viewable> {
    first: usize,
    serials: &'a [u64],
    columns: E::ColumnsMut<'a>,
    queues: Queues,
}

impl<E: Viewable, F> Update<E, F>
where
    F: Fn(E::Updating<'_>, Identity<E>, &mut Queues, Clock, &mut DrawSequence),
{
    #[inline(always)]
    fn run(&self, share: &mut Share<'_, E>, member: &Member<'_, E>) {
        let &Member {
            tag,
            results,
            clock,
            draws,
        } = member;
        // Taken again here, so that the compiler knows the lengths and drops the bounds checks.
        let mut columns = E::__take(&mut share.columns, share.serials.len());
        let first = share.first;
        for (at, &serial) in share.serials.iter().enumerate() {
            let id = Id::tagged_in_range(if E::__IS_GROUP { tag } else { 0 }, serial);
            let mut draws = DrawSequence {
                draws: draws.for_serial(serial),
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

impl<E: Viewable, F> Stage for Update<E, F>
where
    F: Fn(E::Updating<'_>, Identity<E>, &mut Queues, Clock, &mut DrawSequence) + Send + Sync,
{
    fn is_update(&self) -> bool {
        true
    }

    fn list_writes(&self, writes: &mut Vec<(TypeId, FieldSet)>) {
        writes.extend(member_types::<E>().into_iter().map(|it| (it, self.written)));
    }

    fn finish_effects(&self, tables: &Tables, effects: &mut Effects) {
        E::__members().each(&mut FinishEffects {
            tables,
            effects,
            mentioned: self.mentioned,
        });
    }

    fn update(&self, phase: &mut UpdatePhase<'_>, draws: Draws) {
        let run = &|share: &mut Share<'_, E>, member: &Member<'_, E>| {
            simd::widest(
                self,
                member,
                share,
                #[inline(always)]
                |this, member, share, _| this.run(share, member),
            );
        };
        E::__members().each(&mut InShares {
            phase,
            draws,
            written: self.written,
            run,
        });
    }
}

struct FinishEffects<'a> {
    tables: &'a Tables,
    effects: &'a mut Effects,
    mentioned: &'a [&'a str],
}

impl<E: Viewable> EachMember<E> for FinishEffects<'_> {
    fn visit<M: Entity>(&mut self) {
        let rows = self.tables.get::<M>().ids().len();
        M::__finish_effects(self.effects, rows, self.mentioned);
    }
}

/// Has `run` cover all entities of a type, and queues what they ask for, in order.
struct InShares<'a, 'w, E: Viewable> {
    phase: &'a mut UpdatePhase<'w>,
    draws: Draws,
    written: FieldSet,
    run: &'a (dyn Fn(&mut Share<'_, E>, &Member<'_, E>) + Sync),
}

impl<E: Viewable> EachMember<E> for InShares<'_, '_, E> {
    fn visit<M: Entity>(&mut self)
    where
        E: Includes<M>,
    {
        let (phase, run) = (&mut *self.phase, self.run);
        let member = Member {
            tag: E::__TAG,
            results: E::__narrow_results(M::__results(phase.effects)),
            clock: Clock(phase.ticks),
            draws: self.draws.for_type::<M>(),
        };
        let (ids, columns) = phase.tables.get_mut::<M>().columns_to_update(self.written);
        let mut columns = E::__narrow_columns_mut(columns);
        let threads = Threads::when(ids.len() >= PARALLEL_ROWS);
        let size = threads.chunk_for(ids.len());
        let mut shares = Vec::with_capacity(ids.len().div_ceil(size));
        for (at, serials) in Id::all_to_bits(ids).chunks(size).enumerate() {
            shares.push(Share {
                first: at * size,
                serials,
                columns: E::__take(&mut columns, serials.len()),
                queues: Queues::default(),
            });
        }
        threads.each(&mut shares, |_, share| run(share, &member));
        for share in &mut shares {
            phase.queues.append(&mut share.queues);
        }
    }
}
