//! What a script reads the world through.

use std::ops::Range;

use crate::storage::{Lookup, NamedColumns, Ref, RowOrder, Tables, ViewTable, Viewable};

/// The reading half of `world`.
#[derive(Clone, Copy)]
pub struct Reader<'w> {
    pub(crate) tables: &'w Tables,
    pub(crate) ticks: u64,
}

impl<'w> Reader<'w> {
    #[inline]
    pub fn get<L: Lookup>(self, id: L) -> Option<Ref<'w, L::Entity>> {
        self.rows::<L::Entity>().0.find(id.id()?)
    }

    #[inline]
    #[track_caller]
    pub fn single<E: Viewable>(self) -> Ref<'w, E> {
        self.tables.single().expect()
    }

    #[inline]
    pub fn ticks(self) -> u64 {
        self.ticks
    }

    #[inline]
    pub fn rows<E: Viewable>(self) -> EntityRows<'w, E> {
        EntityRows(E::Table::of(self.tables, RowOrder::ById))
    }

    #[inline]
    pub fn rows_like<E: Viewable>(self, _: &Ref<'_, E>) -> EntityRows<'w, E> {
        self.rows()
    }

    /// Another view of `asker`. A copy would make the script load the fields that it does not use.
    #[inline(always)]
    pub fn view_again<E: Viewable>(self, asker: Ref<'w, E>) -> Ref<'w, E> {
        let rows = self.rows::<E>();
        rows.at(rows.row_of(&asker))
    }
}

/// The entities of one type or group, by ascending id.
pub struct EntityRows<'w, E: Viewable>(&'w E::Table);

impl<E: Viewable> Clone for EntityRows<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Viewable> Copy for EntityRows<'_, E> {}

impl<'w, E: Viewable> EntityRows<'w, E> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(self, row: u32) -> Ref<'w, E> {
        self.0.at(row)
    }

    #[inline(always)]
    pub(crate) fn for_each(self, rows: Range<usize>, visit: impl FnMut(usize, Ref<'w, E>)) {
        self.0.for_each(rows, visit);
    }

    /// Which of these rows `asker` is: none that exists, if it has another type.
    #[inline(always)]
    pub fn row_of<A: Viewable>(self, asker: &Ref<'_, A>) -> u32 {
        match asker.id().cast() {
            Some(id) => self.0.first_row(id).wrapping_add(Ref::row(asker)),
            None => u32::MAX,
        }
    }

    /// The same for a view that may be of another world.
    #[inline]
    pub fn find_row<A: Viewable>(self, view: &Ref<'_, A>) -> u32 {
        let found = view.id().cast().and_then(|id| self.0.find(id));
        found.map_or(u32::MAX, |it| self.row_of(&it))
    }

    #[inline(always)]
    pub(crate) fn columns(self) -> &'w dyn NamedColumns {
        self.0
    }

    #[inline]
    pub(crate) fn count(self) -> usize {
        self.0.count()
    }

    /// The number of rows up to the end of each entity type among them.
    pub(crate) fn member_ends(self) -> impl Iterator<Item = usize> {
        self.0.member_ends()
    }
}
