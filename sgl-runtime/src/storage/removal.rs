//! Entities that are despawned one by one, and leave their tables together.

use std::any::Any;

use super::tables::TableNumber;
use super::{Entity, Seat, Tables};
use crate::id::Id;
use crate::support::type_map::TypeMap;

/// Despawned entities that still have their rows. Closing each gap at once would be quadratic.
#[derive(Default)]
pub(crate) struct Doomed {
    /// For each table, a bit for each row.
    tables: Vec<Vec<u64>>,
}

impl Doomed {
    #[inline(always)]
    pub fn contains(&self, seat: Seat) -> bool {
        (self.tables.get(seat.table.index()))
            .and_then(|words| words.get(seat.row as usize / 64))
            .is_some_and(|word| word >> (seat.row % 64) & 1 == 1)
    }

    /// Returns whether it is new.
    pub fn insert(&mut self, Seat { table, row }: Seat) -> bool {
        let words = grown_to(&mut self.tables, table.index());
        let (word, bit) = (grown_to(words, row as usize / 64), 1 << (row % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    /// Takes them out of their tables, which are in id order.
    pub fn remove(self, tables: &mut Tables, departures: &mut Departures) {
        for (table, words) in self.tables.into_iter().enumerate() {
            let mut rows = Vec::new();
            for (first, mut word) in (0..).step_by(64).zip(words) {
                while word != 0 {
                    rows.push(first + word.trailing_zeros());
                    word &= word - 1;
                }
            }
            if !rows.is_empty() {
                tables.remove(TableNumber::new(table), &rows, departures);
            }
        }
    }
}

/// The item at `index`, after adding defaults up to it.
pub(super) fn grown_to<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if items.len() <= index {
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}

/// The ids that a tick has despawned, ascending within each type.
#[derive(Default)]
pub(crate) struct Departures(TypeMap<dyn Any + Send + Sync>);

impl Departures {
    /// `ids` ascend, and are new.
    pub fn add<E: Entity>(&mut self, ids: Vec<Id<E>>) {
        let all: &mut Vec<Id<E>> = self.0.get_or_insert(|| Box::new(Vec::<Id<E>>::new()));
        if all.is_empty() {
            *all = ids;
            return;
        }
        // Not a sort, which would be compiled again for each entity type.
        let mut earlier = std::mem::take(all).into_iter().peekable();
        for id in ids {
            while let Some(smaller) = earlier.next_if(|&it| it < id) {
                all.push(smaller);
            }
            all.push(id);
        }
        all.extend(earlier);
    }

    pub fn of<E: Entity>(&self) -> &[Id<E>] {
        self.0.get::<Vec<Id<E>>>().map_or(&[], Vec::as_slice)
    }
}
