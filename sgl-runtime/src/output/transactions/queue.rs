//! Requests, from when they are made until they run.

use std::any::Any;
use std::panic::Location;
use std::sync::{Mutex, PoisonError};

use super::call::Transaction;
use super::context::Transacting;
use super::order::{self, RequestKey, Turn};
use crate::output::Queues;
use crate::random::RequestDraws;
use crate::storage::{EntityKey, Tables};
use crate::support::scatter::prefetch;
use crate::support::type_map::TypeMap;

/// How many turns ahead a request is fetched into the cache.
const LOOKAHEAD: usize = 16;

/// What a queued request can tell about itself.
pub struct RequestSummary {
    pub transaction: &'static str,
    /// Of the word `request`.
    pub location: &'static Location<'static>,
    pub key: f64,
    pub entities: Vec<EntityKey>,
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
    /// Runs the first of `turns` and those after it that have the same list. Returns how many.
    fn run(&mut self, turns: &[Turn], cx: &mut Transacting<'_>) -> usize;
    /// Moves its requests to the end of their list in `requests`. Returns the first one's place.
    fn move_to(&mut self, requests: &mut Requests) -> Turn;
    fn clear(&mut self);
    fn summary(&self, turn: Turn) -> Option<RequestSummary>;
}

impl<T: Transaction> AnyList for List<T> {
    fn run(&mut self, turns: &[Turn], cx: &mut Transacting<'_>) -> usize {
        let (slots, list) = (self.slots(), turns[0].list);
        for (at, turn) in turns.iter().enumerate() {
            if turn.list != list {
                return at;
            }
            if let Some(later) = turns.get(at + LOOKAHEAD) {
                prefetch(slots.as_ptr().wrapping_add(later.slot as usize));
            }
            if let Some(request) = slots[turn.slot as usize].take() {
                request.call.run(cx, request.draws);
            }
        }
        turns.len()
    }

    fn move_to(&mut self, requests: &mut Requests) -> Turn {
        let (first, slots) = requests.next_place::<T>();
        slots.append(self.slots());
        first
    }

    fn clear(&mut self) {
        self.slots().clear();
    }

    fn summary(&self, turn: Turn) -> Option<RequestSummary> {
        let slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let request = slots[turn.slot as usize].as_ref()?;
        Some(RequestSummary {
            transaction: request.call.name(),
            location: request.location,
            key: turn.key,
            entities: request.call.entities(),
        })
    }
}

/// The requests of all transactions.
#[derive(Default)]
pub(crate) struct Requests {
    lists: TypeMap<dyn AnyList>,
    /// In the reference order.
    turns: Vec<Turn>,
    spare: Vec<Turn>,
}

impl Requests {
    /// Where the next request of `T` goes.
    #[inline(always)]
    fn next_place<T: Transaction>(&mut self) -> (Turn, &mut Vec<Option<Request<T>>>) {
        let make = || Box::new(List::<T>(Mutex::default())) as _;
        let (list, requests) = self.lists.entry::<List<T>>(make);
        let slots = requests.slots();
        let turn = Turn {
            key: 0.0,
            list: list as u32,
            slot: slots.len() as u32,
        };
        (turn, slots)
    }

    #[inline]
    pub fn push<T: Transaction>(
        &mut self,
        call: T,
        key: impl RequestKey,
        draws: RequestDraws,
        location: &'static Location<'static>,
    ) {
        let (turn, slots) = self.next_place();
        slots.push(Some(Request {
            call,
            draws,
            location,
        }));
        let key = order::normalised(key);
        self.turns.push(Turn { key, ..turn });
    }

    pub fn is_empty(&self) -> bool {
        self.turns.is_empty()
    }

    pub fn append(&mut self, later: &mut Self) {
        if later.is_empty() {
            return;
        }
        let lists = later.lists.values_mut();
        let firsts: Vec<Turn> = lists.map(|list| list.move_to(self)).collect();
        self.turns.extend(later.turns.drain(..).map(|turn| {
            let first = firsts[turn.list as usize];
            Turn {
                key: turn.key,
                list: first.list,
                slot: first.slot.wrapping_add(turn.slot),
            }
        }));
    }

    pub fn clear(&mut self) {
        self.lists.values_mut().for_each(AnyList::clear);
        self.turns.clear();
    }

    /// In the order in which they would run.
    pub fn summaries(&self) -> Vec<RequestSummary> {
        let mut turns = self.turns.clone();
        order::sort(&mut turns, &mut Vec::new());
        let lists: Vec<_> = self.lists.values().collect();
        let summary = |turn: Turn| lists[turn.list as usize].summary(turn);
        turns.into_iter().filter_map(summary).collect()
    }

    /// Runs them all, and keeps only their memory. What they spawn, despawn and emit is noted in
    /// `queues`.
    pub fn run(&mut self, tables: &mut Tables, queues: &mut Queues, ticks: u64) {
        assert!(
            u32::try_from(self.turns.len()).is_ok(),
            "a tick holds at most {} requests",
            u32::MAX
        );
        order::sort(&mut self.turns, &mut self.spare);
        let mut cx = Transacting::new(tables, queues, ticks);
        let mut lists: Vec<_> = self.lists.values_mut().collect();
        let mut turns = &self.turns[..];
        while let Some(turn) = turns.first() {
            turns = &turns[lists[turn.list as usize].run(turns, &mut cx)..];
        }
        cx.finish();
        self.clear();
    }
}
