//! Entities that are despawned one by one, and leave their tables together.

use std::any::{Any, TypeId};

use super::{Entity, Seat, Tables};
use crate::id::Id;
use crate::support::type_map::TypeMap;

/// Despawned entities that still have their rows. Closing each gap at once would be quadratic.
#[derive(Default)]
pub(crate) struct Doomed(Vec<DoomedRows>);

struct DoomedRows {
    table: TypeId,
    /// A bit for each row.
    words: Vec<u64>,
}

impl Doomed {
    #[inline(always)]
    pub fn contains(&self, seat: Seat) -> bool {
        let rows = self.0.iter().find(|rows| rows.table == seat.table);
        rows.and_then(|rows| rows.words.get(seat.row as usize / 64))
            .is_some_and(|word| word >> (seat.row % 64) & 1 == 1)
    }

    /// Returns whether it is new.
    pub fn insert(&mut self, Seat { table, row }: Seat) -> bool {
        let known = self.0.iter().position(|rows| rows.table == table);
        let at = known.unwrap_or_else(|| {
            let words = Vec::new();
            self.0.push(DoomedRows { table, words });
            self.0.len() - 1
        });
        let (words, word, bit) = (&mut self.0[at].words, row as usize / 64, 1 << (row % 64));
        if words.len() <= word {
            words.resize(word + 1, 0);
        }
        let is_new = words[word] & bit == 0;
        words[word] |= bit;
        is_new
    }

    /// Takes them out of their tables, which are in id order.
    pub fn remove(self, tables: &mut Tables, departures: &mut Departures) {
        for DoomedRows { table, words } in self.0 {
            let mut rows = Vec::new();
            for (first, mut word) in (0..).step_by(64).zip(words) {
                while word != 0 {
                    rows.push(first + word.trailing_zeros());
                    word &= word - 1;
                }
            }
            tables.remove(table, &rows, departures);
        }
    }
}

/// The ids that a tick has despawned, ascending within each type.
#[derive(Default)]
pub(crate) struct Departures(TypeMap<dyn Any + Send + Sync>);

impl Departures {
    /// `ids` ascend, and are new.
    pub fn add<E: Entity>(&mut self, mut ids: Vec<Id<E>>) {
        let all: &mut Vec<Id<E>> = self.0.get_or_insert(|| Box::new(Vec::<Id<E>>::new()));
        if all.is_empty() {
            *all = ids;
        } else {
            all.append(&mut ids);
            // This sort merges the two runs in one pass.
            all.sort();
        }
    }

    pub fn of<E: Entity>(&self) -> &[Id<E>] {
        self.0.get::<Vec<Id<E>>>().map_or(&[], Vec::as_slice)
    }
}
