//! Events, spawns, despawns and requests, in the order they were asked for.

use std::any::Any;
use std::marker::PhantomData;
use std::mem;
use std::panic::Location;

use super::transactions::{RequestKey, RequestSummary, Requests, Transaction};
use crate::id::{Id, short_type_name};
use crate::random::RequestDraws;
use crate::storage::{
    Departures, Entity, Lookup, Members, Tables, Viewable, WithMember, remove_orphans,
};
use crate::support::type_map::TypeMap;

/// What a queue's items are for.
trait QueueKind: Send + Sync + 'static {
    type Item: Send + Sync;
    /// Whether it is applied after the others.
    const LAST: bool = false;
    fn apply(_items: &mut Vec<Self::Item>, _tables: &mut Tables, _done: &mut Queues) {}
    /// How it changes the world, for messages.
    fn change() -> Option<String> {
        None
    }
}

struct Events<T>(PhantomData<T>);
struct Spawns<E>(PhantomData<E>);
struct Spawned<E>(PhantomData<E>);
struct Despawns<E>(PhantomData<E>);

impl<T: Send + Sync + 'static> QueueKind for Events<T> {
    type Item = T;
}

impl<E: Entity> QueueKind for Spawned<E> {
    type Item = Id<E>;
}

impl<E: Entity> QueueKind for Spawns<E> {
    type Item = E;
    const LAST: bool = true;

    fn apply(entities: &mut Vec<E>, tables: &mut Tables, done: &mut Queues) {
        let table = tables.get_mut::<E>();
        done.items::<Spawned<E>>().extend(
            mem::take(entities)
                .into_iter()
                .map(|entity| table.spawn(entity)),
        );
    }

    fn change() -> Option<String> {
        Some(format!("spawn a `{}`", short_type_name::<E>()))
    }
}

impl<E: Entity> QueueKind for Despawns<E> {
    type Item = Id<E>;

    fn apply(ids: &mut Vec<Id<E>>, tables: &mut Tables, done: &mut Queues) {
        let table = tables.get_mut::<E>();
        ids.sort_unstable();
        ids.dedup();
        let mut rows = Vec::with_capacity(ids.len());
        ids.retain(|&id| table.row_of(id).map(|row| rows.push(row)).is_some());
        if !rows.is_empty() {
            table.remove(&rows);
        }
        done.departures.add(mem::take(ids));
    }

    fn change() -> Option<String> {
        Some(format!("despawn a `{}`", short_type_name::<E>()))
    }
}

/// Aligned, so that two threads' queues never share a cache line.
#[repr(align(64))]
struct Queue<P: QueueKind>(Vec<P::Item>);

trait AnyQueue: Any + Send + Sync {
    fn move_to(&mut self, queues: &mut Queues);
    fn clear(&mut self);
    fn is_last(&self) -> bool;
    fn apply(&mut self, tables: &mut Tables, done: &mut Queues);
    fn change(&self) -> Option<String>;
}

impl<P: QueueKind> AnyQueue for Queue<P> {
    fn move_to(&mut self, queues: &mut Queues) {
        if !self.0.is_empty() {
            queues.items::<P>().append(&mut self.0);
        }
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn is_last(&self) -> bool {
        P::LAST
    }

    fn apply(&mut self, tables: &mut Tables, done: &mut Queues) {
        P::apply(&mut self.0, tables, done);
    }

    fn change(&self) -> Option<String> {
        P::change()
    }
}

#[derive(Default)]
pub struct Queues {
    by_kind: TypeMap<dyn AnyQueue>,
    requests: Requests,
    pub(super) departures: Departures,
}

impl Queues {
    #[inline]
    fn items<P: QueueKind>(&mut self) -> &mut Vec<P::Item> {
        &mut self
            .by_kind
            .get_or_insert::<Queue<P>>(|| Box::new(Queue::<P>(Vec::new())))
            .0
    }

    fn read<P: QueueKind>(&self) -> &[P::Item] {
        self.by_kind.get::<Queue<P>>().map_or(&[], |queue| &queue.0)
    }

    #[inline]
    pub fn emit<T: Send + Sync + 'static>(&mut self, event: T) {
        self.items::<Events<T>>().push(event);
    }

    #[inline]
    pub fn spawn<E: Entity>(&mut self, entity: E) {
        self.items::<Spawns<E>>().push(entity);
    }

    #[inline]
    pub fn despawn<L: Lookup>(&mut self, id: L) {
        struct Despawn<'a>(&'a mut Queues);
        impl<E: Viewable> WithMember<E> for Despawn<'_> {
            type Output = ();
            #[inline]
            fn visit<M: Entity>(self, id: Id<M>) {
                self.0.items::<Despawns<M>>().push(id);
            }
        }
        if let Some(id) = id.id() {
            <L::Entity as Viewable>::__members().with(id, Despawn(self));
        }
    }

    #[inline(always)]
    #[track_caller]
    pub fn request(&mut self, call: impl Transaction, key: impl RequestKey, draws: RequestDraws) {
        self.requests.push(call, key, draws, Location::caller());
    }

    /// The requests that are waiting, in the order in which they would run.
    pub fn requests(&self) -> Vec<RequestSummary> {
        self.requests.summaries()
    }

    #[inline]
    pub(super) fn note_spawned<E: Entity>(&mut self, id: Id<E>) {
        self.items::<Spawned<E>>().push(id);
    }

    pub(crate) fn events<T: Send + Sync + 'static>(&self) -> &[T] {
        self.read::<Events<T>>()
    }

    pub(crate) fn spawned<E: Entity>(&self) -> &[Id<E>] {
        self.read::<Spawned<E>>()
    }

    pub(crate) fn despawned<E: Entity>(&self) -> &[Id<E>] {
        self.departures.of()
    }

    pub(crate) fn append(&mut self, later: &mut Self) {
        later
            .by_kind
            .values_mut()
            .for_each(|queue| queue.move_to(self));
        self.requests.append(&mut later.requests);
    }

    pub(crate) fn clear(&mut self) {
        self.by_kind.values_mut().for_each(AnyQueue::clear);
        self.requests.clear();
    }

    /// Despawns, spawns, runs the requests and removes orphans. The ids of what came and went stay
    /// here. Returns empty queues that have the memory of the requests.
    pub(crate) fn apply(&mut self, tables: &mut Tables, ticks: u64) -> Self {
        let mut done = Self::default();
        for last in [false, true] {
            for queue in self
                .by_kind
                .values_mut()
                .filter(|queue| queue.is_last() == last)
            {
                queue.apply(tables, &mut done);
            }
        }
        self.append(&mut done);
        self.departures = done.departures;
        let mut requests = mem::take(&mut self.requests);
        requests.run(tables, self, ticks);
        remove_orphans(tables, &mut self.departures);
        Self {
            requests,
            ..Self::default()
        }
    }

    pub(crate) fn first_change(&self) -> Option<String> {
        let request = (self.requests().first()).map(|it| format!("request `{}`", it.transaction));
        let changes = self.by_kind.values().filter_map(AnyQueue::change);
        changes.chain(request).min()
    }
}
