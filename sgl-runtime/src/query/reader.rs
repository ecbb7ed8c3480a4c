//! What a script reads the world through.

use std::any::TypeId;

use crate::storage::{Entity, Lookup, NamedColumns, Ref, Table, Tables};

/// The reading half of `world`.
#[derive(Clone, Copy)]
pub struct Reader<'w> {
    pub(crate) tables: &'w Tables,
    pub(crate) ticks: u64,
}

impl<'w> Reader<'w> {
    #[inline]
    pub fn get<L: Lookup>(self, id: L) -> Option<Ref<'w, L::Entity>> {
        let table = self.tables.get().in_order();
        Some(table.view(table.row_of(id.id()?)?))
    }

    #[inline]
    pub fn ticks(self) -> u64 {
        self.ticks
    }

    #[inline]
    pub fn rows<E: Entity>(self) -> EntityRows<'w, E> {
        EntityRows(self.tables.get().in_order())
    }

    #[inline]
    pub fn rows_like<E: Entity>(self, _: &Ref<'_, E>) -> EntityRows<'w, E> {
        self.rows()
    }
}

/// The entities of one type, by ascending id.
pub struct EntityRows<'w, E: Entity>(&'w Table<E>);

impl<E: Entity> Clone for EntityRows<'_, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Entity> Copy for EntityRows<'_, E> {}

impl<'w, E: Entity> EntityRows<'w, E> {
    #[inline(always)]
    pub fn at(self, row: u32) -> Ref<'w, E> {
        self.0.view(row)
    }

    /// Which of these rows `asker` is: none that exists, if it has another type.
    #[inline(always)]
    pub fn row_of<A: Entity>(self, asker: &Ref<'_, A>) -> u32 {
        if TypeId::of::<A>() == TypeId::of::<E>() {
            Ref::row(asker)
        } else {
            u32::MAX
        }
    }

    #[inline(always)]
    pub(crate) fn columns(self) -> &'w dyn NamedColumns {
        self.0
    }

    #[inline]
    pub(crate) fn count(self) -> usize {
        self.0.ids().len()
    }
}
