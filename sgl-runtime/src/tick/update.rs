//! Runs one update over every entity of its type.

use std::any::TypeId;
use std::marker::PhantomData;
use std::mem;
use std::ops::Deref;

use super::head_start::HeadStart;
use super::others::Others;
use super::step::Stage;
use crate::checks::Allowed;
use crate::id::Id;
use crate::output::Queues;
use crate::query::Reader;
use crate::random::{DrawSequence, Draws, TypeDraws};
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
    pub(super) head_start: HeadStart,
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

/// What an update's `self` answers if its type has no `#[sgl::methods]`, which adds an inherent function.
pub trait NoMethods {
    fn __sgl_written_by(_method: &str) -> FieldSet {
        FieldSet::Unknown
    }
}

impl<T> NoMethods for T {}

/// What an update writes itself, and what the methods write that are among `written` as `name()`.
fn with_methods<E: Viewable>(written: FieldSet) -> impl Iterator<Item = FieldSet> {
    let names = match written {
        FieldSet::Only(names) => names,
        FieldSet::Unknown => &[],
    };
    let methods = names.iter().filter_map(|name| name.strip_suffix("()"));
    methods.map(E::__written_by).chain([written])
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
    F: Fn(Updatees<'_, '_, '_, E>, Others<'_, E>),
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

/// The entities that one call of an update's body is to cover. Before it starts on them, the body
/// looks up what they all read.
pub struct Updatees<'a, 's, 'm, E: Viewable> {
    share: &'a mut Share<'s, E>,
    member: &'a Member<'m, E>,
}

impl<E: Viewable> Updatees<'_, '_, '_, E> {
    #[inline(always)]
    pub fn each(self, body: impl Fn(E::Updating<'_>, Identity<E>, &mut Queues, &mut DrawSequence)) {
        let share = self.share;
        let &Member {
            tag,
            results,
            draws,
        } = self.member;
        // Taken again here, so that the compiler knows the lengths and drops the bounds checks.
        let mut columns = E::__take(&mut share.columns, share.serials.len());
        let first = share.first;
        for (at, &serial) in share.serials.iter().enumerate() {
            let id = Id::tagged_in_range(if E::__IS_GROUP { tag } else { 0 }, serial);
            body(
                E::__updating(&mut columns, at, results, first + at),
                Identity(id),
                &mut share.queues,
                &mut DrawSequence::new(draws.for_serial(serial)),
            );
        }
    }
}

impl<E: Viewable, F> Stage for Update<E, F>
where
    F: Fn(Updatees<'_, '_, '_, E>, Others<'_, E>) + Send + Sync,
{
    fn is_update(&self) -> bool {
        true
    }

    fn list_writes(&self, writes: &mut Vec<(TypeId, FieldSet)>) {
        for member in member_types::<E>() {
            writes.extend(with_methods::<E>(self.written).map(|fields| (member, fields)));
        }
    }

    fn finish_effects(&self, tables: &Tables, effects: &mut Effects) {
        E::__members().each(&mut FinishEffects {
            tables,
            effects,
            mentioned: self.mentioned,
        });
    }

    fn update(&self, phase: &mut UpdatePhase<'_>, draws: Draws) {
        let run = &|share: &mut Share<'_, E>, member: &Member<'_, E>, others: Others<'_, E>| {
            simd::widest(
                self,
                member,
                share,
                #[inline(always)]
                |this, member, share, _| (this.body)(Updatees { share, member }, others),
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

type RunShare<'a, E> = dyn Fn(&mut Share<'_, E>, &Member<'_, E>, Others<'_, E>) + Sync + 'a;

/// Has `run` cover all entities of a type, and queues what they ask for, in order.
struct InShares<'a, 'w, E: Viewable> {
    phase: &'a mut UpdatePhase<'w>,
    draws: Draws,
    written: FieldSet,
    run: &'a RunShare<'a, E>,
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
            draws: self.draws.for_type::<M>(),
        };
        let (queues, ticks, head_start) = (&mut *phase.queues, phase.ticks, &mut phase.head_start);
        phase.tables.split::<M>(|table, tables| {
            let (ids, columns) = table.columns_to_update(with_methods::<E>(self.written));
            let mut columns = E::__narrow_columns_mut(columns);
            let threads = Threads::when(ids.len() >= PARALLEL_ROWS);
            let (trial, rest) = Id::all_to_bits(ids).split_at(head_start.trial(ids.len(), threads));
            let parts = trial
                .chunks(usize::MAX)
                .chain(rest.chunks(threads.chunk_for(rest.len())));
            let (mut shares, mut first) = (Vec::with_capacity(parts.size_hint().0), 0);
            for serials in parts {
                shares.push(Share {
                    first,
                    serials,
                    columns: E::__take(&mut columns, serials.len()),
                    // The first share adds to the tick's queues in place. The others get empty ones.
                    queues: mem::take(queues),
                });
                first += serials.len();
            }
            let others = Others::new(Reader { tables, ticks });
            let work = |share: &mut Share<'_, E>| run(share, &member, others);
            head_start.run(threads, &mut shares, |it| it.serials.len(), work);
            if let [first, later @ ..] = &mut shares[..] {
                mem::swap(queues, &mut first.queues);
                (later.iter_mut()).for_each(|share| queues.append(&mut share.queues));
            }
        });
    }
}
