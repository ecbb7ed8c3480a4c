//! Requests, from when they are made until they run.

use std::any::Any;
use std::panic::Location;
use std::sync::{Mutex, PoisonError};

use super::call::Transaction;
use super::context::Transacting;
use super::order::{self, RequestKey, Sorter};
use crate::output::Queues;
use crate::random::RequestDraws;
use crate::storage::{EntityKey, Stride, Tables};
use crate::support::type_map::TypeMap;

/// Requests run in batches of this many.
const BATCH: usize = 8;
/// A batch's entities are fetched into the cache this many batches ahead, and its requests twice as far.
const LEAD: usize = 2;
/// With fewer requests, and fewer rows in each table, they are in the cache anyway.
const PREFETCH_FROM: usize = 8192;

/// What a queued request can tell about itself.
pub struct RequestSummary {
    pub transaction: &'static str,
    /// Of the word `request`.
    pub location: &'static Location<'static>,
    pub key: f64,
    pub entities: Vec<EntityKey>,
}

/// Where a request is kept.
#[derive(Clone, Copy, Default)]
struct Place {
    list: u32,
    slot: u32,
}

struct Request<T> {
    call: T,
    draws: RequestDraws,
    location: &'static Location<'static>,
}

/// The requests of one signature. The lock is never contended: it only spares their values from
/// being `Sync`.
#[repr(align(64))]
struct List<T>(Mutex<Vec<Option<Request<T>>>>);

impl<T> List<T> {
    #[inline(always)]
    fn slots(&mut self) -> &mut Vec<Option<Request<T>>> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

trait AnyList: Any + Send + Sync {
    /// Runs the requests at `places`, which are all in this list.
    fn run(&mut self, places: &[Place], cx: &mut Transacting<'_>);
    /// Starts to fetch the entities that those name.
    fn prefetch(&mut self, places: &[Place], tables: &Tables);
    fn stride(&mut self) -> Stride;
    /// Moves its requests to the end of their list in `requests`. Returns the first one's place.
    fn move_to(&mut self, requests: &mut Requests) -> Place;
    fn clear(&mut self);
    fn summary(&self, slot: u32, key: f64) -> Option<RequestSummary>;
}

impl<T: Transaction> AnyList for List<T> {
    fn run(&mut self, places: &[Place], cx: &mut Transacting<'_>) {
        let slots = self.slots();
        for place in places {
            if let Some(request) = slots[place.slot as usize].take() {
                request.call.run(cx, request.draws);
            }
        }
    }

    fn prefetch(&mut self, places: &[Place], tables: &Tables) {
        let slots = self.slots();
        for place in places {
            if let Some(request) = &slots[place.slot as usize] {
                request.call.prefetch(tables);
            }
        }
    }

    fn stride(&mut self) -> Stride {
        Stride::of(self.slots())
    }

    fn move_to(&mut self, requests: &mut Requests) -> Place {
        let (first, slots) = requests.next_place::<T>();
        slots.append(self.slots());
        first
    }

    fn clear(&mut self) {
        self.slots().clear();
    }

    fn summary(&self, slot: u32, key: f64) -> Option<RequestSummary> {
        let slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let request = slots[slot as usize].as_ref()?;
        Some(RequestSummary {
            transaction: request.call.name(),
            location: request.location,
            key,
            entities: request.call.entities(),
        })
    }
}

/// The requests of all transactions.
#[derive(Default)]
pub(crate) struct Requests {
    lists: TypeMap<dyn AnyList>,
    /// One of each for every request, in the reference order.
    places: Vec<Place>,
    keys: Vec<f64>,
    sorter: Sorter<Place>,
}

impl Requests {
    /// Where the next request of `T` goes.
    #[inline(always)]
    fn next_place<T: Transaction>(&mut self) -> (Place, &mut Vec<Option<Request<T>>>) {
        let make = || Box::new(List::<T>(Mutex::default())) as _;
        let (list, requests) = self.lists.entry::<List<T>>(make);
        let slots = requests.slots();
        let place = Place {
            list: list as u32,
            slot: slots.len() as u32,
        };
        (place, slots)
    }

    #[inline(always)]
    pub fn push<T: Transaction>(
        &mut self,
        call: T,
        key: impl RequestKey,
        draws: RequestDraws,
        location: &'static Location<'static>,
    ) {
        let (place, slots) = self.next_place();
        slots.push(Some(Request {
            call,
            draws,
            location,
        }));
        self.places.push(place);
        self.keys.push(order::normalised(key));
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn append(&mut self, later: &mut Self) {
        if later.is_empty() {
            return;
        }
        let lists = later.lists.values_mut();
        let firsts: Vec<Place> = lists.map(|list| list.move_to(self)).collect();
        self.places.extend(later.places.drain(..).map(|place| {
            let first = firsts[place.list as usize];
            Place {
                list: first.list,
                slot: first.slot.wrapping_add(place.slot),
            }
        }));
        self.keys.append(&mut later.keys);
    }

    pub fn clear(&mut self) {
        self.lists.values_mut().for_each(AnyList::clear);
        self.places.clear();
        self.keys.clear();
    }

    /// In the order in which they would run.
    pub fn summaries(&self) -> Vec<RequestSummary> {
        let lists: Vec<_> = self.lists.values().collect();
        let requests: Vec<_> =
            (self.places.iter().copied().zip(self.keys.iter().copied())).collect();
        let summary =
            |&(place, key): &(Place, f64)| lists[place.list as usize].summary(place.slot, key);
        let mut sorter = Sorter::default();
        let in_order = sorter.sorted(&requests, &self.keys);
        in_order.iter().filter_map(summary).collect()
    }

    /// Runs them all, and keeps only their memory. What they spawn, despawn and emit is noted in
    /// `queues`.
    pub fn run(&mut self, tables: &mut Tables, queues: &mut Queues, ticks: u64) {
        if self.is_empty() {
            return;
        }
        assert!(
            u32::try_from(self.places.len()).is_ok(),
            "a tick holds at most {} requests",
            u32::MAX
        );
        let is_large = self.places.len().max(tables.most_rows()) >= PREFETCH_FROM;
        let mut cx = Transacting::new(tables, queues, ticks);
        let strides: Vec<_> = self.lists.values_mut().map(AnyList::stride).collect();
        let places = self.sorter.sorted(&self.places, &self.keys);
        let size = if is_large { BATCH } else { places.len() };
        let batch = |number: usize| places.chunks(size).nth(number).unwrap_or_default();
        let runs = |number| batch(number).chunk_by(|a, b| a.list == b.list);
        for number in 0..places.len().div_ceil(size) {
            for &Place { list, slot } in batch(number + 2 * LEAD) {
                let stride = strides[list as usize];
                for end in [stride, stride.ends()] {
                    end.prefetch(slot);
                }
            }
            for run in runs(number + LEAD) {
                (self.lists.at_mut(run[0].list as usize)).prefetch(run, cx.tables());
            }
            for run in runs(number) {
                self.lists.at_mut(run[0].list as usize).run(run, &mut cx);
            }
        }
        cx.finish();
        self.clear();
    }
}
