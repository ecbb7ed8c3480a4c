//! What an update reads the world through.

use std::marker::PhantomData;
use std::ops::Deref;

use crate::entity_checks::never_run;
use crate::query::Reader;
use crate::storage::{Lookup, Overlaps, Ref, Single, Viewable};

/// The reading half of `world` in an update for `Own`, whose table is not among those it reads.
pub struct Others<'w, Own> {
    reader: Reader<'w>,
    own: PhantomData<fn() -> Own>,
}

impl<Own> Clone for Others<'_, Own> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Own> Copy for Others<'_, Own> {}

impl<'w, Own> Others<'w, Own> {
    pub(super) fn new(reader: Reader<'w>) -> Self {
        let own = PhantomData;
        Self { reader, own }
    }

    /// The entity with this id, if it is alive. Its type must not be the update's own.
    #[inline(always)]
    pub fn get<L: Lookup>(self, id: L) -> Found<Own, L::Entity, Option<Ref<'w, L::Entity>>> {
        Found(self.reader.get(id), PhantomData)
    }

    /// The only entity of a type, which must not be the update's own.
    #[inline(always)]
    #[track_caller]
    pub fn single<E: Viewable>(self) -> Found<Own, E, Ref<'w, E>> {
        self.single_from(self.find_single())
    }

    /// The half of `single` that cannot panic, and so can be done once for all entities.
    #[doc(hidden)]
    #[inline(always)]
    pub fn find_single<E: Viewable>(self) -> Single<'w, E> {
        self.reader.tables.single()
    }

    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn single_from<E: Viewable>(self, found: Single<'w, E>) -> Found<Own, E, Ref<'w, E>> {
        Found(found.expect(), PhantomData)
    }

    /// The number of ticks before this one.
    #[inline(always)]
    pub fn ticks(self) -> u64 {
        self.reader.ticks()
    }
}

/// What a lookup of an `E` gave. Generated code unwraps it with `check().of_another_type(())`.
pub struct Found<Own, E, T>(T, PhantomData<fn(Own, E)>);

impl<Own, E, T: Copy> Found<Own, E, T> {
    #[inline(always)]
    pub fn check<Common>(&self) -> Checked<Own, E, Common, T> {
        Checked(Disjoint(self.0, PhantomData), PhantomData)
    }

    /// For an editor, which needs only the type.
    pub fn unchecked(&self) -> T {
        self.0
    }
}

/// If `Own` and `E` have an entity type in common, this has an `of_another_type` that refuses.
/// Otherwise the compiler goes on to the one of [`Disjoint`].
pub struct Checked<Own, E, Common, T>(Disjoint<Common, T>, PhantomData<fn(Own, E)>);

pub struct Disjoint<Common, T>(T, PhantomData<Common>);

impl<Own, E, Common, T> Deref for Checked<Own, E, Common, T> {
    type Target = Disjoint<Common, T>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Copy> Disjoint<(), T> {
    #[inline(always)]
    pub fn of_another_type(&self, (): ()) -> T {
        self.0
    }
}

/// Nothing has this trait.
#[diagnostic::on_unimplemented(
    message = "an update for `{Own}` cannot look up an entity of type `{E}`",
    label = "entities of its own type are being changed at the same time",
    note = "look in a script, and send what you need as an effect; an update can read any other type"
)]
pub trait CanLookUp<Own, E> {}

impl<Own, E: Overlaps<Own, Common>, Common, T> Checked<Own, E, Common, T> {
    pub fn of_another_type<Never: CanLookUp<Own, E>>(&self, _: Never) -> T {
        never_run()
    }
}
