//! The only entity of a type or a group.

use super::{Ref, RowOrder, Tables, ViewTable, Viewable};
use crate::id::short_type_name;

/// The only entity of a type, or else how many there are.
pub struct Single<'w, E: Viewable> {
    only: Option<Ref<'w, E>>,
    count: usize,
}

impl<E: Viewable> Clone for Single<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Viewable> Copy for Single<'_, E> {}

impl Tables {
    #[inline(always)]
    pub(crate) fn single<E: Viewable>(&self) -> Single<'_, E> {
        let table = E::Table::of(self, RowOrder::Stored);
        let count = table.count();
        Single {
            only: (count == 1).then(|| table.at(0)),
            count,
        }
    }
}

impl<'w, E: Viewable> Single<'w, E> {
    #[inline(always)]
    #[track_caller]
    pub(crate) fn expect(self) -> Ref<'w, E> {
        match self.only {
            Some(only) => only,
            None => not_single(short_type_name::<E>, self.count),
        }
    }
}

#[cold]
#[track_caller]
fn not_single(entity: fn() -> &'static str, count: usize) -> ! {
    panic!(
        "`single` needs exactly one `{}`, but the world has {count}",
        entity()
    )
}
